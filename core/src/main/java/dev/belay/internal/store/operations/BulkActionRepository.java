package dev.belay.internal.store.operations;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.IdCursor;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.spi.TypeFilter;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stores bulk actions (replays, discards and erasures), and finds the deliveries or events that
 * match their filters.
 */
public final class BulkActionRepository {
  private static final String SELECT_ACTIONS =
      """
      SELECT id, kind, filter, reason, rate, ignores_order, reruns, routes, coalesce(matched_at, created_at), last_seq,
             reached, next_step_at, matched, stale, already_applied, done, restored, created_at, cancelled_at, finished_at,
             reconciliation, phase, phase_at, phase_percent, error, started_by
      FROM belay.actions
      """;

  private static final String CANCEL_ACTION =
      """
      UPDATE belay.actions SET cancelled_at = ?, error = coalesce(?, error), finished_at = NULL, reached = 0,
        next_step_at = 0, phase = CASE kind WHEN 'erase' THEN 'erasing-notifications' END, phase_percent = 0
      WHERE id = ? AND cancelled_at IS NULL
      """;

  /**
   * The key of a backfill's destination in the JSON of the {@code filter} column. It is no filter's
   * name, so a version without backfills rejects the action instead of running it as a reroute.
   */
  private static final String TO_KEY = "to";

  /**
   * How many deliveries or events matched, and how many of those a replay may skip as stale or
   * already applied.
   */
  public record MatchCounts(long matchedCount, long staleCount, long alreadyAppliedCount) {
    public static final MatchCounts NONE = new MatchCounts(0, 0, 0);

    public MatchCounts plus(MatchCounts other) {
      return new MatchCounts(
          matchedCount + other.matchedCount,
          staleCount + other.staleCount,
          alreadyAppliedCount + other.alreadyAppliedCount);
    }
  }

  private record StoredAction(
      BulkActionState state,
      MatchCounts counts,
      long processedCount,
      long restoredCount,
      Instant createdAt,
      @Nullable Instant cancelledAt,
      @Nullable Instant finishedAt,
      @Nullable ReconcileProgress reconciliation,
      int phasePercent,
      @Nullable String error,
      @Nullable String startedBy) {}

  private final StoreContext store;
  private final ReadExecutor reader;
  private final EventIndex index;
  private final InstantSource clock;

  public BulkActionRepository(StoreContext store) {
    this.store = store;
    this.reader = store.reader();
    this.index = store.database().getEventIndex();
    this.clock = store.clock();
  }

  public long readLastSeq() {
    return reader.read(sql -> sql.queryLong("SELECT max(seq) FROM belay.events"));
  }

  public long countMatches(BulkActionState.Definition definition, Set<String> stoppedQueues) {
    SearchQuery query = definition.createQueryAfterCursor(0, stoppedQueues, clock.instant());
    return reader.read(sql ->
        definition.routesEvents()
            ? new EventSearch(sql, index, query).count()
            : new DeliveryCounter(sql, index, query).count());
  }

  /** Counts the events that the backfill {@code definition} selects among the accepted types. */
  public long countBackfillMatches(BulkActionState.Definition definition, TypeFilter types) {
    SearchQuery query = definition.createQueryAfterCursor(0, Set.of(), clock.instant());
    return reader.read(sql -> new EventSearch(sql, index, query, definition.to()).count(types));
  }

  /**
   * Stores an action without its personal filter values, on behalf of the current {@link Actor},
   * and completes with its ID.
   */
  public CompletableFuture<Long> insertAction(
      BulkActionState.Definition requested, MatchCounts counts) {
    BulkActionState.Definition definition = requested.redactPersonalValues();
    var storedValues = new TreeMap<>(definition.filterValues());
    if (definition.to() != null) {
      storedValues.put(TO_KEY, definition.to());
    }
    String filterJson = JsonMapper.shared().writeValueAsString(storedValues);
    String actorName = Actor.getCurrent().name();
    return store.submitAudited((sql, audit) -> {
      long id =
          sql.queryLong(
              """
              INSERT INTO belay.actions (kind, filter, reason, rate, ignores_order, reruns, routes, matched_at, last_seq,
                                         matched, stale, already_applied, created_at, phase_at, phase, started_by)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id
              """,
              definition.kind(),
              filterJson,
              definition.reason(),
              definition.rate() == null ? null : definition.rate().toString(),
              definition.ignoresOrder() ? 1 : 0,
              definition.reruns() ? 1 : 0,
              definition.routesEvents() ? 1 : 0,
              definition.matchedAt(),
              definition.lastSeq(),
              counts.matchedCount(),
              counts.staleCount(),
              counts.alreadyAppliedCount(),
              clock.millis(),
              clock.millis(),
              definition.hasSelection() ? BulkAction.Phase.SELECTING : null,
              actorName);
      audit.record(getStartAuditAction(definition), AuditTarget.ofAction(id), definition.reason());
      return id;
    });
  }

