package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Maps the rows of {@code events e}, a delivery table {@code d} and {@code outcomes o} to
 * summaries.
 */
final class SummaryMapper {
  /** The subquery is needed because SQLite's view of events by tenant has no {@code erased_at}. */
  static final String EVENT_COLUMNS =
      """
      e.seq, e.salt, e.source, e.tenant, e.type, e.key, e.provider_event_id, e.received_at, e.occurred_at,
      e.size, e.repeats, e.last_repeat_at, e.unrouted, e.conflict_seq, e.conflict_salt,
      (SELECT x.erased_at FROM belay.events x WHERE x.seq = e.seq)
      """;

  private static final String DELIVERY_COLUMNS =
      """
      d.id AS id, e.salt, d.destination, d.state, d.attempts, d.replays, %s AS due_at, d.dead_reason, o.outcome,
      d.updated_at, e.source, e.type, e.key
      """;
  static final String OPEN_DELIVERY_COLUMNS = DELIVERY_COLUMNS.formatted("d.due_at");
  static final String CLOSED_DELIVERY_COLUMNS = DELIVERY_COLUMNS.formatted("CAST(NULL AS BIGINT)");

  private SummaryMapper() {}

  static EventSummary readEvent(RowCursor row) throws SQLException {
    return new EventSummary(
        new EventId(row.readLong(), row.readLong()),
        row.readString(),
        row.readStringOrNull(),
        row.readStringOrNull(),
        row.readStringOrNull(),
        row.readStringOrNull(),
        row.readInstant(),
        row.readInstantOrNull(),
        row.readInt(),
        row.readInt(),
        row.readInstantOrNull(),
        row.readInt() == 1,
        toEventIdOrNull(row.readLongOrNull(), row.readLong()),
        row.readInstantOrNull());
  }

  private static @Nullable EventId toEventIdOrNull(@Nullable Long seq, long salt) {
    return seq == null ? null : new EventId(seq, salt);
  }

  /** {@code stoppedQueues} names the queues whose pending deliveries count as held. */
  static DeliverySummary readDelivery(RowCursor row, Set<String> stoppedQueues)
      throws SQLException {
    var id = DeliveryId.fromDatabaseKey(row.readLong(), row.readLong());
    String destination = row.readString();
    DeliveryState storedState = row.readDeliveryState();
    boolean isQueueStopped =
        storedState == DeliveryState.PENDING && stoppedQueues.contains(destination);
    int attemptCount = row.readInt();
    int replayCount = row.readInt();
    Instant dueAt = row.readInstantOrNull();
    return new DeliverySummary(
        id,
        id.event(),
        destination,
        isQueueStopped ? DeliveryState.HELD : storedState,
        attemptCount,
        replayCount,
        isQueueStopped ? null : dueAt,
        row.readStringOrNull(),
        row.readStringOrNull(),
        row.readInstant(),
        row.readString(),
        row.readStringOrNull(),
        row.readStringOrNull());
  }
}
