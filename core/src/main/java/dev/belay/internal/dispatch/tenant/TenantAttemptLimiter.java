package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.event.TenantLimits;
import dev.belay.internal.store.delivery.DeliveryJob;
import java.util.EnumMap;
import java.util.Map;

/**
 * Limits tenants' in-flight attempts, per tenant and per node. Whenever an attempt ends, every
 * waiting endpoint for which there is capacity is woken, so a new request never takes capacity that
 * a waiting endpoint could have used.
 */
final class TenantAttemptLimiter {
  /**
   * The category that an attempt counts toward. A pool admits an attempt only while its own
   * in-flight count is below {@code poolLimitEighths} and the node's total is below {@code
   * nodeLimitEighths}. Both are in eighths of the socket limit. As a result, the last quarter of
   * the sockets is reserved for endpoints with no attempt in flight, and the last eighth for those
   * that are also known to be fast.
   */
  enum Pool {
    /** The only in-flight attempt of a fast endpoint. */
    FAST_FIRST(8, 8),

    /** The only in-flight attempt of an endpoint whose latency is unknown. */
    UNKNOWN_FIRST(4, 7),

    /** The additional attempts of a fast endpoint. */
    FAST_ADDITIONAL(6, 6),
    SLOW(2, 6),

    /**
     * Also includes the additional attempts of an endpoint whose latency is unknown, so that such
     * an endpoint holds only one slot of {@code UNKNOWN_FIRST} if it hangs.
     */
    TIMING_OUT(1, 6);

    private final int poolLimitEighths;
    private final int nodeLimitEighths;

    Pool(int poolLimitEighths, int nodeLimitEighths) {
      this.poolLimitEighths = poolLimitEighths;
      this.nodeLimitEighths = nodeLimitEighths;
    }

    static Pool of(LatencyTracker latencyTracker, DeliveryJob job, long nowMillis) {
      boolean isOnlyAttempt = latencyTracker.getInFlightCount() == 0;
      return switch (latencyTracker.getLatencyClass()) {
        case FAST ->
            isOnlyAttempt
                ? FAST_FIRST
                : latencyTracker.isStalled(nowMillis) ? SLOW : FAST_ADDITIONAL;
        // A retry shows that the endpoint has failed before, although its latency history was
        // evicted.
        case UNKNOWN -> !isOnlyAttempt ? TIMING_OUT : job.attemptCount() > 0 ? SLOW : UNKNOWN_FIRST;
        case SLOW -> SLOW;
        case TIMING_OUT -> TIMING_OUT;
      };
    }

    /** Returns whether this pool is for endpoints that are not known to respond. */
    boolean isUnconfirmed() {
      return this == UNKNOWN_FIRST || this == TIMING_OUT;
    }
  }

  private static final class PoolUsage {
    final FairQueue waiters = new FairQueue();
    int inFlightCount;
  }

  private static final Pool[] POOLS = Pool.values();

  private final Map<Pool, PoolUsage> usageByPool = new EnumMap<>(Pool.class);
  private TenantLimits limits = TenantLimits.DEFAULT;
  private int totalInFlightCount;
  private int firstPoolIndex;

  void setLimits(TenantLimits newLimits) {
    limits = newLimits;
    wakeWaiters();
  }

  /**
   * Returns whether {@code endpoint} may start an attempt. If not, adds it to a wait queue, from
   * which it is woken when capacity is free.
   */
  boolean checkCapacityOrEnqueue(ActiveEndpoint endpoint, Pool pool) {
    TenantUsage tenant = endpoint.tenant;
    if (!isBelowTenantLimit(tenant, pool.isUnconfirmed())) {
      (pool.isUnconfirmed() ? tenant.unconfirmedWaiters : tenant.confirmedWaiters).add(endpoint);
      return false;
    }
    if (!hasCapacity(pool)) {
      getUsage(pool).waiters.add(endpoint);
      return false;
    }
    return true;
  }

  void acquire(TenantUsage tenant, Pool pool) {
    adjustInFlightCounts(tenant, pool, 1);
  }

  void release(TenantUsage tenant, Pool pool) {
    adjustInFlightCounts(tenant, pool, -1);
    wakeWaiters();
    // Unconfirmed endpoints are woken first, because their lower limit keeps them from starving the
    // others.
    while (!tenant.unconfirmedWaiters.isEmpty() && isBelowTenantLimit(tenant, true)) {
      tenant.unconfirmedWaiters.removeNext().startAndClaimJobs();
    }
    while (!tenant.confirmedWaiters.isEmpty() && isBelowTenantLimit(tenant, false)) {
      tenant.confirmedWaiters.removeNext().startAndClaimJobs();
    }
  }

  void removeEndpoint(ActiveEndpoint endpoint) {
    usageByPool.values().forEach(usage -> usage.waiters.remove(endpoint));
    endpoint.tenant.confirmedWaiters.remove(endpoint);
    endpoint.tenant.unconfirmedWaiters.remove(endpoint);
  }

  private void wakeWaiters() {
    firstPoolIndex = (firstPoolIndex + 1) % POOLS.length;
    for (int i = 0; i < POOLS.length; i++) {
      Pool pool = POOLS[(firstPoolIndex + i) % POOLS.length];
      FairQueue waiters = getUsage(pool).waiters;
      while (!waiters.isEmpty() && hasCapacity(pool)) {
        waiters.removeNext().startAndClaimJobs();
      }
    }
  }

  /**
   * Unconfirmed endpoints may use three quarters of the tenant's limit. The remainder is for those
   * that respond.
   */
  private boolean isBelowTenantLimit(TenantUsage tenant, boolean isUnconfirmed) {
    int tenantLimit = limits.maxConcurrencyPerTenant();
    return tenant.inFlightCount < tenantLimit
        && (!isUnconfirmed || tenant.unconfirmedInFlightCount < tenantLimit - tenantLimit / 4);
  }

  /**
   * A pool with at most 1/64 of the sockets in use ignores its {@code nodeLimitEighths}. Otherwise
   * a node that stays saturated would starve that pool.
   */
  private boolean hasCapacity(Pool pool) {
    int maxSockets = limits.maxConnections();
    int poolInFlightCount = getUsage(pool).inFlightCount;
    return poolInFlightCount < maxSockets * pool.poolLimitEighths / 8
        && totalInFlightCount
            < (poolInFlightCount <= maxSockets / 64
                ? maxSockets
                : maxSockets * pool.nodeLimitEighths / 8);
  }

  private PoolUsage getUsage(Pool pool) {
    return usageByPool.computeIfAbsent(pool, _ -> new PoolUsage());
  }

  private void adjustInFlightCounts(TenantUsage tenant, Pool pool, int delta) {
    getUsage(pool).inFlightCount += delta;
    totalInFlightCount += delta;
    tenant.inFlightCount += delta;
    tenant.unconfirmedInFlightCount += pool.isUnconfirmed() ? delta : 0;
  }
}
