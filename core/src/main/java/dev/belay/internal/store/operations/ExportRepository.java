package dev.belay.internal.store.operations;

import dev.belay.internal.store.delivery.EventTailRepository;
import dev.belay.internal.store.delivery.LockedEvent;
import dev.belay.internal.store.delivery.PayloadMapper;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.operations.EventSummary;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Loads the events of an export. Every method blocks, and holds no transaction after it returns.
 */
public final class ExportRepository {
  /** The limit on the bodies of a batch of more than one event. */
  public static final int MAX_BATCH_BYTES = 256 << 10;

  private static final String RETAINED_CONDITION = "NOT " + LockedEvent.ERASED_CONDITION;

  private static final String SELECT_EVENTS =
      """
      SELECT e.seq, e.salt, %s FROM belay.events e JOIN belay.payloads p ON p.seq = e.seq
      WHERE e.seq {in} AND %s ORDER BY e.seq
      """
          .formatted(PayloadMapper.EVENT_COLUMNS, RETAINED_CONDITION);

  public record StoredEvent(EventId id, Event event) {}

  private final StoreContext store;

  public ExportRepository(StoreContext store) {
    this.store = store;
  }

  /** Returns the sequence numbers of the events that are stored now. */
  public Range readStoredRange() {
    return new Range(
        0, store.reader().read(sql -> sql.queryLong("SELECT max(seq) FROM belay.events")));
  }

  /** Returns the events of {@code batch} that are neither erased nor deleted, oldest first. */
  public List<StoredEvent> loadEvents(List<EventSummary> batch) {
    if (batch.getFirst().size() > MAX_BATCH_BYTES) {
      return loadLargeEvent(batch.getFirst());
    }
    Set<EventId> ids = batch.stream().map(EventSummary::id).collect(Collectors.toSet());
    List<Long> seqs = batch.stream().map(summary -> summary.id().seq()).toList();
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                SELECT_EVENTS,
                row ->
                    new StoredEvent(
                        new EventId(row.readLong(), row.readLong()),
                        PayloadMapper.readEventWithBody(row)),
                seqs))
        .stream()
        .filter(event -> ids.contains(event.id()))
        .toList();
  }

  /** The body is read in chunks, so the event is checked for an erasure after the last one. */
  private List<StoredEvent> loadLargeEvent(EventSummary summary) {
    EventId id = summary.id();
    return new EventTailRepository(store)
            .loadEvent(new EventTailRepository.EventRow(id, summary.type(), summary.size()))
            .filter(_ -> isRetained(id))
            .map(event -> new StoredEvent(id, event))
            .stream()
            .toList();
  }

  private boolean isRetained(EventId id) {
    return store
            .reader()
            .read(sql ->
                sql.queryLong(
                    "SELECT count(*) FROM belay.events e WHERE e.seq = ? AND " + RETAINED_CONDITION,
                    id.seq()))
        > 0;
  }
}
