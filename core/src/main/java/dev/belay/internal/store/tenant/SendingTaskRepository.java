package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.SendingTask;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores the status of recoveries, replays and broadcasts. Every method blocks. */
public final class SendingTaskRepository {
  private static final int DELETE_BATCH_SIZE = 1024;

  private static final String IS_FINISHED =
      """
      CASE WHEN EXISTS (SELECT 1 FROM belay.tenant_tasks t WHERE t.id = s.task)
        OR EXISTS (SELECT 1 FROM belay.broadcasts b WHERE b.id = s.task) THEN 0 ELSE 1 END
      """;

  private static final String SELECT_TASKS =
      "SELECT s.id, s.kind, s.tenant, "
          + IS_FINISHED
          + ", s.message_count, s.updated_at FROM belay.sending_tasks s ";

  private final StoreContext store;
  private final OperationalEventWriter eventWriter;

  SendingTaskRepository(StoreContext store, OperationalEventWriter eventWriter) {
    this.store = store;
    this.eventWriter = eventWriter;
  }

  public Optional<SendingTask> find(String id) {
    return store.reader().read(sql -> find(sql, id));
  }

  public Page<SendingTask> list(
      SendingTask.@Nullable Kind kind, @Nullable Boolean finished, PageRequest pageRequest) {
    return store
        .reader()
        .read(sql ->
            new QueryBuilder(SELECT_TASKS)
                .where("s.kind = ?", kind)
                .where(IS_FINISHED + " = ?", finished == null ? null : finished ? 1 : 0)
                .queryPage(
                    sql, "s.id", pageRequest, SendingTaskRepository::readTask, SendingTask::id));
  }

  /**
   * Deletes one batch of the finished tasks last updated by {@code cutoffMillis}. Returns whether
   * more may remain.
   */
  public boolean deleteExpired(long cutoffMillis) {
    List<String> ids =
        store
            .reader()
            .read(sql ->
                sql.queryList(
                    "SELECT id FROM belay.sending_tasks s WHERE updated_at <= ? AND "
                        + IS_FINISHED
                        + " = 1 LIMIT ?",
                    RowCursor::readString,
                    cutoffMillis,
                    DELETE_BATCH_SIZE));
    return !ids.isEmpty()
        && store.commit(sql -> sql.update("DELETE FROM belay.sending_tasks WHERE id {in}", ids))
            > 0;
  }

  static Optional<SendingTask> find(SqlConnection sql, String id) throws SQLException {
    return sql.queryFirst(SELECT_TASKS + "WHERE s.id = ?", SendingTaskRepository::readTask, id);
  }

  /** Returns the task with {@code idempotencyHash}, if it was updated after {@code cutoff}. */
  static Optional<SendingTask> findByIdempotencyHash(
      SqlConnection sql, String idempotencyHash, Instant cutoff) throws SQLException {
    return sql.queryFirst(
        SELECT_TASKS + "WHERE s.idempotency_hash = ? AND s.updated_at > ?",
        SendingTaskRepository::readTask,
        idempotencyHash,
        cutoff);
  }

  void insert(
      SqlConnection sql,
      String id,
      SendingTask.Kind kind,
      @Nullable String tenantId,
      long messageCount,
      @Nullable String idempotencyHash)
      throws SQLException {
    sql.update(
        "INSERT INTO belay.sending_tasks (id, task, kind, tenant, message_count, idempotency_hash, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
        id,
        id,
        kind,
        tenantId,
        messageCount,
        idempotencyHash,
        store.clock().millis());
  }

  /** Makes the tasks that {@code replacedIds} were running finish with {@code id}. */
  static void reassign(SqlConnection sql, List<String> replacedIds, String id) throws SQLException {
    sql.update("UPDATE belay.sending_tasks SET task = ? WHERE task {in}", id, replacedIds);
  }

  /**
   * Records a step of {@code id}. Once its work row is deleted, this also reports that it has
   * finished.
   */
  void recordStep(SqlConnection sql, String id, int addedMessageCount, boolean isFinished)
      throws SQLException {
    sql.update(
        "UPDATE belay.sending_tasks SET message_count = message_count + ?, updated_at = ? WHERE task = ?",
        addedMessageCount,
        store.clock().millis(),
        id);
    if (isFinished) {
      for (SendingTask task :
          sql.queryList(SELECT_TASKS + "WHERE s.task = ?", SendingTaskRepository::readTask, id)) {
        eventWriter.storeEvent(sql, new OperationalEvent.TaskFinished(task));
      }
    }
  }

  private static SendingTask readTask(RowCursor row) throws SQLException {
    return new SendingTask(
        row.readString(),
        row.readConstant(SendingTask.Kind.class),
        row.readStringOrNull(),
        row.readInt() == 1,
        row.readLong(),
        row.readInstant());
  }
}
