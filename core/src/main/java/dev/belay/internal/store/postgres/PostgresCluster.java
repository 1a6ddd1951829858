package dev.belay.internal.store.postgres;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.spi.EventLoopScheduler;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maintains this node's leases in PostgreSQL, on a thread and a connection separate from the
 * writer's.
 */
final class PostgresCluster implements Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresCluster.class);
  private static final long HEARTBEAT_INTERVAL_MILLIS = 1_000;
  private static final int HEARTBEAT_TIMEOUT_MILLIS = 4_000;

  /**
   * How long this node treats a lease as usable. It is shorter than the stored duration, so that
   * the node stops sending well before another node may take over.
   */
  private static final long LEASE_VALIDITY_NANOS =
      TimeUnit.SECONDS.toNanos(Lease.DURATION_SECONDS - 2);

  private final UUID nodeId = UUID.randomUUID();
  private final PostgresDatabase database;
  private final NotifyChannel notifyChannel;
  private final ScheduledExecutorService heartbeatExecutor =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.createFactory("leases"));
  private final Map<String, Lease> leases = new ConcurrentHashMap<>();
  private final Set<String> releasedLeases = ConcurrentHashMap.newKeySet();
  private volatile Set<String> requestedLeases = Set.of();
  private volatile List<NodeHeartbeat.Peer> peers = List.of();
  private final PostgresClock clock = new PostgresClock();
  private volatile @Nullable Listener listener;
  private volatile @Nullable String masterKeyId;
  private boolean heartbeatFailing;

  private final DedicatedConnection connection;

  PostgresCluster(PostgresDatabase database, @Nullable String masterKeyId) {
    this.masterKeyId = masterKeyId;
    this.database = database;
    this.connection = database.createDedicatedConnection(HEARTBEAT_TIMEOUT_MILLIS);
    this.notifyChannel = new NotifyChannel(database, nodeId);
    runHeartbeat();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // runHeartbeat handles its own failures.
  public void start(Listener listener) {
    this.listener = listener;
    notifyChannel.start(listener, this::scheduleHeartbeat);
    heartbeatExecutor.scheduleWithFixedDelay(
        this::runHeartbeat, 0, HEARTBEAT_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void requestLeases(Set<String> leaseNames) {
    requestedLeases = Set.copyOf(leaseNames);
    scheduleHeartbeatAndNotifyPeers();
  }

  @Override
  public void announceMasterKey(@Nullable String newMasterKeyId) {
    masterKeyId = newMasterKeyId;
    scheduleHeartbeat();
  }

  @Override
  public @Nullable Lease findLease(String leaseName) {
    return leases.get(leaseName);
  }

  @Override
  public Set<String> getLeasesToRelease() {
    return leases.entrySet().stream()
        .filter(entry -> !entry.getValue().isAssigned())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  @Override
  public synchronized void releaseLease(String leaseName) {
    if (leases.remove(leaseName) != null) {
      releasedLeases.add(leaseName);
      scheduleHeartbeatAndNotifyPeers();
    }
  }

  @Override
  public void sendSignal(Signal signal, String destination) {
    notifyChannel.sendSignal(signal, destination);
  }

  @Override
  public Set<String> getPeerLeaseRequests() {
    return peers.stream()
        .flatMap(peer -> peer.requestedLeases().stream())
        .collect(Collectors.toSet());
  }

  @Override
  public Set<String> getPeerOpenBreakers() {
    return peers.stream().flatMap(peer -> peer.openBreakers().stream()).collect(Collectors.toSet());
  }

  @Override
  public EventLoopScheduler synchronizeClock(EventLoopScheduler loop) {
    return loop.withClock(() ->
        listener == null
            ? clock.estimateFromSystemClock(loop)
            : clock.estimateFromMonotonicClock(loop));
  }

  /** Deletes this node's leases, so that other nodes need not wait for them to expire. */
  @Override
  public void close() {
    DaemonThreads.shutdownAndWait(heartbeatExecutor);
    connection.close();
    try {
      database.runPooledTransaction(
          HEARTBEAT_TIMEOUT_MILLIS,
          LeaseStatements.TRANSACTION_SETTINGS,
          sql ->
              sql.update("DELETE FROM belay.leases WHERE node = ?", nodeId)
                  + sql.update("DELETE FROM belay.nodes WHERE id = ?", nodeId));
      notifyChannel.sendLeasesChanged();
    } catch (SQLException exception) {
      LOG.warn(
          "Cannot release this node's leases, so other nodes take over when they expire: expires_in={}s cause={}",
          Lease.DURATION_SECONDS,
          exception.getMessage());
    }
    notifyChannel.close();
  }

  private void scheduleHeartbeat() {
    DaemonThreads.tryExecute(heartbeatExecutor, this::runHeartbeat);
  }

  private void scheduleHeartbeatAndNotifyPeers() {
    DaemonThreads.tryExecute(
        heartbeatExecutor,
        () -> {
          runHeartbeat();
          notifyChannel.sendLeasesChanged();
        });
  }

  private void runHeartbeat() {
    Listener currentListener = listener;
    long startNanos = System.nanoTime();
    var heartbeat =
        new NodeHeartbeat(
            nodeId,
            masterKeyId,
            requestedLeases,
            currentListener == null ? Set.of() : currentListener.getOpenBreakers(),
            Set.copyOf(releasedLeases));
    try {
      NodeHeartbeat.Result result =
          connection.runTransaction(
              LeaseStatements.TRANSACTION_SETTINGS,
              sql -> {
                if (clock.measureOffset(sql)) {
                  limitExpiryTimes(sql);
                }
                return heartbeat.run(sql);
              });
      releasedLeases.removeAll(heartbeat.releasedLeases());
      peers = result.peers();
      heartbeatFailing = false;
      if (updateLeases(result, startNanos + LEASE_VALIDITY_NANOS)) {
        // Read the field again: the dispatcher may have started, and read the leases, during this
        // heartbeat.
        Optional.ofNullable(listener).ifPresent(Listener::onLeasesChanged);
      }
    } catch (SQLException | RuntimeException exception) {
      if (!heartbeatFailing) {
        LOG.warn(
            "This node cannot renew its leases, and will stop sending until it can: {}",
            exception.getMessage());
      }
      heartbeatFailing = true;
      connection.close();
    }
  }

  /** Applies {@code result} to the leases, and returns whether the dispatcher must be notified. */
  private synchronized boolean updateLeases(NodeHeartbeat.Result result, long validUntilNanos) {
    boolean hasChanged =
        leases
            .entrySet()
            .removeIf(lease ->
                !Objects.equals(
                    lease.getValue().getToken(), result.tokensByLease().get(lease.getKey())));
    for (var tokenEntry : result.tokensByLease().entrySet()) {
      if (!releasedLeases.contains(tokenEntry.getKey())) {
        Lease lease =
            leases.computeIfAbsent(tokenEntry.getKey(), _ -> new Lease(tokenEntry.getValue()));
        boolean isAssigned = result.assignedLeases().contains(tokenEntry.getKey());
        hasChanged |= !lease.isUsable() || !isAssigned;
        lease.renew(validUntilNanos, isAssigned);
      }
    }
    return hasChanged;
  }

  /**
   * Limits the expiry times of nodes and leases to one lease duration from now, so that a dead
   * node's leases still expire after the database's clock steps back.
   */
  private static void limitExpiryTimes(SqlConnection sql) throws SQLException {
    sql.update(
        """
        WITH bound AS (SELECT clock_timestamp() + ? * interval '1 second' AS expires_at),
        corrected AS (
          UPDATE belay.nodes SET expires_at = (SELECT expires_at FROM bound) WHERE id IN (
            SELECT id FROM belay.nodes WHERE expires_at > (SELECT expires_at + interval '1 second' FROM bound)
            FOR NO KEY UPDATE SKIP LOCKED)
          RETURNING id)
        UPDATE belay.leases SET expires_at = (SELECT expires_at FROM bound) WHERE node IN (SELECT id FROM corrected)
        """,
        Lease.DURATION_SECONDS);
  }
}
