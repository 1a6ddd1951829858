package dev.belay.internal.store.postgres;

import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.cluster.ShortTermLeases;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The PostgreSQL {@link ShortTermLeases}. Each lease is an ordinary row of {@code leases} that is
 * never renewed, so it fences writes as a node's lease does.
 */
public final class PostgresShortTermLeases implements ShortTermLeases {
  private static final int TIMEOUT_MILLIS = 2_000;

  // The commit need not be synchronous: if a server crash loses a lease, the only effect is that
  // the results under that lease are rejected.
  private static final String TRANSACTION_SETTINGS =
      LeaseStatements.TRANSACTION_SETTINGS + "; SET LOCAL synchronous_commit = off";

  private final PostgresDatabase database;

  public PostgresShortTermLeases(PostgresDatabase database) {
    this.database = database;
  }

  @Override
  public Set<String> wakeQueuesServedByNodes(Set<String> queueNames) {
    return runTransaction(sql -> {
      List<String> servedQueues =
          sql.queryList(
              """
              SELECT queue_name FROM unnest(?::text[]) AS queue_name
              WHERE EXISTS (SELECT 1 FROM belay.nodes WHERE expires_at > now() AND queue_name = ANY(shares))
              """,
              RowCursor::readString,
              queueNames);
      if (!servedQueues.isEmpty()) {
        database.notifyOnCommit(sql, servedQueues);
      }
      return Set.copyOf(servedQueues);
    });
  }

  @Override
  public Optional<Lease> tryAcquire(String queueName) {
    Map<String, UUID> tokensByLease =
        runTransaction(
            sql -> LeaseStatements.acquireLeases(sql, UUID.randomUUID(), List.of(queueName)));
    return Optional.ofNullable(tokensByLease.get(queueName)).map(Lease::new);
  }

  @Override
  public void release(Lease lease, long delayMillis) {
    // A deleted lease cannot become valid again when the database's clock steps back.
    runTransaction(sql ->
        delayMillis == 0
            ? sql.update("DELETE FROM belay.leases WHERE token = ?", lease.getToken())
            : sql.update(
                "UPDATE belay.leases SET expires_at = now() + ? * interval '1 millisecond' WHERE token = ?",
                delayMillis,
                lease.getToken()));
  }

  @Override
  public void deleteExpiredNodes() {
    runTransaction(LeaseStatements::deleteExpiredNodes);
  }

  private <T> T runTransaction(SqlCallback<T> callback) {
    try {
      return database.runPooledTransaction(TIMEOUT_MILLIS, TRANSACTION_SETTINGS, callback);
    } catch (SQLException exception) {
      throw new LedgerException(
          "a delivery queue's lease could not be updated: " + exception.getMessage(), exception);
    }
  }
}
