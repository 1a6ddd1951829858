package dev.belay.internal.destination;

import dev.belay.internal.destination.StandardWebhooksSigner.ExpiringKey;
import dev.belay.internal.destination.StandardWebhooksSigner.HeaderNames;
import dev.belay.model.Headers;
import dev.belay.spi.ProxyServer;
import dev.belay.spi.Signer;
import dev.belay.spi.Transform;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A tenant's endpoint. Its URL, headers, script and token URL are untrusted, and requests to it
 * reveal nothing about Belay.
 *
 * @param headers the tenant's custom headers; those matching {@link #isReservedHeader} are omitted
 * @param keys newest first; each unexpired key adds a signature
 * @param transformLoader null unless the endpoint has a transformation
 */
public record EndpointTarget(
    HttpUrl url,
    Headers headers,
    List<ExpiringKey> keys,
    @Nullable TlsSettings tls,
    @Nullable OAuth2Settings oauth2,
    @Nullable TransformLoader transformLoader,
    OperatorSettings operatorSettings)
    implements HttpReceiver {
  private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  private static final Pattern RESERVED_HEADER_NAME =
      Pattern.compile(
          "host|content-encoding|traceparent|(belay|proxy)-.*|(webhook|svix)-(id|timestamp|signature)");

  /** Belay sets these, and only a script may replace them. */
  private static final Set<String> SCRIPT_HEADER_NAMES = Set.of("user-agent", "content-type");

  /** Some servers remove the prefix http-, and load balancers trust x-amzn-. */
  private static final Pattern MISLEADING_HEADER_NAME =
      Pattern.compile("(http|svix|x-svix|x-amzn)-.*");

  /** The operator's settings that apply to all endpoints. */
  public record OperatorSettings(
      AddressPolicy addressPolicy,
      boolean httpsOnly,
      HeaderNames headerNames,
      int maxSockets,
      @Nullable ProxyServer proxy) {
    /** Returns the error in a tenant's {@code url}, as {@link AddressPolicy#findUrlError} does. */
    public Optional<String> findUrlError(HttpUrl url) {
      return httpsOnly && !url.secure()
          ? Optional.of("must use https.")
          : addressPolicy.findUrlError(url);
    }
  }

  /**
   * Loads a script when an attempt needs it. Two loaders are equal if they load the same version.
   */
  public interface TransformLoader {
    /** Does not block. Completes with empty if the transformation is no longer enabled. */
    CompletableFuture<Optional<Transform>> loadTransform();
  }

  /** Creates an endpoint with no TLS settings, OAuth or transformation. */
  public EndpointTarget(
      HttpUrl url, Headers headers, List<ExpiringKey> keys, OperatorSettings operatorSettings) {
    this(url, headers, keys, null, null, null, operatorSettings);
  }

  /**
   * Returns the error in a tenant's header, or empty if it is valid. The text continues a sentence
   * that starts with "the header", and never includes {@code value}.
   */
  public static Optional<String> findHeaderError(String name, String value) {
    if (!HEADER_NAME.matcher(name).matches()) {
      return Optional.of("has a name that HTTP does not allow.");
    }
    String normalizedName = normalizeName(name);
    if (isReservedName(normalizedName) || SCRIPT_HEADER_NAMES.contains(normalizedName)) {
      return Optional.of("is one that Belay sets itself.");
    }
    if (MISLEADING_HEADER_NAME.matcher(normalizedName).matches()) {
      return Optional.of("has a reserved prefix.");
    }
    return value.chars().anyMatch(Character::isISOControl)
        ? Optional.of("must be one line, with no control characters.")
        : Optional.empty();
  }

  @Override
  public boolean isReservedHeader(String headerName) {
    return isReservedName(normalizeName(headerName));
  }

  @Override
  public @Nullable ProxyServer findProxy() {
    return operatorSettings.proxy();
  }

  @Override
  public EndpointTarget withRequest(HttpUrl newUrl, Headers newHeaders) {
    boolean hasNewCredentials =
        !(Objects.equals(newUrl.credentials(), url.credentials())
            && Objects.equals(
                newHeaders.getFirst("Authorization"), headers.getFirst("Authorization")));
    return new EndpointTarget(
        newUrl,
        newHeaders,
        keys,
        tls,
        hasNewCredentials ? null : oauth2,
        transformLoader,
        operatorSettings);
  }

  @Override
  public EndpointTarget withOtherOrigin(HttpUrl newUrl, Headers newHeaders) {
    return new EndpointTarget(newUrl, newHeaders, keys, operatorSettings);
  }

  @Override
  public Signer createSigner() {
    return new StandardWebhooksSigner(
        keys, operatorSettings.headerNames(), StandardWebhooksSigner.IdFormat.MESSAGE);
  }

  /** Some servers treat an underscore as a dash. */
  private static String normalizeName(String headerName) {
    return headerName.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static boolean isReservedName(String normalizedName) {
    return HttpTarget.FRAMING_HEADERS.contains(normalizedName)
        || RESERVED_HEADER_NAME.matcher(normalizedName).matches();
  }
}
