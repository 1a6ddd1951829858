package dev.belay.internal.store.operations;

import dev.belay.model.operations.MetricScope;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The exact counts of a queue's open deliveries.
 *
 * @param queueName the queue, or {@code (tenants)} for the sum of all endpoints' queues
 * @param retryingCount how many of the pending deliveries have failed at least once
 */
public record QueueCounts(
    String queueName,
    long pendingCount,
    long retryingCount,
    long heldCount,
    long deadCount,
    @Nullable Instant firstDueAt) {

  /** Returns the name under which the queue appears in metrics and alerts. */
  public String getDestinationName() {
    return MetricScope.toDestinationName(queueName);
  }

  /** Returns the number of deliveries that are pending or held. */
  public long getBacklogSize() {
    return pendingCount + heldCount;
  }
}
