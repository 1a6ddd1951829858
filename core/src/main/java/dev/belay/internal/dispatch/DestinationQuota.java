package dev.belay.internal.dispatch;

import dev.belay.internal.dispatch.queue.AdaptiveThrottle;
import dev.belay.internal.dispatch.queue.QueueQuota;

/** The memory limit of each of the operator's delivery queues, within the shared budget. */
final class DestinationQuota implements QueueQuota {
  private final long maxQueueBytes;

  /** A queue holds at most {@code maxQueueBytes}, unless a single job is larger. */
  DestinationQuota(long maxQueueBytes) {
    this.maxQueueBytes = maxQueueBytes;
  }

  @Override
  public int getMaxPendingJobs(AdaptiveThrottle throttle) {
    return Integer.MAX_VALUE;
  }

  @Override
  public long getFreeBytes(long heldBytes) {
    return maxQueueBytes - heldBytes;
  }

  @Override
  public void adjustHeldBytes(long deltaBytes) {}

  @Override
  public ClaimGrant beginClaim(int limit, long heldBytes) {
    return new ClaimGrant(getFreeBytes(heldBytes), heldBytes == 0);
  }
}
