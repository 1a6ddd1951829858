package dev.belay.internal.store.sqlite;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the deferred work of the embedded database: updating its search indexes and compacting its
 * dedupe key log.
 */
final class SqliteMaintenance {
  /**
   * The log size at which compaction starts during ingestion. A compaction may write every page of
   * the table, so the cost per key falls as the log grows.
   */
  private static final long BUSY_COMPACTION_THRESHOLD = 400_000;

  /**
   * The log size at which compaction starts if the log has stopped growing. A short log keeps the
   * next start fast.
   */
  private static final long IDLE_COMPACTION_THRESHOLD = 4_096;

  private final DedupeLogIndex logIndex;
  private int lastLogSize;
  private @Nullable DedupeLogCompaction compaction;

  SqliteMaintenance(DedupeLogIndex logIndex) {
    this.logIndex = logIndex;
  }

  synchronized void run(ReadExecutor reader, GroupCommitWriter writer) {
    int logSize = logIndex.getSize();
    if (compaction == null
        && logSize
            >= (logSize == lastLogSize ? IDLE_COMPACTION_THRESHOLD : BUSY_COMPACTION_THRESHOLD)) {
      compaction = new DedupeLogCompaction(logIndex, writer);
    }
    lastLogSize = logSize;
    if (compaction != null && compaction.runStep()) {
      compaction = null;
    }
    for (long blockCount = reader.read(SqliteEventIndex::countUnindexedBlocks);
        blockCount > 0;
        blockCount--) {
      Futures.await(writer.submit(SqliteEventIndex::indexNextBlock));
    }
    SqliteTenantIndex.indexLoggedEvents(reader, writer);
  }
}
