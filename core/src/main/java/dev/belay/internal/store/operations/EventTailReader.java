package dev.belay.internal.store.operations;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.store.delivery.CommitHorizonTracker;
import dev.belay.internal.store.delivery.CommitHorizonTracker.Horizon;
import dev.belay.internal.store.delivery.SeqSet;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the events that were committed after a cursor. The cursor is the set of sequence numbers
 * that are not yet read, so it is valid on every node, and an event that PostgreSQL commits after
 * one with a higher number is still returned once. Thread-safe, and blocking.
 */
public final class EventTailReader {
  private static final String CURSOR_PREFIX = "tail_";

  private final BodyScanner scanner;
  private final CommitHorizonTracker horizonTracker;

  public EventTailReader(StoreContext context) {
    scanner = new BodyScanner(context);
    horizonTracker = new CommitHorizonTracker(context);
  }

  /** Implements {@code Operations.tailEvents}. */
  public Page<EventSummary> readPage(SearchFilter filter, PageRequest pageRequest) {
    long deadlineMillis = MonotonicClock.getMillis() + SearchPager.DEFAULT_TIME_BUDGET.toMillis();
    Horizon horizon = horizonTracker.readHorizon(0);
    SeqSet unreadSeqs =
        pageRequest
            .parseCursor(text -> parseCursor(text, horizon))
            // After a restore, sequence numbers are used again.
            .filter(seqs -> seqs.getTailSeq() <= horizon.maxSeq() + 1)
            .orElseGet(horizon::getFutureSeqs);
    var events = new ArrayList<EventSummary>();
    // Only final numbers are read, because an event may still be committed under any other.
    for (SeqSet readableSeqs = unreadSeqs.subtract(horizon.unsettledSeqs());
        !readableSeqs.isEmpty();
        readableSeqs = readableSeqs.intersect(unreadSeqs)) {
      Range range = readableSeqs.ranges().getFirst();
      ScanChunk<EventSummary> chunk =
          scanner.scanEvents(filter, range, pageRequest.limit() - events.size());
      events.addAll(chunk.matches());
      long lastReadSeq = chunk.isFinished() ? range.lastSeq() : chunk.lastScannedId();
      unreadSeqs = unreadSeqs.subtract(SeqSet.between(range.firstSeq(), lastReadSeq));
      if (events.size() == pageRequest.limit() || MonotonicClock.getMillis() >= deadlineMillis) {
        break;
      }
    }
    return new Page<>(List.copyOf(events), CURSOR_PREFIX + unreadSeqs.format());
  }

  private static Optional<SeqSet> parseCursor(String text, Horizon horizon) {
    if (text.startsWith(CURSOR_PREFIX)) {
      return SeqSet.parse(text.substring(CURSOR_PREFIX.length()));
    }
    // The numbers above the event, and the lower ones whose transactions are still open.
    return SearchFilter.parseEventOrMessageId(text)
        .map(id -> SeqSet.between(0, id.seq()).subtract(horizon.getFutureSeqs()))
        .map(SeqSet.startingAt(0)::subtract)
        .filter(seqs -> !seqs.isEmpty());
  }
}
