package dev.belay.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.EventRouter;
import dev.belay.internal.event.Route;
import dev.belay.internal.ordering.KeyProgress;
import dev.belay.internal.ordering.OrderingRules;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.delivery.EventRoutes;
import dev.belay.internal.store.delivery.PayloadMapper;
import dev.belay.internal.store.operations.BulkActionRepository;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.ReplayPrecheckRepository;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.internal.text.NameSuggester;
import dev.belay.model.Event;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.operations.EventSummary;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Counts and routes the events of a replay that has a {@code to} destination. An event keeps its
 * stored type and key, which its other deliveries depend on. Every method blocks. Not thread-safe.
 */
final class Backfill {
  private final EventStore store;
  private final Destination destination;
  private final Function<Event, List<Route>> router;

  /**
   * Creates a backfill to the destination {@code name}, or to that of the partition {@code name}.
   *
   * @throws OperationException if this node has no such destination
   */
  Backfill(EventStore store, EventRouter eventRouter, RoutingSnapshot routing, String name) {
    if (!isConfigured(routing, name)) {
      throw createUnknownDestinationException(routing, name);
    }
    this.store = store;
    this.destination = requireNonNull(routing.findDestination(name));
    this.router = eventRouter.createRouterTo(destination.getConfiguredName());
  }

  /** Returns whether this node has the destination {@code name}. An alert channel is not one. */
  static boolean isConfigured(RoutingSnapshot routing, String name) {
    return !new QueueId(name).isAlertChannel() && routing.findDestination(name) != null;
  }

  private static OperationException createUnknownDestinationException(
      RoutingSnapshot routing, String name) {
    String problem = "is \"%s\", but ".formatted(LogSanitizer.sanitize(name, 70));
    if (!new QueueId(name).isAlertChannel() && !routing.listQueues(name).isEmpty()) {
      return OperationException.invalidField(
          "to", problem + "only another node has that destination. Start the replay on that node.");
    }
    List<String> validNames =
        routing.destinations().values().stream()
            .filter(candidate -> !candidate.queueId().isAlertChannel())
            .map(Destination::getConfiguredName)
            .distinct()
            .toList();
    return OperationException.invalidField(
        "to",
        problem
            + "there is no such destination. "
            + NameSuggester.formatSuggestion(name, validNames));
  }

  String getDestinationName() {
    return destination.getConfiguredName();
  }

  boolean acceptsType(EventSummary event) {
    return destination.types().accepts(event.type());
  }

  /** Counts the events that get a delivery, and those of them that are stale now. */
  BulkActionRepository.MatchCounts countMatches(BulkActionState.Definition definition) {
    BulkActionRepository actions = store.getBulkActionRepository();
    long staleCount = 0;
    List<EventSummary> page =
        findStalenessPolicy() == null
            ? List.of()
            : actions.listMatchingEvents(definition, 0, PageRequest.MAX_LIMIT);
    while (!page.isEmpty()) {
      staleCount += countStaleEvents(page);
      page =
          actions.listMatchingEvents(definition, page.getLast().id().seq(), PageRequest.MAX_LIMIT);
    }
    return new BulkActionRepository.MatchCounts(
        actions.countBackfillMatches(definition, destination.types()), staleCount, 0);
  }

  long countStaleEvents(List<EventSummary> events) {
    OrderingPolicy ordering = findStalenessPolicy();
    if (ordering == null) {
      return 0;
    }
    Map<Long, KeyProgress> progressBySeq =
        new ReplayPrecheckRepository(store.getContext())
            .readKeyProgress(getDestinationName(), events);
    return events.stream()
        .filter(event -> {
          KeyProgress progress = progressBySeq.get(event.id().seq());
          return progress != null && isStale(event, new OrderingRules(ordering, progress));
        })
        .count();
  }

  private @Nullable OrderingPolicy findStalenessPolicy() {
    OrderingPolicy ordering = destination.ordering();
    return ordering != null && ordering.hasStalenessRules() ? ordering : null;
  }

  private boolean isStale(EventSummary event, OrderingRules rules) {
    return computeRoutes(event).stream()
        .filter(Route::isPending)
        .anyMatch(
            route -> route.orderKey() != null && rules.isStale(event.type(), route.version()));
  }

  EventRoutes routeEvent(EventSummary event) {
    return new EventRoutes(event.id(), event.type(), event.key(), computeRoutes(event));
  }

  private List<Route> computeRoutes(EventSummary event) {
    if (!acceptsType(event)) {
      // The router would reject it too, but only after its body has been read.
      return List.of();
    }
    try {
      return store.getSearchRepository().findEvent(event.id()).map(router).orElse(List.of());
    } catch (LedgerException exception) {
      if (exception.getCause() instanceof SQLException cause && PayloadMapper.isCorruption(cause)) {
        // Loading this delivery makes it a dead letter. Throwing would block all later events.
        return List.of(Route.to(destination, event.key(), null));
      }
      throw exception;
    }
  }
}
