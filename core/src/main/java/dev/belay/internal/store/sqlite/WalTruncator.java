package dev.belay.internal.store.sqlite;

import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.time.Duration;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;

/**
 * Empties SQLite's write-ahead log after content was deleted. {@code secure_delete} writes zeroed
 * pages to the log, but their older versions stay in it, and in the database file until a
 * checkpoint. Only one thread may call {@link #truncateIfRequested}.
 */
final class WalTruncator {
  /** Truncation blocks the writer, so it is limited to 1% of the time. */
  private static final int DELAY_TO_WORK_RATIO = 100;

  private static final long MAX_DELAY_NANOS = Duration.ofMinutes(1).toNanos();
  private static final int READER_TIMEOUT_MILLIS = 20;

  /**
   * These triggers request a truncation for every statement that deletes content, except for an
   * erasure's, which ends with a {@link SlackPurge}. They are temporary, so they exist only on the
   * writer's connection.
   */
  private static final String CREATE_TRIGGERS =
      """
      CREATE TEMP TRIGGER payload_deleted AFTER DELETE ON payloads BEGIN SELECT request_truncation(); END;
      CREATE TEMP TRIGGER payload_erased AFTER UPDATE ON payloads
        WHEN (SELECT erased_at FROM events WHERE seq = new.seq) IS NULL
        BEGIN SELECT request_truncation(); END;
      CREATE TEMP TRIGGER response_erased AFTER UPDATE OF reply ON attempts
        WHEN (SELECT erased_at FROM events WHERE seq = new.delivery_id >> 12) IS NULL
        BEGIN SELECT request_truncation(); END;
      """;

  private final SqlConnection writer;
  private volatile boolean truncationRequested;
  private long nextRunNanos = System.nanoTime();

  /**
   * Installs the triggers and truncates the log, since the previous process may have stopped with a
   * truncation pending.
   */
  WalTruncator(SqlConnection writer) throws SQLException {
    this.writer = writer;
    Function.create(
        writer.getConnection(),
        "request_truncation",
        new Function() {
          @Override
          protected void xFunc() {
            truncationRequested = true;
          }
        });
    SchemaMigrator.executeScript(writer, CREATE_TRIGGERS);
    truncationRequested = !tryTruncate();
  }

  void truncateIfRequested(WalCheckpointer checkpointer) throws SQLException {
    long startNanos = System.nanoTime();
    if (!truncationRequested || startNanos - nextRunNanos < 0) {
      return;
    }
    try {
      checkpointer.runWithWriterLock(() -> truncationRequested = !tryTruncate());
    } finally {
      long endNanos = System.nanoTime();
      nextRunNanos =
          endNanos + Math.min(MAX_DELAY_NANOS, DELAY_TO_WORK_RATIO * (endNanos - startNanos));
    }
  }

  /** Returns false if a reader still needs the log. The caller holds the writer's lock. */
  boolean tryTruncate() throws SQLException {
    SQLiteConnection connection = writer.getConnection().unwrap(SQLiteConnection.class);
    int busyTimeoutMillis = connection.getBusyTimeout();
    connection.setBusyTimeout(READER_TIMEOUT_MILLIS);
    try (var statement = connection.createStatement();
        var result = statement.executeQuery("PRAGMA wal_checkpoint(TRUNCATE)")) {
      return result.next() && result.getInt("busy") == 0;
    } finally {
      connection.setBusyTimeout(busyTimeoutMillis);
    }
  }
}
