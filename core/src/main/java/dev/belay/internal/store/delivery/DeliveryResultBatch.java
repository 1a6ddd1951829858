package dev.belay.internal.store.delivery;

import dev.belay.internal.ordering.KeyProgress;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import dev.belay.model.operations.DeliveryState;
import dev.belay.spi.AttemptResult;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes the delivery results of one commit. Each write is idempotent, since a commit may succeed
 * although its response is lost.
 *
 * <p>A result is not applied if its delivery was replayed or became a dead letter while the attempt
 * was in flight, except that a success closes a dead letter. A result for an event that no longer
 * exists writes nothing, even if a failover or retention has freed its sequence number for another
 * event. A result for an erased event writes at most its status.
 */
final class DeliveryResultBatch {
  /** Matches only if {@code open_deliveries t} belongs to the event with {@code :salt}. */
  private static final String SAME_EVENT_CONDITION =
      "AND (SELECT e.salt FROM belay.events e WHERE e.seq = t.id >> 12) = :salt ";

  private static final BulkStatement UPSERT_ATTEMPTS =
      BulkStatement.insert(
          "belay.attempts",
          "delivery_id bigint, number int, started_at bigint, duration_ms bigint, status int, error text, reply bytea, url text",
          """
          ON CONFLICT (delivery_id, number) DO UPDATE SET started_at = excluded.started_at,
            duration_ms = excluded.duration_ms, status = excluded.status, error = excluded.error,
            reply = excluded.reply, url = excluded.url
          """);
  private static final BulkStatement UPDATE_OPEN =
      BulkStatement.update(
          "belay.open_deliveries",
          """
          id bigint, salt bigint, replays int, relay_round int, relayed_round int,
          state text, due_at bigint, scheduled_at bigint, at bigint,
          attempts int, failures int, order_key text, dead_reason text, reason_code text
          """,
          """
          relayed_round = :relayed_round,
          state = :state, due_at = :due_at, scheduled_at = :scheduled_at, updated_at = :at,
              attempts = :attempts, failures = :failures, order_key = :order_key, dead_reason = :dead_reason,
          reason_code = :reason_code
          """,
          // A worker can record a later attempt, or requeue the delivery, before the relay's result
          // is written.
          SAME_EVENT_CONDITION
              + "AND t.replays = :replays AND t.state <> 'dead' "
              + "AND t.attempts <= :attempts AND coalesce(t.relay_round, 0) = :relay_round");
  private static final BulkStatement UPDATE_DEAD_ATTEMPT_COUNT =
      BulkStatement.update(
          "belay.open_deliveries",
          "id bigint, attempts int",
          "attempts = :attempts",
          "AND t.state = 'dead' AND t.attempts < :attempts");
  private static final BulkStatement DELETE_DELIVERED =
      BulkStatement.delete(
          "belay.open_deliveries",
          "id bigint, salt bigint, replays int",
          SAME_EVENT_CONDITION + "AND t.replays = :replays");
  private static final BulkStatement DELETE_SKIPPED =
      BulkStatement.delete(
          "belay.open_deliveries",
          "id bigint, salt bigint, replays int",
          SAME_EVENT_CONDITION + "AND t.replays = :replays AND t.state <> 'dead'");
  // A delivery that was discarded while in flight and then succeeded is recorded as delivered.
  private static final BulkStatement UPSERT_CLOSED =
      BulkStatement.insert(
          "belay.closed_deliveries",
          "id bigint, destination text, state text, updated_at bigint, attempts int, replays int, version text",
          """
          ON CONFLICT (id) DO UPDATE
          SET state = excluded.state, updated_at = excluded.updated_at, attempts = excluded.attempts
          WHERE excluded.state = 'delivered'
          """);

  private final long nowMillis;
  private final List<DeliveryResult> results = new ArrayList<>();
  private final List<@Nullable Object[]> openRows = new ArrayList<>();
  private final List<@Nullable Object[]> deliveredRows = new ArrayList<>();
  private final List<@Nullable Object[]> skippedRows = new ArrayList<>();
  private final List<Long> skippedReplayIds = new ArrayList<>();
  private final Set<DeliveryId> missingIds = new HashSet<>();

  DeliveryResultBatch(long nowMillis) {
    this.nowMillis = nowMillis;
  }

