package dev.belay.internal.store.postgres;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.ExternallyNamed;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends signals between nodes with LISTEN and NOTIFY. A signal is sent after the commit that it
 * refers to, in a separate transaction, because a NOTIFY inside that commit would serialize the
 * commits of all nodes. The exception is {@link #wakeQueuesOnCommit}, which runs NOTIFY in the
 * caller's transaction.
 */
final class NotifyChannel implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NotifyChannel.class);
  private static final String LEASES_CHANGED = "LEASES";
  private static final int TIMEOUT_MILLIS = 4_000;
  private static final int POLL_TIMEOUT_MILLIS = 200;

  /** The number of polls after which the listener checks that its connection is still alive. */
  private static final int POLLS_PER_CONNECTION_CHECK = 50;

  private final PostgresDatabase database;
  private final String nodeId;
  private final Set<String> pendingPayloads = ConcurrentHashMap.newKeySet();
  private final ExecutorService senderExecutor =
      Executors.newSingleThreadExecutor(DaemonThreads.createFactory("notify"));
  private final ExecutorService listenerExecutor =
      Executors.newSingleThreadExecutor(DaemonThreads.createFactory("listen"));

  NotifyChannel(PostgresDatabase database, UUID nodeId) {
    this.database = database;
    this.nodeId = nodeId.toString();
  }

  /** Wakes the queues of {@code destinations} when the caller's transaction commits. */
  static void wakeQueuesOnCommit(SqlConnection sql, Collection<String> destinations)
      throws SQLException {
    sendNotifications(
        sql,
        destinations.stream()
            .map(destination ->
                formatPayload("outbox", Cluster.Signal.WAKE.getExternalName(), destination))
            .toList());
  }

  void start(Cluster.Listener listener, Runnable onLeasesChanged) {
    listenerExecutor.execute(() -> {
      while (!listenerExecutor.isShutdown()) {
        try {
          database.runOnPooledConnection(
              TIMEOUT_MILLIS, true, sql -> listen(sql, listener, onLeasesChanged));
        } catch (SQLException | RuntimeException exception) {
          LOG.debug("LISTEN failed. Relying on polling until it reconnects.", exception);
          LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        }
      }
    });
  }

  void sendSignal(Cluster.Signal signal, String destination) {
    enqueue(formatPayload(nodeId, signal.getExternalName(), destination));
  }

  void sendLeasesChanged() {
    enqueue(formatPayload(nodeId, LEASES_CHANGED, ""));
  }

  @Override
  public void close() {
    listenerExecutor.shutdown();
    DaemonThreads.shutdownAndWait(senderExecutor);
    DaemonThreads.shutdownAndWait(listenerExecutor);
  }

  private static String formatPayload(String senderId, String kind, String destination) {
    return senderId + " " + kind + " " + destination;
  }

  /**
   * A payload that is already pending is not added again, so a busy queue causes few notifications.
   */
  private void enqueue(String payload) {
    if (pendingPayloads.add(payload)) {
      DaemonThreads.tryExecute(senderExecutor, this::flush);
    }
  }

  private void flush() {
    List<String> payloads = List.copyOf(pendingPayloads);
    payloads.forEach(pendingPayloads::remove);
    try {
      if (!payloads.isEmpty()) {
        database.runOnPooledConnection(
            TIMEOUT_MILLIS, true, sql -> sendNotifications(sql, payloads));
      }
    } catch (SQLException exception) {
      LOG.debug("NOTIFY failed. Other nodes will detect the change by polling.", exception);
    }
  }

  private static long sendNotifications(SqlConnection sql, List<String> payloads)
      throws SQLException {
    return sql.queryLong(
        "SELECT count(pg_notify('{channel}', text)) FROM unnest(?::text[]) AS text", payloads);
  }

  private int listen(SqlConnection sql, Cluster.Listener listener, Runnable onLeasesChanged)
      throws SQLException {
    PGConnection connection = sql.getConnection().unwrap(PGConnection.class);
    for (long pollCount = 0; !listenerExecutor.isShutdown(); pollCount++) {
      if (pollCount % POLLS_PER_CONNECTION_CHECK == 0) {
        sql.update("LISTEN {channel}");
      }
      for (PGNotification notification : pollNotifications(sql, connection)) {
        String[] parts = notification.getParameter().split(" ", 3);
        if (parts.length < 3 || parts[0].equals(nodeId)) {
          continue;
        }
        if (parts[1].equals(LEASES_CHANGED)) {
          onLeasesChanged.run();
        }
        ExternallyNamed.findConstant(Cluster.Signal.class, parts[1])
            .ifPresent(signal -> listener.onSignal(signal, parts[2]));
      }
    }
    return sql.update("UNLISTEN {channel}");
  }

  private static PGNotification[] pollNotifications(SqlConnection sql, PGConnection connection)
      throws SQLException {
    try {
      return Objects.requireNonNullElse(
          connection.getNotifications(POLL_TIMEOUT_MILLIS), new PGNotification[0]);
    } catch (SQLException exception) {
      // getNotifications bypasses the pool's proxy. Run a statement through the proxy, so that the
      // pool detects the broken connection and evicts it.
      sql.update("UNLISTEN {channel}");
      throw exception;
    }
  }
}
