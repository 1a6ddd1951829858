package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.operations.DeliverySummary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Lists the deliveries that {@code query} selects. */
record DeliverySearch(SqlConnection sql, EventIndex index, SearchQuery query) {
  /** The format arguments are the columns, the delivery table's prefix and the events table. */
  static final String SELECT_DELIVERIES =
      """
      SELECT %s FROM belay.%s_deliveries d JOIN %s e ON e.seq = d.id >> 12
      LEFT JOIN belay.outcomes o ON o.delivery_id = d.id
      """;

  private static final int EXTRA_CANDIDATE_EVENTS = 500;

  /** The LIMIT forces an index lookup for each event, whereas a join might be planned as a scan. */
  private static final BulkStatement SELECT_DELIVERY_IDS =
      BulkStatement.select(
          "first_id bigint, last_id bigint",
          """
          SELECT id FROM belay.open_deliveries WHERE id BETWEEN :first_id AND :last_id
          UNION ALL SELECT id FROM belay.closed_deliveries WHERE id BETWEEN :first_id AND :last_id LIMIT 4096
          """);

  /** Returns the first {@code limit} matches. */
  List<DeliverySummary> list(int limit) throws SQLException {
    return list(new SearchPlanner(sql, index, query).findDeliveryRanges(), limit);
  }

  /**
   * Returns the first {@code limit} matches in {@code ranges}. No planner can estimate whether
   * matching events or matching deliveries are rarer, so this method first looks up the deliveries
   * of a bounded number of matching events, and only then scans the delivery tables.
   */
  List<DeliverySummary> list(List<EventIndex.Range> ranges, int limit) throws SQLException {
    var deliveries = new ArrayList<DeliverySummary>();
    int remainingCandidateCount = query.requiresJoin() ? limit + EXTRA_CANDIDATE_EVENTS : 0;
    for (EventIndex.Range range : ranges) {
      Optional<EventIndex.Range> remainingRange = Optional.of(range);
      if (remainingCandidateCount > 0) {
        List<Long> seqs = listCandidateSeqs(range, remainingCandidateCount);
        deliveries.addAll(listDeliveriesOfEvents(seqs, limit));
        remainingCandidateCount -= seqs.size();
        remainingRange =
            remainingCandidateCount > 0
                ? Optional.empty()
                : range.intersect(getRangeAfter(seqs.getLast()));
      }
      if (deliveries.size() < limit && remainingRange.isPresent()) {
        deliveries.addAll(listInRange(remainingRange.get(), limit));
      }
      if (deliveries.size() >= limit) {
        return deliveries.subList(0, limit);
      }
    }
    return deliveries;
  }

  /**
   * Returns the first events in {@code range} that match the filter's event conditions. If the
   * filter has no event conditions, returns those that match its outcome.
   */
  private List<Long> listCandidateSeqs(EventIndex.Range range, int limit) throws SQLException {
    if (SearchConditions.hasEventConditions(query.filter())) {
      return new EventSearch(sql, index, query)
          .listInRange("e.seq", RowCursor::readLong, range, limit);
    }
    return index.executeSearch(
        sql,
        "SELECT delivery_id >> 12 FROM belay.outcomes WHERE outcome = ? AND delivery_id BETWEEN ? AND ? "
            + query.formatOrderBy("delivery_id", limit),
        RowCursor::readLong,
        query.filter().outcome(),
        range.getFirstDeliveryId(),
        range.getLastDeliveryId());
  }

  /**
   * Lists the matching deliveries of the events {@code seqs}, which must already match the event
   * conditions.
   */
  private List<DeliverySummary> listDeliveriesOfEvents(List<Long> seqs, int limit)
      throws SQLException {
    List<Long> ids =
        sql.queryBulk(
            SELECT_DELIVERY_IDS,
            seqs.stream().distinct().map(this::toDeliveryIdBounds).toList(),
            RowCursor::readLong);
    return listByIds(ids, limit);
  }

  /** Lists those of the deliveries {@code ids} that match the conditions on a delivery. */
  List<DeliverySummary> listByIds(List<Long> ids, int limit) throws SQLException {
    return ids.isEmpty()
        ? List.of()
        : queryTables(
            "belay.events",
            select -> query.addDeliveryConditions(select.where("d.id {in}", ids)),
            limit);
  }

  private List<DeliverySummary> listInRange(EventIndex.Range range, int limit) throws SQLException {
    return queryTables(
        SearchConditions.getEventsTable(query.filter()),
        select -> query.addConditions(select, index, range),
        limit);
  }

  /** Both tables are read in one statement, so a delivery that moves between them is seen once. */
  private List<DeliverySummary> queryTables(
      String eventsTable, UnaryOperator<QueryBuilder> conditionAdder, int limit)
      throws SQLException {
    String orderBy = query.formatOrderBy("id", limit);
    var union = new StringJoiner(" UNION ALL ", "", " " + orderBy);
    var values = new ArrayList<@Nullable Object>();
    for (String tablePrefix : query.getTablePrefixes()) {
      String columns =
          tablePrefix.equals("open")
              ? SummaryMapper.OPEN_DELIVERY_COLUMNS
              : SummaryMapper.CLOSED_DELIVERY_COLUMNS;
      QueryBuilder select =
          conditionAdder
              .apply(
                  new QueryBuilder(SELECT_DELIVERIES.formatted(columns, tablePrefix, eventsTable)))
              .append(orderBy);
      union.add("SELECT * FROM (%s) AS %s_matches".formatted(select.toSql(), tablePrefix));
      Collections.addAll(values, select.getValues());
    }
    return index.executeSearch(
        sql,
        union.toString(),
        row -> SummaryMapper.readDelivery(row, query.stoppedQueues()),
        values.toArray());
  }

  private @Nullable Object[] toDeliveryIdBounds(long seq) {
    var range = new EventIndex.Range(seq, seq);
    return BulkStatement.toRow(query.getFirstDeliveryId(range), query.getLastDeliveryId(range));
  }

  private EventIndex.Range getRangeAfter(long seq) {
    return query.newestFirst()
        ? new EventIndex.Range(0, seq - 1)
        : new EventIndex.Range(seq + 1, Long.MAX_VALUE);
  }
}
