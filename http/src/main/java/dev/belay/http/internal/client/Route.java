package dev.belay.http.internal.client;

import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.model.Headers;
import dev.belay.spi.ProxyServer;
import org.jspecify.annotations.Nullable;

/**
 * How connections to one origin are made.
 *
 * @param url a URL of that origin
 * @param addressPolicy null for a host that the operator has configured
 * @param proxy null to connect directly
 * @param tls null for Java's trust store and no client certificate
 * @param hasCustomHost whether requests have a Host header that is not the URL's
 * @param isTenant whether a tenant can read the errors, which then omit the proxy's address
 */
record Route(
    HttpUrl url,
    @Nullable AddressPolicy addressPolicy,
    @Nullable ProxyServer proxy,
    @Nullable TlsContext tls,
    boolean hasCustomHost,
    boolean isTenant) {
  /**
   * Returns the route to {@code url} for {@code receiver}. A tenant's route has the address policy.
   */
  static Route of(
      HttpReceiver receiver, HttpUrl url, @Nullable TlsContext tls, boolean hasCustomHost) {
    return receiver instanceof EndpointTarget endpoint
        ? new Route(
            url,
            endpoint.operatorSettings().addressPolicy(),
            endpoint.findProxy(),
            tls,
            false,
            true)
        : new Route(url, null, receiver.findProxy(), tls, hasCustomHost, false);
  }

  /**
   * Returns whether requests go to the proxy in absolute form instead of through a CONNECT tunnel,
   * which Squid by default allows only to port 443. A proxy resolves the host of such a request
   * itself, and replaces its Host header.
   */
  boolean isAbsoluteForm() {
    return proxy != null && !url.secure() && addressPolicy == null && !hasCustomHost;
  }

  /** Returns the headers that each request to the origin needs for the proxy. */
  Headers createForwardingHeaders() {
    return isAbsoluteForm() ? createProxyHeaders() : Headers.NONE;
  }

  /** Returns the proxy's credentials as a header, if it has any. */
  Headers createProxyHeaders() {
    ProxyServer.Credentials credentials = proxy == null ? null : proxy.credentials();
    return credentials == null
        ? Headers.NONE
        : Headers.of("Proxy-Authorization", credentials.formatAuthorization());
  }
}
