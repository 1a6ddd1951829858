package dev.belay.internal.store.postgres;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.TextPattern;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * The PostgreSQL event index. Sequence numbers come from a database sequence, and the server
 * maintains the indexes.
 */
final class PostgresEventIndex implements EventIndex {
  /**
   * The margin by which sequence order may differ from {@code received_at} order. An event gets its
   * sequence number within seconds of being received, and all nodes use one clock.
   */
  private static final Duration MAX_SEQ_TIME_SKEW = Duration.ofMinutes(10);

  /**
   * Seeks the next index entry in each sequence range, which forces the planner to use the index.
   */
  private static final String SELECT_RANGES_WITH_VALUE =
      """
      SELECT range_number FROM generate_series(?, ?) AS range_number
      WHERE hashtextextended(?, 0) = (
        SELECT hashtextextended(%1$s, 0) FROM belay.events
        WHERE seq >> %2$d = range_number AND hashtextextended(%1$s, 0) >= hashtextextended(?, 0)
        ORDER BY 1 LIMIT 1)
      ORDER BY range_number
      """;

  @Override
  public List<Long> allocateSeqs(SqlConnection sql, int count) throws SQLException {
    return sql.queryList(
        "SELECT nextval('belay.event_seq') FROM generate_series(1, ?)", RowCursor::readLong, count);
  }

  @Override
  public List<Range> findCandidateRanges(SqlConnection sql, SearchFilter filter)
      throws SQLException {
    // Results are ordered by seq, so without these bounds the planner would scan every event newer
    // than "until".
    long firstSeq =
        filter.since() == null ? 0 : findFirstSeqAt(sql, filter.since().minus(MAX_SEQ_TIME_SKEW));
    long lastSeq =
        filter.until() == null
            ? Range.ALL.lastSeq()
            : findFirstSeqAt(sql, filter.until().plus(MAX_SEQ_TIME_SKEW));
    var timeRange = new Range(firstSeq, lastSeq);
    if (filter.providerEventId() != null) {
      return findRangesWithValue(sql, timeRange, "provider_event_id", filter.providerEventId());
    }
    return filter.key() == null
        ? List.of(timeRange)
        : findRangesWithValue(sql, timeRange, "key", filter.key());
  }

  @Override
  public void addPatternCondition(QueryBuilder query, String expression, TextPattern pattern) {
    query.where(
        expression + " LIKE ?",
        pattern.format("%", literal -> literal.replaceAll("[\\\\%_]", "\\\\$0")));
  }

  /**
   * Returns the ranges within {@code timeRange} in which {@code column} may equal {@code value}.
   * Adjacent ranges are not merged, since the index serves one range at a time.
   */
  private static List<Range> findRangesWithValue(
      SqlConnection sql, Range timeRange, String column, String value) throws SQLException {
    long firstSeq =
        Math.max(timeRange.firstSeq(), sql.queryLong("SELECT min(seq) FROM belay.events"));
    long lastSeq =
        Math.min(timeRange.lastSeq(), sql.queryLong("SELECT max(seq) FROM belay.events"));
    return sql
        .queryList(
            SELECT_RANGES_WITH_VALUE.formatted(column, SEQ_RANGE_BITS),
            RowCursor::readLong,
            firstSeq >> SEQ_RANGE_BITS,
            lastSeq >> SEQ_RANGE_BITS,
            value,
            value)
        .stream()
        .flatMap(
            rangeNumber -> Range.ofBlock(rangeNumber, SEQ_RANGE_BITS).intersect(timeRange).stream())
        .toList();
  }

  /**
   * Disables server-side preparation, because a generic plan scans every event to find a rare
   * value.
   */
  @Override
  public <T> List<T> executeSearch(
      SqlConnection sql, String query, RowCursor.RowMapper<T> rowMapper, @Nullable Object... values)
      throws SQLException {
    sql.prepare(query).unwrap(PGStatement.class).setPrepareThreshold(0);
    return sql.queryList(query, rowMapper, values);
  }

  /**
   * Returns, by binary search, the first sequence number from which events were received at or
   * after {@code time}.
   */
  private static long findFirstSeqAt(SqlConnection sql, Instant time) throws SQLException {
    long low = 0;
    long high = sql.queryLong("SELECT max(seq) FROM belay.events") + 1;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (sql.queryLong(
              "SELECT received_at FROM belay.events WHERE seq >= ? ORDER BY seq LIMIT 1", middle)
          < time.toEpochMilli()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @Override
  public void reindexEvents(SqlConnection sql, Collection<Long> seqs) {}
}
