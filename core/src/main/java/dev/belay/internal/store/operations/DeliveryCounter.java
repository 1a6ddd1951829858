package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Counts the deliveries that {@code query} selects. */
record DeliveryCounter(SqlConnection sql, EventIndex index, SearchQuery query) {
  /** The cross join makes SQLite start from the tenant's messages. */
  private static final String COUNT_BY_TENANT =
      """
      SELECT count(*) FROM {events by tenant} e CROSS JOIN belay.%s_deliveries d
      LEFT JOIN belay.outcomes o ON o.delivery_id = d.id
      """;

  private static final String SELECT_SEQ_RANGE =
      """
      SELECT (SELECT min(id) FROM belay.%1$s_deliveries d WHERE %2$s) >> 12,
             (SELECT max(id) FROM belay.%1$s_deliveries d WHERE %2$s) >> 12
      """;

  long count() throws SQLException {
    return count(new SearchPlanner(sql, index, query).findDeliveryRanges());
  }

  long count(List<EventIndex.Range> ranges) throws SQLException {
    long count = 0;
    for (String tablePrefix : query.getTablePrefixes()) {
      EventIndex.Range tableRange = readSeqRange(tablePrefix);
      for (EventIndex.Range range : ranges) {
        Optional<EventIndex.Range> overlap = range.intersect(tableRange);
        if (overlap.isPresent()) {
          count += countInRange(tablePrefix, overlap.get());
        }
      }
    }
    return count;
  }

  private long countInRange(String tablePrefix, EventIndex.Range range) throws SQLException {
    QueryBuilder select = query.addConditions(createCountQuery(tablePrefix), index, range);
    if (query.requiresJoin()) {
      // Neither engine's planner infers this range from the join, and without the range a plan may
      // read every event.
      select.where("e.seq BETWEEN ? AND ?", range.firstSeq(), range.lastSeq());
    }
    return select.queryLong(sql);
  }

  private QueryBuilder createCountQuery(String tablePrefix) {
    if (query.filter().tenant() != null) {
      return new QueryBuilder(COUNT_BY_TENANT.formatted(tablePrefix)).where("e.seq = d.id >> 12");
    }
    return new QueryBuilder(
        query.requiresJoin()
            ? DeliverySearch.SELECT_DELIVERIES.formatted("count(*)", tablePrefix, "belay.events")
            : "SELECT count(*) FROM belay.%s_deliveries d".formatted(tablePrefix));
  }

  /**
   * Returns the range of events from a table's first delivery to its last. A query for dead letters
   * considers only those, using their partial index.
   */
  private EventIndex.Range readSeqRange(String tablePrefix) throws SQLException {
    String condition = query.filter().state() == DeliveryState.DEAD ? "d.state = 'dead'" : "TRUE";
    return sql.queryFirst(
            SELECT_SEQ_RANGE.formatted(tablePrefix, condition),
            row -> new EventIndex.Range(row.readLong(), row.readLong()))
        .orElseThrow();
  }
}
