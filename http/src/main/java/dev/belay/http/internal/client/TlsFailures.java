package dev.belay.http.internal.client;

import dev.belay.internal.crypto.CertificateValidity;
import dev.belay.internal.crypto.CertifiedKey;
import dev.belay.internal.crypto.ChainReportingTrustManager.RejectedChainException;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.internal.text.RootCause;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.AttemptResult.Unreachable;
import io.netty.handler.ssl.NotSslRecordException;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Names the cause of a TLS failure. In the texts, "it" is the server. */
final class TlsFailures {
  private static final String PREFIX = "TLS failed: ";

  /** The JDK exposes a received alert, and a wrong host name, only in a message. */
  private static final Pattern RECEIVED_ALERT = Pattern.compile("Received fatal alert: (\\w+)");

  private static final Pattern HOST_MISMATCH =
      Pattern.compile("No (subject alternative|name matching)");

  private static final Set<String> CLIENT_CERTIFICATE_ALERTS =
      Set.of(
          "bad_certificate",
          "certificate_expired",
          "certificate_required",
          "certificate_revoked",
          "certificate_unknown",
          "unknown_ca",
          "unsupported_certificate");

  private TlsFailures() {}

  static Unreachable createHandshakeFailure(Route route, Throwable error, Instant now) {
    RejectedChainException rejection = findCause(error, RejectedChainException.class);
    if (rejection != null) {
      return new Unreachable(PREFIX + describeRejectedChain(route, rejection, now));
    }
    String alert = findAlert(error);
    if (alert != null) {
      return createAlertFailure(route, alert, now);
    }
    Throwable cause = RootCause.find(error);
    if (cause instanceof NotSslRecordException) {
      return new Unreachable(PREFIX + "it does not use TLS. Check the port, or use http");
    }
    return new Unreachable(
        PREFIX
            + (cause instanceof ClosedChannelException
                ? "it closed the connection"
                : RootCause.describe(cause))
            + formatClientCertificateHint(route, now));
  }

  /**
   * Returns the result of a new connection that failed before any response. In TLS 1.3 the client's
   * handshake ends before the server has checked the client certificate, so a rejection arrives
   * only now, and some servers just close the connection.
   */
  static AttemptResult createFirstRequestFailure(
      Route route, String cause, @Nullable Throwable error, Instant now) {
    String alert = error == null ? null : findAlert(error);
    if (alert != null
        && (CLIENT_CERTIFICATE_ALERTS.contains(alert) || alert.equals("handshake_failure"))) {
      return ConnectAttempt.prefixWithAuthority(route, createAlertFailure(route, alert, now));
    }
    String causeWithHint = cause + formatClientCertificateHint(route, now);
    CertifiedKey identity = getIdentity(route);
    // A tenant's expired certificate is its endpoint's failure, which may disable it.
    return !route.isTenant() && identity != null && findChainValidityError(identity, now) != null
        ? Unreachable.ofOutage(causeWithHint)
        : new AttemptResult.NoResponse(causeWithHint);
  }

  private static String describeRejectedChain(
      Route route, RejectedChainException rejection, Instant now) {
    List<X509Certificate> chain = rejection.chain;
    String validityError = CertificateValidity.findError(chain.getFirst(), now);
    if (validityError != null) {
      return "its certificate " + validityError;
    }
    if (HOST_MISMATCH.matcher(String.valueOf(rejection.getMessage())).lookingAt()) {
      return "its certificate is for another host name: it has no name matching "
          + route.url().host();
    }
    for (X509Certificate certificate : chain) {
      validityError = CertificateValidity.findError(certificate, now);
      if (validityError != null) {
        return "the certificate of %s in its chain %s"
            .formatted(formatName(certificate.getSubjectX500Principal()), validityError);
      }
    }
    return findCause(rejection, CertPathBuilderException.class) != null
        ? describeUntrustedChain(route, chain)
        : "its certificate is invalid: " + RootCause.describe(rejection);
  }

