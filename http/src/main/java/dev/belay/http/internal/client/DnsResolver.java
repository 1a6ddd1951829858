package dev.belay.http.internal.client;

import io.vertx.core.Vertx;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.internal.resolver.NameResolver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Resolves tenants' hosts by querying the machine's DNS servers asynchronously. A lookup uses no
 * thread, so slow lookups do not delay others. Must be called on the event loop.
 */
public final class DnsResolver implements HostResolver {
  /**
   * Tenants control their records' TTL, so without a limit they could fill the cache permanently.
   */
  private static final int MAX_CACHE_TTL_SECONDS = 60;

  private final Vertx vertx;
  private final Supplier<AddressResolverOptions> optionsSupplier;
  private @Nullable NameResolver nameResolver;

  public DnsResolver(Vertx vertx, Supplier<AddressResolverOptions> optionsSupplier) {
    this.vertx = vertx;
    this.optionsSupplier = optionsSupplier;
  }

  @Override
  public CompletableFuture<List<InetAddress>> resolve(String host) {
    return HostResolver.resolveWithoutLookup(host).orElseGet(() -> queryDns(host));
  }

  private CompletableFuture<List<InetAddress>> queryDns(String host) {
    if (nameResolver == null) {
      nameResolver =
          new NameResolver(
              vertx, optionsSupplier.get().setCacheMaxTimeToLive(MAX_CACHE_TTL_SECONDS));
    }
    return nameResolver
        .resolveAll(host)
        .map(
            socketAddresses -> socketAddresses.stream().map(InetSocketAddress::getAddress).toList())
        .toCompletionStage()
        .toCompletableFuture();
  }
}
