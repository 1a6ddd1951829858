package dev.belay.internal.store.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.store.delivery.DueTimeRepository;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.delivery.PayloadMapper;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.AuditNote;
import dev.belay.model.operations.BodyPrefix;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Searches events and deliveries for operators. Every method blocks. */
public final class SearchRepository {
  private record PayloadMetadata(
      String sha256,
      String method,
      @Nullable String path,
      @Nullable String query,
      Headers headers) {}

  private final ReadExecutor reader;
  private final EventIndex index;

  public SearchRepository(ReadExecutor reader, EventIndex index) {
    this.reader = reader;
    this.index = index;
  }

  public Page<EventSummary> searchEvents(SearchFilter filter, PageRequest pageRequest) {
    return SearchPager.createForEvents(reader, index, SearchPager.DEFAULT_TIME_BUDGET)
        .readPage(filter, pageRequest);
  }

  /** {@code stoppedQueues} names the queues whose pending deliveries count as held. */
  public Page<DeliverySummary> searchDeliveries(
      SearchFilter filter, Set<String> stoppedQueues, PageRequest pageRequest) {
    return SearchPager.createForDeliveries(
            reader, index, stoppedQueues, SearchPager.DEFAULT_TIME_BUDGET)
        .readPage(filter, pageRequest);
  }

  public Optional<Event> findEvent(EventId id) {
    return reader.read(sql ->
        sql.queryFirst(
            "SELECT "
                + PayloadMapper.EVENT_COLUMNS
                + "FROM belay.events e JOIN belay.payloads p ON p.seq = e.seq WHERE e.seq = ? AND e.salt = ?",
            PayloadMapper::readEventWithBody,
            id.seq(),
            id.salt()));
  }

  public Optional<EventDetails> findEventDetails(EventId id, Set<String> stoppedQueues) {
    var query =
        new SearchQuery(SearchFilter.ofEvent(id), stoppedQueues, 0, Long.MAX_VALUE, false, null);
    return reader.read(sql -> {
      List<EventSummary> summaries = new EventSearch(sql, index, query).list(1);
      Optional<PayloadMetadata> payload =
          sql.queryFirst(
              "SELECT sha256, method, path, query, headers FROM belay.payloads WHERE seq = ?",
              row ->
                  new PayloadMetadata(
                      HexFormat.of().formatHex(row.readBytes()),
                      row.readString(),
                      row.readStringOrNull(),
                      row.readStringOrNull(),
                      PayloadMapper.parseHeaders(row.readString())),
              id.seq());
      if (summaries.isEmpty() || payload.isEmpty()) {
        return Optional.empty();
      }
      return Optional.of(
          new EventDetails(
              summaries.getFirst(),
              payload.get().sha256(),
              payload.get().method(),
              payload.get().path(),
              payload.get().query(),
              payload.get().headers(),
              new DeliverySearch(sql, index, query).list(DeliveryId.MAX_PER_EVENT),
              listAttempts(sql, id),
              listNotes(sql, id),
              listConflicts(sql, id)));
    });
  }

  /** Returns the configured destinations that have a delivery with a due time, now or later. */
  public Set<String> listDestinationsWithWaitingDeliveries() {
    return reader.read(DueTimeRepository::readEarliestDueTimes).keySet();
  }

  /** Returns an event that has a pending, held or dead delivery on an ordering key, if any. */
  public Optional<EventId> findAnyEventInKeyQueue(String destination) {
    return reader.read(sql ->
        sql.queryFirst(
            """
            SELECT seq, salt FROM belay.events WHERE seq = (
              SELECT d.id >> 12 FROM belay.open_deliveries d WHERE %s = ? AND d.order_key IS NOT NULL
              ORDER BY d.order_key, d.id LIMIT 1)
            """
                .formatted(KeyQueueBatch.DESTINATION_EXPRESSION),
            row -> new EventId(row.readLong(), row.readLong()),
            destination));
  }

