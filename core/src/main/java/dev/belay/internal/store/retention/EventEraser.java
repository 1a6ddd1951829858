package dev.belay.internal.store.retention;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.store.delivery.DeliveryEditor;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.delivery.NoteInsertBatch;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Erases or deletes events and tenants' messages within one transaction. Every {@code seqs}
 * argument must be ascending.
 */
public final class EventEraser {
  /** Replaces a text whose presence has a meaning, such as an attempt's error. */
  public static final String ERASED_TEXT = "(erased)";

  /**
   * The last three tables can have rows of a delivery that a cancelled replay deleted. The LIMIT
   * forces an index lookup for each range, whereas a join might be planned as a scan.
   */
  private static final BulkStatement SELECT_DELIVERY_ROWS =
      BulkStatement.select(
          "first_id bigint, last_id bigint",
          """
          SELECT id, destination, state, dead_reason FROM belay.open_deliveries WHERE id BETWEEN :first_id AND :last_id
          UNION ALL SELECT id, destination, state, dead_reason FROM belay.closed_deliveries
            WHERE id BETWEEN :first_id AND :last_id
          UNION ALL SELECT DISTINCT delivery_id, CAST(NULL AS text), CAST(NULL AS text), error FROM belay.attempts
            WHERE delivery_id BETWEEN :first_id AND :last_id
          UNION ALL SELECT delivery_id, NULL, NULL, previous_reason FROM belay.replayed_deliveries
            WHERE delivery_id BETWEEN :first_id AND :last_id
          UNION ALL SELECT delivery_id, NULL, NULL, NULL FROM belay.pull_leases
            WHERE delivery_id BETWEEN :first_id AND :last_id
          LIMIT 2147483647
          """);

  /** A key with an open delivery belongs to another event, which still needs its progress. */
  public static final BulkStatement DELETE_KEY_PROGRESS =
      BulkStatement.delete(
          "belay.order_keys",
          "destination text, order_key text",
          """
          AND t.order_key = :order_key AND NOT EXISTS (
            SELECT 1 FROM belay.open_deliveries d WHERE %s = :destination AND d.order_key = :order_key)
          """
              .formatted(KeyQueueBatch.DESTINATION_EXPRESSION));

  private static final List<String> ERASE_BY_DELIVERY_STATEMENTS =
      List.of(
          """
          UPDATE belay.closed_deliveries SET dead_reason = NULL, version = NULL
          WHERE id {in} AND (dead_reason IS NOT NULL OR version IS NOT NULL)
          """,
          """
          UPDATE belay.attempts SET reply = NULL, error = CASE WHEN error IS NOT NULL THEN '%s' END
          WHERE delivery_id {in} AND (length(reply) > 0 OR error IS NOT NULL)
          """
              .formatted(ERASED_TEXT),
          "UPDATE belay.replayed_deliveries SET previous_reason = NULL WHERE delivery_id {in}",
          "DELETE FROM belay.pull_leases WHERE delivery_id {in}",
          "DELETE FROM belay.awaited_outcomes WHERE delivery_id {in}");

  /** A note with a kind stays, because searches depend on it. */
  private static final List<String> ERASE_BY_EVENT_STATEMENTS =
      List.of(
          "DELETE FROM belay.notes WHERE seq {in} AND note_kind IS NULL",
          "UPDATE belay.notes SET text = note_kind WHERE seq {in}",
          "UPDATE belay.message_details SET channels = '', tags = '', erase_at = NULL WHERE seq {in}");

  /**
   * The result of {@link #eraseEvents}.
   *
   * @param queueNames the queues in which a discarded delivery was waiting
   * @param erasedValues the keys, provider event IDs, errors and outcomes that were erased
   */
  public record Result(int eventCount, Set<String> queueNames, Set<String> erasedValues) {}

  private record EventRow(EventId id, @Nullable String key, @Nullable String providerEventId) {}

  /** {@code queueName} and {@code state} are null for a row that only refers to a delivery. */
  private record DeliveryRow(
      long id, @Nullable String queueName, @Nullable DeliveryState state, @Nullable String error) {}

  private final SqlConnection sql;
  private final StoreContext store;

  public EventEraser(SqlConnection sql, StoreContext store) {
    this.sql = sql;
    this.store = store;
  }

