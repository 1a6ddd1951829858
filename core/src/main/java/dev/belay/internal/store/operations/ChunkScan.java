package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.ReadExecutor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a {@link BodyScanner}. Its bounds are amounts of work, not times, so its result
 * depends only on the stored data.
 */
final class ChunkScan<T> {
  private static final int MAX_SEQ_COUNT = 1 << 18;
  private static final int MAX_CANDIDATE_COUNT = 4096;
  private static final long MAX_SEARCHED_BYTES = 8 << 20;

  /** The number of candidates that one statement lists. */
  private static final int BATCH_SIZE = 1024;

  private final ReadExecutor reader;
  private final SearchTarget<T> target;
  private final SearchQuery query;
  private final SearchQuery candidateQuery;
  private final int limit;
  private final @Nullable StoredBodyFilter bodyFilter;

  private final List<T> matches = new ArrayList<>();
  private long candidateCount;
  private long seqCount;
  private long lastScannedId;

  ChunkScan(ReadExecutor reader, SearchTarget<T> target, SearchQuery query, int limit) {
    this.reader = reader;
    this.target = target;
    this.query = query;
    this.limit = limit;
    candidateQuery = query.withoutContains();
    String text = query.filter().contains();
    bodyFilter = text == null ? null : new StoredBodyFilter(reader, text);
    lastScannedId = query.newestFirst() ? query.lastId() : query.firstId();
  }

  ScanChunk<T> run() {
    for (Range slice : reader.read(sql -> SearchSlicer.listSlices(sql, target, candidateQuery))) {
      if (isLimitReached() || !scanSlice(slice)) {
        return new ScanChunk<>(
            matches, candidateCount, lastScannedId, query.startAfter(lastScannedId));
      }
    }
    return new ScanChunk<>(matches, candidateCount, lastScannedId, null);
  }

  /** Returns whether it reached the end of {@code slice}. */
  private boolean scanSlice(Range slice) {
    int ordinalBits = target.getOrdinalBits();
    SearchQuery remainder =
        candidateQuery.restrictIds(
            slice.firstSeq() << ordinalBits, ((slice.lastSeq() + 1) << ordinalBits) - 1);
    long finalId = query.newestFirst() ? remainder.firstId() : remainder.lastId();
    while (remainder.firstId() <= remainder.lastId()) {
      if (isLimitReached()) {
        return false;
      }
      var range = new Range(remainder.firstId() >> ordinalBits, remainder.lastId() >> ordinalBits);
      if (bodyFilter == null
          ? listMatches(remainder, range)
          : testCandidates(remainder, range, bodyFilter)) {
        break;
      }
      remainder = remainder.startAfter(lastScannedId);
    }
    lastScannedId = finalId;
    seqCount += SearchSlicer.countSeqs(slice);
    return true;
  }

  /** Returns whether {@code range} has no further match. */
  private boolean listMatches(SearchQuery remainder, Range range) {
    int batchSize = Math.min(BATCH_SIZE, limit - matches.size());
    List<T> batch = reader.read(sql -> target.list(sql, remainder, range, batchSize));
    matches.addAll(batch);
    candidateCount += batch.size();
    if (batch.size() < batchSize) {
      return true;
    }
    lastScannedId = target.getId(batch.getLast());
    return false;
  }

  /** Returns whether {@code range} has no further candidate. */
  private boolean testCandidates(SearchQuery remainder, Range range, StoredBodyFilter filter) {
    List<Long> ids = reader.read(sql -> target.listIds(sql, remainder, range, BATCH_SIZE));
    List<Long> seqs = ids.stream().map(id -> id >> target.getOrdinalBits()).toList();
    var matchingIds = new ArrayList<Long>();
    int testedCount = 0;
    while (testedCount < ids.size()
        && matches.size() + matchingIds.size() < limit
        && filter.getSearchedBytes() < MAX_SEARCHED_BYTES) {
      lastScannedId = ids.get(testedCount);
      if (filter.testBody(seqs, testedCount++)) {
        matchingIds.add(lastScannedId);
      }
    }
    candidateCount += testedCount;
    if (!matchingIds.isEmpty()) {
      matches.addAll(reader.read(sql -> target.listByIds(sql, remainder, matchingIds)));
    }
    return testedCount == ids.size() && ids.size() < BATCH_SIZE;
  }

  private boolean isLimitReached() {
    return matches.size() >= limit
        || seqCount >= MAX_SEQ_COUNT
        || candidateCount >= MAX_CANDIDATE_COUNT
        || (bodyFilter != null && bodyFilter.getSearchedBytes() >= MAX_SEARCHED_BYTES);
  }
}
