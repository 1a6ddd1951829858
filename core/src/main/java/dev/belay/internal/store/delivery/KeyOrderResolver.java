package dev.belay.internal.store.delivery;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.ordering.KeyProgress;
import dev.belay.internal.ordering.OrderingRules;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Selects the next delivery of each ordering key that a claim has read from one delivery queue, and
 * marks the other due deliveries of those keys as held.
 */
final class KeyOrderResolver {
  private static final long OTHER_PARTITION_POLL_MILLIS = 1_000;

  private static final BulkStatement SELECT_KEY_QUEUE =
      BulkStatement.select(
          "destination text, order_key text, length int",
          """
          SELECT d.destination, d.order_key, d.state, d.due_at, d.size, coalesce(k.resumed_at, 0), k.version, k.stage,
                 d.id, (SELECT e.type FROM belay.events e WHERE e.seq = d.id >> 12), d.version, d.queued_at,
                 CASE d.replays WHEN 0 THEN d.attempts ELSE d.failures END, d.replays, d.ignores_order
          FROM belay.open_deliveries d
          LEFT JOIN belay.order_keys k ON k.destination = %s AND k.order_key = d.order_key
          WHERE %s LIMIT :length + 0 {lock d}
          """
              .formatted(KeyQueueBatch.DESTINATION_EXPRESSION, KeyQueueBatch.KEY_QUEUE_CONDITION));

  private static final BulkStatement UPDATE_STATE =
      BulkStatement.update(
          "belay.open_deliveries",
          "id bigint, state text, due_at bigint",
          "state = :state, due_at = :due_at",
          "AND t.state <> 'dead'");

  /**
   * The next delivery of a key. {@code resumedAt} is when a dead letter last stopped blocking the
   * key.
   */
  record NextDelivery(OrderingRules.Decision.Deliver decision, int sizeBytes, long resumedAt) {}

  private record KeyQueueEntry(
      String queueName,
      String orderKey,
      DeliveryState state,
      @Nullable Long dueAt,
      int sizeBytes,
      long resumedAt,
      KeyProgress progress,
      OrderingRules.QueuedDelivery candidate) {}

  private final SqlConnection sql;
  private final ClaimParameters parameters;
  private final long nowMillis;
  private final List<@Nullable Object[]> stateUpdateRows = new ArrayList<>();
  private final NoteInsertBatch notes = new NoteInsertBatch();

  private KeyOrderResolver(SqlConnection sql, ClaimParameters parameters, long nowMillis) {
    this.sql = sql;
    this.parameters = parameters;
    this.nowMillis = nowMillis;
  }

  /**
   * Returns the next delivery by key. {@code dueByKey} has the due deliveries that the claim read
   * for each key.
   */
  static Map<String, NextDelivery> resolveNextDeliveries(
      SqlConnection sql,
      ClaimParameters parameters,
      Map<String, List<DueDelivery>> dueByKey,
      long nowMillis)
      throws SQLException {
    return dueByKey.isEmpty()
        ? Map.of()
        : new KeyOrderResolver(sql, parameters, nowMillis).resolveNextDeliveries(dueByKey);
  }

  private Map<String, NextDelivery> resolveNextDeliveries(Map<String, List<DueDelivery>> dueByKey)
      throws SQLException {
    Map<String, List<KeyQueueEntry>> keyQueuesByKey = readKeyQueues(dueByKey.keySet());
    var nextByKey = new HashMap<String, NextDelivery>();
    for (var keyEntry : dueByKey.entrySet()) {
      List<KeyQueueEntry> keyQueue = keyQueuesByKey.get(keyEntry.getKey());
      long scheduledId =
          keyQueue == null || isBlockedByDeadLetter(keyQueue)
              ? -1
              : resolveKeyQueue(keyQueue, nextByKey);
      for (DueDelivery delivery : keyEntry.getValue()) {
        if (delivery.id() != scheduledId) {
          stateUpdateRows.add(BulkStatement.toRow(delivery.id(), DeliveryState.HELD, null));
        }
      }
    }
    sql.updateBulk(UPDATE_STATE, stateUpdateRows);
    notes.write(sql);
    return nextByKey;
  }

