package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.dispatch.queue.AdaptiveThrottle;
import dev.belay.internal.dispatch.queue.QueueQuota;
import dev.belay.internal.store.delivery.ClaimParameters;
import dev.belay.internal.store.delivery.DeliveryJob;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One endpoint's quota within the {@link TenantResourcePools}. */
final class EndpointQuota implements QueueQuota {
  /** Enough to buffer a burst of new jobs without claiming them from the database. */
  private static final int MAX_PENDING_JOBS_WHEN_FAST = 128;

  private static final int MAX_PENDING_JOBS_WHEN_UNKNOWN = 4;
  private static final long MIN_CLAIM_BYTES = 128 << 10;

  private final TenantResourcePools pools;
  private final ActiveEndpoint endpoint;
  private final LatencyTracker latencyTracker = new LatencyTracker();
  private EndpointMemoryPool memoryPool;
  private EndpointMemoryPool claimMemoryPool;
  private long endpointBytes;

  /** The estimated size of the endpoint's next job. */
  private long estimatedJobBytes = 4 << 10;

  EndpointQuota(TenantResourcePools pools, ActiveEndpoint endpoint) {
    this.pools = pools;
    this.endpoint = endpoint;
    this.memoryPool = pools.getMemoryPool(latencyTracker.getLatencyClass());
    this.claimMemoryPool = memoryPool;
  }

  @Override
  public int getMaxPendingJobs(AdaptiveThrottle throttle) {
    return switch (latencyTracker.getLatencyClass()) {
      case FAST ->
          Math.max(
              2 * throttle.getConcurrencyLimit(),
              throttle.isLimiting() ? 0 : MAX_PENDING_JOBS_WHEN_FAST);
      case UNKNOWN -> MAX_PENDING_JOBS_WHEN_UNKNOWN;
      case SLOW -> throttle.getConcurrencyLimit();
      case TIMING_OUT -> 1;
    };
  }

  @Override
  public long getFreeBytes(long heldBytes) {
    return memoryPool.getFreeBytes(endpoint.tenant);
  }

  @Override
  public void adjustHeldBytes(long deltaBytes) {
    endpointBytes += deltaBytes;
    memoryPool.adjustHeldBytes(endpoint.tenant, deltaBytes);
    if (deltaBytes < 0) {
      memoryPool.releaseOversizePermit(endpoint);
    }
  }

  @Override
  public @Nullable ClaimGrant beginClaim(int limit, long heldBytes) {
    claimMemoryPool = memoryPool;
    return memoryPool.beginClaim(
        endpoint,
        estimatedJobBytes,
        Math.max(MIN_CLAIM_BYTES, limit * estimatedJobBytes),
        heldBytes > 0);
  }

  @Override
  public void endClaim(ClaimGrant grant, ClaimParameters.@Nullable Result result) {
    if (result != null) {
      estimatedJobBytes =
          result.jobs().stream()
              .mapToLong(job -> job.computeMemoryDemand().getTotalBytes())
              .max()
              .orElse(
                  result.byteLimitReached()
                      ? Math.max(estimatedJobBytes, 2 * grant.maxBytes())
                      : estimatedJobBytes);
    }
    if (endpointBytes == 0) {
      claimMemoryPool.releaseOversizePermit(endpoint);
    }
    claimMemoryPool.endClaim(endpoint, grant);
  }

  @Override
  public boolean canStartAttempt(DeliveryJob job, long nowMillis) {
    return endpoint.checkSettingsTtlAndReload(nowMillis)
        && pools.attemptLimiter.checkCapacityOrEnqueue(
            endpoint, TenantAttemptLimiter.Pool.of(latencyTracker, job, nowMillis));
  }

  @Override
  public AttemptPermit acquireAttemptPermit(DeliveryJob job, long nowMillis) {
    TenantAttemptLimiter.Pool attemptPool =
        TenantAttemptLimiter.Pool.of(latencyTracker, job, nowMillis);
    Duration timeout = endpoint.getTimeout();
    pools.attemptLimiter.acquire(endpoint.tenant, attemptPool);
    latencyTracker.recordAttemptStart(nowMillis);
    return (result, endedAtMillis) -> {
      latencyTracker.recordAttemptEnd(
          result,
          Math.clamp(endedAtMillis - nowMillis, 0, timeout.toMillis()),
          timeout,
          endedAtMillis);
      moveToMemoryPool(pools.getMemoryPool(latencyTracker.getLatencyClass()));
      pools.attemptLimiter.release(endpoint.tenant, attemptPool);
    };
  }

  private void moveToMemoryPool(EndpointMemoryPool newPool) {
    if (!newPool.equals(memoryPool)) {
      memoryPool.adjustHeldBytes(endpoint.tenant, -endpointBytes);
      memoryPool.removeEndpoint(endpoint);
      memoryPool = newPool;
      memoryPool.adjustHeldBytes(endpoint.tenant, endpointBytes);
    }
  }
}
