package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliverySummary;
import java.util.List;
import java.util.Set;

/** Tells which of the events in a list of deliveries are erased. */
public record ErasedEventLookup(ReadExecutor reader) {
  /** Returns the erased events of {@code deliveries}. Blocks. */
  public Set<EventId> findErasedEventIds(List<DeliverySummary> deliveries) {
    return Set.copyOf(
        reader.read(sql ->
            sql.queryList(
                "SELECT seq, salt FROM belay.events WHERE seq {in} AND erased_at IS NOT NULL",
                row -> new EventId(row.readLong(), row.readLong()),
                deliveries.stream().map(delivery -> delivery.eventId().seq()).toList())));
  }
}
