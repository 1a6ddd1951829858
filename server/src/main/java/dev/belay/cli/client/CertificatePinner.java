package dev.belay.cli.client;

import dev.belay.http.internal.tls.TlsFiles;
import java.io.IOException;
import java.net.Socket;
import java.net.URLConnection;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes a connection trust only the certificate in the configuration. Host name verification cannot
 * be used, because the CLI connects to an IP address, often loopback, that is not among the
 * certificate's subject alternative names.
 */
public final class CertificatePinner {
  private record Pin(X509Certificate certificate, SSLSocketFactory socketFactory) {}

  private CertificatePinner() {}

  /**
   * Pins {@code connection} to the certificate in {@code files}. If {@code files} is null, Java's
   * default verification applies.
   */
  public static void pinCertificate(URLConnection connection, @Nullable TlsFiles files) {
    if (files == null || !(connection instanceof HttpsURLConnection httpsConnection)) {
      return;
    }
    Pin pin = loadPin(files);
    httpsConnection.setSSLSocketFactory(pin.socketFactory());
    httpsConnection.setHostnameVerifier(
        (_, session) -> isPeerCertificate(pin.certificate(), session));
  }

  /** Completes a TLS handshake on {@code socket}, verified as by {@link #pinCertificate}. */
  static SSLSocket startTls(Socket socket, String host, @Nullable TlsFiles files)
      throws IOException {
    Pin pin = files == null ? null : loadPin(files);
    SSLSocketFactory factory =
        pin == null ? HttpsURLConnection.getDefaultSSLSocketFactory() : pin.socketFactory();
    var tlsSocket = (SSLSocket) factory.createSocket(socket, host, socket.getPort(), true);
    SSLParameters parameters = tlsSocket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(pin == null ? "HTTPS" : null);
    tlsSocket.setSSLParameters(parameters);
    tlsSocket.startHandshake();
    if (pin != null && !isPeerCertificate(pin.certificate(), tlsSocket.getSession())) {
      throw new SSLPeerUnverifiedException("the certificate is not the configured one");
    }
    return tlsSocket;
  }

  /** Returns a context for {@code HttpClient}, which has no host name verifier to replace. */
  static SSLContext createPinnedContext(TlsFiles files) {
    try {
      var context = SSLContext.getInstance("TLS");
      context.init(
          null, new TrustManager[] {new PinnedTrustManager(loadPin(files).certificate())}, null);
      return context;
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  private static Pin loadPin(TlsFiles files) {
    try {
      X509Certificate certificate = files.readLeafCertificate();
      return new Pin(certificate, createSslContext(certificate).getSocketFactory());
    } catch (IllegalArgumentException | GeneralSecurityException | IOException exception) {
      throw CommandException.ofFailure(
          "cannot load the configured TLS certificate. Fix the certificate file, or pass --url with the host name on the certificate. Cause: %s"
              .formatted(exception.getMessage()));
    }
  }

  private static SSLContext createSslContext(X509Certificate certificate)
      throws GeneralSecurityException, IOException {
    var trustStore = KeyStore.getInstance(KeyStore.getDefaultType());
    trustStore.load(null, null);
    trustStore.setCertificateEntry("belay", certificate);
    var trustManagerFactory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trustManagerFactory.init(trustStore);
    var context = SSLContext.getInstance("TLS");
    context.init(null, trustManagerFactory.getTrustManagers(), null);
    return context;
  }

  private static boolean isPeerCertificate(X509Certificate certificate, SSLSession session) {
    try {
      return certificate.equals(session.getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException exception) {
      return false;
    }
  }
}