  void add(DeliveryResult result) {
    results.add(result);
    DeliveryJob job = result.job();
    long id = job.id().toDatabaseKey();
    long salt = job.id().event().salt();
    switch (result.disposition()) {
      case DeliveryResult.Disposition.Pending pending ->
          openRows.add(
              BulkStatement.toRow(
                  id,
                  salt,
                  job.replayCount(),
                  job.relayRound(),
                  pending instanceof DeliveryResult.Disposition.Relayed ? job.relayRound() : null,
                  DeliveryState.PENDING,
                  adjustDueAtForClockStep(pending.dueAt(), result.attempt()),
                  computeScheduledAt(result),
                  nowMillis,
                  result.getAttemptCount(),
                  pending.failureCount(),
                  job.orderKey(),
                  null,
                  null));
      case DeliveryResult.Disposition.Dead deadLetter ->
          openRows.add(
              BulkStatement.toRow(
                  id,
                  salt,
                  job.replayCount(),
                  job.relayRound(),
                  null,
                  DeliveryState.DEAD,
                  null,
                  null,
                  nowMillis,
                  result.getAttemptCount(),
                  job.failureCount(),
                  deadLetter.holdsKey() ? job.orderKey() : null,
                  deadLetter.reason(),
                  deadLetter.reasonCode()));
      case DeliveryResult.Disposition.Delivered _ ->
          deliveredRows.add(BulkStatement.toRow(id, salt, job.replayCount()));
      case DeliveryResult.Disposition.Skipped _ -> {
        skippedRows.add(BulkStatement.toRow(id, salt, job.replayCount()));
        if (job.replayCount() > 0) {
          skippedReplayIds.add(id);
        }
      }
    }
  }

  /** Keeps a retry's delay if the clock has stepped back since {@code dueAt} was computed. */
  private long adjustDueAtForClockStep(long dueAt, DeliveryResult.@Nullable AttemptRecord attempt) {
    if (attempt == null) {
      return dueAt;
    }
    long endedAt = attempt.startedAt() + attempt.durationMillis();
    return endedAt > nowMillis + ClockRepair.TOLERANCE_MILLIS && dueAt >= endedAt
        ? nowMillis + dueAt - endedAt
        : dueAt;
  }

  /** After {@link #write}, returns whether the delivery of {@code result} no longer exists. */
  boolean isDeliveryMissing(DeliveryResult result) {
    return !missingIds.isEmpty() && missingIds.contains(result.job().id());
  }

  void write(SqlConnection sql) throws SQLException {
    Set<Long> deliveredEarlierIds =
        skippedReplayIds.isEmpty()
            ? Set.of()
            : Set.copyOf(
                sql.queryList(
                    "SELECT id FROM belay.open_deliveries WHERE id {in} AND was_delivered = 1",
                    RowCursor::readLong,
                    skippedReplayIds));
    int changedCount =
        sql.updateBulk(UPDATE_OPEN, openRows)
            + sql.updateBulk(DELETE_DELIVERED, deliveredRows)
            + sql.updateBulk(DELETE_SKIPPED, skippedRows);
    Set<Long> openIds = changedCount < results.size() ? reconcileUnmatchedResults(sql) : Set.of();
    var closedRowsById = new LinkedHashMap<DeliveryId, @Nullable Object[]>();
    var attemptRows = new ArrayList<@Nullable Object[]>(results.size());
    var outcomeRows = new ArrayList<@Nullable Object[]>();
    var notes = new NoteInsertBatch();
    var keyQueues = new KeyQueueBatch(nowMillis);
    for (DeliveryResult result : results) {
      DeliveryJob job = result.job();
      long id = job.id().toDatabaseKey();
      if (result.attempt() != null) {
        attemptRows.add(toAttemptRow(id, result.getAttemptCount(), result.attempt()));
        if (result.attempt().result() instanceof AttemptResult.Accepted accepted
            && accepted.outcome() != null) {
          outcomeRows.add(BulkStatement.toRow(id, accepted.outcome(), nowMillis));
        }
      }
      if (result.note() != null) {
        notes.add(job.id().event().seq(), nowMillis, job.destination(), result.note());
      }
      if (!(result.disposition() instanceof DeliveryResult.Disposition.Pending)) {
        keyQueues.releaseKey(job.destination(), job.orderKey());
      }
      boolean isDelivered = result.disposition() instanceof DeliveryResult.Disposition.Delivered;
      if ((isDelivered || result.disposition() instanceof DeliveryResult.Disposition.Skipped)
          && !openIds.contains(id)) {
        DeliveryState state =
            isDelivered || deliveredEarlierIds.contains(id)
                ? DeliveryState.DELIVERED
                : DeliveryState.SKIPPED;
        closedRowsById.put(
            job.id(),
            BulkStatement.toRow(
                id,
                job.destination(),
                state,
                nowMillis,
                result.getAttemptCount(),
                job.replayCount(),
                job.orderingDecision() == null
                    ? null
                    : job.orderingDecision().delivery().version()));
      }
      if (isDelivered
          && job.orderKey() != null
          && job.orderingDecision() != null
          && !job.orderingDecision().nextProgress().equals(KeyProgress.NONE)) {
        keyQueues.recordKeyProgress(
            job.destination(), job.orderKey(), job.orderingDecision().nextProgress());
      }
    }
    sql.updateBulk(UPSERT_CLOSED, new ArrayList<>(closedRowsById.values()));
    sql.updateBulk(UPSERT_ATTEMPTS, attemptRows);
    sql.updateBulk(OutcomeRepository.UPSERT_OUTCOMES, outcomeRows);
    notes.write(sql);
    keyQueues.write(sql);
  }

