package dev.belay.internal.store.retention;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.delivery.LockedEvent;
import dev.belay.internal.store.delivery.PayloadMapper;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes expired data, in commits that are small enough not to delay ingestion. Every method
 * blocks.
 */
public final class RetentionRepository {
  private static final Logger LOG = LoggerFactory.getLogger(RetentionRepository.class);
  private static final int MAX_EVENTS_PER_BATCH = 1024;
  private static final long MAX_BYTES_PER_BATCH = 16 << 20;
  private static final int MAX_KEYS_PER_BATCH = 2048;

  /**
   * Matches {@code events e} if it is older than the cutoff, is not waiting for its scheduled time,
   * and has no delivery that is open or ended after the cutoff.
   */
  private static final String EXPIRED_CONDITION =
      """
      e.received_at <= ?
      AND NOT EXISTS (SELECT 1 FROM belay.open_deliveries d WHERE d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095)
      AND NOT EXISTS (
        SELECT 1 FROM belay.closed_deliveries d
        WHERE d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095 AND d.updated_at > ?)
      AND NOT EXISTS (SELECT 1 FROM belay.message_details m WHERE m.seq = e.seq AND m.route_at IS NOT NULL)
      """;

  private static final List<String> DELETE_BY_DELIVERY_STATEMENTS =
      List.of(
          "DELETE FROM belay.closed_deliveries WHERE id BETWEEN ? AND ?",
          "DELETE FROM belay.attempts WHERE delivery_id BETWEEN ? AND ?",
          "DELETE FROM belay.replayed_deliveries WHERE delivery_id BETWEEN ? AND ?",
          "DELETE FROM belay.pull_leases WHERE delivery_id BETWEEN ? AND ?",
          "DELETE FROM belay.polling_log WHERE delivery_id BETWEEN ? AND ?",
          "DELETE FROM belay.reported_failures WHERE delivery_id BETWEEN ? AND ?",
          "DELETE FROM belay.outcomes WHERE delivery_id BETWEEN ? AND ?",
          "DELETE FROM belay.awaited_outcomes WHERE delivery_id BETWEEN ? AND ?");

  /**
   * The result of one batch of a pass over the dedupe keys. {@code nextCursor} is null after the
   * last batch.
   */
  public record DedupeBatchResult(@Nullable UUID nextCursor, double expiredRatio) {}

  private record Candidate(long seq, long receivedAt, int sizeBytes, boolean expired) {}

  private final Set<Long> undeletableSeqs = ConcurrentHashMap.newKeySet();
  private final GroupCommitWriter writer;
  private final ReadExecutor reader;
  private final EventIndex index;
  private final Database database;

  public RetentionRepository(StoreContext store) {
    this.writer = store.writer();
    this.reader = store.reader();
    this.index = store.database().getEventIndex();
    this.database = store.database();
  }

  /**
   * Deletes one batch of the events after {@code afterSeq} that finished at or before {@code
   * cutoffMillis}. Returns the cursor of the next batch, or empty if the whole batch was received
   * after the cutoff. Events dated after {@code nowMillis} do not end the scan: they were stored
   * before a backward step of the clock, so expired events may follow them.
   */
  public Optional<Long> deleteExpiredEvents(long afterSeq, long cutoffMillis, long nowMillis) {
    List<Candidate> candidates =
        reader.read(sql ->
            sql.queryList(
                "SELECT e.seq, e.received_at, e.size, CASE WHEN %s THEN 1 ELSE 0 END FROM belay.events e WHERE e.seq > ? ORDER BY e.seq LIMIT ?"
                    .formatted(EXPIRED_CONDITION),
                row ->
                    new Candidate(
                        row.readLong(), row.readLong(), row.readInt(), row.readInt() == 1),
                cutoffMillis,
                cutoffMillis,
                afterSeq,
                MAX_EVENTS_PER_BATCH));
    var expiredSeqs = new ArrayList<Long>();
    long batchBytes = 0;
    long nextCursor = afterSeq;
    for (Candidate candidate : candidates) {
      if (batchBytes >= MAX_BYTES_PER_BATCH) {
        break;
      }
      nextCursor = candidate.seq();
      if (candidate.expired() && !undeletableSeqs.contains(candidate.seq())) {
        expiredSeqs.add(candidate.seq());
        batchBytes += candidate.sizeBytes();
      }
    }
    if (!expiredSeqs.isEmpty()) {
      deleteEventsSkippingCorrupt(expiredSeqs, cutoffMillis);
    }
    return candidates.stream()
            .anyMatch(candidate ->
                candidate.receivedAt() <= cutoffMillis || candidate.receivedAt() > nowMillis)
        ? Optional.of(nextCursor)
        : Optional.empty();
  }

