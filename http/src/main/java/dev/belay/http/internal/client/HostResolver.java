package dev.belay.http.internal.client;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Resolves a host name to IP addresses. It is called for each new connection. */
public interface HostResolver {
  /** Resolves {@code host} without blocking. The client connects only to the returned addresses. */
  CompletableFuture<List<InetAddress>> resolve(String host);

  /**
   * Returns the addresses of a localhost name or an IP literal, or empty if {@code host} needs a
   * lookup.
   */
  static Optional<CompletableFuture<List<InetAddress>>> resolveWithoutLookup(String host) {
    // Returns IPv4 and IPv6, because a hosts file often lists only one and a development server
    // binds only the other.
    if (host.equals("localhost") || host.endsWith(".localhost")) {
      return Optional.of(
          CompletableFuture.completedFuture(List.of(NetUtil.LOCALHOST4, NetUtil.LOCALHOST6)));
    }
    return Optional.ofNullable(NetUtil.createInetAddressFromIpAddressString(host))
        .map(address -> CompletableFuture.completedFuture(List.of(address)));
  }
}
