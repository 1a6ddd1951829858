package dev.belay.internal.dispatch.tenant;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A queue of waiting endpoints: round-robin between tenants, and FIFO within each tenant. */
final class FairQueue {
  private final Map<TenantUsage, Set<ActiveEndpoint>> endpointsByTenant = new LinkedHashMap<>();

  boolean isEmpty() {
    return endpointsByTenant.isEmpty();
  }

  /** Adds {@code endpoint}. If it is already queued, it keeps its position. */
  void add(ActiveEndpoint endpoint) {
    endpointsByTenant.computeIfAbsent(endpoint.tenant, _ -> new LinkedHashSet<>()).add(endpoint);
  }

  void remove(ActiveEndpoint endpoint) {
    Set<ActiveEndpoint> tenantEndpoints = endpointsByTenant.get(endpoint.tenant);
    if (tenantEndpoints != null && tenantEndpoints.remove(endpoint) && tenantEndpoints.isEmpty()) {
      endpointsByTenant.remove(endpoint.tenant);
    }
  }

  /** Removes and returns the next endpoint. The queue must not be empty. */
  ActiveEndpoint removeNext() {
    Set<ActiveEndpoint> tenantEndpoints = endpointsByTenant.values().iterator().next();
    ActiveEndpoint firstEndpoint = tenantEndpoints.iterator().next();
    tenantEndpoints.remove(firstEndpoint);
    endpointsByTenant.remove(firstEndpoint.tenant);
    if (!tenantEndpoints.isEmpty()) {
      endpointsByTenant.put(firstEndpoint.tenant, tenantEndpoints);
    }
    return firstEndpoint;
  }
}
