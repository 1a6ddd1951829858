package dev.belay.server.console;

import dev.belay.model.EventId;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Response;
import dev.belay.server.web.HighlightedBody;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import java.util.Optional;
import java.util.function.Function;

/** The console pages that show an event's details, and that list rejected requests. */
record EventPages(Operations operations) {
  private static final int MAX_TIMELINE_ENTRIES = 200;

  PageResponse showEvent(PageRequestContext request) {
    return createEventPage(request, PayloadDisplay.SHOWN);
  }

  /** Serves the periodic refresh of the event page. It has no payload, so it is not audited. */
  PageResponse showEventStatus(PageRequestContext request) {
    return createEventPage(request, PayloadDisplay.PLACEHOLDER);
  }

  PageResponse downloadBody(PageRequestContext request) {
    return new PageResponse.Raw(
        Response.ofDownload("body", loadByEventId(request, operations::findBody)));
  }

  PageResponse listRejections(PageRequestContext request) {
    return PageResponse.ofTemplate("console/rejections")
        .with("filters", request.getFilters())
        .with(
            "page",
            operations.listRejections(request.findParameter("source"), request.parsePagination()));
  }

  /** An event that the provider resent has no header that marks it, but every one has a note. */
  static boolean isRecovered(Operations operations, EventId id) {
    SearchFilter filter = SearchFilter.builder().eventId(id).recovered(true).build();
    return !operations.searchEvents(filter, PageRequest.first(1)).data().isEmpty();
  }

  private PageResponse createEventPage(
      PageRequestContext request, PayloadDisplay displayIfAllowed) {
    EventDetails details = loadByEventId(request, operations::findEventDetails);
    PayloadDisplay payloadDisplay;
    if (details.event().erasedAt() != null) {
      payloadDisplay = PayloadDisplay.ERASED;
    } else if (request.getPrincipal().hasPermission(Permission.READ_PAYLOADS)) {
      payloadDisplay = displayIfAllowed;
    } else {
      payloadDisplay = PayloadDisplay.FORBIDDEN;
    }
    return PageResponse.ofTemplate("console/eventDetails")
        .with("details", details)
        .with(
            "isRecovered",
            !details.notes().isEmpty() && isRecovered(operations, details.event().id()))
        .with("cards", new EventSummaryCards(details).createCards())
        .with("timeline", EventTimeline.of(details).truncate(MAX_TIMELINE_ENTRIES))
        .with("payloadDisplay", payloadDisplay)
        .with(
            "body",
            payloadDisplay == PayloadDisplay.SHOWN
                ? HighlightedBody.of(
                    loadByEventId(
                        request, id -> operations.findBodyPrefix(id, HighlightedBody.MAX_BYTES)))
                : null);
  }

  private static <T> T loadByEventId(
      PageRequestContext request, Function<EventId, Optional<T>> loader) {
    return EventId.parse(request.getPathParameter("id"))
        .flatMap(loader)
        .orElseThrow(() ->
            new HttpStatusException(
                ErrorType.NOT_FOUND,
                "There is no such event. It may have been deleted at the end of its retention period."));
  }
}
