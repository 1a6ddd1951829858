package dev.belay.internal.store.sqlite;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.TextPattern;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQLite event index. An ordinary index on a key or a provider event ID would dirty a random
 * page for each event in every commit. This index instead appends the terms of each full block of
 * events in one write. A search reads only the blocks that contain its terms, and the blocks that
 * are not yet indexed.
 */
public final class SqliteEventIndex implements EventIndex {
  private static final int BLOCK_BITS = 11;

  /** The parameters of this and the next query are those of {@link #toBlockParameters}. */
  private static final String SELECT_QUEUE_VALUES =
      """
      WITH queues (name) AS (
        SELECT destination FROM open_deliveries WHERE id BETWEEN ?4 AND ?5
        UNION SELECT destination FROM closed_deliveries WHERE id BETWEEN ?4 AND ?5)
      SELECT name AS value FROM queues
      UNION ALL SELECT substr(name, 1, instr(name, '~') - 1) FROM queues WHERE instr(name, '~')
      """;

  /**
   * A term is the last 64 characters of a value. The first 64 of a longer one are a second term.
   */
  private static final String SELECT_VALUES =
      """
      WITH kinds (source, type) AS (SELECT DISTINCT source, type FROM events WHERE seq BETWEEN ?2 AND ?3)
      SELECT key AS value FROM events WHERE seq BETWEEN ?2 AND ?3
      UNION ALL SELECT provider_event_id FROM events WHERE seq BETWEEN ?2 AND ?3
      UNION ALL SELECT substr(key, 1, 64) FROM events WHERE seq BETWEEN ?2 AND ?3 AND length(key) > 64
      UNION ALL SELECT substr(provider_event_id, 1, 64) FROM events
        WHERE seq BETWEEN ?2 AND ?3 AND length(provider_event_id) > 64
      UNION ALL SELECT substr(type, 1, 64) FROM kinds
      UNION ALL SELECT source FROM kinds
      UNION ALL SELECT type FROM kinds
      UNION ALL SELECT type || ' ' || source FROM kinds
      UNION ALL SELECT value FROM (%s)
      """
          .formatted(SELECT_QUEUE_VALUES);

  /** No UTF-8 text has the byte FF, so it sorts after every continuation of a prefix. */
  private static final String SELECT_BLOCKS_WITH_TERMS =
      """
      SELECT block FROM blocks b
      WHERE block < ? AND last_at >= ? AND first_at <= ?
        AND NOT EXISTS (
          SELECT 1 FROM json_each(?) search_term
          WHERE NOT EXISTS (
            SELECT 1 FROM block_terms t WHERE t.block = b.block AND t.term = substr(search_term.value, -64)))
        AND NOT EXISTS (
          SELECT 1 FROM json_each(?) prefix
          WHERE NOT EXISTS (
            SELECT 1 FROM block_terms t WHERE t.block = b.block
              AND t.term >= substr(prefix.value, 1, 64) AND t.term < substr(prefix.value, 1, 64) || x'ff'))
      ORDER BY block
      """;

  @Override
  public List<Long> allocateSeqs(SqlConnection sql, int count) throws SQLException {
    long firstSeq =
        sql.queryLong(
            """
            SELECT max(coalesce((SELECT max(seq) FROM events), 0) + 1,
                       coalesce((SELECT max(block) FROM blocks) + 1, 0) << ?)
            """,
            BLOCK_BITS);
    return LongStream.range(firstSeq, firstSeq + count).boxed().toList();
  }

  @Override
  public List<Range> findCandidateRanges(SqlConnection sql, SearchFilter filter)
      throws SQLException {
    TextPattern type = filter.type() == null ? null : TextPattern.parseWildcards(filter.type());
    String exactType = type == null || type.hasWildcard() ? null : type.getPrefix();
    List<String> prefixes =
        Stream.of(
                filter.providerEventIdPrefix(),
                filter.keyPrefix(),
                type != null && type.hasWildcard() ? type.getPrefix() : null)
            .filter(prefix -> prefix != null && !prefix.isEmpty())
            .toList();
    List<String> terms =
        Stream.of(
                filter.providerEventId(),
                filter.key(),
                exactType,
                // The type and the source may each be common while their combination never occurs.
                exactType == null || filter.source() == null
                    ? null
                    : exactType + " " + filter.source(),
                filter.source(),
                filter.destination())
            .filter(Objects::nonNull)
            .toList();
    if (terms.isEmpty() && prefixes.isEmpty() && filter.since() == null && filter.until() == null) {
      return List.of(Range.ALL);
    }
    long firstUnindexedBlock = readFirstUnindexedBlock(sql);
    var ranges = new ArrayList<Range>();
    for (long block :
        sql.queryList(
            SELECT_BLOCKS_WITH_TERMS,
            RowCursor::readLong,
            firstUnindexedBlock,
            filter.since() == null ? Long.MIN_VALUE : filter.since(),
            filter.until() == null ? Long.MAX_VALUE : filter.until(),
            terms,
            prefixes)) {
      appendOrMerge(ranges, Range.ofBlock(block, BLOCK_BITS));
    }
    appendOrMerge(ranges, new Range(firstUnindexedBlock << BLOCK_BITS, Range.ALL.lastSeq()));
    return List.copyOf(ranges);
  }