  /**
   * Adds the next delivery to {@code nextByKey} if it can be sent now. Returns the ID of the entry
   * that keeps a due time, which ensures that a later claim reads this key queue again.
   */
  private long resolveKeyQueue(List<KeyQueueEntry> keyQueue, Map<String, NextDelivery> nextByKey)
      throws SQLException {
    KeyQueueEntry head = keyQueue.getFirst();
    if (!head.queueName().equals(parameters.destination())) {
      // Only the partition that has a key's first delivery selects the key's next delivery, so two
      // partitions never send deliveries of one key concurrently.
      if (head.state() == DeliveryState.HELD) {
        stateUpdateRows.add(
            BulkStatement.toRow(
                head.candidate().id(), DeliveryState.PENDING, head.candidate().queuedAtMillis()));
      }
      return head.candidate().id();
    }
    OrderingRules.Decision decision =
        new OrderingRules(parameters.ordering(), keyQueue.getFirst().progress())
            .selectNext(
                keyQueue.stream()
                    .filter(queueEntry -> queueEntry.state() != DeliveryState.DEAD)
                    .map(KeyQueueEntry::candidate)
                    .toList(),
                nowMillis);
    if (decision instanceof OrderingRules.Decision.Defer deferDecision) {
      stateUpdateRows.add(
          BulkStatement.toRow(
              deferDecision.delivery().id(), DeliveryState.HELD, deferDecision.untilMillis()));
      addNoteIfAbsent(
          deferDecision.delivery().id() >> DeliveryId.ORDINAL_BITS, deferDecision.note());
      return deferDecision.delivery().id();
    }
    var deliverDecision = (OrderingRules.Decision.Deliver) decision;
    KeyQueueEntry entry =
        keyQueue.stream()
            .filter(queueEntry -> queueEntry.candidate().id() == deliverDecision.delivery().id())
            .findFirst()
            .orElseThrow();
    boolean isHeld = entry.state() == DeliveryState.HELD;
    if (!entry.queueName().equals(parameters.destination())) {
      if (!isHeld) {
        // The selected delivery's own partition may have it in flight. If not, that partition marks
        // it as held at its next claim, so poll until then.
        stateUpdateRows.add(
            BulkStatement.toRow(
                head.candidate().id(),
                DeliveryState.HELD,
                nowMillis + OTHER_PARTITION_POLL_MILLIS));
        return head.candidate().id();
      }
      sql.update(
          "UPDATE belay.open_deliveries SET destination = ? WHERE id = ?",
          parameters.destination(),
          deliverDecision.delivery().id());
    }
    if (isHeld) {
      stateUpdateRows.add(
          BulkStatement.toRow(
              deliverDecision.delivery().id(),
              DeliveryState.PENDING,
              deliverDecision.delivery().queuedAtMillis()));
    }
    if (isHeld || parameters.probe() || requireNonNull(entry.dueAt()) <= nowMillis) {
      nextByKey.put(
          entry.orderKey(),
          new NextDelivery(deliverDecision, entry.sizeBytes(), entry.resumedAt()));
    }
    return deliverDecision.delivery().id();
  }

  /**
   * Returns whether {@code keyQueue} has a dead letter that no replayed delivery precedes. A dead
   * letter does not block the replay of an earlier event.
   */
  private static boolean isBlockedByDeadLetter(List<KeyQueueEntry> keyQueue) {
    for (KeyQueueEntry entry : keyQueue) {
      if (entry.state() == DeliveryState.DEAD) {
        return true;
      }
      if (entry.candidate().isReplay()) {
        return false;
      }
    }
    return false;
  }

  /**
   * Reads the first entries of each key queue. Skips a key whose buffered delivery still has a due
   * time.
   */
  private Map<String, List<KeyQueueEntry>> readKeyQueues(Set<String> keys) throws SQLException {
    List<Long> bufferedIds =
        keys.stream().map(parameters.bufferedIdsByKey()::get).filter(Objects::nonNull).toList();
    var idleKeys = new LinkedHashSet<>(keys);
    if (!bufferedIds.isEmpty()) {
      sql.queryList(
              // After a failover, a buffered delivery's row can be held, or belong to another
              // event. Only a row with a due time makes a later claim read its key again, so only
              // then may the key's other rows be marked as held.
              "SELECT order_key FROM belay.open_deliveries d WHERE id {in} AND due_at IS NOT NULL {lock d}",
              row -> Optional.ofNullable(row.readStringOrNull()),
              bufferedIds)
          .forEach(key -> key.ifPresent(idleKeys::remove));
    }
    int lookaheadCount =
        parameters.ordering().transitions() == null ? 1 : OrderingRules.MAX_LOOKAHEAD;
    return sql
        .queryBulk(
            SELECT_KEY_QUEUE,
            idleKeys.stream()
                .map(key ->
                    BulkStatement.toRow(
                        new QueueId(parameters.destination()).getDestinationName(),
                        key,
                        lookaheadCount))
                .toList(),
            KeyOrderResolver::readEntry)
        .stream()
        .collect(Collectors.groupingBy(KeyQueueEntry::orderKey));
  }

  private static KeyQueueEntry readEntry(RowCursor row) throws SQLException {
    return new KeyQueueEntry(
        row.readString(),
        row.readString(),
        row.readDeliveryState(),
        row.readLongOrNull(),
        row.readInt(),
        row.readLong(),
        new KeyProgress(row.readStringOrNull(), row.readStringOrNull()),
        new OrderingRules.QueuedDelivery(
            row.readLong(),
            row.readStringOrNull(),
            row.readStringOrNull(),
            row.readLong(),
            row.readInt() > 0,
            row.readInt() > 0,
            row.readInt() > 0));
  }

  private void addNoteIfAbsent(long seq, String text) throws SQLException {
    if (sql.queryLong(
            "SELECT count(*) FROM belay.notes WHERE seq = ? AND destination = ? AND text = ?",
            seq,
            parameters.destination(),
            text)
        == 0) {
      notes.add(seq, nowMillis, parameters.destination(), text);
    }
  }
}
