package dev.belay.internal.store.sqlite;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/**
 * Moves a snapshot of SQLite's {@code key_log} to {@code dedupe_keys}, in commits that are small
 * enough not to delay ingestion. The log retains the keys until all are copied, so it is safe to
 * interrupt.
 */
public final class DedupeLogCompaction {
  private static final String COPY_KEYS =
      "INSERT OR REPLACE INTO dedupe_keys SELECT * FROM key_log %s ORDER BY hash, rowid";
  private static final int COPY_BATCH_SIZE = 512;
  private static final int DELETE_BATCH_SIZE = 16_384;
  private static final int MAX_ROWS_PER_STEP = 32_768;

  private final DedupeLogIndex logIndex;
  private final GroupCommitWriter writer;
  private final long lastRowId;
  private final long[] sortedRowIds;
  private int copiedCount;

  DedupeLogCompaction(DedupeLogIndex logIndex, GroupCommitWriter writer) {
    this.logIndex = logIndex;
    this.writer = writer;
    this.lastRowId = Futures.await(writer.submit(SqliteDedupeKeyStore::readLastLogRowId));
    this.sortedRowIds = logIndex.listRowIdsByHash(lastRowId);
  }

  /** Copies the whole log in one statement, for a caller that reads only {@code dedupe_keys}. */
  public static int copyAllKeys(SqlConnection sql) throws SQLException {
    return sql.update(COPY_KEYS.formatted(""));
  }

  /** Runs the next step, and returns whether the compaction is complete. Blocking. */
  boolean runStep() {
    int endIndex = Math.min(sortedRowIds.length, copiedCount + MAX_ROWS_PER_STEP);
    while (copiedCount < endIndex) {
      List<Long> batchRowIds =
          Arrays.stream(
                  sortedRowIds, copiedCount, Math.min(endIndex, copiedCount + COPY_BATCH_SIZE))
              .boxed()
              .toList();
      Futures.await(
          writer.submit(sql -> sql.update(COPY_KEYS.formatted("WHERE rowid {in}"), batchRowIds)));
      copiedCount += batchRowIds.size();
    }
    if (copiedCount < sortedRowIds.length) {
      return false;
    }
    // The last row is not deleted, so that SQLite never reuses a row ID.
    for (long rowId = logIndex.getFirstRowId(); rowId < lastRowId; rowId += DELETE_BATCH_SIZE) {
      long endRowId = Math.min(lastRowId, rowId + DELETE_BATCH_SIZE);
      Futures.await(
          writer.submit(sql -> sql.update("DELETE FROM key_log WHERE rowid < ?", endRowId)));
    }
    logIndex.removeBefore(lastRowId);
    return true;
  }
}
