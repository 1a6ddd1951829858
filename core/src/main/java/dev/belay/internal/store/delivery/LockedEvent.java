package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.EventId;
import java.sql.SQLException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An event whose row is locked until the transaction ends. Replays, late results, erasure and
 * retention all take this lock, so they never run concurrently on one event.
 */
public record LockedEvent(EventId id, @Nullable String key, int sizeBytes, boolean isErased) {
  /**
   * Matches {@code events e} if it must not be delivered again. The sending API erases only a
   * message's content, which is otherwise never empty.
   */
  public static final String ERASED_CONDITION =
      "(e.erased_at IS NOT NULL OR e.tenant IS NOT NULL AND e.size = 0)";

  /**
   * Locks those of {@code seqs} that exist, in ascending order to avoid deadlocks, and returns them
   * by sequence number.
   */
  public static SortedMap<Long, LockedEvent> lockEvents(SqlConnection sql, List<Long> seqs)
      throws SQLException {
    var eventsBySeq = new TreeMap<Long, LockedEvent>();
    sql.queryList(
            "SELECT seq, salt, key, size, CASE WHEN "
                + ERASED_CONDITION
                + " THEN 1 ELSE 0 END FROM belay.events e WHERE seq {in} ORDER BY seq {lock e}",
            row ->
                new LockedEvent(
                    new EventId(row.readLong(), row.readLong()),
                    row.readStringOrNull(),
                    row.readInt(),
                    row.readInt() == 1),
            seqs)
        .forEach(event -> eventsBySeq.put(event.id().seq(), event));
    return eventsBySeq;
  }
}
