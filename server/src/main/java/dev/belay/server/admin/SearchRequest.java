package dev.belay.server.admin;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.BlockingExecutor;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that searches events or deliveries.
 *
 * @param after where a tail starts: {@code now}, an event id, or the cursor of the previous tail
 */
record SearchRequest(
    SearchFilter filter, PageRequest pageRequest, boolean includesTotal, @Nullable String after) {

  static SearchRequest of(ApiRequest request) {
    ListQuery query = ListQuery.of(request);
    var filters = new LinkedHashMap<>(query.filters());
    String total = filters.remove("total");
    String after = filters.remove("after");
    if (total != null && !total.matches("(?i)true|false")) {
      throw OperationException.invalid(
          "total is \"%s\", but must be true or false."
              .formatted(LogSanitizer.sanitize(total, 60)));
    }
    if (after != null && query.pageRequest().cursor() != null) {
      throw OperationException.invalid(
          "after and cursor are both set. To continue a tail, pass its next as after.");
    }
    return new SearchRequest(
        SearchFilter.parse(filters, Instant.now()),
        query.pageRequest(),
        Boolean.parseBoolean(total),
        after == null ? null : after.strip());
  }

  SearchResponse<EventSummary> searchEvents(Operations operations) {
    return runSearch(
        () ->
            after == null
                ? operations.searchEvents(filter, pageRequest)
                : tailEvents(operations, after),
        operations::countEvents);
  }

  SearchResponse<DeliverySummary> searchDeliveries(Operations operations) {
    if (after != null) {
      throw OperationException.invalid("after applies to events, not to deliveries.");
    }
    return runSearch(
        () -> operations.searchDeliveries(filter, pageRequest), operations::countDeliveries);
  }

  private Page<EventSummary> tailEvents(Operations operations, String start) {
    try {
      return operations.tailEvents(
          filter, PageRequest.of(pageRequest.limit(), start.equals("now") ? null : start));
    } catch (OperationException exception) {
      throw PageRequest.CURSOR_FIELD.equals(exception.getField())
          ? OperationException.invalid(
              "after is \"%s\", but must be now, an event id, or the next of a response to a request with after."
                  .formatted(LogSanitizer.sanitize(start, 60)))
          : exception;
    }
  }

  private <T> SearchResponse<T> runSearch(
      Supplier<Page<T>> pageReader, Function<SearchFilter, MatchCount> counter) {
    Supplier<SearchResponse<T>> search =
        () -> new SearchResponse<>(pageReader.get(), includesTotal ? counter.apply(filter) : null);
    // The engine limits searches in bodies itself, and they must not delay other requests.
    return filter.contains() == null ? search.get() : BlockingExecutor.callWithoutPermit(search);
  }
}
