package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.event.EventRouter;
import dev.belay.internal.event.Route;
import dev.belay.internal.job.Job;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.delivery.EventRoutes;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.BulkActionStepWriter;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.operations.EventSummary;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Replays events by routing them with the current configuration: events that have no delivery to
 * their source's destinations, or the events of a {@link Backfill} to its destination.
 */
record RerouteStep(
    EventStore store,
    BulkActionStepWriter writer,
    EventRouter router,
    Supplier<RoutingSnapshot> routing)
    implements BulkActionStep {
  private static final int MAX_BYTES_PER_STEP = 16 << 20;

  // SQLite's search index is rebuilt for each block of 2,048 events that a step changes, while
  // ingestion waits for the writer.
  private static final int INDEX_BLOCK_BITS = 11;
  private static final int MAX_INDEX_BLOCKS_PER_STEP = 8;

  @Override
  public Collection<String> run(BulkActionState action, Job.Pacing pacing) {
    var batch = new EventBatch(action, pacing);
    // An event with nothing to send does not count toward the rate. If the first page has such
    // events, read a larger one, so that a low rate does not need a commit for each of them.
    boolean isLast =
        batch.addPage(pacing.maxItemCount() + 1)
            || (!batch.isFull() && batch.addPage(PageRequest.MAX_LIMIT));
    long delayMillis = pacing.delayMillis() * batch.queuedCount / pacing.maxItemCount();
    Futures.await(
        writer.routeEvents(
            action,
            batch.events,
            new BulkActionStepWriter.Progress(batch.cursor, isLast, delayMillis)));
    return batch.events.stream()
        .flatMap(event -> event.routes().stream())
        .map(Route::destination)
        .distinct()
        .toList();
  }

  private Function<EventSummary, EventRoutes> createRouter(BulkActionState.Definition definition) {
    if (definition.to() != null) {
      return new Backfill(store, router, routing.get(), definition.to())::routeEvent;
    }
    String destination = definition.parseFilter().destination();
    return event -> rerouteEvent(event, destination);
  }

  /**
   * Returns the event's routes to {@code destination}, or all its routes if {@code destination} is
   * null.
   */
  private EventRoutes rerouteEvent(EventSummary event, @Nullable String destination) {
    return store
        .getSearchRepository()
        .findEvent(event.id())
        .map(router::reroute)
        .map(routed ->
            new EventRoutes(
                event.id(),
                routed.event().type(),
                routed.event().key(),
                routed.routes().stream()
                    .filter(route -> matchesDestination(route, destination))
                    .toList()))
        .orElseGet(() -> new EventRoutes(event.id(), event.type(), event.key(), List.of()));
  }

  private static boolean matchesDestination(Route route, @Nullable String destination) {
    return destination == null
        || destination.equals(route.destination())
        || destination.equals(new QueueId(route.destination()).getDestinationName());
  }

  /** The routed events of one step. */
  private final class EventBatch {
    private final BulkActionState action;
    private final Function<EventSummary, EventRoutes> eventRouter;
    private final int maxQueuedCount;
    private final List<EventRoutes> events = new ArrayList<>();
    private final Set<Long> indexBlocks = new HashSet<>();
    private long cursor;
    private long totalBytes;
    private int queuedCount;

    EventBatch(BulkActionState action, Job.Pacing pacing) {
      this.action = action;
      eventRouter = createRouter(action.definition());
      maxQueuedCount = pacing.maxItemCount();
      cursor = action.cursor();
    }

    boolean isFull() {
      return queuedCount == maxQueuedCount
          || totalBytes >= MAX_BYTES_PER_STEP
          || indexBlocks.size() == MAX_INDEX_BLOCKS_PER_STEP;
    }

    /** Routes up to {@code limit} more events, and returns whether none remain. */
    boolean addPage(int limit) {
      List<EventSummary> page =
          store.getBulkActionRepository().listNextEvents(action, cursor, limit);
      for (EventSummary event : page) {
        if (isFull()) {
          return false;
        }
        cursor = event.id().seq();
        totalBytes += event.size();
        EventRoutes routed = eventRouter.apply(event);
        if (!routed.routes().isEmpty()) {
          events.add(routed);
          indexBlocks.add(cursor >> INDEX_BLOCK_BITS);
        }
        if (routed.routes().stream().anyMatch(Route::isPending)) {
          queuedCount++;
        }
      }
      return page.size() < limit;
    }
  }
}