  /**
   * Deletes the expired dedupe keys in the batch that follows {@code afterHash}. Scanning in hash
   * order needs no index on {@code expires_at}.
   */
  public DedupeBatchResult deleteExpiredDedupeKeys(UUID afterHash, long nowMillis) {
    Optional<UUID> lastHash =
        reader.read(sql ->
            sql.queryFirst(
                "SELECT hash FROM belay.dedupe_keys WHERE hash > ? ORDER BY hash LIMIT 1 OFFSET ?",
                RowCursor::readUuid,
                afterHash,
                MAX_KEYS_PER_BATCH));
    int deletedCount =
        Futures.await(
            writer.submit(sql ->
                sql.update(
                    "DELETE FROM belay.dedupe_keys WHERE hash > ? AND hash <= ? AND expires_at <= ?",
                    afterHash,
                    lastHash.orElse(new UUID(-1, -1)),
                    nowMillis)));
    return new DedupeBatchResult(lastHash.orElse(null), (double) deletedCount / MAX_KEYS_PER_BATCH);
  }

  /**
   * Deletes one batch of the ordering keys that have been idle since {@code cutoffMillis}. Returns
   * whether more may remain.
   */
  public boolean deleteIdleOrderKeys(long cutoffMillis) {
    return Futures.await(
            writer.submit(sql ->
                sql.update(
                    """
                    DELETE FROM belay.order_keys WHERE (destination, order_key) IN (
                      SELECT destination, order_key FROM belay.order_keys k WHERE updated_at <= ? AND NOT EXISTS (
                        SELECT 1 FROM belay.open_deliveries d
                        WHERE %s = k.destination AND d.order_key = k.order_key)
                      LIMIT ?)
                    """
                        .formatted(KeyQueueBatch.DESTINATION_EXPRESSION),
                    cutoffMillis,
                    MAX_KEYS_PER_BATCH)))
        == MAX_KEYS_PER_BATCH;
  }

  /**
   * Deletes old bulk actions and pauses. A pause is retained as long as any stored event was
   * received before the pause ended.
   */
  public void deleteExpiredActionsAndPauses(long cutoffMillis) {
    Futures.await(
        writer.submit(sql ->
            sql.update("DELETE FROM belay.actions WHERE finished_at <= ?", cutoffMillis)
                + sql.update(
                    """
                    DELETE FROM belay.pauses WHERE ended_at <= ?
                      AND ended_at < coalesce((SELECT received_at FROM belay.events ORDER BY seq LIMIT 1), ?)
                    """,
                    cutoffMillis,
                    cutoffMillis)));
  }

  /**
   * Deletes one batch of the selection of an action that is finished or deleted. Returns whether
   * more may remain.
   */
  public boolean deleteFinishedSelections() {
    List<Long> actionIds =
        reader.read(sql ->
            sql.queryList(
                """
                SELECT action_id FROM belay.action_items i WHERE NOT EXISTS (
                  SELECT 1 FROM belay.actions a WHERE a.id = i.action_id AND a.finished_at IS NULL)
                LIMIT 1
                """,
                RowCursor::readLong));
    for (long actionId : actionIds) {
      Futures.await(
          writer.submit(sql ->
              sql.update(
                  """
                  DELETE FROM belay.action_items WHERE action_id = ? AND item_id IN (
                    SELECT item_id FROM belay.action_items WHERE action_id = ? ORDER BY item_id LIMIT ?)
                  """,
                  actionId,
                  actionId,
                  MAX_KEYS_PER_BATCH)));
    }
    return !actionIds.isEmpty();
  }

