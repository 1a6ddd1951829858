package dev.belay.internal.alerting;

import dev.belay.internal.store.operations.QueueSample;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The backlog of one destination, across all of its queues.
 *
 * @param samples the capped counts of each queue
 * @param awaitingRetryCount the deliveries that wait for a retry; while the circuit breaker is
 *     open, this includes those not yet attempted
 * @param waitingSinceMillis when the oldest pending delivery was queued or the last pause ended,
 *     whichever is later; null if none is pending, or if the destination is paused or not
 *     configured
 * @param unconfiguredWaitingCount the deliveries that have a due time, if the destination is not
 *     configured on any running node; otherwise zero
 * @param unconfiguredHeldCount the deliveries held behind their ordering key, if the destination is
 *     not configured on any running node; otherwise zero
 */
record DestinationState(
    String name,
    List<QueueSample> samples,
    long awaitingRetryCount,
    @Nullable Long waitingSinceMillis,
    long unconfiguredWaitingCount,
    long unconfiguredHeldCount) {

  long countDeadLetters() {
    return samples.stream().mapToLong(QueueSample::deadCount).sum();
  }

  /** Returns the number of notifications that an alert channel has failed to accept. */
  long countFailedNotifications() {
    return awaitingRetryCount + countDeadLetters() + unconfiguredWaitingCount;
  }
}
