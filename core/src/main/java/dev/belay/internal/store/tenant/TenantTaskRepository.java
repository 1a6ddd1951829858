package dev.belay.internal.store.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.SendingTask;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs long tasks over a tenant's messages in small commits. Each commit stores the task's cursor,
 * so a task survives a restart, and any node may run its next step.
 */
public final class TenantTaskRepository {
  private static final int MAX_MESSAGES_PER_STEP = 256;
  private static final int MAX_DELIVERIES_PER_STEP = 2048;
  private static final long MAX_BYTES_PER_STEP = 4 << 20;
  private static final String SELECT_TASKS =
      "SELECT id, kind, tenant, endpoint, reached, last_seq, recovers_all, criteria FROM belay.tenant_tasks t ";

  private enum Kind implements ExternallyNamed {
    /** Erases a deleted tenant's payloads, and discards its dead letters. */
    ERASE_CONTENT("BLANK"),
    /** Deletes the remaining rows of a deleted tenant's messages. */
    DELETE_MESSAGES("PURGE"),
    /** Discards a deleted endpoint's open deliveries. */
    DISCARD_DELIVERIES("ABANDON"),
    RECOVER("RECOVER"),
    REPLAY_MISSING("REPLAY_MISSING"),
    BULK_REPLAY("BULK_REPLAY");

    private final String externalName;