  /**
   * Erases the bodies and the response bodies of messages, and discards their open deliveries.
   * Returns the names of the queues in which they were waiting.
   */
  public Set<String> eraseContent(List<Long> seqs, String reason) throws SQLException {
    // This takes the same row lock as a replay, so no replay can reopen a delivery concurrently.
    sql.update("UPDATE belay.events SET size = 0 WHERE seq {in}", seqs);
    List<DeliveryRow> deliveries = readDeliveryRows(seqs);
    Set<String> queueNames = discardOpenDeliveries(deliveries, reason);
    eraseBodies(seqs, "");
    sql.update("UPDATE belay.attempts SET reply = NULL WHERE delivery_id {in}", toIds(deliveries));
    sql.update("UPDATE belay.message_details SET erase_at = NULL WHERE seq {in}", seqs);
    return queueNames;
  }

  /**
   * Erases the requests of those of {@code ids} that are stored and not yet erased, with every
   * value in their rows that is derived from a request or a response. Discards their open
   * deliveries, and replaces their notes with {@code note}. The caller must reindex the events.
   */
  public Result eraseEvents(List<EventId> ids, String note) throws SQLException {
    List<EventRow> events = lockUnerasedEvents(ids);
    List<Long> seqs = events.stream().map(event -> event.id().seq()).toList();
    long nowMillis = store.clock().millis();
    List<DeliveryRow> deliveries = readDeliveryRows(seqs);
    // The discard waits for a result that another node is writing, so it precedes the rest.
    Set<String> queueNames = discardOpenDeliveries(deliveries, note);
    sql.update(
        """
        UPDATE belay.events SET erased_at = ?, size = 0, key = NULL, provider_event_id = NULL, unrouted = 0
        WHERE seq {in}
        """,
        nowMillis,
        seqs);
    eraseBodies(seqs, ", headers = '', path = NULL, query = NULL, traceparent = NULL");
    for (String statement : ERASE_BY_EVENT_STATEMENTS) {
      sql.update(statement, seqs);
    }
    List<Long> deliveryIds = toIds(deliveries);
    for (String statement : ERASE_BY_DELIVERY_STATEMENTS) {
      sql.update(statement, deliveryIds);
    }
    var erasedValues =
        new HashSet<>(
            sql.queryList(
                "DELETE FROM belay.outcomes WHERE delivery_id {in} RETURNING outcome",
                RowCursor::readString,
                deliveryIds));
    Stream.concat(
            events.stream().flatMap(event -> Stream.of(event.key(), event.providerEventId())),
            deliveries.stream().map(DeliveryRow::error))
        .filter(Objects::nonNull)
        .forEach(erasedValues::add);
    eraseDestinationState(events, deliveries, nowMillis);
    var notes = new NoteInsertBatch();
    seqs.forEach(seq -> notes.add(seq, nowMillis, null, note));
    notes.write(sql);
    return new Result(events.size(), queueNames, erasedValues);
  }

  public void deleteMessages(List<Long> seqs) throws SQLException {
    sql.update("DELETE FROM belay.open_deliveries WHERE id {in}", toIds(readDeliveryRows(seqs)));
    RetentionRepository.deleteEvents(sql, store.database().getEventIndex(), seqs);
  }

  /** Discards the open deliveries of {@code seqs} to a deleted endpoint, and its polling log. */
  public void discardDeliveries(List<Long> seqs, String queueName, String reason)
      throws SQLException {
    List<DeliveryRow> deliveries =
        readDeliveryRows(seqs).stream().filter(row -> queueName.equals(row.queueName())).toList();
    discardOpenDeliveries(deliveries, reason);
    sql.update("DELETE FROM belay.polling_log WHERE delivery_id {in}", toIds(deliveries));
  }

  /** Takes the same row locks as a replay, so no replay can reopen a delivery concurrently. */
  private List<EventRow> lockUnerasedEvents(List<EventId> ids) throws SQLException {
    Set<EventId> requestedIds = Set.copyOf(ids);
    return sql
        .queryList(
            """
            SELECT seq, salt, key, provider_event_id FROM belay.events e
            WHERE seq {in} AND erased_at IS NULL ORDER BY seq {lock e}
            """,
            row ->
                new EventRow(
                    new EventId(row.readLong(), row.readLong()),
                    row.readStringOrNull(),
                    row.readStringOrNull()),
            ids.stream().map(EventId::seq).toList())
        .stream()
        .filter(event -> requestedIds.contains(event.id()))
        .toList();
  }

