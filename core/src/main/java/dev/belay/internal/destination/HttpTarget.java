package dev.belay.internal.destination;

import dev.belay.internal.destination.StandardWebhooksSigner.ExpiringKey;
import dev.belay.internal.destination.StandardWebhooksSigner.HeaderNames;
import dev.belay.internal.signing.HmacSigningKey;
import dev.belay.model.Headers;
import dev.belay.spi.ProxyServer;
import dev.belay.spi.ProxySetting;
import dev.belay.spi.Signer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A receiver that is reached over HTTP.
 *
 * @param headers added to every request, replacing the provider's headers of the same name
 * @param secrets each adds a Standard Webhooks signature
 * @param successStatuses the statuses that count as delivered, besides 2xx
 */
public record HttpTarget(
    HttpUrl url,
    Headers headers,
    List<HmacSigningKey> secrets,
    ForwardingRules forwarding,
    ProxySetting proxy,
    @Nullable TlsSettings tls,
    @Nullable OAuth2Settings oauth2,
    Set<Integer> successStatuses)
    implements HttpReceiver {
  public static final String TYPE_NAME = "url";

  static final Set<String> FRAMING_HEADERS =
      Set.of(
          "connection",
          "content-length",
          "expect",
          "keep-alive",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade");
  private static final Pattern CREDENTIAL_NAME =
      Pattern.compile("(?i).*(auth|cookie|key|pass|secret|sig|token).*");
  private static final Set<String> SIGNATURE_HEADERS =
      Set.of("webhook-id", "webhook-timestamp", "webhook-signature");

  /** Forwards the query and every stored header. */
  public HttpTarget(HttpUrl url, Headers headers, List<HmacSigningKey> secrets) {
    this(url, headers, secrets, ForwardingRules.ALL, ProxySetting.INHERITED, null, null, Set.of());
  }

  /** Returns a target with no added headers and no signing secret. */
  public static HttpTarget of(String url) {
    return new HttpTarget(HttpUrl.parse(url), Headers.NONE, List.of());
  }

  /**
   * Returns whether the name of a header or a query parameter suggests that its value is a
   * credential.
   */
  public static boolean isCredentialName(String name) {
    return CREDENTIAL_NAME.matcher(name).matches();
  }

  @Override
  public boolean isReservedHeader(String headerName) {
    String name = headerName.toLowerCase(Locale.ROOT);
    return name.startsWith("belay-")
        || name.equals("traceparent")
        || FRAMING_HEADERS.contains(name)
        || (!secrets.isEmpty() && SIGNATURE_HEADERS.contains(name));
  }

  @Override
  public HttpTarget withRequest(HttpUrl newUrl, Headers newHeaders) {
    boolean hasCredentials =
        newUrl.credentials() != null || newHeaders.getFirst("Authorization") != null;
    return new HttpTarget(
        newUrl,
        newHeaders,
        secrets,
        forwarding,
        proxy,
        tls,
        hasCredentials ? null : oauth2,
        successStatuses);
  }

  @Override
  public HttpTarget withOtherOrigin(HttpUrl newUrl, Headers newHeaders) {
    return new HttpTarget(
        newUrl, newHeaders, List.of(), forwarding, proxy, null, null, successStatuses);
  }

  /** Returns this target with {@code newProxy} as its {@code proxy}. */
  public HttpTarget withProxy(ProxySetting newProxy) {
    return new HttpTarget(
        url, headers, secrets, forwarding, newProxy, tls, oauth2, successStatuses);
  }

  @Override
  public HttpTarget withDefaultProxy(@Nullable ProxyServer defaultProxy) {
    return withProxy(proxy.withDefault(defaultProxy));
  }

  @Override
  public Signer createSigner() {
    return secrets.isEmpty()
        ? Signer.NONE
        : new StandardWebhooksSigner(
            secrets.stream().map(secret -> new ExpiringKey(secret, null)).toList(),
            HeaderNames.STANDARD,
            StandardWebhooksSigner.IdFormat.EVENT);
  }

  @Override
  public @Nullable ProxyServer findProxy() {
    return proxy.server();
  }
}
