package dev.belay.server.console;

import dev.belay.internal.store.operations.ErasedEventLookup;
import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.Permission;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The console pages that search events and deliveries. */
record EventListPages(
    Operations operations,
    FilterForm filterForm,
    NameSuggestions suggestions,
    ErasedEventLookup erasedEventLookup) {

  PageResponse searchEvents(PageRequestContext request) {
    String searchText = FilterForm.trim(request.getRawParameter("q"));
    if (searchText.isEmpty()) {
      return showList("events", request, (page, filter) -> addEvents(page, filter, request));
    }
    // A search replaces the filters, which may be left over from the previous search.
    PageResponse.Page page = createPage("events", ListFilters.NONE).with("searchText", searchText);
    try {
      return new QuickSearch(operations)
          .findResultUrl(request.getRawParameter("q"))
          .<PageResponse>map(PageResponse.Redirect::new)
          .orElse(page);
    } catch (OperationException exception) {
      return page.withError(exception);
    }
  }

  PageResponse searchDeliveries(PageRequestContext request) {
    return showList("deliveries", request, (page, filter) -> addDeliveries(page, filter, request));
  }

  /**
   * Redirects a filter form to its list. The form is posted, so that the text of {@code contains}
   * is never in a URL.
   *
   * @param listName "events" or "deliveries"
   */
  PageResponse applyFilters(String listName, PageRequestContext request) {
    ListFilters typedFilters = ListFilters.of(request, FilterForm.readFields(request));
    if (typedFilters.isBodySearch()) {
      request.getPrincipal().requirePermission(Permission.READ_PAYLOADS);
    }
    try {
      ListFilters filters = ListFilters.of(request, filterForm.resolveFilters(request));
      filters.parse();
      return new PageResponse.Redirect(filters.buildUrl("/console/" + listName));
    } catch (OperationException exception) {
      return new PageResponse.Unsaved(createPage(listName, typedFilters).withError(exception));
    }
  }

  private PageResponse showList(
      String listName,
      PageRequestContext request,
      BiFunction<PageResponse.Page, SearchFilter, PageResponse.Page> resultLoader) {
    // These fill the form if the text of contains cannot be decrypted.
    ListFilters filters =
        ListFilters.of(request, FilterForm.readFields(request))
            .without(List.of(SearchFilter.CONTAINS));
    try {
      filters = ListFilters.of(request, request.getFilters());
      PageResponse.Page page = createPage(listName, filters);
      SearchFilter filter = filters.parse();
      // The engine limits searches in bodies itself, and they must not delay other pages.
      return filter.contains() == null
          ? resultLoader.apply(page, filter)
          : BlockingExecutor.callWithoutPermit(() -> resultLoader.apply(page, filter));
    } catch (OperationException exception) {
      return createPage(listName, filters).withError(exception);
    }
  }

  private PageResponse.Page addEvents(
      PageResponse.Page page, SearchFilter filter, PageRequestContext request) {
    Page<EventSummary> events = operations.searchEvents(filter, request.parsePagination());
    List<EventId> eventIds = events.data().stream().map(EventSummary::id).toList();
    return page.with("page", events)
        .with("total", findTotal(events, () -> operations.countEvents(filter)))
        .with("states", operations.readDeliveryStates(eventIds));
  }

  private PageResponse.Page addDeliveries(
      PageResponse.Page page, SearchFilter filter, PageRequestContext request) {
    Page<DeliverySummary> deliveries =
        operations.searchDeliveries(filter, request.parsePagination());
    return page.with("page", deliveries)
        .with("total", findTotal(deliveries, () -> operations.countDeliveries(filter)))
        .with("erasedEventIds", erasedEventLookup.findErasedEventIds(deliveries.data()));
  }

  /** Returns null for a search in bodies, because a count would read them a second time. */
  private static @Nullable MatchCount findTotal(Page<?> page, Supplier<MatchCount> counter) {
    if (page.scan() != null || page.data().isEmpty()) {
      return null;
    }
    if (page.next() == null && page.previous() == null) {
      return new MatchCount(page.data().size(), true);
    }
    // A count that reaches its time limit may not have found even the items of this page.
    MatchCount total = counter.get();
    return new MatchCount(Math.max(total.count(), page.data().size()), total.exact());
  }

  private PageResponse.Page createPage(String listName, ListFilters filters) {
    return PageResponse.ofTemplate("console/" + listName)
        .with("filters", filters)
        .with("suggestions", suggestions);
  }
}
