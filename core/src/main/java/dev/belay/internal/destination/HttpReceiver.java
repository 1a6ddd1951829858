package dev.belay.internal.destination;

import dev.belay.model.Headers;
import dev.belay.spi.ProxyServer;
import dev.belay.spi.Target;
import org.jspecify.annotations.Nullable;

/** A target with a URL: an operator's HTTP destination, or a tenant's endpoint. */
public sealed interface HttpReceiver extends Target permits HttpTarget, EndpointTarget {
  HttpUrl url();

  /** Returns the headers that are added to every request. */
  Headers headers();

  @Nullable TlsSettings tls();

  @Nullable OAuth2Settings oauth2();

  /** Returns null to connect directly. */
  @Nullable ProxyServer findProxy();

  /** Returns whether a script may not set {@code headerName} on a request to this target. */
  boolean isReservedHeader(String headerName);

  /**
   * Returns this target with another URL and other headers, for the same origin. Credentials in
   * either replace {@code oauth2}.
   */
  HttpReceiver withRequest(HttpUrl newUrl, Headers newHeaders);

  /** Returns a target for another origin, which gets none of this target's credentials. */
  HttpReceiver withOtherOrigin(HttpUrl newUrl, Headers newHeaders);

  @Override
  default String getTypeName() {
    return HttpTarget.TYPE_NAME;
  }

  @Override
  default String describe() {
    return url().toString();
  }
}
