package dev.belay.internal.store.delivery;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes waiting retries due now, as an extra attempt. Each delivery keeps its scheduled time in
 * {@code scheduled_at}. If the extra attempt fails, the delivery is due at that time again, with an
 * unchanged failure count.
 */
public final class RetryRescheduler {
  private static final int ROWS_PER_COMMIT = 1000;

  /**
   * Matches {@code open_deliveries d} if a broker holds its message for a worker. During a rolling
   * upgrade, a worker of format 7 sets only {@code worker_until}.
   */
  private static final String AWAITS_WORKER_CONDITION =
      "(coalesce(d.relayed_round, -1) = coalesce(d.relay_round, 0) OR coalesce(d.worker_until, 0) > 0)";

  // Selects the waiting retries. The {@code updated_at} condition excludes deliveries that failed
  // again after the reschedule was requested, but includes those dated in the future by a backward
  // clock step.
  private static final String SELECT_WAITING_RETRIES =
      """
      SELECT id FROM belay.open_deliveries d
      WHERE destination = ? AND due_at > ? AND state = 'pending' AND (updated_at <= ? OR updated_at > ?)
        AND (? = 1 OR NOT %s) LIMIT ?
      """
          .formatted(AWAITS_WORKER_CONDITION);

  // A delivery that waits for a worker is due at its max-age, which is not a retry time and so is
  // not saved.
  private static final String UPDATE_DUE_NOW =
      """
      UPDATE belay.open_deliveries AS d
      SET scheduled_at = CASE WHEN %s THEN scheduled_at ELSE coalesce(scheduled_at, due_at) END,
          due_at = ?, updated_at = ?
      WHERE id {in} AND state = 'pending' AND due_at > ?
      """
          .formatted(AWAITS_WORKER_CONDITION);

  private final StoreContext store;

  public RetryRescheduler(StoreContext store) {
    this.store = store;
  }

  /**
   * Schedules an extra attempt now for each waiting retry of {@code destination}, and completes
   * with their count. Messages that a broker has accepted for a worker are sent again too, in case
   * the broker lost them.
   */
  public CompletableFuture<Long> rescheduleAll(String destination) {
    return rescheduleBatch(destination, true, store.clock().millis(), Actor.getCurrent());
  }

  /** Like {@link #rescheduleAll}, but skips the deliveries that wait for a broker's worker. */
  public CompletableFuture<Long> rescheduleFailed(String destination) {
    return rescheduleBatch(destination, false, store.clock().millis(), null);
  }

  /** Reschedules those of {@code ids} that wait for a retry, and returns their count. */
  static int reschedule(SqlConnection sql, List<Long> ids, long nowMillis) throws SQLException {
    return sql.update(UPDATE_DUE_NOW, nowMillis, nowMillis, ids, nowMillis);
  }

  /**
   * @param requester if it is not null, the batch is audited on its behalf
   */
  private CompletableFuture<Long> rescheduleBatch(
      String destination,
      boolean includesAwaitingWorker,
      long requestedAt,
      @Nullable Actor requester) {
    return store
        .reader()
        .readAsync(sql -> {
          long nowMillis = store.clock().millis();
          return sql.queryList(
              SELECT_WAITING_RETRIES,
              RowCursor::readLong,
              destination,
              nowMillis,
              requestedAt,
              nowMillis + ClockRepair.TOLERANCE_MILLIS,
              includesAwaitingWorker ? 1 : 0,
              ROWS_PER_COMMIT);
        })
        .thenCompose(ids ->
            Objects.requireNonNullElse(requester, Actor.APPLICATION)
                .call(() ->
                    store.submitAudited((sql, audit) -> {
                      audit.recordIf(
                          requester != null,
                          AuditAction.DESTINATION_RETRY,
                          AuditTarget.ofDestination(destination));
                      return (long) reschedule(sql, ids, store.clock().millis());
                    }))
                .thenCompose(batchCount ->
                    ids.size() < ROWS_PER_COMMIT
                        ? CompletableFuture.completedFuture(batchCount)
                        : rescheduleBatch(destination, includesAwaitingWorker, requestedAt, null)
                            .thenApply(laterCount -> laterCount + batchCount)));
  }
}
