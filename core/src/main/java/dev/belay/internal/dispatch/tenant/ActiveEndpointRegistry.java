package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.dispatch.queue.DispatchContext;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.event.TenantLimits;
import dev.belay.internal.memory.ProbationWindow;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.model.QueueId;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An LRU cache of the tenants' endpoints that have work on this node. Other endpoints exist only in
 * the database. Evicting an endpoint loses only its latency history, because the {@link
 * DueEndpointScanner} finds its deliveries again.
 */
public final class ActiveEndpointRegistry {
  /** An upper estimate for a queue with its settings and no jobs. */
  private static final int ESTIMATED_ENDPOINT_BYTES = 5 << 10;

  private static final int MIN_CAPACITY = 64;

  final TenantResourcePools pools;
  private final DispatchContext context;
  private final Cluster cluster;
  private final EndpointLoader loader;
  private final DueEndpointScanner scanner;
  private final long capacity;
  private final Map<String, TenantUsage> tenantsById = new HashMap<>();

  /** In access order: the least recently used endpoint is first. */
  private final Map<String, ActiveEndpoint> endpointsByQueueName =
      new LinkedHashMap<>(16, 0.75f, true);

  private final ProbationWindow<ActiveEndpoint> newEndpoints =
      new ProbationWindow<>(this::evictIfDrained);

  private @Nullable EndpointResolver resolver;
  private @Nullable Map<String, PauseHistory> pausesByQueueName;
  private long settingsVersion;
  private long totalExtraWeight;

  public ActiveEndpointRegistry(DispatchContext context, Cluster cluster, long memoryBytes) {
    this.context = context;
    this.cluster = cluster;
    this.pools = new TenantResourcePools(context.loop(), memoryBytes);
    this.loader = new EndpointLoader(context, this);
    this.scanner = new DueEndpointScanner(context, this);
    this.capacity = Math.max(MIN_CAPACITY, memoryBytes / ESTIMATED_ENDPOINT_BYTES);
  }

  /** Applies new settings. If {@code newResolver} is null, no more attempts start. */
  public void configure(@Nullable EndpointResolver newResolver, TenantLimits limits) {
    resolver = newResolver;
    settingsVersion++;
    pools.attemptLimiter.setLimits(limits);
  }

  public @Nullable EndpointResolver getResolver() {
    return resolver;
  }

  boolean isServing() {
    return resolver != null && pausesByQueueName != null;
  }

  /** Returns false while endpoints' settings cannot be read, as with a wrong master key. */
  public boolean canDeliver() {
    return isServing() && loader.isHealthy();
  }

  /**
   * Applies a change to the leases or the pauses. Returns the names of the leases that have
   * attempts in flight.
   */
  public Set<String> reconcileQueues(@Nullable Map<String, PauseHistory> newPauses) {
    pausesByQueueName = newPauses;
    var busyLeaseNames = new HashSet<String>();
    for (ActiveEndpoint endpoint : List.copyOf(endpointsByQueueName.values())) {
      endpoint.reconcileQueue();
      if (!endpoint.isIdle()) {
        busyLeaseNames.add(endpoint.tenant.leaseName);
      } else if (findUsableLease(endpoint.tenant) == null) {
        evict(endpoint);
      }
    }
    scanner.startFullScan();
    return busyLeaseNames;
  }

  /** Scans the next page of queues for due deliveries. Called once per second. */
  public void sweep() {
    scanner.scanNextPage();
  }

  public void onTenantChanged(String tenantId) {
    TenantUsage tenant = tenantsById.get(tenantId);
    if (tenant != null) {
      tenant.settingsVersion++;
    }
    if (isServing() && cluster.holdsLease(Cluster.getTenantLeaseName(tenantId))) {
      scanner.reloadTenantEndpoints(tenantId);
    }
  }

