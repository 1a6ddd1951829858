package dev.belay.internal.store.reconcile;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.store.delivery.ClockRepair;
import dev.belay.internal.store.jdbc.AuditTrail;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.ReconcileProgress;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/** Stores each reconciled source's state, and the progress of its action. Every method blocks. */
public final class ReconciliationRepository {
  /** A change to {@code missing_events} that commits together with a state. */
  public interface Change {
    Change NONE = _ -> {};

    void apply(SqlConnection sql) throws SQLException;
  }

  /** No provider lists older events, so an older checkpoint is of no use. */
  private static final long UNUSED_STATE_RETENTION_MILLIS = Duration.ofDays(90).toMillis();

  private static final long OVERDUE_MILLIS = 10_000;

  private final StoreContext store;

  public ReconciliationRepository(StoreContext store) {
    this.store = store;
  }

  public List<String> listDueSources(long nowMillis) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT source FROM belay.reconciliations WHERE due_at <= ? OR updated_at > ? ORDER BY due_at",
                RowCursor::readString,
                nowMillis,
                nowMillis + ClockRepair.TOLERANCE_MILLIS));
  }

  public Optional<ReconciliationState> findState(String source) {
    return readStates(List.of(source)).stream().findFirst();
  }

  private List<ReconciliationState> readStates(List<String> sources) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT source, checkpoint, run, revision, due_at, updated_at, action_id FROM belay.reconciliations WHERE source {in}",
                ReconciliationRepository::readState,
                sources));
  }

  private static ReconciliationState readState(RowCursor row) throws SQLException {
    var state =
        new ReconciliationState(row.readString(), Json.read(row.readString(), Checkpoint.class));
    String runJson = row.readStringOrNull();
    state.run = runJson == null ? null : Json.read(runJson, RunState.class);
    state.revision = row.readLong();
    state.dueAt = row.readLong();
    state.updatedAt = row.readLong();
    state.actionId = row.readLongOrNull();
    return state;
  }

  /** Returns a snapshot for each of {@code sources}, in their order. */
  public Map<String, ReconciliationSnapshot> readSnapshots(List<String> sources) {
    var snapshots = new LinkedHashMap<String, ReconciliationSnapshot>();
    sources.forEach(source -> snapshots.put(source, ReconciliationSnapshot.NOT_STARTED));
    readStates(sources).forEach(state -> snapshots.put(state.source, createSnapshot(state)));
    return snapshots;
  }

  public ReconciliationSnapshot readSnapshot(String source) {
    return findState(source)
        .map(ReconciliationRepository::createSnapshot)
        .orElse(ReconciliationSnapshot.NOT_STARTED);
  }

  /** Modifies {@code state}. */
  private static ReconciliationSnapshot createSnapshot(ReconciliationState state) {
    Checkpoint checkpoint = state.checkpoint;
    RunState run = state.run;
    if (run == null) {
      return new ReconciliationSnapshot(
          checkpoint.toStatus(Instant.ofEpochMilli(state.dueAt)),
          false,
          null,
          Objects.hashCode(checkpoint.lastRunAt),
          checkpoint.nextRequestAt,
          null);
    }
    String waitReason = run.waitReason;
    // A failed step changes only these fields, so they are excluded from the hash.
    run.requestCount = 0;
    run.retryCount = 0;
    run.waitReason = null;
    return new ReconciliationSnapshot(
        checkpoint.toStatus(null),
        true,
        state.actionId,
        Json.write(run).hashCode(),
        checkpoint.nextRequestAt,
        waitReason);
  }

  /**
   * Commits {@code state}, its action's progress and {@code change}. A finished run is removed from
   * {@code state}. Returns false, and changes nothing, if the row has changed since it was read.
   */
  public boolean tryCommit(ReconciliationState state, Change change) {
    return tryCommitAudited(
        state,
        (sql, _) -> {
          change.apply(sql);
          return true;
        });
  }

  /** Like {@link #tryCommit}, for the commit that cancels the action {@code actionId}. */
  public boolean tryCommitCancellation(ReconciliationState state, long actionId, Change change) {
    return tryCommitAudited(
        state,
        (sql, audit) -> {
          change.apply(sql);
          audit.record(AuditAction.ACTION_CANCEL, AuditTarget.ofAction(actionId));
          return true;
        });
  }

  private boolean tryCommitAudited(ReconciliationState state, AuditTrail.Callback<Boolean> change) {
    RunState run = state.run;
    boolean isFinished = run == null || run.phase == RunState.Phase.FINISHED;
    long revision = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    long nowMillis = store.clock().millis();
    String checkpointJson = Json.write(state.checkpoint);
    String runJson = isFinished ? null : Json.write(requireNonNull(run));
    boolean isCommitted =
        store.commitAudited((sql, audit) -> {
          if (state.revision == ReconciliationState.NOT_STORED) {
            sql.update(
                """
                INSERT INTO belay.reconciliations (source, revision, due_at, updated_at, checkpoint) VALUES (?, ?, 0, 0, '')
                ON CONFLICT (source) DO NOTHING
                """,
                state.source,
                state.revision);
          }
          if (sql.update(
                  "UPDATE belay.reconciliations SET revision = ?, due_at = ?, updated_at = ?, checkpoint = ?, run = ? WHERE source = ? AND revision = ?",
                  revision,
                  state.dueAt,
                  nowMillis,
                  checkpointJson,
                  runJson,
                  state.source,
                  state.revision)
              == 0) {
            return false;
          }
          change.run(sql, audit);
          if (run != null && run.manual) {
            writeAction(sql, state, run, nowMillis);
          }
          return true;
        });
    if (isCommitted) {
      state.revision = revision;
      state.updatedAt = nowMillis;
      if (isFinished) {
        state.run = null;
        state.actionId = null;
      }
    }
    return isCommitted;
  }

  /** Like {@link #tryCommit}, and creates the action of the state's new run. */
  public boolean tryStartAction(ReconciliationState state, Map<String, String> filter) {
    String filterJson = Json.write(filter);
    String actorName = Actor.getCurrent().name();
    var actionId = new AtomicLong();
    boolean isCommitted =
        tryCommitAudited(
            state,
            (sql, audit) -> {
              actionId.set(
                  sql.queryLong(
                      "INSERT INTO belay.actions (kind, filter, routes, reason, matched, last_seq, started_by, created_at) VALUES (?, ?, 0, '', 0, 0, ?, ?) RETURNING id",
                      BulkAction.Kind.RECONCILE,
                      filterJson,
                      actorName,
                      store.clock().millis()));
              sql.update(
                  "UPDATE belay.reconciliations SET action_id = ? WHERE source = ?",
                  actionId.get(),
                  state.source);
              audit.record(
                  AuditAction.RECONCILIATION_START,
                  AuditTarget.ofAction(actionId.get()),
                  state.source);
              return true;
            });
    state.actionId = isCommitted ? actionId.get() : null;
    return isCommitted;
  }

  private static void writeAction(
      SqlConnection sql, ReconciliationState state, RunState run, long nowMillis)
      throws SQLException {
    boolean isFinished = run.phase == RunState.Phase.FINISHED;
    sql.update(
        """
        UPDATE belay.actions SET matched = ?, done = ?, reconciliation = ?, cancelled_at = ?, finished_at = ?
        WHERE id = (SELECT action_id FROM belay.reconciliations WHERE source = ?)
        """,
        run.missingCount,
        run.storedCount,
        Json.write(run.toProgress(state.source)),
        run.cancelledAt,
        isFinished ? nowMillis : null,
        state.source);
    if (isFinished) {
      sql.update(
          "UPDATE belay.reconciliations SET action_id = NULL WHERE source = ?", state.source);
    }
  }

  /** Parses the {@code reconciliation} column of an action. */
  public static ReconcileProgress parseProgress(String json) {
    return Json.read(json, ReconcileProgress.class);
  }

  /** Returns an unfinished action's {@code progress}, with an error if no node is running it. */
  public static ReconcileProgress explainIfOverdue(
      SqlConnection sql, ReconcileProgress progress, long nowMillis) throws SQLException {
    return sql.queryLong(
                "SELECT count(*) FROM belay.reconciliations WHERE source = ? AND due_at < ?",
                progress.source(),
                nowMillis - OVERDUE_MILLIS)
            == 0
        ? progress
        : progress.withError(
            "Its next step is overdue. Check that a running node still has this source with reconcile, or cancel the action.");
  }

  /** Deletes the state of {@code source}, and cancels its running action. */
  public static void deleteState(SqlConnection sql, String source, long nowMillis)
      throws SQLException {
    // Deleting the row first waits for a step that is committing on another node.
    for (Optional<Long> actionId :
        sql.queryList(
            "DELETE FROM belay.reconciliations WHERE source = ? RETURNING action_id",
            row -> Optional.ofNullable(row.readLongOrNull()),
            source)) {
      MissingEventRepository.deleteAll(source).apply(sql);
      if (actionId.isPresent()) {
        sql.update(
            "UPDATE belay.actions SET cancelled_at = ?, finished_at = ? WHERE id = ?",
            nowMillis,
            nowMillis,
            actionId.get());
      }
    }
  }

  /** Deletes the state of the sources that no node has reconciled for 90 days. */
  public static void deleteUnusedStates(SqlConnection sql, long nowMillis) throws SQLException {
    for (String source :
        sql.queryList(
            "SELECT source FROM belay.reconciliations WHERE due_at < ?",
            RowCursor::readString,
            nowMillis - UNUSED_STATE_RETENTION_MILLIS)) {
      deleteState(sql, source, nowMillis);
    }
  }

  /** A separate class, so that the mapper is built only if a source is reconciled. */
  private static final class Json {
    private static final JsonMapper MAPPER =
        JsonMapper.builder()
            .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
            .build();

    static <T> T read(String json, Class<T> type) {
      return MAPPER.readValue(json, type);
    }

    static String write(Object value) {
      return MAPPER.writeValueAsString(value);
    }
  }
}