  private void eraseBodies(List<Long> seqs, String extraAssignments) throws SQLException {
    sql.update(
        "UPDATE belay.payloads SET body = ?, sha256 = ?" + extraAssignments + " WHERE seq {in}",
        new byte[0],
        Sha256.hashBytes(new byte[0]),
        seqs);
  }

  /** Erases what is stored by destination: key progress, inbox outcomes and the last error. */
  private void eraseDestinationState(
      List<EventRow> events, List<DeliveryRow> deliveries, long nowMillis) throws SQLException {
    Map<Long, EventRow> eventsBySeq =
        events.stream().collect(Collectors.toMap(event -> event.id().seq(), event -> event));
    Set<Long> failedIds =
        Set.copyOf(toIds(deliveries.stream().filter(row -> row.error() != null).toList()));
    var keyRows = new ArrayList<@Nullable Object[]>();
    var destinations = new HashSet<String>();
    var failedDestinations = new TreeSet<String>();
    for (DeliveryRow delivery : deliveries) {
      if (delivery.queueName() == null) {
        continue;
      }
      var queueId = new QueueId(delivery.queueName());
      String key = requireNonNull(eventsBySeq.get(delivery.id() >> DeliveryId.ORDINAL_BITS)).key();
      if (key != null) {
        keyRows.add(BulkStatement.toRow(queueId.getDestinationName(), ColumnCodec.encodeKey(key)));
      }
      if (!queueId.isEndpoint()) {
        destinations.add(queueId.getDestinationName());
        if (failedIds.contains(delivery.id())) {
          failedDestinations.add(queueId.getDestinationName());
        }
      }
    }
    sql.updateBulk(DELETE_KEY_PROGRESS, keyRows);
    if (store.database().isShared() && !destinations.isEmpty()) {
      sql.update(
          "UPDATE belay.inbox SET outcome = NULL WHERE consumer {in} AND event_id {in} AND outcome IS NOT NULL",
          destinations,
          events.stream().map(event -> event.id().toString()).toList());
    }
    for (String destination : failedDestinations) {
      eraseErrorCopies(destination, nowMillis);
    }
  }

  /** These copies do not name their event, so they are erased whichever event they quote. */
  private void eraseErrorCopies(String destination, long nowMillis) throws SQLException {
    sql.update(
        """
        INSERT INTO belay.error_erasures (destination, erased_at) VALUES (?, ?)
        ON CONFLICT (destination) DO UPDATE SET erased_at = excluded.erased_at
        """,
        destination,
        nowMillis);
    sql.update(
        "UPDATE belay.destination_errors SET message = ? WHERE destination = ?",
        ERASED_TEXT,
        destination);
    sql.update(
        "UPDATE belay.alerts SET summary = ? WHERE rule = 'dead-letters' AND subject = ?",
        destination + " has dead letters.",
        destination);
  }

  private List<DeliveryRow> readDeliveryRows(List<Long> seqs) throws SQLException {
    return sql.queryBulk(
        SELECT_DELIVERY_ROWS,
        RetentionRepository.toContiguousRanges(seqs).stream()
            .map(
                range -> BulkStatement.toRow(range.getFirstDeliveryId(), range.getLastDeliveryId()))
            .toList(),
        row ->
            new DeliveryRow(
                row.readLong(),
                row.readStringOrNull(),
                row.readConstantOrNull(DeliveryState.class),
                row.readStringOrNull()));
  }

  private static List<Long> toIds(List<DeliveryRow> deliveries) {
    return deliveries.stream().map(DeliveryRow::id).distinct().toList();
  }

  /** Returns the queues that had an open delivery, whose ordering key may now continue. */
  private Set<String> discardOpenDeliveries(List<DeliveryRow> deliveries, String reason)
      throws SQLException {
    List<DeliveryRow> openDeliveries =
        deliveries.stream().filter(row -> row.state() != null && row.state().isOpen()).toList();
    if (!openDeliveries.isEmpty()) {
      for (DeliveryState state : List.of(DeliveryState.PENDING, DeliveryState.DEAD)) {
        new DeliveryEditor(sql, reason, store.clock().millis())
            .discardDeliveries(toIds(openDeliveries), state);
      }
    }
    return openDeliveries.stream()
        .map(row -> requireNonNull(row.queueName()))
        .collect(Collectors.toSet());
  }
}
