package dev.belay.internal.dispatch.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.spi.EventLoopScheduler;
import java.util.EnumMap;
import java.util.Map;

/**
 * The sockets and memory that all tenants' endpoints share. The operator's destinations do not use
 * them.
 */
final class TenantResourcePools {
  final TenantAttemptLimiter attemptLimiter = new TenantAttemptLimiter();
  private final Map<LatencyClass, EndpointMemoryPool> memoryPools =
      new EnumMap<>(LatencyClass.class);

  TenantResourcePools(EventLoopScheduler loop, long memoryBytes) {
    memoryPools.put(LatencyClass.FAST, new EndpointMemoryPool(loop, memoryBytes / 2, 32));
    memoryPools.put(LatencyClass.UNKNOWN, new EndpointMemoryPool(loop, memoryBytes / 4, 32));
    memoryPools.put(LatencyClass.SLOW, new EndpointMemoryPool(loop, memoryBytes / 8, 8));
    memoryPools.put(LatencyClass.TIMING_OUT, new EndpointMemoryPool(loop, memoryBytes / 8, 2));
  }

  EndpointMemoryPool getMemoryPool(LatencyClass latencyClass) {
    return requireNonNull(memoryPools.get(latencyClass));
  }

  void removeEndpoint(ActiveEndpoint endpoint) {
    attemptLimiter.removeEndpoint(endpoint);
    memoryPools.values().forEach(memoryPool -> memoryPool.removeEndpoint(endpoint));
  }
}