  /** Reads at most {@code maxBytes} of the body, however large it is. */
  public Optional<BodyPrefix> findBodyPrefix(EventId id, int maxBytes) {
    return reader.read(sql ->
        sql.queryFirst(
            """
            SELECT substr(p.body, 1, ?), e.size FROM belay.events e JOIN belay.payloads p ON p.seq = e.seq
            WHERE e.seq = ? AND e.salt = ?
            """,
            row ->
                new BodyPrefix(
                    Objects.requireNonNullElse(row.readBytesOrNull(), new byte[0]), row.readInt()),
            maxBytes,
            id.seq(),
            id.salt()));
  }

  public Optional<DeliverySummary> findDelivery(long deliveryNumber, Set<String> stoppedQueues) {
    var query =
        new SearchQuery(
            SearchFilter.ANY, stoppedQueues, deliveryNumber, deliveryNumber, false, null);
    return reader.read(sql -> new DeliverySearch(sql, index, query).list(1)).stream().findFirst();
  }

  /**
   * Returns, for each of {@code eventIds} that has deliveries, the first state in {@link
   * DeliveryState#MOST_SEVERE_FIRST} order.
   */
  public Map<EventId, DeliveryState> readMostSevereStates(
      List<EventId> eventIds, Set<String> stoppedQueues) {
    List<Long> seqs = eventIds.stream().map(EventId::seq).toList();
    return reader
        .read(sql ->
            sql.queryList(
                """
                SELECT e.seq, e.salt, CASE WHEN d.state = 'pending' AND d.destination {in} THEN 'held' ELSE d.state END
                FROM belay.events e JOIN belay.open_deliveries d ON d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095
                WHERE e.seq {in}
                UNION SELECT e.seq, e.salt, d.state
                FROM belay.events e JOIN belay.closed_deliveries d ON d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095
                WHERE e.seq {in}
                """,
                row ->
                    Map.entry(new EventId(row.readLong(), row.readLong()), row.readDeliveryState()),
                stoppedQueues,
                seqs,
                seqs))
        .stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                Map.Entry::getValue,
                BinaryOperator.minBy(DeliveryState.MOST_SEVERE_FIRST)));
  }

  private static List<Attempt> listAttempts(SqlConnection sql, EventId id) throws SQLException {
    var range = new EventIndex.Range(id.seq(), id.seq());
    return sql.queryList(
            """
            SELECT delivery_id, number, started_at, duration_ms, status, error, reply FROM belay.attempts
            WHERE delivery_id BETWEEN ? AND ? ORDER BY started_at DESC, number DESC LIMIT ?
            """,
            row ->
                new Attempt(
                    DeliveryId.fromDatabaseKey(row.readLong(), id.salt()),
                    row.readInt(),
                    row.readInstant(),
                    row.readLong(),
                    row.readIntOrNull(),
                    row.readStringOrNull(),
                    decodeResponseBody(row.readBytesOrNull())),
            range.getFirstDeliveryId(),
            range.getLastDeliveryId(),
            EventDetails.MAX_ENTRIES)
        .reversed();
  }

  private static List<AuditNote> listNotes(SqlConnection sql, EventId id) throws SQLException {
    return sql.queryList(
            "SELECT at, destination, text FROM belay.notes WHERE seq = ? ORDER BY id DESC LIMIT ?",
            row -> new AuditNote(row.readInstant(), row.readStringOrNull(), row.readString()),
            id.seq(),
            EventDetails.MAX_ENTRIES)
        .reversed();
  }

  private static List<EventId> listConflicts(SqlConnection sql, EventId id) throws SQLException {
    return sql.queryList(
            "SELECT seq, salt FROM belay.events WHERE conflict_seq = ? ORDER BY seq DESC LIMIT ?",
            row -> new EventId(row.readLong(), row.readLong()),
            id.seq(),
            EventDetails.MAX_ENTRIES)
        .reversed();
  }

  private static @Nullable String decodeResponseBody(byte @Nullable [] responseBody) {
    return responseBody == null ? null : new String(responseBody, UTF_8);
  }
}
