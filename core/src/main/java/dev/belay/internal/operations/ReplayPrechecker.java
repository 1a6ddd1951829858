package dev.belay.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.EventRouter;
import dev.belay.internal.event.Route;
import dev.belay.internal.ordering.OrderingRules;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.ReplayPrecheckRepository;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.spi.OrderingPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Determines, before a replay, which of its deliveries are stale or already applied. Every method
 * blocks.
 */
public final class ReplayPrechecker {
  /**
   * The result of checking a list of deliveries before a replay.
   *
   * @param appliedDeliveryKeys the database keys of the deliveries that a transactional handler has
   *     committed
   * @param versionsByDeliveryKey the versions that were not stored and had to be extracted from the
   *     event, by the delivery's database key
   */
  record PrecheckResult(
      long staleCount, Set<Long> appliedDeliveryKeys, Map<Long, String> versionsByDeliveryKey) {}

  private final EventStore store;
  private final ReplayPrecheckRepository history;
  private final EventRouter router;

  public ReplayPrechecker(EventStore store, EventRouter router) {
    this.store = store;
    this.history = new ReplayPrecheckRepository(store.getContext());
    this.router = router;
  }

  /**
   * Returns false if no delivery can be stale or already applied, in which case the check can be
   * skipped.
   */
  boolean mayHaveStaleOrAppliedDeliveries(RoutingSnapshot routing) {
    return history.hasAppliedEvents()
        || routing.destinations().keySet().stream()
            .anyMatch(name -> routing.findStalenessPolicy(name) != null);
  }

  PrecheckResult checkStaleAndAppliedDeliveries(
      List<DeliverySummary> deliveries, RoutingSnapshot routing) {
    List<DeliverySummary> deliveriesWithStalenessRules =
        deliveries.stream()
            .filter(delivery ->
                delivery.key() != null
                    && routing.findStalenessPolicy(delivery.destination()) != null)
            .toList();
    Map<Long, ReplayPrecheckRepository.OrderState> states =
        history.readOrderStates(deliveriesWithStalenessRules);
    var versionsByDeliveryKey = new HashMap<Long, String>();
    long staleCount = 0;
    for (DeliverySummary delivery : deliveriesWithStalenessRules) {
      OrderingPolicy ordering = requireNonNull(routing.findStalenessPolicy(delivery.destination()));
      ReplayPrecheckRepository.OrderState state =
          requireNonNull(states.get(delivery.id().toDatabaseKey()));
      String version = state.version();
      if (version == null && ordering.version() != null) {
        version = extractVersionFromEvent(delivery);
        if (version != null) {
          versionsByDeliveryKey.put(delivery.id().toDatabaseKey(), version);
        }
      }
      if (new OrderingRules(ordering, state.progress()).isStale(delivery.type(), version)) {
        staleCount++;
      }
    }
    return new PrecheckResult(
        staleCount, history.findAppliedDeliveryKeys(deliveries), versionsByDeliveryKey);
  }

  /**
   * Extracts the version by routing the event again. A delivery has no stored version if {@code
   * ordered.version} was configured after the delivery was created.
   */
  private @Nullable String extractVersionFromEvent(DeliverySummary delivery) {
    String destination = new QueueId(delivery.destination()).getDestinationName();
    return store.getSearchRepository().findEvent(delivery.eventId()).map(router::reroute).stream()
        .flatMap(routed -> routed.routes().stream())
        .filter(route -> new QueueId(route.destination()).getDestinationName().equals(destination))
        .map(Route::version)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
