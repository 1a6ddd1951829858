package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Payload;
import dev.belay.model.operations.SearchFilter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads events in ascending order of their sequence numbers. Every method blocks. */
public final class EventTailRepository {

  /** The columns of an event that are read before its payload. */
  public record EventRow(EventId id, @Nullable String type, int sizeBytes) {}

  private static final String SELECT_EVENTS_OF_SOURCE =
      """
      SELECT e.seq, e.salt, e.type, e.size FROM belay.events e
      WHERE {indexed e.source} AND e.seq >= ? AND e.seq <= ? AND e.received_at >= ?
        AND e.tenant IS NULL AND e.conflict_seq IS NULL AND e.erased_at IS NULL
      ORDER BY e.seq LIMIT ? + 0
      """;

  private static final String SELECT_EVENT_WITHOUT_BODY =
      """
      SELECT e.source, e.tenant, e.type, e.key, e.provider_event_id, e.received_at, e.occurred_at,
             p.traceparent, p.method, p.path, p.query, p.headers
      FROM belay.events e JOIN belay.payloads p ON p.seq = e.seq
      WHERE e.seq = ? AND e.salt = ? AND e.erased_at IS NULL
      """;

  /** The constant bounds are redundant, but give the planner a realistic row estimate. */
  private static final String SELECT_GAPS =
      """
      SELECT gap_first, gap_last FROM unnest(?::bigint[], ?::bigint[]) AS r (first_seq, last_seq), LATERAL (
        SELECT lag(seq, 1, r.first_seq - 1) OVER (ORDER BY seq) + 1 AS gap_first, seq - 1 AS gap_last
        FROM (SELECT seq FROM belay.events WHERE seq BETWEEN r.first_seq AND r.last_seq AND seq BETWEEN ? AND ?
              UNION ALL SELECT r.last_seq + 1) AS visible) AS gaps
      WHERE gap_first <= gap_last ORDER BY gap_first LIMIT ?
      """;

  /**
   * {@code nextval} locks its sequence until the transaction ends. A snapshot's transaction ids
   * would not do, because a transaction can have a sequence number before it has an id.
   */
  private static final String SELECT_ALLOCATING_TRANSACTIONS =
      """
      SELECT virtualtransaction FROM pg_locks
      WHERE relation = 'belay.event_seq'::regclass AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      """;

  private final ReadExecutor reader;
  private final EventIndex index;

  public EventTailRepository(StoreContext context) {
    reader = context.reader();
    index = context.database().getEventIndex();
  }

  /** Returns a lower bound of the numbers of the events received at or after {@code since}. */
  public long findFirstSeq(Instant since) {
    SearchFilter filter = SearchFilter.builder().since(since).build();
    return reader.read(sql -> index.findCandidateRanges(sql, filter).getFirst().firstSeq());
  }

  /** Lists events of {@code source}, except conflicts, which no destination receives. */
  public List<EventRow> listEvents(String source, Range range, Instant since, int limit) {
    return reader.read(sql ->
        index.executeSearch(
            sql,
            SELECT_EVENTS_OF_SOURCE,
            row ->
                new EventRow(
                    new EventId(row.readLong(), row.readLong()),
                    row.readStringOrNull(),
                    row.readInt()),
            source,
            source,
            range.firstSeq(),
            range.lastSeq(),
            since,
            limit));
  }

  /** Returns empty if the event has been deleted or erased since it was listed. */
  public Optional<Event> loadEvent(EventRow eventRow) {
    EventId id = eventRow.id();
    return reader.read(sql -> {
      // The body is read first, so that a deletion between two of its chunks is detected.
      byte[] body = PayloadMapper.readBody(sql, id.seq(), eventRow.sizeBytes());
      return sql.queryFirst(
          SELECT_EVENT_WITHOUT_BODY,
          row ->
              PayloadMapper.readEvent(
                  row,
                  _ ->
                      new Payload(
                          row.readString(),
                          PayloadMapper.readPath(row),
                          row.readStringOrNull(),
                          PayloadMapper.parseHeaders(row.readString()),
                          body)),
          id.seq(),
          id.salt());
    });
  }

  /** Returns 0 if there is no event. */
  long readMaxSeq() {
    return reader.read(sql -> sql.queryLong("SELECT max(seq) FROM belay.events"));
  }

  /** Returns the first {@code limit} ranges in {@code seqs} that have no event. PostgreSQL only. */
  List<Range> listGaps(SeqSet seqs, int limit) {
    List<Range> ranges = seqs.ranges();
    return ranges.isEmpty()
        ? List.of()
        : reader.read(sql ->
            index.executeSearch(
                sql,
                SELECT_GAPS,
                row -> new Range(row.readLong(), row.readLong()),
                ranges.stream().map(Range::firstSeq).toList(),
                ranges.stream().map(Range::lastSeq).toList(),
                ranges.getFirst().firstSeq(),
                ranges.getLast().lastSeq(),
                limit));
  }

  /** Returns the open transactions that have allocated a sequence number. PostgreSQL only. */
  Set<String> listAllocatingTransactions() {
    return Set.copyOf(
        reader.read(sql -> sql.queryList(SELECT_ALLOCATING_TRANSACTIONS, RowCursor::readString)));
  }
}
