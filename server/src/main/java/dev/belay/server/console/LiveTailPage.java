package dev.belay.server.console;

import dev.belay.model.EventId;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The console page that shows events as they arrive. live-tail.js polls it with a cursor, so a tail
 * costs nothing between two requests, and works on any node.
 */
record LiveTailPage(Operations operations) {
  private static final int INITIAL_ROW_COUNT = 10;
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  /** Longer, because each request with {@code contains} adds an entry to the audit log. */
  private static final Duration BODY_SEARCH_POLL_INTERVAL = Duration.ofSeconds(5);

  PageResponse showTail(PageRequestContext request) {
    ListFilters filters = ListFilters.of(request, request.getFilters());
    String cursor = request.findParameter("cursor");
    TailBatch batch =
        cursor == null
            ? readFirstBatch(filters.parse())
            : TailBatch.read(operations, filters.parse(), cursor, PageRequest.MAX_LIMIT);
    List<EventId> shownIds =
        Stream.of(request.getParameter("shown").split("\\."))
            .flatMap(id -> EventId.parse(id).stream())
            .limit(TailBatch.MAX_EVENTS)
            .toList();
    return PageResponse.ofTemplate("console/eventTail")
        .with("filters", filters)
        .with("batch", batch)
        .with("shownIds", shownIds)
        .with(
            "states",
            operations.readDeliveryStates(
                Stream.concat(batch.events().stream().map(EventSummary::id), shownIds.stream())
                    .toList()))
        .with("pollInterval", filters.isBodySearch() ? BODY_SEARCH_POLL_INTERVAL : POLL_INTERVAL);
  }

  /**
   * The cursor is read first, so that no event falls between it and the latest events. The script
   * ignores an event that is in both.
   */
  private TailBatch readFirstBatch(SearchFilter filter) {
    String cursor = TailBatch.readCurrentCursor(operations);
    List<EventSummary> latestEvents =
        operations.searchEvents(filter, PageRequest.first(INITIAL_ROW_COUNT)).data();
    return new TailBatch(latestEvents, 0, true, cursor);
  }
}