    Kind(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  private record Task(
      String id,
      Kind kind,
      String tenantId,
      @Nullable String endpointId,
      long cursor,
      long lastSeq,
      boolean recoversAll,
      @Nullable String criteriaJson) {
    static Task createForAllMessages(Kind kind, String tenantId, @Nullable String endpointId) {
      return new Task(
          UUID.randomUUID().toString(),
          kind,
          tenantId,
          endpointId,
          0,
          EventIndex.Range.ALL.lastSeq(),
          false,
          null);
    }

    static Task read(RowCursor row) throws SQLException {
      return new Task(
          row.readString(),
          row.readConstant(Kind.class),
          row.readString(),
          row.readStringOrNull(),
          row.readLong(),
          row.readLong(),
          row.readInt() == 1,
          row.readStringOrNull());
    }

    /**
     * Returns empty for an erasure. A recovery is limited only by its range of sequence numbers.
     */
    Optional<EndpointReplay> findReplay() {
      EndpointReplay.Mode mode =
          switch (kind) {
            case RECOVER ->
                recoversAll ? EndpointReplay.Mode.UNDELIVERED : EndpointReplay.Mode.FAILED;
            case REPLAY_MISSING -> EndpointReplay.Mode.MISSING;
            case BULK_REPLAY -> EndpointReplay.Mode.ROUTED;
            case ERASE_CONTENT, DELETE_MESSAGES, DISCARD_DELIVERIES -> null;
          };
      return Optional.ofNullable(mode)
          .map(replayMode ->
              new EndpointReplay(
                  replayMode,
                  criteriaJson == null
                      ? ReplayCriteria.ALL
                      : JsonMapper.shared().readValue(criteriaJson, ReplayCriteria.class)));
    }

    String getQueueName() {
      return QueueId.ofEndpoint(tenantId, requireNonNull(endpointId)).name();
    }
  }

  private record MessageSize(long seq, int sizeBytes, int deliveryCount) {}

  /** A task whose next step is due. */
  public record DueTask(String id, long dueAtMillis) {}

  private record StepResult(boolean finished, Set<String> reopenedQueueNames) {}

  private final StoreContext store;

  private final SendingTaskRepository sendingTasks;

  TenantTaskRepository(StoreContext store, SendingTaskRepository sendingTasks) {
    this.store = store;
    this.sendingTasks = sendingTasks;
  }

  /** Starts to send the messages of {@code replay} to {@code endpoint}, and runs the first step. */
  public SendingTask startReplay(String id, Endpoint endpoint, EndpointReplay replay) {
    EndpointReplay.Selection selection = replay.selectMessages(store, endpoint);
    Kind kind =
        switch (replay.mode()) {
          case FAILED, UNDELIVERED -> Kind.RECOVER;
          case MISSING -> Kind.REPLAY_MISSING;
          case ROUTED -> Kind.BULK_REPLAY;
        };
    var task =
        new Task(
            id,
            kind,
            endpoint.tenantId(),
            endpoint.id(),
            selection.firstSeq() - 1,
            selection.lastSeq(),
            replay.mode() == EndpointReplay.Mode.UNDELIVERED,
            kind == Kind.RECOVER
                ? null
                : JsonMapper.shared().writeValueAsString(replay.criteria()));
    return store.commitAudited((sql, audit) -> {
      audit.record(
          kind == Kind.RECOVER ? AuditAction.ENDPOINT_RECOVER : AuditAction.ENDPOINT_REPLAY,
          AuditTarget.ofEndpoint(endpoint.tenantId(), endpoint.id()),
          CountFormat.format(selection.messageCount(), "message", "messages"));
      if (kind == Kind.RECOVER) {
        SendingTaskRepository.reassign(sql, deleteCoveredRecoveries(sql, task), id);
      }
      sendingTasks.insert(
          sql, id, replay.getTaskKind(), endpoint.tenantId(), selection.messageCount(), null);
      runStep(sql, insertTask(sql, task, Duration.ZERO));
      return SendingTaskRepository.find(sql, id).orElseThrow();
    });
  }

  /** Counts the unfinished replays of a tenant, which exclude its recoveries. */
  public long countReplays(String tenantId) {
    return store
        .reader()
        .read(sql ->
            sql.queryLong(
                "SELECT count(*) FROM belay.tenant_tasks WHERE tenant = ? AND criteria IS NOT NULL",
                tenantId));
  }

  /** A recovery replaces those whose range it covers, so a repeated request adds no work. */
  private static List<String> deleteCoveredRecoveries(SqlConnection sql, Task task)
      throws SQLException {
    return sql.queryList(
        """
        DELETE FROM belay.tenant_tasks WHERE tenant = ? AND endpoint = ? AND kind = 'RECOVER'
          AND reached >= ? AND last_seq <= ? AND recovers_all = ? RETURNING id
        """,
        RowCursor::readString,
        task.tenantId(),
        task.endpointId(),
        task.cursor(),
        task.lastSeq(),
        task.recoversAll() ? 1 : 0);
  }

  /** Returns the {@code limit} due tasks that have waited longest. */
  public List<DueTask> listDueTasks(int limit) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT id, due_at FROM belay.tenant_tasks WHERE due_at <= ? ORDER BY due_at LIMIT ?",
                row -> new DueTask(row.readString(), row.readLong()),
                store.clock().millis(),
                limit));
  }

  /**
   * Runs the next step of a task unless it has finished. Returns the names of the queues that have
   * new deliveries.
   */
  public Set<String> runNextStep(String taskId) {
    return store.commit(sql -> {
      Optional<Task> task =
          sql.queryFirst(SELECT_TASKS + "WHERE id = ? {lock t}", Task::read, taskId);
      return task.isEmpty() ? Set.of() : runStep(sql, task.get()).reopenedQueueNames();
    });
  }

  /**
   * Starts to erase the data of a deleted tenant or endpoint, and returns whether the first step
   * finished that task. A second task runs after {@code gracePeriod}, when no attempt or commit
   * from before the deletion can still be in flight.
   */
  public boolean startErasure(
      SqlConnection sql, String tenantId, @Nullable String endpointId, Duration gracePeriod)
      throws SQLException {
    insertTask(
        sql,
        Task.createForAllMessages(
            endpointId == null ? Kind.DELETE_MESSAGES : Kind.DISCARD_DELIVERIES,
            tenantId,
            endpointId),
        gracePeriod);
    Task firstTask =
        Task.createForAllMessages(
            endpointId == null ? Kind.ERASE_CONTENT : Kind.DISCARD_DELIVERIES,
            tenantId,
            endpointId);
    return runStep(sql, insertTask(sql, firstTask, Duration.ZERO)).finished();
  }

  /**
   * Returns whether the data of a deleted tenant or endpoint with this ID is still being erased.
   */
  public static boolean isErasureInProgress(
      SqlConnection sql, String tenantId, @Nullable String endpointId) throws SQLException {
    return sql.queryLong(
            "SELECT count(*) FROM belay.tenant_tasks WHERE tenant = ? AND coalesce(endpoint, '') = ? AND kind <> 'RECOVER' AND criteria IS NULL",
            tenantId,
            Objects.requireNonNullElse(endpointId, ""))
        > 0;
  }

  private Task insertTask(SqlConnection sql, Task task, Duration delay) throws SQLException {
    sql.update(
        "INSERT INTO belay.tenant_tasks (id, kind, tenant, endpoint, reached, last_seq, recovers_all, criteria, due_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        task.id(),
        task.kind(),
        task.tenantId(),
        task.endpointId(),
        task.cursor(),
        task.lastSeq(),
        task.recoversAll() ? 1 : 0,
        task.criteriaJson(),
        store.clock().millis() + delay.toMillis());
    return task;
  }

  private StepResult runStep(SqlConnection sql, Task task) throws SQLException {
    List<MessageSize> remainingMessages =
        sql.queryList(
            """
            SELECT e.seq, e.size, coalesce(
              (SELECT max(d.id) & 4095 FROM belay.open_deliveries d WHERE d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095),
              (SELECT max(d.id) & 4095 FROM belay.closed_deliveries d WHERE d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095), 0) + 1
            FROM {events by tenant} e WHERE e.tenant = ? AND e.seq > ? AND e.seq <= ? ORDER BY e.seq LIMIT ?
            """,
            row -> new MessageSize(row.readLong(), row.readInt(), row.readInt()),
            task.tenantId(),
            task.cursor(),
            task.lastSeq(),
            MAX_MESSAGES_PER_STEP + 1);
    List<Long> seqs = selectWithinLimits(remainingMessages);
    Set<String> reopenedQueueNames = seqs.isEmpty() ? Set.of() : processMessages(sql, task, seqs);
    boolean isFinished = seqs.size() == remainingMessages.size();
    if (isFinished) {
      sql.update("DELETE FROM belay.tenant_tasks WHERE id = ?", task.id());
    } else {
      sql.update(
          "UPDATE belay.tenant_tasks SET reached = ?, due_at = ? WHERE id = ?",
          seqs.getLast(),
          store.clock().millis(),
          task.id());
    }
    if (task.findReplay().isPresent()) {
      sendingTasks.recordStep(sql, task.id(), 0, isFinished);
    }
    return new StepResult(isFinished, reopenedQueueNames);
  }

  private static List<Long> selectWithinLimits(List<MessageSize> remainingMessages) {
    var seqs = new ArrayList<Long>();
    long totalBytes = 0;
    int deliveryCount = 0;
    for (MessageSize message : remainingMessages) {
      if (seqs.size() == MAX_MESSAGES_PER_STEP
          || totalBytes >= MAX_BYTES_PER_STEP
          || deliveryCount >= MAX_DELIVERIES_PER_STEP) {
        break;
      }
      seqs.add(message.seq());
      totalBytes += message.sizeBytes();
      deliveryCount += message.deliveryCount();
    }
    return seqs;
  }

  /**
   * Applies {@code task} to the messages {@code seqs}, and returns the names of the queues that
   * have new deliveries.
   */
  private Set<String> processMessages(SqlConnection sql, Task task, List<Long> seqs)
      throws SQLException {
    var eraser = new EventEraser(sql, store);
    switch (task.kind()) {
      case ERASE_CONTENT -> eraser.eraseContent(seqs, "its tenant was deleted");
      case DELETE_MESSAGES -> eraser.deleteMessages(seqs);
      case DISCARD_DELIVERIES ->
          eraser.discardDeliveries(seqs, task.getQueueName(), "its endpoint was deleted");
      case RECOVER, REPLAY_MISSING, BULK_REPLAY -> {
        return task.findReplay().orElseThrow().sendMessages(sql, store, task.getQueueName(), seqs)
            ? Set.of(task.getQueueName())
            : Set.of();
      }
    }
    return Set.of();
  }
}
