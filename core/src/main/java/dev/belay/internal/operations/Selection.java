package dev.belay.internal.operations;

import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BodyScanner;
import dev.belay.internal.store.operations.BulkActionRepository.MatchCounts;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.MissingEventEraser;
import dev.belay.internal.store.operations.ScanChunk;
import dev.belay.internal.store.operations.SearchQuery;
import dev.belay.internal.store.operations.SearchTextEraser;
import dev.belay.internal.store.operations.SelectionRepository;
import dev.belay.internal.store.operations.SelectionRepository.Item;
import dev.belay.model.DeliveryId;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Finds and counts the events or deliveries of an action, oldest first and one bounded chunk at a
 * time. Only this object has the filter's text. Every method blocks. Not thread-safe.
 */
final class Selection {
  private static final int MAX_ITEMS_PER_CHUNK = 512;

  private final MatchCounter counter;
  private final BulkActionState.Definition definition;
  private final StoreContext store;
  private final long firstSeq;
  private MatchCounts counts;
  private long cursor;
  private boolean finished;

  /** Creates a selection that has found {@code counts} up to the ID {@code cursor}. */
  Selection(MatchCounter counter, MatchCounts counts, long cursor) {
    this.counter = counter;
    this.definition = counter.definition();
    this.store = counter.store().getContext();
    this.firstSeq = new SelectionRepository(store).readFirstSeq();
    this.counts = counts;
    this.cursor = cursor;
  }

  MatchCounts getCounts() {
    return counts;
  }

  long getCursor() {
    return cursor;
  }

  boolean isFinished() {
    return finished;
  }

  /** Returns the share of the stored events that has been scanned, from 0 to 99. */
  int getPercent() {
    long seq = definition.selectsEvents() ? cursor : cursor >> DeliveryId.ORDINAL_BITS;
    return Math.clamp(100 * (seq - firstSeq) / Math.max(1, definition.lastSeq() - firstSeq), 0, 99);
  }

  /** Scans the next chunk, and returns its matches. */
  List<Item> selectNextItems() {
    var scanner = new BodyScanner(store);
    SearchQuery query =
        definition.createQueryAfterCursor(cursor, counter.stoppedQueues(), store.clock().instant());
    if (!definition.selectsEvents()) {
      ScanChunk<DeliverySummary> chunk = scanner.scanDeliveries(query, MAX_ITEMS_PER_CHUNK);
      advance(chunk, counter.countDeliveries(chunk.matches()));
      return chunk.matches().stream().map(delivery -> Item.ofDelivery(delivery.id())).toList();
    }
    ScanChunk<EventSummary> chunk = scanner.scanEvents(query, definition.to(), MAX_ITEMS_PER_CHUNK);
    List<EventSummary> events = chunk.matches().stream().filter(counter::acceptsEvent).toList();
    advance(chunk, counter.countEvents(events));
    return events.stream().map(event -> Item.ofEvent(event.id())).toList();
  }

  /**
   * Erases what an erasure's filter matches outside the stored events. Call it once the selection
   * is finished. {@code shouldContinue} is called before each batch.
   */
  void eraseOtherMatches(long actionId, BooleanSupplier shouldContinue) {
    createMissingEventEraser().eraseMatches(actionId, shouldContinue);
    new SearchTextEraser(store, definition.parseFilter()).eraseText(shouldContinue);
  }

  private void advance(ScanChunk<?> chunk, MatchCounts chunkCounts) {
    cursor = chunk.lastScannedId();
    finished = chunk.isFinished();
    counts = counts.plus(chunkCounts);
    if (finished && definition.kind() == BulkAction.Kind.ERASE) {
      counts = counts.plus(new MatchCounts(createMissingEventEraser().countMatches(), 0, 0));
    }
  }

  private MissingEventEraser createMissingEventEraser() {
    return new MissingEventEraser(store, definition.parseFilter(), definition.matchedAt());
  }
}
