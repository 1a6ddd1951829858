package dev.belay.server.http;

import dev.belay.internal.ingest.source.IpRangeSet;
import dev.belay.internal.text.LogSanitizer;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the address of a request's client, which a trusted proxy gives in {@code X-Forwarded-For}.
 * Thread-safe.
 */
public final class ClientAddressResolver {
  private static final String CONTEXT_KEY = "belay.client-address";

  /** A proxy may pass on any text as an address. */
  private static final int MAX_ADDRESS_LENGTH = 64;

  private record ParsedRanges(List<String> texts, IpRangeSet ranges) {}

  private final Supplier<List<String>> trustedProxies;
  private volatile @Nullable ParsedRanges parsedRanges;

  /** {@code trustedProxies} supplies the current value of {@code trusted-proxies}. */
  public ClientAddressResolver(Supplier<List<String>> trustedProxies) {
    this.trustedProxies = trustedProxies;
  }

  /** Returns the client's address for a request that an {@link HttpRouteTable} has routed. */
  public static @Nullable String getClientAddress(RoutingContext context) {
    String forwardedAddress = context.get(CONTEXT_KEY);
    return forwardedAddress != null ? forwardedAddress : getPeerAddress(context);
  }

  /** Stores the forwarded address, if any, for {@link #getClientAddress}. */
  void resolveAddress(RoutingContext context) {
    List<String> texts = trustedProxies.get();
    if (texts.isEmpty()) {
      return;
    }
    ParsedRanges parsed = parsedRanges;
    if (parsed == null || !parsed.texts().equals(texts)) {
      parsed =
          new ParsedRanges(
              texts, new IpRangeSet(texts.stream().map(IpRangeSet::parseRange).toList()));
      parsedRanges = parsed;
    }
    String address =
        parsed
            .ranges()
            .resolveClientAddress(
                getPeerAddress(context),
                String.join(",", context.request().headers().getAll("X-Forwarded-For")));
    if (address != null) {
      context.put(CONTEXT_KEY, LogSanitizer.sanitize(address, MAX_ADDRESS_LENGTH));
    }
  }

  private static @Nullable String getPeerAddress(RoutingContext context) {
    SocketAddress peer = context.request().remoteAddress();
    return peer == null ? null : peer.hostAddress();
  }
}
