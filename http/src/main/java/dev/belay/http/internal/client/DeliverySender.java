package dev.belay.http.internal.client;

import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.destination.request.RequestEncoder;
import dev.belay.internal.memory.ProbationWindow;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends each message through its destination's connection pool. Must be called on the event loop.
 */
final class DeliverySender {
  private static final long IDLE_SWEEP_INTERVAL_MILLIS = 15_000;

  /**
   * Above this many connections to origins that scripts chose, idle ones are closed. A pool with no
   * connection is removed, so this also bounds the number of pools.
   */
  private static final int MAX_SCRIPT_ORIGIN_SOCKETS = 128;

  /**
   * A pool is replaced when its settings change.
   *
   * @param target the destination's target before any script changed it
   * @param restrictions null for a host that the operator has configured
   */
  private record PoolSettings(
      Target target,
      int maxIdleCount,
      ConnectionPool.@Nullable Restrictions restrictions,
      @Nullable TlsContext tls) {}

  /** A pool, and the values that all its requests share. */
  private record PoolEntry(
      PoolSettings settings, ConnectionPool pool, RequestEncoder encoder, Headers proxyHeaders) {}

  private final ExchangeRunner exchangeRunner;
  private final EventLoopScheduler loop;
  // Keyed by destination instead of host, so that destinations never wait for each other's
  // connections. The key of an origin that a script chose also has that origin.
  private final Map<String, PoolEntry> poolsByDestination = new HashMap<>();
  private final ProbationWindow<ConnectionPool> newEndpointPools =
      new ProbationWindow<>(ConnectionPool::closeIfUnused);
  private final IdleConnectionLimiter endpointIdleLimiter = new IdleConnectionLimiter();
  private final IdleConnectionLimiter scriptIdleLimiter = new IdleConnectionLimiter();
  private boolean sweepScheduled;

  DeliverySender(ExchangeRunner exchangeRunner, EventLoopScheduler loop) {
    this.exchangeRunner = exchangeRunner;
    this.loop = loop;
  }

  /**
   * Sends one request.
   *
   * @param tls null for Java's trust store and no client certificate
   * @param remainingMillis the part of the destination's timeout that has not yet elapsed
   */
  void send(
      Destination destination,
      Message message,
      @Nullable TlsContext tls,
      Headers tokenHeaders,
      long remainingMillis,
      Consumer<AttemptResult> callback) {
    PoolEntry entry = getOrCreatePool(destination, tls);
    var request =
        new DeliveryRequest(
            destination,
            destination.target() instanceof RewrittenHttpTarget
                ? RequestEncoder.forTarget(destination.target())
                : entry.encoder(),
            message,
            entry.pool().route.isAbsoluteForm(),
            tokenHeaders.countHeaders() == 0
                ? entry.proxyHeaders()
                : tokenHeaders.append(entry.proxyHeaders()),
            entry.settings().target() instanceof HttpTarget http
                ? http.successStatuses()
                : Set.of());
    exchangeRunner.startExchange(
        entry.pool(), request, destination.timeout(), remainingMillis, callback);
  }

  private PoolEntry getOrCreatePool(Destination destination, @Nullable TlsContext tls) {
    String key =
        destination.target() instanceof RewrittenHttpTarget rewritten
                && rewritten.addressPolicy() != null
            ? destination.name() + " " + rewritten.target().url().getOrigin()
            : destination.name();
    PoolSettings settings = createPoolSettings(destination, tls);
    PoolEntry entry = poolsByDestination.get(key);
    if (entry == null || !entry.settings().equals(settings)) {
      if (entry != null) {
        entry.pool().close();
      }
      Route route = createRoute(destination.target(), tls);
      var pool =
          new ConnectionPool(
              route,
              settings.maxIdleCount(),
              settings.restrictions(),
              unusedPool -> removePool(key, unusedPool));
      entry =
          new PoolEntry(
              settings,
              pool,
              RequestEncoder.forTarget(settings.target()),
              route.createForwardingHeaders());
      poolsByDestination.put(key, entry);
      if (settings.target() instanceof EndpointTarget) {
        newEndpointPools.addEntry(key, pool);
      }
      scheduleIdleSweep();
    }
    return entry;
  }

  private void removePool(String key, ConnectionPool pool) {
    poolsByDestination.computeIfPresent(
        key, (_, entry) -> entry.pool().equals(pool) ? null : entry);
  }

  private PoolSettings createPoolSettings(Destination destination, @Nullable TlsContext tls) {
    Target target = destination.target();
    ConnectionPool.Restrictions restrictions = null;
    if (target instanceof RewrittenHttpTarget rewritten) {
      target = rewritten.configuredTarget();
      if (rewritten.addressPolicy() != null) {
        restrictions =
            new ConnectionPool.Restrictions(
                rewritten.addressPolicy(), scriptIdleLimiter, MAX_SCRIPT_ORIGIN_SOCKETS);
      }
    }
    if (target instanceof EndpointTarget endpoint) {
      EndpointTarget.OperatorSettings settings = endpoint.operatorSettings();
      restrictions =
          new ConnectionPool.Restrictions(
              settings.addressPolicy(), endpointIdleLimiter, settings.maxSockets());
    }
    return new PoolSettings(target, destination.concurrency(), restrictions, tls);
  }

  private static Route createRoute(Target target, @Nullable TlsContext tls) {
    if (target instanceof RewrittenHttpTarget(var configured, var rewritten, var addressPolicy)) {
      return addressPolicy == null
          ? createRoute(configured, tls)
          : new Route(
              rewritten.url(),
              addressPolicy,
              configured.findProxy(),
              tls,
              false,
              configured instanceof EndpointTarget);
    }
    var receiver = (HttpReceiver) target;
    return Route.of(receiver, receiver.url(), tls, receiver.headers().getFirst("Host") != null);
  }

  private void scheduleIdleSweep() {
    if (!sweepScheduled && !poolsByDestination.isEmpty()) {
      sweepScheduled = true;
      loop.schedule(
          IDLE_SWEEP_INTERVAL_MILLIS,
          () -> {
            sweepScheduled = false;
            List.copyOf(poolsByDestination.values())
                .forEach(entry -> entry.pool().closeUnusedConnections());
            scheduleIdleSweep();
          });
    }
  }
}