  /**
   * Returns the endpoint of {@code queueName}, activating it if needed, or null if this node may
   * not serve it now.
   */
  public @Nullable ActiveEndpoint findOrActivate(String queueName) {
    ActiveEndpoint existingEndpoint = endpointsByQueueName.get(queueName);
    if (existingEndpoint != null) {
      return findUsableLease(existingEndpoint.tenant) == null ? null : existingEndpoint;
    }
    var queueId = new QueueId(queueName);
    if (!queueId.isEndpoint()
        || !isServing()
        || !cluster.holdsLease(Cluster.getTenantLeaseName(queueId.getTenantId()))
        || getPauses(queueName).isPaused()) {
      return null;
    }
    evictIfFull();
    TenantUsage tenant = tenantsById.computeIfAbsent(queueId.getTenantId(), TenantUsage::new);
    tenant.endpointCount++;
    var newEndpoint = new ActiveEndpoint(queueName, tenant, this, context);
    endpointsByQueueName.put(queueName, newEndpoint);
    newEndpoints.addEntry(queueName, newEndpoint);
    return newEndpoint;
  }

  private boolean evictIfDrained(ActiveEndpoint endpoint) {
    boolean isDrained = endpoint.isDrained();
    if (isDrained) {
      evict(endpoint);
    }
    return isDrained;
  }

  /**
   * Returns whether the endpoint is active under this node's lease, although its settings may still
   * be loading.
   */
  public boolean isActiveOnThisNode(String queueName) {
    ActiveEndpoint existingEndpoint = endpointsByQueueName.get(queueName);
    return existingEndpoint != null && findUsableLease(existingEndpoint.tenant) != null;
  }

  /** Large credentials, such as certificates, lower the number of endpoints that fit. */
  void setCredentialBytes(ActiveEndpoint endpoint, int credentialBytes) {
    int extraWeight = credentialBytes / ESTIMATED_ENDPOINT_BYTES;
    if (extraWeight != endpoint.extraWeight) {
      totalExtraWeight += extraWeight - endpoint.extraWeight;
      endpoint.extraWeight = extraWeight;
      evictIfFull();
    }
  }

  private void evictIfFull() {
    for (int remainingCount = endpointsByQueueName.size();
        endpointsByQueueName.size() + totalExtraWeight >= capacity && remainingCount > 0;
        remainingCount--) {
      ActiveEndpoint leastRecentlyUsed = endpointsByQueueName.values().iterator().next();
      if (leastRecentlyUsed.isIdle()) {
        evict(leastRecentlyUsed);
      } else {
        endpointsByQueueName.put(leastRecentlyUsed.queueName, leastRecentlyUsed);
      }
    }
  }

  /** The endpoint must be idle. Otherwise a second queue could repeat its in-flight attempts. */
  void evict(ActiveEndpoint endpoint) {
    if (endpointsByQueueName.remove(endpoint.queueName, endpoint)) {
      endpoint.markEvicted();
      totalExtraWeight -= endpoint.extraWeight;
      pools.removeEndpoint(endpoint);
      loader.removeEndpoint(endpoint);
      if (--endpoint.tenant.endpointCount == 0) {
        tenantsById.remove(endpoint.tenant.id);
      }
    }
  }

  void requestSettings(ActiveEndpoint endpoint) {
    loader.requestLoad(endpoint);
  }

  /** Returns a number that increases with every change that affects the tenant's endpoints. */
  long getSettingsVersion(TenantUsage tenant) {
    return settingsVersion + tenant.settingsVersion;
  }

  /** Returns the lease under which the tenant's attempts may start, or null if they may not. */
  @Nullable Lease findUsableLease(TenantUsage tenant) {
    Lease lease = cluster.findLease(tenant.leaseName);
    return isServing() && lease != null && lease.isUsable() ? lease : null;
  }

  PauseHistory getPauses(String queueName) {
    return pausesByQueueName == null
        ? PauseHistory.NONE
        : pausesByQueueName.getOrDefault(queueName, PauseHistory.NONE);
  }

  /** Returns the attempt timeouts of the endpoints that have attempts in flight. */
  public Stream<Duration> getInFlightTimeouts() {
    return endpointsByQueueName.values().stream()
        .filter(endpoint -> !endpoint.isIdle())
        .map(ActiveEndpoint::getTimeout);
  }
}
