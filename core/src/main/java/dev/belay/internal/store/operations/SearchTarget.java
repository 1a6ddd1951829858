package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queries that differ between a search of events, whose IDs are sequence numbers, and a search
 * of deliveries. No {@code query} argument may have {@code contains}.
 */
sealed interface SearchTarget<T> {
  /** Returns how many bits an ID has below the sequence number of its event. */
  int getOrdinalBits();

  long getId(T item);

  List<Range> findRanges(SqlConnection sql, SearchQuery query) throws SQLException;

  List<T> list(SqlConnection sql, SearchQuery query, int limit) throws SQLException;

  List<T> list(SqlConnection sql, SearchQuery query, Range range, int limit) throws SQLException;

  List<Long> listIds(SqlConnection sql, SearchQuery query, Range range, int limit)
      throws SQLException;

  /** Returns those of {@code ids} that still exist, in the order of {@code query}. */
  List<T> listByIds(SqlConnection sql, SearchQuery query, List<Long> ids) throws SQLException;

  long count(SqlConnection sql, SearchQuery query, Range range) throws SQLException;

  /** {@code backfillDestination} is as in {@link EventSearch}. */
  record Events(EventIndex index, @Nullable String backfillDestination)
      implements SearchTarget<EventSummary> {
    @Override
    public int getOrdinalBits() {
      return 0;
    }

    @Override
    public long getId(EventSummary event) {
      return event.id().seq();
    }

    @Override
    public List<Range> findRanges(SqlConnection sql, SearchQuery query) throws SQLException {
      return new SearchPlanner(sql, index, query).findEventRanges();
    }

    @Override
    public List<EventSummary> list(SqlConnection sql, SearchQuery query, int limit)
        throws SQLException {
      return createSearch(sql, query).list(limit);
    }

    @Override
    public List<EventSummary> list(SqlConnection sql, SearchQuery query, Range range, int limit)
        throws SQLException {
      return createSearch(sql, query)
          .listInRange(SummaryMapper.EVENT_COLUMNS, SummaryMapper::readEvent, range, limit);
    }

    @Override
    public List<Long> listIds(SqlConnection sql, SearchQuery query, Range range, int limit)
        throws SQLException {
      return createSearch(sql, query).listInRange("e.seq", RowCursor::readLong, range, limit);
    }

    @Override
    public List<EventSummary> listByIds(SqlConnection sql, SearchQuery query, List<Long> ids)
        throws SQLException {
      return createSearch(sql, query).listBySeqs(ids);
    }

    @Override
    public long count(SqlConnection sql, SearchQuery query, Range range) throws SQLException {
      return createSearch(sql, query).countInRange(range);
    }

    private EventSearch createSearch(SqlConnection sql, SearchQuery query) {
      return new EventSearch(sql, index, query, backfillDestination);
    }
  }

  record Deliveries(EventIndex index) implements SearchTarget<DeliverySummary> {
    @Override
    public int getOrdinalBits() {
      return DeliveryId.ORDINAL_BITS;
    }

    @Override
    public long getId(DeliverySummary delivery) {
      return delivery.id().toDatabaseKey();
    }

    @Override
    public List<Range> findRanges(SqlConnection sql, SearchQuery query) throws SQLException {
      return new SearchPlanner(sql, index, query).findDeliveryRanges();
    }

    @Override
    public List<DeliverySummary> list(SqlConnection sql, SearchQuery query, int limit)
        throws SQLException {
      return new DeliverySearch(sql, index, query).list(limit);
    }

    @Override
    public List<DeliverySummary> list(SqlConnection sql, SearchQuery query, Range range, int limit)
        throws SQLException {
      return new DeliverySearch(sql, index, query).list(List.of(range), limit);
    }

    @Override
    public List<Long> listIds(SqlConnection sql, SearchQuery query, Range range, int limit)
        throws SQLException {
      return list(sql, query, range, limit).stream().map(this::getId).toList();
    }

    @Override
    public List<DeliverySummary> listByIds(SqlConnection sql, SearchQuery query, List<Long> ids)
        throws SQLException {
      return new DeliverySearch(sql, index, query).listByIds(ids, ids.size());
    }

    @Override
    public long count(SqlConnection sql, SearchQuery query, Range range) throws SQLException {
      return new DeliveryCounter(sql, index, query).count(List.of(range));
    }
  }
}
