package dev.belay.internal.store.jdbc;

import dev.belay.model.DeliveryId;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The engine-specific allocation of event sequence numbers and indexing of events for search. */
public interface EventIndex {
  /**
   * An index on keys or provider event IDs may have {@code seq >> SEQ_RANGE_BITS} as its first
   * column. A query can use such an index only if it has an equality condition on that expression.
   */
  int SEQ_RANGE_BITS = 18;

  /** The events with sequence numbers from {@code firstSeq} to {@code lastSeq}, inclusive. */
  record Range(long firstSeq, long lastSeq) {
    public static final Range ALL = new Range(0, Long.MAX_VALUE >> DeliveryId.ORDINAL_BITS);

    /** Returns the range in which {@code seq >> blockBits} equals {@code blockNumber}. */
    public static Range ofBlock(long blockNumber, int blockBits) {
      return new Range(blockNumber << blockBits, ((blockNumber + 1) << blockBits) - 1);
    }

    public Optional<Range> intersect(Range other) {
      var intersection =
          new Range(Math.max(firstSeq, other.firstSeq), Math.min(lastSeq, other.lastSeq));
      return intersection.firstSeq <= intersection.lastSeq
          ? Optional.of(intersection)
          : Optional.empty();
    }

    public long getFirstDeliveryId() {
      return firstSeq << DeliveryId.ORDINAL_BITS;
    }

    public long getLastDeliveryId() {
      return (lastSeq << DeliveryId.ORDINAL_BITS) + DeliveryId.MAX_PER_EVENT - 1;
    }
  }

  /**
   * Returns {@code count} ascending sequence numbers, higher than that of every committed event.
   */
  List<Long> allocateSeqs(SqlConnection sql, int count) throws SQLException;

  /** Returns ascending ranges that contain every event that can match {@code filter}. */
  List<Range> findCandidateRanges(SqlConnection sql, SearchFilter filter) throws SQLException;

  /** Adds the condition that the text {@code expression} matches {@code pattern}. */
  void addPatternCondition(QueryBuilder query, String expression, TextPattern pattern);

  /**
   * Indexes new events by tenant. The default does nothing, for an engine that maintains an
   * ordinary index on the tenant column.
   */
  default void indexTenantEvents(SqlConnection sql, List<@Nullable Object[]> seqsAndTenants)
      throws SQLException {}

  /**
   * Indexes new deliveries of stored events to tenants' endpoints, each given as its event's
   * sequence number and its queue's name. The default is for an engine that updates its indexes
   * with the rows.
   */
  default void indexDeliveries(SqlConnection sql, List<Map.Entry<Long, String>> deliveries)
      throws SQLException {}

  /** Updates the index after the events {@code seqs} were routed again or deleted. */
  void reindexEvents(SqlConnection sql, Collection<Long> seqs) throws SQLException;

  /**
   * Lists the terms that the index has for the block of events around {@code seq}, but that none of
   * them has now. The default is for an engine that updates its indexes with the rows.
   */
  default List<String> listUnusedTerms(SqlConnection sql, long seq) throws SQLException {
    return List.of();
  }

  /** Deletes {@code terms}, which {@link #listUnusedTerms} has returned for {@code seq}. */
  default void deleteUnusedTerms(SqlConnection sql, long seq, List<String> terms)
      throws SQLException {}

  /** Executes a query whose best plan depends on {@code values}. */
  default <T> List<T> executeSearch(
      SqlConnection sql, String query, RowCursor.RowMapper<T> reader, @Nullable Object... values)
      throws SQLException {
    return sql.queryList(query, reader, values);
  }
}
