package dev.belay.internal.dispatch.queue;

import dev.belay.internal.store.delivery.ClaimParameters;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.spi.AttemptResult;
import org.jspecify.annotations.Nullable;

/**
 * Limits a delivery queue's use of the memory, claims and sockets that it shares with other queues.
 * After denying a request, the quota calls {@link DeliveryQueue#startAndClaimJobs} when capacity is
 * available. It need not do so if the queue has a job, because the job's completion makes that
 * call.
 */
public interface QueueQuota {
  /**
   * Permission to claim up to {@code maxBytes}, or one job of any size if {@code allowsOversizeJob}
   * is set.
   */
  record ClaimGrant(long maxBytes, boolean allowsOversizeJob) {}

  /** Permission for one attempt, which must be released when the attempt ends. */
  interface AttemptPermit {
    /** {@code result} is null if no request was sent. */
    void release(@Nullable AttemptResult result, long nowMillis);
  }

  /** Returns how many jobs may wait in memory, in addition to those in flight. */
  int getMaxPendingJobs(AdaptiveThrottle throttle);

  /** Returns how many bytes a queue that holds {@code heldBytes} may still add. */
  long getFreeBytes(long heldBytes);

  void adjustHeldBytes(long deltaBytes);

  /**
   * Returns a grant for a claim of up to {@code limit} jobs, or null if the queue may not claim
   * now.
   */
  @Nullable ClaimGrant beginClaim(int limit, long heldBytes);

  /** Releases {@code grant}. {@code result} is null if the claim failed. */
  default void endClaim(ClaimGrant grant, ClaimParameters.@Nullable Result result) {}

  default boolean canStartAttempt(DeliveryJob job, long nowMillis) {
    return true;
  }

  default AttemptPermit acquireAttemptPermit(DeliveryJob job, long nowMillis) {
    return (_, _) -> {};
  }
}
