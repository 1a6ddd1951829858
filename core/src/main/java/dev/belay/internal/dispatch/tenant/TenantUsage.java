package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.store.cluster.Cluster;

/**
 * One tenant's resource usage on this node. It exists while any of the tenant's endpoints is
 * active.
 */
final class TenantUsage {
  final String id;
  final String leaseName;

  /**
   * The endpoints that are known to respond, and that wait only for the tenant's concurrency limit.
   */
  final FairQueue confirmedWaiters = new FairQueue();

  /**
   * The endpoints that are not known to respond, and that wait only for the tenant's concurrency
   * limit.
   */
  final FairQueue unconfirmedWaiters = new FairQueue();

  int endpointCount;
  int inFlightCount;
  int unconfirmedInFlightCount;

  /** Incremented on each change, so that a lookup that began before the change is discarded. */
  int settingsVersion;

  TenantUsage(String id) {
    this.id = id;
    this.leaseName = Cluster.getTenantLeaseName(id);
  }
}