  /** Deletes the reconciliation state of the sources that no node has had for 90 days. */
  public void deleteUnusedReconciliations(long nowMillis) {
    Futures.await(
        writer.submit(sql -> {
          ReconciliationRepository.deleteUnusedStates(sql, nowMillis);
          return 0;
        }));
  }

  /** Deletes one batch of inbox rows. Returns whether more may remain. */
  public boolean deleteExpiredInboxRows(long cutoffMillis) {
    return database.deleteExpiredInboxRows(cutoffMillis);
  }

  /**
   * Deletes the events {@code seqs}. An event with a corrupt payload cannot be deleted, so a
   * failing batch is bisected until that event is isolated and skipped.
   */
  private void deleteEventsSkippingCorrupt(List<Long> seqs, long cutoffMillis) {
    try {
      Futures.await(writer.submit(sql -> deleteIfStillExpired(sql, seqs, cutoffMillis)));
    } catch (LedgerException exception) {
      if (!(exception.getCause() instanceof SQLException cause
          && PayloadMapper.isCorruption(cause))) {
        throw exception;
      }
      if (seqs.size() == 1) {
        undeletableSeqs.add(seqs.getFirst());
        LOG.error(
            "Retention cannot delete an event, because the database file is corrupt: seq={}. Check the database's storage.",
            seqs.getFirst());
      } else {
        deleteEventsSkippingCorrupt(seqs.subList(0, seqs.size() / 2), cutoffMillis);
        deleteEventsSkippingCorrupt(seqs.subList(seqs.size() / 2, seqs.size()), cutoffMillis);
      }
    }
  }

  private int deleteIfStillExpired(SqlConnection sql, List<Long> candidateSeqs, long cutoffMillis)
      throws SQLException {
    // Lock the events and check them again, since a replay may have reopened a delivery.
    Set<Long> lockedSeqs = LockedEvent.lockEvents(sql, candidateSeqs).keySet();
    List<Long> seqs =
        sql.queryList(
            "SELECT e.seq FROM belay.events e WHERE e.seq {in} AND "
                + EXPIRED_CONDITION
                + "ORDER BY e.seq",
            RowCursor::readLong,
            lockedSeqs,
            cutoffMillis,
            cutoffMillis);
    return deleteEvents(sql, index, seqs);
  }

  /**
   * Deletes events that have no open delivery, with all dependent rows. {@code seqs} must be
   * ascending.
   */
  public static int deleteEvents(SqlConnection sql, EventIndex index, List<Long> seqs)
      throws SQLException {
    for (EventIndex.Range range : toContiguousRanges(seqs)) {
      for (String statement : DELETE_BY_DELIVERY_STATEMENTS) {
        sql.update(statement, range.getFirstDeliveryId(), range.getLastDeliveryId());
      }
    }
    sql.update("DELETE FROM belay.notes WHERE seq {in}", seqs);
    sql.update("DELETE FROM belay.message_details WHERE seq {in}", seqs);
    sql.update("DELETE FROM belay.payloads WHERE seq {in}", seqs);
    sql.update("DELETE FROM belay.events WHERE seq {in}", seqs);
    index.reindexEvents(sql, seqs);
    return seqs.size();
  }

  /** Groups the ascending {@code seqs} into ranges of consecutive numbers. */
  public static List<EventIndex.Range> toContiguousRanges(List<Long> seqs) {
    var ranges = new ArrayList<EventIndex.Range>();
    for (int start = 0, i = 1; i <= seqs.size(); i++) {
      if (i == seqs.size() || seqs.get(i) != seqs.get(i - 1) + 1) {
        ranges.add(new EventIndex.Range(seqs.get(start), seqs.get(i - 1)));
        start = i;
      }
    }
    return ranges;
  }
}