  private static AuditAction getStartAuditAction(BulkActionState.Definition definition) {
    return switch (definition.kind()) {
      case REPLAY ->
          definition.to() == null ? AuditAction.REPLAY_START : AuditAction.BACKFILL_START;
      case DISCARD -> AuditAction.DISCARD_START;
      case ERASE -> AuditAction.ERASURE_START;
      case RECONCILE -> AuditAction.RECONCILIATION_START;
    };
  }

  public Optional<BulkActionState> findState(long id) {
    return findStoredAction(id).map(StoredAction::state);
  }

  /** {@code stoppedQueues} names the queues whose pending deliveries count as held. */
  public Optional<BulkAction> findAction(long id, Set<String> stoppedQueues) {
    return findStoredAction(id).map(storedAction -> toAction(storedAction, stoppedQueues));
  }

  /** Omits reconciliations, whose steps do not run as jobs. */
  public List<BulkActionState> listUnfinished() {
    return reader.read(sql ->
        sql.queryList(
            SELECT_ACTIONS + "WHERE finished_at IS NULL AND kind <> ? ORDER BY id",
            row -> readAction(row).state(),
            BulkAction.Kind.RECONCILE));
  }

  public Page<BulkAction> listActions(Set<String> stoppedQueues, PageRequest pageRequest) {
    long lastId = IdCursor.parseMaxId(pageRequest);
    List<StoredAction> rows =
        reader.read(sql ->
            sql.queryList(
                SELECT_ACTIONS + "WHERE id <= ? ORDER BY id DESC LIMIT ?",
                BulkActionRepository::readAction,
                lastId,
                pageRequest.getFetchSize()));
    return IdCursor.toPage(rows, pageRequest, storedAction -> storedAction.state().id())
        .map(storedAction -> toAction(storedAction, stoppedQueues));
  }

  public List<DeliverySummary> listMatchingDeliveries(
      BulkActionState.Definition definition, long afterId, Set<String> stoppedQueues, int limit) {
    return reader.read(sql ->
        new DeliverySearch(
                sql,
                index,
                definition.createQueryAfterCursor(afterId, stoppedQueues, clock.instant()))
            .list(limit));
  }

  public List<EventSummary> listMatchingEvents(
      BulkActionState.Definition definition, long afterSeq, int limit) {
    return reader.read(sql ->
        new EventSearch(
                sql,
                index,
                definition.createQueryAfterCursor(afterSeq, Set.of(), clock.instant()),
                definition.to())
            .list(limit));
  }

  /** Lists the deliveries that follow the cursor of {@code action}. */
  public List<DeliverySummary> listNextDeliveries(
      BulkActionState action, Set<String> stoppedQueues, int limit) {
    return action.definition().hasSelection()
        ? new SelectionRepository(store)
            .listDeliveries(action, action.cursor(), stoppedQueues, limit)
        : listMatchingDeliveries(action.definition(), action.cursor(), stoppedQueues, limit);
  }

  /** Lists the events of {@code action} that follow {@code afterSeq}. */
  public List<EventSummary> listNextEvents(BulkActionState action, long afterSeq, int limit) {
    return action.definition().hasSelection()
        ? new SelectionRepository(store).listEvents(action, afterSeq, limit)
        : listMatchingEvents(action.definition(), afterSeq, limit);
  }