  /** Uses GLOB, because LIKE ignores case. */
  @Override
  public void addPatternCondition(QueryBuilder query, String expression, TextPattern pattern) {
    query.where(
        expression + " GLOB ?",
        pattern.format("*", literal -> literal.replaceAll("[*?\\[]", "[$0]")));
  }

  private static void appendOrMerge(List<Range> ranges, Range nextRange) {
    if (!ranges.isEmpty() && ranges.getLast().lastSeq() + 1 == nextRange.firstSeq()) {
      ranges.add(new Range(ranges.removeLast().firstSeq(), nextRange.lastSeq()));
    } else {
      ranges.add(nextRange);
    }
  }

  /** Returns the number of full blocks that are not yet indexed. */
  static long countUnindexedBlocks(SqlConnection sql) throws SQLException {
    return ((sql.queryLong("SELECT max(seq) FROM events") + 1) >> BLOCK_BITS)
        - readFirstUnindexedBlock(sql);
  }

  public static boolean indexNextBlock(SqlConnection sql) throws SQLException {
    boolean hasFullBlock = countUnindexedBlocks(sql) > 0;
    if (hasFullBlock) {
      indexBlock(sql, readFirstUnindexedBlock(sql));
    }
    return hasFullBlock;
  }

  @Override
  public void indexTenantEvents(SqlConnection sql, List<@Nullable Object[]> seqsAndTenants)
      throws SQLException {
    SqliteTenantIndex.appendToLog(sql, seqsAndTenants);
  }

  @Override
  public void indexDeliveries(SqlConnection sql, List<Map.Entry<Long, String>> deliveries)
      throws SQLException {
    long firstUnindexedBlock = readFirstUnindexedBlock(sql);
    for (Map.Entry<Long, String> delivery : deliveries) {
      long block = delivery.getKey() >> BLOCK_BITS;
      if (block < firstUnindexedBlock) {
        sql.update(
            "INSERT OR IGNORE INTO block_terms (block, term) VALUES (?, substr(?, -64))",
            block,
            delivery.getValue());
      }
    }
  }

  @Override
  public void reindexEvents(SqlConnection sql, Collection<Long> seqs) throws SQLException {
    long firstUnindexedBlock = readFirstUnindexedBlock(sql);
    for (long block : seqs.stream().map(seq -> seq >> BLOCK_BITS).distinct().toList()) {
      if (block < firstUnindexedBlock) {
        sql.update("DELETE FROM block_terms WHERE block = ?", block);
        indexBlock(sql, block);
        // The newest block is retained even when it is empty, which prevents the reuse of sequence
        // numbers.
        sql.update(
            "DELETE FROM blocks WHERE block = ? AND block < ? AND first_at IS NULL",
            block,
            firstUnindexedBlock - 1);
      }
    }
  }

  /** Returns hexadecimal, because a term can start or end within an escape sequence. */
  @Override
  public List<String> listUnusedTerms(SqlConnection sql, long seq) throws SQLException {
    return sql.queryList(
        """
        SELECT hex(term) FROM (
          SELECT term FROM block_terms WHERE block = ?1 EXCEPT SELECT substr(value, -64) FROM (%s))
        """
            .formatted(SELECT_VALUES),
        RowCursor::readString,
        toBlockParameters(seq >> BLOCK_BITS));
  }

  @Override
  public void deleteUnusedTerms(SqlConnection sql, long seq, List<String> terms)
      throws SQLException {
    long block = seq >> BLOCK_BITS;
    sql.update(
        "DELETE FROM block_terms WHERE block = ? AND term IN (SELECT CAST(unhex(value) AS TEXT) FROM json_each(?))",
        block,
        terms);
    // Since the terms were listed, a backfill may have added a queue that has one as its name.
    insertTerms(sql, block, SELECT_QUEUE_VALUES);
  }

  private static void insertTerms(SqlConnection sql, long block, String valueQuery)
      throws SQLException {
    sql.update(
        "INSERT OR IGNORE INTO block_terms (block, term) SELECT ?1, substr(value, -64) FROM (%s)"
            .formatted(valueQuery),
        toBlockParameters(block));
  }

  private static Object[] toBlockParameters(long block) {
    Range range = Range.ofBlock(block, BLOCK_BITS);
    return new Object[] {
      block,
      range.firstSeq(),
      range.lastSeq(),
      range.getFirstDeliveryId(),
      range.getLastDeliveryId()
    };
  }

  private static void indexBlock(SqlConnection sql, long block) throws SQLException {
    Range range = Range.ofBlock(block, BLOCK_BITS);
    insertTerms(sql, block, SELECT_VALUES);
    sql.update(
        """
        INSERT OR REPLACE INTO blocks (block, first_at, last_at)
        SELECT ?, min(received_at), max(received_at) FROM events WHERE seq BETWEEN ? AND ?
        """,
        block,
        range.firstSeq(),
        range.lastSeq());
  }

  static long readFirstUnindexedSeq(SqlConnection sql) throws SQLException {
    return readFirstUnindexedBlock(sql) << BLOCK_BITS;
  }

  private static long readFirstUnindexedBlock(SqlConnection sql) throws SQLException {
    return sql.queryLong("SELECT max(block) + 1 FROM blocks");
  }
}
