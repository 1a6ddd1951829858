package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Divides a search into slices, each of which one short statement can read even if no index serves
 * the filter.
 */
final class SearchSlicer {
  /** Less than {@code EventIndex.SEQ_RANGE_BITS}, so that a slice can use the indexes on keys. */
  private static final int SLICE_BITS = 15;

  private SearchSlicer() {}

  /** Returns the slices that can have a match, in the order of {@code query}. */
  static List<Range> listSlices(SqlConnection sql, SearchTarget<?> target, SearchQuery query)
      throws SQLException {
    Range storedSeqs =
        sql.queryFirst(
                "SELECT (SELECT min(seq) FROM belay.events), (SELECT max(seq) FROM belay.events)",
                row -> new Range(row.readLong(), row.readLong()))
            .orElseThrow();
    var slices = new ArrayList<Range>();
    for (Range range : target.findRanges(sql, query)) {
      Optional<List<Range>> parts = range.intersect(storedSeqs).map(SearchSlicer::splitRange);
      parts.map(list -> query.newestFirst() ? list.reversed() : list).ifPresent(slices::addAll);
    }
    return slices;
  }

  static long countSeqs(Range range) {
    return range.lastSeq() - range.firstSeq() + 1;
  }

  private static List<Range> splitRange(Range range) {
    var slices = new ArrayList<Range>();
    long lastNumber = range.lastSeq() >> SLICE_BITS;
    for (long number = range.firstSeq() >> SLICE_BITS; number <= lastNumber; number++) {
      Range.ofBlock(number, SLICE_BITS).intersect(range).ifPresent(slices::add);
    }
    return slices;
  }
}
