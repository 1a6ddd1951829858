package dev.belay.internal.store.cluster;

import dev.belay.model.ExternallyNamed;
import dev.belay.spi.EventLoopScheduler;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One node's view of the nodes that share a database: leases, signals and a common clock. Only
 * {@link #close} blocks.
 */
public interface Cluster extends AutoCloseable {
  /**
   * The name of the lease for retention, bulk actions and other tasks that run on only one node.
   */
  String MAINTENANCE_LEASE = "(chores)";

  /**
   * The lease names over which tenants are distributed. All endpoints of a tenant are served under
   * the same lease, so the tenant's limits apply cluster-wide.
   */
  List<String> TENANT_LEASES =
      IntStream.rangeClosed(1, 32).mapToObj(number -> "(tenants " + number + ")").toList();

  /**
   * A notification for the node that serves a destination. A signal may be lost, so nodes also
   * poll.
   *
   * <p>{@code WAKE}: deliveries are due. {@code REFRESH}: deliveries were changed, so buffered jobs
   * must be claimed again. {@code RETRY}: an operator requested immediate attempts. {@code PAUSES}:
   * the pauses must be reloaded.
   */
  enum Signal implements ExternallyNamed {
    WAKE("WAKE"),
    REFRESH("REFRESH"),
    RETRY("RETRY"),
    PAUSES("PAUSES"),

    /** A tenant or its endpoints changed. The signal names the tenant instead of a destination. */
    TENANT("TENANT");

    private final String externalName;

    Signal(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /**
   * Receives lease changes and signals, and reports this node's open circuit breakers. Called on
   * the cluster's own threads.
   */
  interface Listener {
    void onLeasesChanged();

    void onSignal(Signal signal, String destination);

    Set<String> getOpenBreakers();
  }

  static String getTenantLeaseName(String tenant) {
    return TENANT_LEASES.get(Math.floorMod(tenant.hashCode(), TENANT_LEASES.size()));
  }

  void start(Listener listener);

  /**
   * Sets the leases that this node is able to hold. The lease name of a configured destination is
   * the destination's name.
   */
  void requestLeases(Set<String> leaseNames);

  /** Tells the other nodes the id of this node's first master key, after it has changed. */
  default void announceMasterKey(@Nullable String masterKeyId) {}

  @Nullable Lease findLease(String leaseName);

  /** Returns the names of the leases that this node holds but that are assigned to other nodes. */
  Set<String> getLeasesToRelease();

  /** Releases a lease that is assigned to another node. No work may be in flight under it. */
  void releaseLease(String leaseName);

  void sendSignal(Signal signal, String destination);

  /** Returns the names of the leases that other nodes have requested. */
  Set<String> getPeerLeaseRequests();

  Set<String> getPeerOpenBreakers();

  /** Returns {@code loop} with the clock that all nodes share. */
  EventLoopScheduler synchronizeClock(EventLoopScheduler loop);

  default boolean holdsLease(String leaseName) {
    Lease lease = findLease(leaseName);
    return lease != null && lease.isUsable();
  }

  @Override
  void close();
}
