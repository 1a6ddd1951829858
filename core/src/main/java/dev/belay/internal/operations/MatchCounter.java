package dev.belay.internal.operations;

import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.BulkActionRepository;
import dev.belay.internal.store.operations.BulkActionRepository.MatchCounts;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts what an action matches, and how much of that is stale or already applied. Every method
 * blocks.
 *
 * @param backfill null unless the action is a backfill
 */
record MatchCounter(
    EventStore store,
    BulkActionState.Definition definition,
    ReplayPrechecker prechecker,
    RoutingSnapshot routing,
    Set<String> stoppedQueues,
    @Nullable Backfill backfill) {

  /** Counts the matches of an action that has no selection. */
  MatchCounts countAllMatches() {
    if (backfill != null) {
      return backfill.countMatches(definition);
    }
    BulkActionRepository actions = store.getBulkActionRepository();
    if (!needsPrecheck()) {
      return new MatchCounts(actions.countMatches(definition, stoppedQueues), 0, 0);
    }
    MatchCounts counts = MatchCounts.NONE;
    List<DeliverySummary> page =
        actions.listMatchingDeliveries(definition, 0, stoppedQueues, PageRequest.MAX_LIMIT);
    while (!page.isEmpty()) {
      counts = counts.plus(countDeliveries(page));
      page =
          actions.listMatchingDeliveries(
              definition,
              page.getLast().id().toDatabaseKey(),
              stoppedQueues,
              PageRequest.MAX_LIMIT);
    }
    return counts;
  }

  MatchCounts countDeliveries(List<DeliverySummary> deliveries) {
    if (deliveries.isEmpty() || !needsPrecheck()) {
      return new MatchCounts(deliveries.size(), 0, 0);
    }
    ReplayPrechecker.PrecheckResult result =
        prechecker.checkStaleAndAppliedDeliveries(deliveries, routing);
    return new MatchCounts(
        deliveries.size(), result.staleCount(), result.appliedDeliveryKeys().size());
  }

  /** Returns whether the action applies to {@code event}, which matches its filter. */
  boolean acceptsEvent(EventSummary event) {
    return backfill == null || backfill.acceptsType(event);
  }

  MatchCounts countEvents(List<EventSummary> events) {
    return new MatchCounts(
        events.size(), backfill == null ? 0 : backfill.countStaleEvents(events), 0);
  }

  private boolean needsPrecheck() {
    return definition.kind() == BulkAction.Kind.REPLAY
        && !definition.routesEvents()
        && prechecker.mayHaveStaleOrAppliedDeliveries(routing);
  }
}
