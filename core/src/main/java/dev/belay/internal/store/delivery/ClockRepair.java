package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Corrects the open deliveries that were written before the clock stepped back, and so are dated in
 * the future. Each delivery keeps its remaining delay, counted from now, so a delivery that had no
 * delay becomes due immediately.
 */
public final class ClockRepair {
  /**
   * A smaller clock difference is treated as measurement error between nodes. It delays a delivery
   * by at most this long.
   */
  public static final long TOLERANCE_MILLIS = 2_000;

  private static final int ROWS_PER_COMMIT = 1000;

  // Skips dead letters: they have no delay, and a new timestamp would exclude them from a running
  // replay or discard.
  private static final String SELECT_FUTURE_DATED =
      "SELECT id FROM belay.open_deliveries WHERE id > ? AND state <> 'dead' AND (updated_at > ? OR queued_at > ?) ORDER BY id LIMIT ?";

  // A delivery that is held behind another with the same key becomes due at its {@code queued_at}.
  private static final BulkStatement UPDATE_TIMESTAMPS =
      BulkStatement.update(
          "belay.open_deliveries",
          "id bigint, now bigint",
          """
          due_at = CASE WHEN t.due_at > :now AND t.due_at <= t.queued_at THEN :now
                        WHEN t.updated_at > :now THEN t.due_at - (t.updated_at - :now) ELSE t.due_at END,
          scheduled_at = CASE WHEN t.updated_at > :now THEN t.scheduled_at - (t.updated_at - :now) ELSE t.scheduled_at END,
          worker_until = CASE WHEN t.updated_at > :now AND t.worker_until > 0
                              THEN t.worker_until - (t.updated_at - :now) ELSE t.worker_until END,
          queued_at = CASE WHEN t.queued_at > :now THEN :now ELSE t.queued_at END,
          updated_at = CASE WHEN t.updated_at > :now THEN :now ELSE t.updated_at END
          """,
          "");

  private final StoreContext store;

  public ClockRepair(StoreContext store) {
    this.store = store;
  }

  /**
   * Scans all open deliveries on a read connection, and completes with the number that it
   * corrected.
   */
  public CompletableFuture<Long> repairDeliveries() {
    var result = new CompletableFuture<Long>();
    repairNextBatch(-1, 0, result);
    return result;
  }

  // The ignored future's success and failure are both forwarded to the result parameter.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void repairNextBatch(long afterId, long repairedCount, CompletableFuture<Long> result) {
    long thresholdMillis = store.clock().millis() + TOLERANCE_MILLIS;
    store
        .reader()
        .readAsync(sql ->
            sql.queryList(
                SELECT_FUTURE_DATED,
                RowCursor::readLong,
                afterId,
                thresholdMillis,
                thresholdMillis,
                ROWS_PER_COMMIT))
        .thenCompose(ids ->
            ids.isEmpty()
                ? CompletableFuture.completedFuture(ids)
                : store.writer().submit(sql -> updateTimestamps(sql, ids)))
        .whenComplete((ids, failure) -> {
          if (failure != null) {
            result.completeExceptionally(failure);
          } else if (ids.size() < ROWS_PER_COMMIT) {
            result.complete(repairedCount + ids.size());
          } else {
            repairNextBatch(ids.getLast(), repairedCount + ids.size(), result);
          }
        });
  }

  private List<Long> updateTimestamps(SqlConnection sql, List<Long> ids) throws SQLException {
    long nowMillis = store.clock().millis();
    sql.updateBulk(
        UPDATE_TIMESTAMPS, ids.stream().map(id -> BulkStatement.toRow(id, nowMillis)).toList());
    return ids;
  }
}