  /** A missing issuer is either an intermediate that was not sent, or an unknown root. */
  private static String describeUntrustedChain(Route route, List<X509Certificate> chain) {
    TlsContext tls = route.tls();
    String trustSource = tls == null ? "Java's trust store" : tls.describeTrustSource();
    String remedy =
        route.isTenant() ? "" : ". For a private authority, add its certificate to tls.ca";
    X509Certificate last = chain.getLast();
    String issuer = formatName(last.getIssuerX500Principal());
    if (chain.size() > 1) {
      return "its certificate authority is unknown: %s is not in %s%s"
          .formatted(issuer, trustSource, remedy);
    }
    if (last.getIssuerX500Principal().equals(last.getSubjectX500Principal())) {
      return "its certificate is self-signed, and is not in " + trustSource + remedy;
    }
    return "its certificate chain is incomplete, or its authority is unknown: it did not send the certificate of the issuer %s, which is not in %s either. It must send every intermediate certificate%s"
        .formatted(issuer, trustSource, remedy);
  }

  private static Unreachable createAlertFailure(Route route, String alert, Instant now) {
    boolean isConfiguredHost = route.addressPolicy() == null;
    CertifiedKey identity = getIdentity(route);
    if (CLIENT_CERTIFICATE_ALERTS.contains(alert)) {
      String cause =
          identity == null
              ? "it requires a client certificate (alert %s)%s"
                  .formatted(alert, isConfiguredHost ? ". Set tls.certificate and tls.key" : "")
              : "it rejected the client certificate (alert %s): tls.certificate %s"
                  .formatted(
                      alert,
                      Objects.requireNonNullElse(
                          findChainValidityError(identity, now),
                          "must be from an authority that it trusts, and include the intermediate certificates"));
      return new Unreachable(PREFIX + cause, isConfiguredHost);
    }
    String cause = "it sent the alert " + alert;
    if (alert.equals("handshake_failure") && identity == null) {
      // In TLS 1.2, this one alert has both meanings.
      cause +=
          ". It requires a client certificate%s, or supports none of Java's cipher suites"
              .formatted(isConfiguredHost ? " (tls.certificate)" : "");
    }
    return new Unreachable(
        PREFIX + cause + formatClientCertificateHint(route, now),
        isConfiguredHost && alert.equals("handshake_failure"));
  }

  private static String formatClientCertificateHint(Route route, Instant now) {
    CertifiedKey identity = getIdentity(route);
    if (identity == null) {
      return "";
    }
    String validityError = findChainValidityError(identity, now);
    return ". It may have rejected tls.certificate"
        + (validityError == null ? "" : ", which " + validityError);
  }

  private static @Nullable String findChainValidityError(CertifiedKey identity, Instant now) {
    for (X509Certificate certificate : identity.chain()) {
      String error = CertificateValidity.findError(certificate, now);
      if (error != null) {
        return certificate.equals(identity.getLeafCertificate())
            ? error
            : "has an issuer's certificate that " + error;
      }
    }
    return null;
  }

  private static @Nullable CertifiedKey getIdentity(Route route) {
    TlsContext tls = route.tls();
    return tls == null ? null : tls.identity;
  }

  private static @Nullable String findAlert(Throwable error) {
    SSLException sslError = findCause(error, SSLException.class);
    if (sslError == null) {
      return null;
    }
    Matcher matcher = RECEIVED_ALERT.matcher(String.valueOf(sslError.getMessage()));
    return matcher.find() ? matcher.group(1) : null;
  }

  private static <T extends Throwable> @Nullable T findCause(Throwable error, Class<T> type) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return type.cast(cause);
      }
    }
    return null;
  }

  private static String formatName(X500Principal name) {
    return '"' + LogSanitizer.sanitize(name.getName(), 100) + '"';
  }
}
