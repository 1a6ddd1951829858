package dev.belay.internal.dispatch;

import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.dispatch.queue.DeliveryQueue;
import dev.belay.internal.dispatch.queue.DispatchContext;
import dev.belay.internal.dispatch.queue.QueueQuota;
import dev.belay.internal.dispatch.tenant.DueEndpointScanner;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.spi.Destination;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The delivery queues of the operator's destinations: one for each lease that this node holds. */
final class DestinationQueues {
  private final DispatchContext context;
  private final Cluster cluster;
  private final QueueQuota quota;
  private final Map<String, DeliveryQueue> queuesByName = new HashMap<>();
  private Map<String, Destination> configuredDestinations = Map.of();

  /**
   * The configured queues, plus partitions from an earlier {@code spread} that have had deliveries.
   */
  private final Map<String, Destination> servedDestinations = new HashMap<>();

  DestinationQueues(DispatchContext context, Cluster cluster, long maxQueueBytes) {
    this.context = context;
    this.cluster = cluster;
    this.quota = new DestinationQuota(maxQueueBytes);
  }

  void configure(Map<String, Destination> configuredDestinations) {
    this.configuredDestinations = configuredDestinations;
    Set<String> previousQueueNames = Set.copyOf(servedDestinations.keySet());
    servedDestinations.clear();
    servedDestinations.putAll(configuredDestinations);
    addRetiredPartitions(previousQueueNames);
  }

  /**
   * Starts serving each of {@code queueNames} that is a retired partition: its destination is
   * configured, but the current {@code spread} does not include it. Returns whether any was added.
   */
  boolean addRetiredPartitions(Set<String> queueNames) {
    int servedCount = servedDestinations.size();
    queueNames.forEach(queueName ->
        servedDestinations.computeIfAbsent(
            queueName, _ -> Destination.findForQueue(configuredDestinations, queueName)));
    return servedDestinations.size() > servedCount;
  }

  Set<String> getQueueNames() {
    return servedDestinations.keySet();
  }

  @Nullable DeliveryQueue findQueue(String queueName) {
    return queuesByName.get(queueName);
  }

  /** Starts or stops each queue to match the current settings, leases and {@code pauses}. */
  void reconcileQueues(@Nullable Map<String, PauseHistory> pauses) {
    queuesByName.forEach((queueName, queue) -> {
      if (!servedDestinations.containsKey(queueName) || !cluster.holdsLease(queueName)) {
        queue.stop();
      }
    });
    for (Destination destination : servedDestinations.values()) {
      Lease lease = cluster.findLease(destination.name());
      if (pauses != null && lease != null && lease.isUsable()) {
        var policy =
            new DeliveryPolicy(
                destination,
                pauses.getOrDefault(destination.getConfiguredName(), PauseHistory.NONE));
        queuesByName
            .computeIfAbsent(
                destination.name(), _ -> new DeliveryQueue(context, quota, policy, lease))
            .start(policy, lease);
      }
    }
  }

  /**
   * Wakes each queue for which the database has overdue deliveries, and expires the deliveries that
   * have exceeded max-age.
   */
  void sweep(Map<String, Long> earliestDueMillisByQueue, long nowMillis) {
    earliestDueMillisByQueue.forEach((queueName, dueAtMillis) -> {
      DeliveryQueue queue = queuesByName.get(queueName);
      if (queue != null
          && dueAtMillis
              <= (queue.isIdle()
                  ? nowMillis
                  : nowMillis - DueEndpointScanner.GRACE_PERIOD_MILLIS)) {
        queue.wake();
      }
    });
    queuesByName.values().forEach(queue -> queue.getMaxAgeSweeper().sweepIfDue(nowMillis));
  }

  Set<String> getQueuesWithOpenBreaker() {
    return queuesByName.entrySet().stream()
        .filter(entry -> entry.getValue().isServing() && entry.getValue().isBreakerOpen())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Returns the attempt timeouts of the queues that have attempts in flight. */
  Stream<Duration> getInFlightTimeouts() {
    return queuesByName.values().stream()
        .filter(queue -> !queue.isIdle())
        .map(queue -> queue.getPolicy().destination().timeout());
  }
}
