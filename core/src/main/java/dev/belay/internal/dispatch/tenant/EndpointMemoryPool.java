package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.dispatch.queue.QueueQuota;
import dev.belay.spi.EventLoopScheduler;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Limits the job memory and the concurrent claims of all endpoints of one {@link LatencyClass}.
 *
 * <p>A tenant may hold at most half as many bytes as are still free. So tenants with large backlogs
 * converge on equal amounts, and some memory always remains for a new tenant.
 */
final class EndpointMemoryPool {
  /**
   * Claims run in the same group commits as the operator's events and delay them, so only a few may
   * be in flight.
   */
  private final int maxConcurrentClaims;

  private final EventLoopScheduler loop;
  private final long capacityBytes;
  private final FairQueue claimWaiters = new FairQueue();
  private final FairQueue memoryWaiters = new FairQueue();
  private final Map<TenantUsage, Long> heldBytesByTenant = new HashMap<>();
  private long usedBytes;
  private int inFlightClaimCount;
  private int pendingReleaseCount;

  /**
   * The one endpoint that may exceed the byte limit, so that a job of any size can be delivered.
   */
  private @Nullable ActiveEndpoint oversizePermitHolder;

  EndpointMemoryPool(EventLoopScheduler loop, long capacityBytes, int maxConcurrentClaims) {
    this.loop = loop;
    this.capacityBytes = capacityBytes;
    this.maxConcurrentClaims = maxConcurrentClaims;
  }

  long getFreeBytes(TenantUsage tenant) {
    return (capacityBytes - usedBytes) / 2 - heldBytesByTenant.getOrDefault(tenant, 0L);
  }

  void adjustHeldBytes(TenantUsage tenant, long deltaBytes) {
    usedBytes += deltaBytes;
    long tenantBytes = heldBytesByTenant.getOrDefault(tenant, 0L) + deltaBytes;
    if (tenantBytes == 0) {
      heldBytesByTenant.remove(tenant);
    } else {
      heldBytesByTenant.put(tenant, tenantBytes);
    }
    if (deltaBytes < 0) {
      scheduleWaiters();
    }
  }

  /**
   * Reserves up to {@code maxBytes} until {@link #endClaim}, if at least {@code minBytes} are free.
   * Otherwise an endpoint with no jobs may get the permit for one oversize job. Returns null if the
   * claim is denied, and adds {@code endpoint} to a wait queue. An endpoint that lacks memory and
   * {@code hasJobs} does not wait, because it retries when one of its jobs completes.
   */
  QueueQuota.@Nullable ClaimGrant beginClaim(
      ActiveEndpoint endpoint, long minBytes, long maxBytes, boolean hasJobs) {
    long freeBytes = getFreeBytes(endpoint.tenant);
    boolean hasEnoughMemory = freeBytes >= minBytes;
    if (!hasEnoughMemory && (hasJobs || oversizePermitHolder != null)) {
      if (!hasJobs) {
        memoryWaiters.add(endpoint);
      }
      return null;
    }
    if (inFlightClaimCount >= maxConcurrentClaims) {
      claimWaiters.add(endpoint);
      return null;
    }
    inFlightClaimCount++;
    if (!hasEnoughMemory) {
      oversizePermitHolder = endpoint;
    }
    var grant =
        new QueueQuota.ClaimGrant(
            hasEnoughMemory ? Math.min(freeBytes, maxBytes) : 0, !hasEnoughMemory);
    adjustHeldBytes(endpoint.tenant, grant.maxBytes());
    return grant;
  }

  void endClaim(ActiveEndpoint endpoint, QueueQuota.ClaimGrant grant) {
    inFlightClaimCount--;
    adjustHeldBytes(endpoint.tenant, -grant.maxBytes());
    // Wake the waiters now. Otherwise this endpoint would take the free claim slot again.
    while (!claimWaiters.isEmpty() && inFlightClaimCount < maxConcurrentClaims) {
      claimWaiters.removeNext().startAndClaimJobs();
    }
  }

  /** Releases the permit to exceed this pool's byte limit, if {@code endpoint} holds it. */
  void releaseOversizePermit(ActiveEndpoint endpoint) {
    if (endpoint.equals(oversizePermitHolder)) {
      oversizePermitHolder = null;
      scheduleWaiters();
    }
  }

  void removeEndpoint(ActiveEndpoint endpoint) {
    claimWaiters.remove(endpoint);
    memoryWaiters.remove(endpoint);
    releaseOversizePermit(endpoint);
  }

  /**
   * Wakes one waiter per memory release. That runs in a later event loop task, because the caller
   * may be inside a delivery queue's method.
   */
  private void scheduleWaiters() {
    if (!memoryWaiters.isEmpty() && pendingReleaseCount++ == 0) {
      loop.execute(() -> {
        int wakeCount = pendingReleaseCount;
        pendingReleaseCount = 0;
        // Keep waking waiters while a claim could start. Otherwise a waiter that no longer needs
        // memory could consume the last wake-up.
        while (!memoryWaiters.isEmpty()
            && (wakeCount-- > 0
                || (oversizePermitHolder == null && inFlightClaimCount < maxConcurrentClaims))) {
          memoryWaiters.removeNext().startAndClaimJobs();
        }
      });
    }
  }
}
