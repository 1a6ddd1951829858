package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Selects events or deliveries by any filter, including {@code contains}, which no other query
 * supports. Each call scans one chunk with short statements, typically in tens of milliseconds, and
 * may find no match. Call it again with {@link ScanChunk#remainder} until that is null. Every
 * method blocks. Thread-safe.
 */
public final class BodyScanner {
  /**
   * Limits the chunks with {@code contains} that run at once in this process to one for every four
   * processors. The semaphore is fair, so concurrent scans alternate.
   */
  private static final Semaphore SCAN_PERMITS =
      new Semaphore(Math.max(1, Runtime.getRuntime().availableProcessors() / 4), true);

  private final ReadExecutor reader;
  private final EventIndex index;

  public BodyScanner(StoreContext context) {
    this(context.reader(), context.database().getEventIndex());
  }

  public BodyScanner(ReadExecutor reader, EventIndex index) {
    this.reader = reader;
    this.index = index;
  }

  /**
   * Scans the start of {@code range}, oldest first, for at most {@code limit} events. An unfinished
   * scan continues at {@link ScanChunk#lastScannedId} + 1.
   */
  public ScanChunk<EventSummary> scanEvents(SearchFilter filter, Range range, int limit) {
    return scanEvents(
        new SearchQuery(filter, Set.of(), range.firstSeq(), range.lastSeq(), false, null), limit);
  }

  /** Scans for at most {@code limit} events. The IDs of {@code query} are sequence numbers. */
  public ScanChunk<EventSummary> scanEvents(SearchQuery query, int limit) {
    return scanEvents(query, null, limit);
  }

  /**
   * Like {@link #scanEvents(SearchQuery, int)}.
   *
   * @param backfillDestination if set, selects only the events that a backfill may send to it
   */
  public ScanChunk<EventSummary> scanEvents(
      SearchQuery query, @Nullable String backfillDestination, int limit) {
    return scanChunk(new SearchTarget.Events(index, backfillDestination), query, limit);
  }

  /** Scans for at most {@code limit} deliveries. The IDs of {@code query} are delivery IDs. */
  public ScanChunk<DeliverySummary> scanDeliveries(SearchQuery query, int limit) {
    return scanChunk(new SearchTarget.Deliveries(index), query, limit);
  }

  <T> ScanChunk<T> scanChunk(SearchTarget<T> target, SearchQuery query, int limit) {
    var scan = new ChunkScan<>(reader, target, query, limit);
    if (query.filter().contains() == null) {
      return scan.run();
    }
    SCAN_PERMITS.acquireUninterruptibly();
    try {
      return scan.run();
    } finally {
      SCAN_PERMITS.release();
    }
  }
}