  /**
   * Runs only if a result matched no open delivery. Removes the results whose event no longer
   * exists, updates the attempt counts of dead letters, and returns the database keys of the
   * deliveries that are still open.
   */
  private Set<Long> reconcileUnmatchedResults(SqlConnection sql) throws SQLException {
    List<Long> seqs = results.stream().map(result -> result.job().id().event().seq()).toList();
    Map<Long, LockedEvent> eventsBySeq = LockedEvent.lockEvents(sql, seqs);
    for (var iterator = results.listIterator(); iterator.hasNext(); ) {
      DeliveryResult result = iterator.next();
      DeliveryId id = result.job().id();
      LockedEvent event = eventsBySeq.get(id.event().seq());
      DeliveryResult retainedResult =
          event == null || !event.id().equals(id.event())
              ? null
              : event.isErased() ? removeContent(result) : result;
      if (retainedResult == null) {
        missingIds.add(id);
        iterator.remove();
      } else {
        iterator.set(retainedResult);
      }
    }
    sql.updateBulk(
        UPDATE_DEAD_ATTEMPT_COUNT,
        results.stream()
            .map(result ->
                BulkStatement.toRow(result.job().id().toDatabaseKey(), result.getAttemptCount()))
            .toList());
    return Set.copyOf(
        sql.queryList(
            "SELECT id FROM belay.open_deliveries WHERE id {in}",
            RowCursor::readLong,
            results.stream().map(result -> result.job().id().toDatabaseKey()).toList()));
  }

  /**
   * Returns the result of an erased event without its response body, outcome, note and version.
   * Returns null unless the receiver responded, since only an error text would remain.
   */
  private static @Nullable DeliveryResult removeContent(DeliveryResult result) {
    DeliveryResult.AttemptRecord attempt = result.attempt();
    AttemptResult response =
        switch (attempt == null ? null : attempt.result()) {
          case AttemptResult.Accepted accepted ->
              new AttemptResult.Accepted(accepted.status(), new byte[0], null);
          case AttemptResult.HttpError error ->
              new AttemptResult.HttpError(error.status(), new byte[0], null);
          case null, default -> null;
        };
    return attempt == null || response == null
        ? null
        : new DeliveryResult(
            result.job().withOrderingDecision(null, 0, result.job().attemptCount()),
            new DeliveryResult.AttemptRecord(
                attempt.startedAt(), attempt.durationMillis(), response, attempt.url()),
            result.disposition(),
            null);
  }

  private static @Nullable Object[] toAttemptRow(
      long id, int attemptNumber, DeliveryResult.AttemptRecord attempt) {
    AttemptResult attemptResult = attempt.result();
    Integer status = null;
    byte[] responseBody = null;
    if (attemptResult instanceof AttemptResult.Accepted accepted) {
      status = accepted.status() == AttemptResult.Accepted.NO_STATUS ? null : accepted.status();
      responseBody = accepted.responseBody();
    } else if (attemptResult instanceof AttemptResult.HttpError httpError) {
      status = httpError.status();
      responseBody = httpError.responseBody();
    }
    return BulkStatement.toRow(
        id,
        attemptNumber,
        attempt.startedAt(),
        attempt.durationMillis(),
        status,
        responseBody == null ? attemptResult.describe() : null,
        responseBody,
        attempt.url());
  }

  private @Nullable Long computeScheduledAt(DeliveryResult result) {
    if (result.disposition() instanceof DeliveryResult.Disposition.Retry retry
        && retry.scheduledAt() != null) {
      return adjustDueAtForClockStep(retry.scheduledAt(), result.attempt());
    }
    // If a broker accepted an extra attempt, that attempt continues in a worker, so scheduled_at is
    // preserved.
    return result.attempt() != null && result.attempt().result() instanceof AttemptResult.Accepted
        ? result.job().scheduledAt()
        : null;
  }
}
