package dev.belay.server.console;

import static java.util.Objects.requireNonNull;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import java.util.ArrayList;
import java.util.List;

/**
 * The events that one poll of the live tail returns.
 *
 * @param events at most {@link #MAX_EVENTS}, newest first
 * @param skippedCount the number of older events that also arrived since the previous poll
 * @param isCountExact false if {@code skippedCount} is only a lower bound
 */
public record TailBatch(
    List<EventSummary> events, int skippedCount, boolean isCountExact, String nextCursor) {
  /** Also the number of rows that the page keeps. */
  public static final int MAX_EVENTS = 50;

  private static final int MAX_PAGES_PER_POLL = 3;

  /**
   * Reads the events after {@code cursor}. If they exceed {@link #MAX_PAGES_PER_POLL} pages of
   * {@code pageSize}, it skips to the latest events, so that a tail never falls behind.
   */
  static TailBatch read(Operations operations, SearchFilter filter, String cursor, int pageSize) {
    var arrivedEvents = new ArrayList<EventSummary>();
    String nextCursor = cursor;
    for (int pageIndex = 0; pageIndex < MAX_PAGES_PER_POLL; pageIndex++) {
      Page<EventSummary> page = operations.tailEvents(filter, PageRequest.of(pageSize, nextCursor));
      arrivedEvents.addAll(page.data());
      nextCursor = requireNonNull(page.next());
      if (page.data().size() < pageSize) {
        List<EventSummary> events = arrivedEvents.reversed().stream().limit(MAX_EVENTS).toList();
        return new TailBatch(events, arrivedEvents.size() - events.size(), true, nextCursor);
      }
    }
    String currentCursor = readCurrentCursor(operations);
    List<EventSummary> events =
        operations.searchEvents(filter, PageRequest.first(MAX_EVENTS)).data();
    events.forEach(event -> arrivedEvents.removeIf(arrived -> arrived.id().equals(event.id())));
    return new TailBatch(events, arrivedEvents.size(), false, currentCursor);
  }

  static String readCurrentCursor(Operations operations) {
    return requireNonNull(operations.tailEvents(SearchFilter.ANY, PageRequest.first(1)).next());
  }
}
