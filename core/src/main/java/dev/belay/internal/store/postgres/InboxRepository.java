package dev.belay.internal.store.postgres;

import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.EventId;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Records which events each consumer has applied, in the consumer's own transaction. */
public final class InboxRepository {
  private static final int DELETE_BATCH_SIZE = 2048;

  /** The record that a consumer has already applied an event. */
  public record AppliedEvent(@Nullable String outcome) {}

  private final PostgresDatabase database;

  public InboxRepository(PostgresDatabase database) {
    this.database = database;
  }

  /**
   * Inserts the inbox row, after waiting for any transaction that is applying the same event.
   * Returns the earlier record, or empty if the caller must apply the event.
   */
  public Optional<AppliedEvent> insertOrFindApplied(
      Connection connection, String consumer, String eventId) throws SQLException {
    try (var sql = new SqlConnection(connection, database.getDialect())) {
      int insertedCount =
          sql.update(
              """
              INSERT INTO belay.inbox (consumer, event_id, seq, applied_at)
              VALUES (?, ?, ?, extract(epoch FROM now()) * 1000) ON CONFLICT DO NOTHING
              """,
              consumer,
              ColumnCodec.encodeKey(eventId),
              EventId.parse(eventId).map(EventId::seq).orElse(null));
      return insertedCount == 1
          ? Optional.empty()
          : Optional.of(
              sql.queryFirst(
                      "SELECT outcome FROM belay.inbox WHERE consumer = ? AND event_id = ?",
                      row -> new AppliedEvent(row.readStringOrNull()),
                      consumer,
                      ColumnCodec.encodeKey(eventId))
                  .orElse(new AppliedEvent(null)));
    }
  }

  /**
   * Stores {@code outcome} in the inbox row. Must be the last statement before the commit: it
   * throws if an SQL error that the application ignored has aborted the transaction, whereas the
   * driver's {@code commit()} would silently roll back.
   */
  public void recordOutcome(
      Connection connection, String consumer, String eventId, @Nullable String outcome)
      throws SQLException {
    try (var sql = new SqlConnection(connection, database.getDialect())) {
      if (sql.update(
              "UPDATE belay.inbox SET outcome = ? WHERE consumer = ? AND event_id = ?",
              outcome,
              consumer,
              ColumnCodec.encodeKey(eventId))
          != 1) {
        throw new SQLException(
            "the inbox row is missing, because the transaction was rolled back before the event was fully applied");
      }
    }
  }

  /**
   * Makes the server abort the transaction if a statement, or the idle time between two statements,
   * exceeds {@code timeout}.
   */
  public void setTransactionTimeout(Connection connection, Duration timeout) throws SQLException {
    try (var sql = new SqlConnection(connection, database.getDialect())) {
      String timeoutMillis = Long.toString(timeout.toMillis());
      sql.queryList(
          "SELECT set_config('statement_timeout', ?, true), set_config('idle_in_transaction_session_timeout', ?, true)",
          _ -> true,
          timeoutMillis,
          timeoutMillis);
    }
  }

  public Connection openConnection() throws SQLException {
    return database.getDataSource().getConnection();
  }

  /**
   * Deletes one batch of the rows that were applied at or before {@code cutoffMillis}, except those
   * whose event is still stored and so could be delivered again. Returns whether more may remain.
   */
  public boolean deleteExpired(long cutoffMillis) {
    return new ReadExecutor(database, Runnable::run)
            .read(sql -> deleteExpiredBatch(sql, cutoffMillis))
        == DELETE_BATCH_SIZE;
  }

  private int deleteExpiredBatch(SqlConnection sql, long cutoffMillis) throws SQLException {
    // A standalone inbox has no events table.
    String eventCondition =
        database.hasTable(sql, "migrations")
            ? "NOT EXISTS (SELECT 1 FROM belay.events e WHERE e.seq = i.seq)"
            : "true";
    return sql.update(
        """
        DELETE FROM belay.inbox WHERE ctid = ANY(ARRAY(
          SELECT ctid FROM belay.inbox i WHERE applied_at <= ? AND %s LIMIT ?))
        """
            .formatted(eventCondition),
        cutoffMillis,
        DELETE_BATCH_SIZE);
  }
}
