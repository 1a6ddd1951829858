package dev.belay.internal.store.sqlite;

import dev.belay.internal.store.jdbc.SqlConnection;
import java.io.IOException;
import java.sql.SQLException;

/**
 * Copies SQLite's write-ahead log into the database file on a separate connection, while the writer
 * continues to commit. SQLite's automatic checkpoint would stop ingestion for the whole copy.
 */
final class WalCheckpointer implements AutoCloseable {
  /**
   * The number of uncopied pages at which a checkpoint runs. A checkpoint writes each page once,
   * regardless of how often the page changed, so infrequent checkpoints are much cheaper.
   */
  static final int MIN_PAGE_COUNT = 5_000;

  interface LockedTask {
    void run() throws SQLException;
  }

  private final SqlConnection sql;
  private final PageFile file;
  private final Object writerLock;

  WalCheckpointer(SqlConnection sql, PageFile file, Object writerLock) {
    this.sql = sql;
    this.file = file;
    this.writerLock = writerLock;
  }

  /**
   * Runs three checkpoint passes if the log is long enough. SQLite reuses the log from its start
   * only after a checkpoint that no commit overlapped. So each pass copies what was committed
   * during the previous pass, and only the last and shortest pass blocks the writer.
   */
  synchronized void checkpointIfNeeded() throws SQLException {
    if (runCheckpoint("NOOP") >= MIN_PAGE_COUNT) {
      runWithWriterLock(() -> runCheckpoint("PASSIVE"));
    }
  }

  /**
   * Copies most of the log, and then runs {@code task} with the writer's lock. Returns how long it
   * held the lock, in nanoseconds.
   */
  synchronized long runWithWriterLock(LockedTask task) throws SQLException {
    copyAndSync();
    copyAndSync();
    synchronized (writerLock) {
      long startNanos = System.nanoTime();
      task.run();
      return System.nanoTime() - startNanos;
    }
  }

  /** Returns whether every page of the log is now in the database file. */
  synchronized boolean tryCopyWholeLog() throws SQLException {
    return runCheckpoint("PASSIVE") == 0;
  }

  /**
   * SQLite syncs the database file only in the pass that reaches the end of the log. That pass
   * blocks the writer, so it must not have to sync the pages of the earlier ones.
   */
  private void copyAndSync() throws SQLException {
    runCheckpoint("PASSIVE");
    try {
      file.sync();
    } catch (IOException exception) {
      throw new SQLException("cannot sync the database file: " + exception, exception);
    }
  }

  /** Returns how many of the log's pages are not in the database file, or -1 if unknown. */
  private long runCheckpoint(String mode) throws SQLException {
    return sql.queryFirst(
            "PRAGMA wal_checkpoint(" + mode + ")",
            row -> {
              boolean isBusy = row.readInt() != 0;
              long pageCount = row.readLong();
              long copiedCount = row.readLong();
              return isBusy ? -1 : pageCount - copiedCount;
            })
        .orElse(-1L);
  }

  @Override
  public synchronized void close() throws SQLException {
    sql.getConnection().close();
  }
}
