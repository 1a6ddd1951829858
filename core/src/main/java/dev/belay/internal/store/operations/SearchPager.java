package dev.belay.internal.store.operations;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.ScanProgress;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the pages and the total of a search of events or deliveries. Every method blocks. */
public final class SearchPager<T> {
  /** After this time, a search in bodies returns a partial page, and a count a lower bound. */
  public static final Duration DEFAULT_TIME_BUDGET = Duration.ofSeconds(1);

  private final ReadExecutor reader;
  private final BodyScanner scanner;
  private final SearchTarget<T> target;
  private final Set<String> stoppedQueues;
  private final Duration timeBudget;

  private SearchPager(
      ReadExecutor reader,
      EventIndex index,
      SearchTarget<T> target,
      Set<String> stoppedQueues,
      Duration timeBudget) {
    this.reader = reader;
    this.scanner = new BodyScanner(reader, index);
    this.target = target;
    this.stoppedQueues = stoppedQueues;
    this.timeBudget = timeBudget;
  }

  public static SearchPager<EventSummary> createForEvents(
      ReadExecutor reader, EventIndex index, Duration timeBudget) {
    return new SearchPager<>(
        reader, index, new SearchTarget.Events(index, null), Set.of(), timeBudget);
  }

  /** {@code stoppedQueues} names the queues whose pending deliveries count as held. */
  public static SearchPager<DeliverySummary> createForDeliveries(
      ReadExecutor reader, EventIndex index, Set<String> stoppedQueues, Duration timeBudget) {
    return new SearchPager<>(
        reader, index, new SearchTarget.Deliveries(index), stoppedQueues, timeBudget);
  }

  /** Returns a page, newest first, whichever way its cursor points. */
  public Page<T> readPage(SearchFilter filter, PageRequest pageRequest) {
    SearchCursor cursor = SearchCursor.parse(pageRequest);
    SearchQuery query =
        cursor.selectsNewer()
            ? new SearchQuery(filter, stoppedQueues, cursor.id(), Long.MAX_VALUE, false, null)
            : SearchQuery.createNewestFirst(filter, stoppedQueues, cursor.id());
    Page<T> page =
        filter.contains() == null
            ? queryPage(query, pageRequest)
            : scanPage(query, pageRequest.limit(), cursor.scannedCount());
    String reverseCursor = cursor.reverse().map(SearchCursor::format).orElse(null);
    return cursor.selectsNewer()
        ? new Page<>(page.data().reversed(), reverseCursor, page.next(), page.scan())
        : new Page<>(page.data(), page.next(), reverseCursor, page.scan());
  }

  /** Counts up to {@link MatchCount#MAX_COUNT} matches, newest first. */
  public MatchCount countMatches(SearchFilter filter) {
    SearchQuery query = SearchQuery.createNewestFirst(filter, stoppedQueues, Long.MAX_VALUE);
    long deadlineMillis = MonotonicClock.getMillis() + timeBudget.toMillis();
    long count = 0;
    boolean isFinished;
    if (filter.contains() == null) {
      var slices = reader.read(sql -> SearchSlicer.listSlices(sql, target, query)).iterator();
      for (isFinished = !slices.hasNext(); !isFinished; ) {
        Range slice = slices.next();
        count += reader.read(sql -> target.count(sql, query, slice));
        isFinished = !slices.hasNext();
        if (count > MatchCount.MAX_COUNT || MonotonicClock.getMillis() >= deadlineMillis) {
          break;
        }
      }
    } else {
      SearchQuery remainder = query;
      do {
        ScanChunk<T> chunk = scanner.scanChunk(target, remainder, PageRequest.MAX_LIMIT);
        count += chunk.matches().size();
        remainder = chunk.remainder();
      } while (remainder != null
          && count <= MatchCount.MAX_COUNT
          && MonotonicClock.getMillis() < deadlineMillis);
      isFinished = remainder == null;
    }
    return new MatchCount(
        Math.min(count, MatchCount.MAX_COUNT), isFinished && count <= MatchCount.MAX_COUNT);
  }

  /** Returns a page whose items and cursor follow the order of {@code query}. */
  private Page<T> queryPage(SearchQuery query, PageRequest pageRequest) {
    return Page.createWithInclusiveCursor(
        reader.read(sql -> target.list(sql, query, pageRequest.getFetchSize())),
        pageRequest.limit(),
        item -> new SearchCursor(target.getId(item), !query.newestFirst(), 0).format());
  }

  /** Like {@link #queryPage}, for a query that has {@code contains}. */
  private Page<T> scanPage(SearchQuery query, int limit, long earlierScannedCount) {
    long deadlineMillis = MonotonicClock.getMillis() + timeBudget.toMillis();
    var matches = new ArrayList<T>();
    long scannedCount = earlierScannedCount;
    SearchQuery remainder = query;
    do {
      ScanChunk<T> chunk = scanner.scanChunk(target, remainder, limit - matches.size());
      matches.addAll(chunk.matches());
      scannedCount += chunk.scannedCount();
      remainder = chunk.remainder();
    } while (remainder != null
        && matches.size() < limit
        && MonotonicClock.getMillis() < deadlineMillis);
    return remainder == null
        ? new Page<>(List.copyOf(matches), null, null, new ScanProgress(scannedCount, null, 1))
        : createPartialPage(List.copyOf(matches), remainder, scannedCount);
  }

  private Page<T> createPartialPage(List<T> matches, SearchQuery remainder, long scannedCount) {
    long nextId = remainder.newestFirst() ? remainder.lastId() : remainder.firstId();
    var cursor = new SearchCursor(nextId, !remainder.newestFirst(), scannedCount);
    ScanProgress progress =
        reader.read(sql ->
            new ScanProgress(
                scannedCount,
                findLastScannedTime(sql, remainder),
                estimateProgress(sql, remainder.withoutContains())));
    return new Page<>(matches, cursor.format(), null, progress);
  }

  /**
   * Returns the time of receipt of the last event that the scan has passed, or of the first that it
   * has not if retention has deleted the others.
   */
  private @Nullable Instant findLastScannedTime(SqlConnection sql, SearchQuery remainder)
      throws SQLException {
    long lastScannedId = remainder.newestFirst() ? remainder.lastId() + 1 : remainder.firstId() - 1;
    return sql.queryFirst(
            """
            SELECT received_at FROM belay.events
            WHERE seq = coalesce((SELECT min(seq) FROM belay.events WHERE seq >= ?), (SELECT max(seq) FROM belay.events))
            """,
            RowCursor::readInstant,
            lastScannedId >> target.getOrdinalBits())
        .orElse(null);
  }

  /** Returns the share of the search's sequence numbers that are outside {@code remainder}. */
  private double estimateProgress(SqlConnection sql, SearchQuery remainder) throws SQLException {
    var remainingSeqs =
        new Range(
            remainder.firstId() >> target.getOrdinalBits(),
            remainder.lastId() >> target.getOrdinalBits());
    var wholeQuery =
        SearchQuery.createNewestFirst(remainder.filter(), stoppedQueues, Long.MAX_VALUE);
    long totalCount = 0;
    long remainingCount = 0;
    for (Range slice : SearchSlicer.listSlices(sql, target, wholeQuery)) {
      totalCount += SearchSlicer.countSeqs(slice);
      remainingCount += slice.intersect(remainingSeqs).map(SearchSlicer::countSeqs).orElse(0L);
    }
    return totalCount == 0 ? 1 : 1 - (double) remainingCount / totalCount;
  }
}