  /**
   * Cancels the action {@code id} on behalf of the current {@link Actor}, so that it processes
   * nothing more. It stays unfinished until {@link BulkActionStepWriter#rollBackNextBatch} has
   * rolled back its last batch, or an erasure has run its remaining phases. Blocks.
   */
  public void cancelAction(long id) {
    store.commitAudited((sql, audit) -> {
      Optional<String> reason =
          sql.queryFirst(
              CANCEL_ACTION
                  + "AND (kind <> 'erase' OR phase IN ('selecting', 'erasing')) RETURNING reason",
              RowCursor::readString,
              clock.millis(),
              null,
              id);
      if (reason.isPresent()) {
        audit.record(AuditAction.ACTION_CANCEL, AuditTarget.ofAction(id), reason.get());
      }
      return reason;
    });
  }

  /** Cancels the action {@code id} with {@code error}, if it is still selecting. Blocks. */
  public void failSelection(long id, String error) {
    store.commit(
        sql -> sql.update(CANCEL_ACTION + "AND phase = 'selecting'", clock.millis(), error, id));
  }

  static Map<String, String> parseFilterJson(String json) {
    return JsonMapper.shared().readValue(json, new TypeReference<Map<String, String>>() {});
  }

  private Optional<StoredAction> findStoredAction(long id) {
    return reader.read(sql ->
        sql.queryFirst(SELECT_ACTIONS + "WHERE id = ?", BulkActionRepository::readAction, id));
  }

  private BulkAction toAction(StoredAction storedAction, Set<String> stoppedQueues) {
    long id = storedAction.state().id();
    BulkActionState.Definition definition = storedAction.state().definition();
    ReconcileProgress progress = storedAction.reconciliation();
    return new BulkAction(
        id,
        definition.kind(),
        definition.filterValues(),
        definition.to(),
        definition.reason(),
        definition.rate(),
        definition.ignoresOrder(),
        definition.reruns(),
        storedAction.counts().matchedCount(),
        storedAction.counts().staleCount(),
        storedAction.counts().alreadyAppliedCount(),
        storedAction.processedCount(),
        storedAction.restoredCount(),
        definition.kind() == BulkAction.Kind.REPLAY
            ? reader.read(sql -> ReplayedDeliveryRepository.countByState(sql, id, stoppedQueues))
            : Map.of(),
        null,
        progress == null || storedAction.finishedAt() != null
            ? progress
            : reader.read(
                sql -> ReconciliationRepository.explainIfOverdue(sql, progress, clock.millis())),
        storedAction.state().phase(),
        storedAction.phasePercent(),
        storedAction.error(),
        storedAction.startedBy(),
        storedAction.createdAt(),
        storedAction.cancelledAt(),
        storedAction.finishedAt());
  }

  private static StoredAction readAction(RowCursor row) throws SQLException {
    long id = row.readLong();
    BulkAction.Kind kind = row.readConstant(BulkAction.Kind.class);
    Map<String, String> filterValues = parseFilterJson(row.readString());
    String to = filterValues.remove(TO_KEY);
    var definition =
        new BulkActionState.Definition(
            kind,
            filterValues,
            to,
            row.readString(),
            Optional.ofNullable(row.readStringOrNull()).flatMap(Rate::parse).orElse(null),
            row.readInt() == 1,
            row.readInt() == 1,
            row.readInt() == 1,
            row.readInstant(),
            row.readLong());
    long cursor = row.readLong();
    long nextStepAt = row.readLong();
    var counts = new MatchCounts(row.readLong(), row.readLong(), row.readLong());
    long processedCount = row.readLong();
    long restoredCount = row.readLong();
    Instant createdAt = row.readInstant();
    Instant cancelledAt = row.readInstantOrNull();
    Instant finishedAt = row.readInstantOrNull();
    String progressJson = row.readStringOrNull();
    var action =
        new BulkActionState(
            id,
            definition,
            cursor,
            nextStepAt,
            row.readConstantOrNull(BulkAction.Phase.class),
            row.readLong(),
            cancelledAt != null,
            finishedAt != null);
    return new StoredAction(
        action,
        counts,
        processedCount,
        restoredCount,
        createdAt,
        cancelledAt,
        finishedAt,
        progressJson == null ? null : ReconciliationRepository.parseProgress(progressJson),
        row.readInt(),
        row.readStringOrNull(),
        row.readStringOrNull());
  }
}
