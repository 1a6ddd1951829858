package dev.belay.internal.store.sqlite;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQLite's index of messages by tenant. New messages are appended to a log, which searches read in
 * full, and are later moved to the index in tenant order, so that one page write covers many
 * messages.
 */
final class SqliteTenantIndex {
  /**
   * The log size at which indexing starts. A search reads a log of this size in a few milliseconds.
   */
  static final int INDEXING_THRESHOLD = 32_768;

  /** Small enough that indexing does not noticeably delay the other writes of a commit. */
  private static final int ROWS_PER_COMMIT = 512;

  private static final BulkStatement APPEND_TO_LOG =
      BulkStatement.insert("tenant_log", "seq bigint, tenant text", "");

  private SqliteTenantIndex() {}

  static void appendToLog(SqlConnection sql, List<@Nullable Object[]> seqsAndTenants)
      throws SQLException {
    sql.updateBulk(APPEND_TO_LOG, seqsAndTenants);
  }

  /**
   * Moves entries to the index while the log has {@link #INDEXING_THRESHOLD} or more. Blocking, and
   * safe to interrupt.
   */
  static void indexLoggedEvents(ReadExecutor reader, GroupCommitWriter writer) {
    List<Long> pendingSeqs = reader.read(SqliteTenantIndex::listSeqsToIndex);
    while (!pendingSeqs.isEmpty()) {
      for (int startIndex = 0; startIndex < pendingSeqs.size(); startIndex += ROWS_PER_COMMIT) {
        List<Long> batchSeqs =
            pendingSeqs.subList(
                startIndex, Math.min(pendingSeqs.size(), startIndex + ROWS_PER_COMMIT));
        Futures.await(writer.submit(sql -> insertIntoIndex(sql, batchSeqs)));
      }
      long lastSeq = Collections.max(pendingSeqs);
      Futures.await(
          writer.submit(sql -> sql.update("DELETE FROM tenant_log WHERE seq <= ?", lastSeq)));
      pendingSeqs = reader.read(SqliteTenantIndex::listSeqsToIndex);
    }
  }

  /**
   * Returns the next events to index. Only events of indexed blocks are returned, because a
   * sequence number outside those blocks can be reused once its event is deleted.
   */
  private static List<Long> listSeqsToIndex(SqlConnection sql) throws SQLException {
    if (sql.queryLong("SELECT count(*) FROM tenant_log") < INDEXING_THRESHOLD) {
      return List.of();
    }
    return sql.queryList(
        """
        SELECT seq FROM (SELECT seq, tenant FROM tenant_log WHERE seq < ? ORDER BY seq LIMIT ?)
        ORDER BY tenant, seq
        """,
        RowCursor::readLong,
        SqliteEventIndex.readFirstUnindexedSeq(sql),
        INDEXING_THRESHOLD);
  }

  private static int insertIntoIndex(SqlConnection sql, List<Long> seqs) throws SQLException {
    return sql.update(
        "INSERT OR IGNORE INTO tenant_index SELECT tenant, seq FROM tenant_log WHERE seq {in}",
        seqs);
  }
}
