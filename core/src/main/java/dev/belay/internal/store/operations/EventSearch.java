package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.operations.EventSummary;
import dev.belay.spi.TypeFilter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists or counts the events that {@code query} selects.
 *
 * @param backfillDestination if set, selects only the events that a backfill may send to it
 */
public record EventSearch(
    SqlConnection sql, EventIndex index, SearchQuery query, @Nullable String backfillDestination) {
  public EventSearch(SqlConnection sql, EventIndex index, SearchQuery query) {
    this(sql, index, query, null);
  }

  public long count() throws SQLException {
    long count = 0;
    for (EventIndex.Range range : new SearchPlanner(sql, index, query).findEventRanges()) {
      count += countInRange(range);
    }
    return count;
  }

  long countInRange(EventIndex.Range range) throws SQLException {
    QueryBuilder select = createRangeQuery("count(*)", range);
    return index
        .executeSearch(sql, select.toSql(), RowCursor::readLong, select.getValues())
        .getFirst();
  }

  /** Counts the events whose type {@code types} accepts. */
  long count(TypeFilter types) throws SQLException {
    long count = 0;
    for (EventIndex.Range range : new SearchPlanner(sql, index, query).findEventRanges()) {
      QueryBuilder select = createRangeQuery("e.type, count(*)", range).append("GROUP BY e.type");
      for (long typeCount :
          index.executeSearch(
              sql,
              select.toSql(),
              row -> types.accepts(row.readStringOrNull()) ? row.readLong() : 0L,
              select.getValues())) {
        count += typeCount;
      }
    }
    return count;
  }

  List<EventSummary> list(int limit) throws SQLException {
    var events = new ArrayList<EventSummary>();
    for (EventIndex.Range range : new SearchPlanner(sql, index, query).findEventRanges()) {
      events.addAll(
          listInRange(SummaryMapper.EVENT_COLUMNS, SummaryMapper::readEvent, range, limit));
      if (events.size() >= limit) {
        return events.subList(0, limit);
      }
    }
    return events;
  }

  <T> List<T> listInRange(
      String columns, RowCursor.RowMapper<T> rowMapper, EventIndex.Range range, int limit)
      throws SQLException {
    QueryBuilder select =
        createRangeQuery(columns, range).append(query.formatOrderBy("e.seq", limit));
    return index.executeSearch(sql, select.toSql(), rowMapper, select.getValues());
  }

  /** Lists the events {@code seqs} in the query's order, without testing its conditions. */
  List<EventSummary> listBySeqs(List<Long> seqs) throws SQLException {
    return sql.queryList(
        "SELECT %s FROM belay.events e WHERE e.seq {in} ORDER BY e.seq %s"
            .formatted(SummaryMapper.EVENT_COLUMNS, query.newestFirst() ? "DESC" : "ASC"),
        SummaryMapper::readEvent,
        seqs);
  }

  private QueryBuilder createRangeQuery(String columns, EventIndex.Range range) {
    var select =
        new QueryBuilder(
            "SELECT %s FROM %s e"
                .formatted(columns, SearchConditions.getEventsTable(query.filter())));
    SearchConditions.addEventRangeAndFilter(select, index, query.filter(), range);
    query.addNotErasedCondition(select, "e.seq");
    return backfillDestination == null
        ? select
        : SearchConditions.addBackfillConditions(select, query.filter(), backfillDestination);
  }
}
