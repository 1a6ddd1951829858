package dev.belay.http.internal.client;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Resolves hosts through the operating system, so that results match those of other programs on
 * this machine.
 */
public final class SystemResolver implements HostResolver {
  private static final ExecutorService LOOKUP_EXECUTOR =
      Executors.newCachedThreadPool(new DefaultThreadFactory("belay-resolver", true));

  // At most one lookup, and so one thread, for each host. A slow lookup does not delay other hosts.
  private final Map<String, CompletableFuture<List<InetAddress>>> pendingLookups =
      new ConcurrentHashMap<>();

  @Override
  public CompletableFuture<List<InetAddress>> resolve(String host) {
    return HostResolver.resolveWithoutLookup(host)
        .orElseGet(() ->
            pendingLookups.computeIfAbsent(
                host,
                name ->
                    CompletableFuture.supplyAsync(() -> lookUpAddresses(name), LOOKUP_EXECUTOR)));
  }

  private List<InetAddress> lookUpAddresses(String host) {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException exception) {
      throw new CompletionException(exception);
    } finally {
      pendingLookups.remove(host);
    }
  }
}
