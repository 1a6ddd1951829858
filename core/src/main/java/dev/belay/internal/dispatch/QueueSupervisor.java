package dev.belay.internal.dispatch;

import dev.belay.internal.dispatch.attempt.Downtime;
import dev.belay.internal.dispatch.queue.DeliveryQueue;
import dev.belay.internal.dispatch.queue.DispatchContext;
import dev.belay.internal.dispatch.tenant.ActiveEndpointRegistry;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.event.TenantLimits;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.delivery.PauseRepository;
import dev.belay.model.QueueId;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts and stops this node's delivery queues to match its settings, its leases and the stored
 * pauses. It runs on the event loop.
 */
final class QueueSupervisor {
  private static final long SWEEP_INTERVAL_MILLIS = 1_000;
  private static final long DRAIN_POLL_INTERVAL_MILLIS = 10;
  private static final long DRAIN_MARGIN_MILLIS = 5_000;

  private final DispatchContext context;
  private final Cluster cluster;
  private final PauseRepository pauseRepository;
  private final DestinationQueues destinations;
  private final ActiveEndpointRegistry endpoints;

  /**
   * Null until first loaded. Nothing is sent before then, because any destination may be paused.
   */
  private @Nullable Map<String, PauseHistory> pauses;

  private volatile Set<String> queuesWithOpenBreaker = Set.of();
  private volatile boolean servingEndpoints;
  private boolean stopped;

  QueueSupervisor(
      DispatchContext context,
      Cluster cluster,
      PauseRepository pauseRepository,
      DestinationQueues destinations,
      ActiveEndpointRegistry endpoints) {
    this.context = context;
    this.cluster = cluster;
    this.pauseRepository = pauseRepository;
    this.destinations = destinations;
    this.endpoints = endpoints;
  }

  /** Any thread may call it. */
  boolean isServingEndpoints() {
    return servingEndpoints;
  }

  /** Returns the state at the latest sweep. Any thread may call it. */
  Set<String> getQueuesWithOpenBreaker() {
    return queuesWithOpenBreaker;
  }

  /** Runs {@code change} on the event loop, and requests the leases that the queues then need. */
  void reconfigure(Runnable change) {
    context
        .loop()
        .execute(() -> {
          if (!stopped) {
            change.run();
            servingEndpoints = endpoints.getResolver() != null;
            var leaseNames = new HashSet<>(destinations.getQueueNames());
            leaseNames.add(Cluster.MAINTENANCE_LEASE);
            if (servingEndpoints) {
              leaseNames.addAll(Cluster.TENANT_LEASES);
            }
            cluster.requestLeases(leaseNames);
            reconcileQueues();
          }
        });
  }

  /** Any thread may call it. */
  CompletableFuture<Void> reloadPauses() {
    return pauseRepository
        .readPauseHistories()
        .thenAcceptAsync(
            storedPauses -> {
              if (!storedPauses.equals(pauses)) {
                pauses = storedPauses;
                reconcileQueues();
              }
            },
            context.loop());
  }

  void reconcileQueues() {
    destinations.reconcileQueues(pauses);
    Set<String> busyTenantLeaseNames = endpoints.reconcileQueues(pauses);
    for (String leaseName : cluster.getLeasesToRelease()) {
      DeliveryQueue queue = destinations.findQueue(leaseName);
      if ((queue == null || queue.isIdle()) && !busyTenantLeaseNames.contains(leaseName)) {
        cluster.releaseLease(leaseName);
      }
    }
  }

  /**
   * Polls the database for due deliveries each second, because the in-memory state is only a cache,
   * signals can be lost, and a commit can succeed without being acknowledged.
   */
  void sweep() {
    if (stopped) {
      return;
    }
    Runnable scheduleNextSweep = () -> context.loop().schedule(SWEEP_INTERVAL_MILLIS, this::sweep);
    context.runOnCompletion(
        reloadPauses().thenCompose(_ -> context.dueTimes().readEarliestDueTimes()),
        earliestDueMillisByQueue -> {
          if (destinations.addRetiredPartitions(earliestDueMillisByQueue.keySet())) {
            reconfigure(() -> {});
          }
          context.clockMonitor().tick(getServedUptimeKeys());
          destinations.sweep(earliestDueMillisByQueue, context.loop().millis());
          endpoints.sweep();
          queuesWithOpenBreaker = destinations.getQueuesWithOpenBreaker();
          scheduleNextSweep.run();
        },
        scheduleNextSweep);
  }

  private Set<String> getServedUptimeKeys() {
    var keys = new HashSet<String>();
    for (String queueName : destinations.getQueueNames()) {
      keys.add(Downtime.getUptimeKey(new QueueId(queueName)));
    }
    if (endpoints.canDeliver()) {
      keys.add(QueueId.ENDPOINTS_START);
    }
    return keys;
  }

  /** Stops all queues, and completes {@code drainFuture} as {@link Dispatcher#drain} describes. */
  void drain(CompletableFuture<Void> drainFuture) {
    stopped = true;
    destinations.configure(Map.of());
    endpoints.configure(null, TenantLimits.DEFAULT);
    cluster.requestLeases(Set.of());
    reconcileQueues();
    long maxTimeoutMillis = getInFlightTimeouts().mapToLong(Duration::toMillis).max().orElse(0);
    completeWhenIdle(drainFuture, context.loop().millis() + maxTimeoutMillis + DRAIN_MARGIN_MILLIS);
  }

  private void completeWhenIdle(CompletableFuture<Void> drainFuture, long deadlineMillis) {
    if (getInFlightTimeouts().findAny().isEmpty()) {
      drainFuture.complete(null);
    } else if (context.loop().millis() >= deadlineMillis) {
      drainFuture.completeExceptionally(new TimeoutException());
    } else {
      context
          .loop()
          .schedule(
              DRAIN_POLL_INTERVAL_MILLIS, () -> completeWhenIdle(drainFuture, deadlineMillis));
    }
  }

  private Stream<Duration> getInFlightTimeouts() {
    return Stream.concat(destinations.getInFlightTimeouts(), endpoints.getInFlightTimeouts());
  }
}
