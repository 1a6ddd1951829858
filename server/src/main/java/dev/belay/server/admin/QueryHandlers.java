package dev.belay.server.admin;

import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.HeldKey;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.Response;
import java.util.Optional;
import java.util.function.Function;

/**
 * The read-only handlers of the admin API. Every handler blocks, so none may run on the event loop.
 */
record QueryHandlers(Operations operations) {

  SearchResponse<EventSummary> searchEvents(ApiRequest request) {
    return SearchRequest.of(request).searchEvents(operations);
  }

  SearchResponse<DeliverySummary> searchDeliveries(ApiRequest request) {
    return SearchRequest.of(request).searchDeliveries(operations);
  }

  Page<Rejection> listRejections(ApiRequest request) {
    ListQuery query = ListQuery.of(request).rejectFiltersExcept("source");
    return operations.listRejections(query.toSearchFilter().source(), query.pageRequest());
  }

  Page<DeadLetterGroup> listDeadLetterGroups(ApiRequest request) {
    ListQuery.of(request).rejectFiltersExcept();
    return new Page<>(operations.listDeadLetterGroups(), null);
  }

  Page<HeldKey> listHeldKeys(ApiRequest request) {
    ListQuery.of(request).rejectFiltersExcept();
    String name = request.getPathParameter("name");
    if (operations.getStatus().findDestination(name).isEmpty()) {
      throw OperationException.notFound("destination", name);
    }
    return new Page<>(operations.listHeldKeys(name), null);
  }

  Page<BulkAction> listActions(ApiRequest request) {
    ListQuery query = ListQuery.of(request).rejectFiltersExcept();
    return operations.listBulkActions(query.pageRequest());
  }

  BulkAction getAction(ApiRequest request) {
    String id = request.getPathParameter("id");
    return SearchFilter.parseActionId(id)
        .flatMap(operations::findBulkAction)
        .orElseThrow(() -> OperationException.notFound("action", id));
  }

  EventDetails getEventDetails(ApiRequest request) {
    return loadByEventId(request, operations::findEventDetails);
  }

  Response downloadEventBody(ApiRequest request) {
    return Response.ofDownload("body", loadByEventId(request, operations::findBody));
  }

  private static <T> T loadByEventId(ApiRequest request, Function<EventId, Optional<T>> loader) {
    String id = request.getPathParameter("id");
    return SearchFilter.parseEventOrMessageId(id)
        .flatMap(loader)
        .orElseThrow(() -> OperationException.notFound("event", id));
  }
}
