package dev.belay.internal.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.EventTailReader;
import dev.belay.internal.store.operations.SearchPager;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.SearchFilter;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Implements the searches of {@link dev.belay.operations.Operations}. Every method blocks. */
final class SearchService {
  private static final int MAX_CONCURRENT_BODY_SEARCHES = 16;

  private final StoreContext context;
  private final EventIndex index;
  private final Supplier<Set<String>> stoppedQueues;
  private final Semaphore bodySearchPermits = new Semaphore(MAX_CONCURRENT_BODY_SEARCHES);
  private @Nullable EventTailReader tailReader;

  /** {@code stoppedQueues} returns the queues whose pending deliveries count as held. */
  SearchService(StoreContext context, Supplier<Set<String>> stoppedQueues) {
    this.context = context;
    this.index = context.database().getEventIndex();
    this.stoppedQueues = stoppedQueues;
  }

  Page<EventSummary> searchEvents(SearchFilter filter, PageRequest pageRequest) {
    rejectDeliveryFilters(filter);
    return runSearch(filter, () -> createEventPager().readPage(filter, pageRequest));
  }

  MatchCount countEvents(SearchFilter filter) {
    rejectDeliveryFilters(filter);
    return runSearch(filter, () -> createEventPager().countMatches(filter));
  }

  Page<EventSummary> tailEvents(SearchFilter filter, PageRequest pageRequest) {
    rejectDeliveryFilters(filter);
    return runSearch(filter, () -> getTailReader().readPage(filter, pageRequest));
  }

  Page<DeliverySummary> searchDeliveries(SearchFilter filter, PageRequest pageRequest) {
    return runSearch(filter, () -> createDeliveryPager().readPage(filter, pageRequest));
  }

  MatchCount countDeliveries(SearchFilter filter) {
    return runSearch(filter, () -> createDeliveryPager().countMatches(filter));
  }

  private <T> T runSearch(SearchFilter filter, Supplier<T> search) {
    if (filter.contains() == null) {
      return search.get();
    }
    if (!bodySearchPermits.tryAcquire()) {
      throw new LedgerException(
          MAX_CONCURRENT_BODY_SEARCHES + " searches with contains are already in progress");
    }
    try {
      return search.get();
    } finally {
      bodySearchPermits.release();
    }
  }

  private SearchPager<EventSummary> createEventPager() {
    return SearchPager.createForEvents(context.reader(), index, SearchPager.DEFAULT_TIME_BUDGET);
  }

  private SearchPager<DeliverySummary> createDeliveryPager() {
    return SearchPager.createForDeliveries(
        context.reader(), index, stoppedQueues.get(), SearchPager.DEFAULT_TIME_BUDGET);
  }

  private synchronized EventTailReader getTailReader() {
    if (tailReader == null) {
      tailReader = new EventTailReader(context);
    }
    return tailReader;
  }

  static void rejectDeliveryFilters(SearchFilter filter) {
    if (filter.state() != null
        || filter.destination() != null
        || filter.outcome() != null
        || filter.cause() != null
        || filter.actionId() != null) {
      throw OperationException.invalid(
          "state, destination, outcome, cause and action_id are filters of deliveries, not of events.");
    }
  }
}
