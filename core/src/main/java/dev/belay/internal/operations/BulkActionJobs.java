package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.event.EventRouter;
import dev.belay.internal.job.Job;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.BulkActionStepWriter;
import dev.belay.model.Event;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.SearchFilter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loads unfinished bulk actions as jobs, each with the {@link BulkActionStep} for its kind of
 * action. Every method blocks. Thread-safe.
 */
final class BulkActionJobs {
  /** After this time without a step, no running node is assumed to have a replay's source. */
  private static final long SOURCE_WAIT_TIMEOUT_MILLIS = 60_000;

  private final EventStore store;
  private final EventRouter router;
  private final Supplier<RoutingSnapshot> routing;
  private final Supplier<Set<String>> stoppedQueues;
  private @Nullable SelectionRunner selectionRunner;
  private @Nullable EraseStep eraseStep;

  BulkActionJobs(
      EventStore store,
      EventRouter router,
      Supplier<RoutingSnapshot> routing,
      Supplier<Set<String>> stoppedQueues) {
    this.store = store;
    this.router = router;
    this.routing = routing;
    this.stoppedQueues = stoppedQueues;
  }

  BulkActionPlanner createPlanner() {
    return new BulkActionPlanner(store, router, routing.get(), stoppedQueues.get());
  }

  Set<String> listStoppedQueues() {
    return stoppedQueues.get();
  }

  List<Job> listUnfinished() {
    return listRunnableActions().stream().map(this::toJob).toList();
  }

  /**
   * Omits an action whose selection is running, and a backfill or replay whose destination or
   * source this node lacks, which waits for a node that has it.
   */
  List<BulkActionState> listRunnableActions() {
    return store.getBulkActionRepository().listUnfinished().stream()
        .filter(this::canRunOnThisNode)
        .toList();
  }

  private boolean canRunOnThisNode(BulkActionState action) {
    if (action.phase() == BulkAction.Phase.SELECTING) {
      return getOrCreateSelectionRunner().isInterrupted(action);
    }
    String to = action.definition().to();
    return action.cancelled()
        || (to == null ? !awaitsNodeWithSource(action) : Backfill.isConfigured(routing.get(), to));
  }

  /**
   * Returns whether {@code action} routes the events of a source that this node lacks, and that
   * another application in this schema may have. This node would route them nowhere.
   */
  private boolean awaitsNodeWithSource(BulkActionState action) {
    BulkActionState.Definition definition = action.definition();
    if (!definition.routesEvents() || routing.get().listRemoteOnlyQueues().isEmpty()) {
      return false;
    }
    SearchFilter filter = definition.parseFilter();
    long dueAtMillis = Math.max(action.nextStepAt(), definition.matchedAt().toEpochMilli());
    return store.getContext().clock().millis() - dueAtMillis < SOURCE_WAIT_TIMEOUT_MILLIS
        && Optional.ofNullable(filter.source())
            .or(() ->
                filter
                    .findEventId()
                    .flatMap(store.getSearchRepository()::findEvent)
                    .map(Event::source))
            .filter(source -> !routing.get().sources().containsKey(source))
            .isPresent();
  }

  /** Returns empty if the action is finished, or has no step that this node can run now. */
  Optional<Job> findUnfinished(long actionId) {
    return store
        .getBulkActionRepository()
        .findState(actionId)
        .filter(action -> !action.finished() && canRunOnThisNode(action))
        .map(this::toJob);
  }

  Job toJob(BulkActionState action) {
    String id = Long.toString(action.id());
    if (action.phase() == BulkAction.Phase.SELECTING) {
      return new Job(id, 0, null, _ -> failSelection(action));
    }
    BulkActionState.Definition definition = action.definition();
    var writer = new BulkActionStepWriter(store.getContext());
    if (action.cancelled() && definition.kind() != BulkAction.Kind.ERASE) {
      return new Job(
          id, action.nextStepAt(), null, _ -> Futures.await(writer.rollBackNextBatch(action)));
    }
    BulkActionStep step =
        switch (definition.kind()) {
          case REPLAY ->
              definition.routesEvents()
                  ? new RerouteStep(store, writer, router, routing)
                  : new ReplayStep(
                      store, writer, new ReplayPrechecker(store, router), routing, stoppedQueues);
          case DISCARD -> new DiscardStep(store, writer, stoppedQueues);
          case ERASE -> getOrCreateEraseStep();
          case RECONCILE -> throw new IllegalArgumentException("Action " + id + " is not a job.");
        };
    return new Job(id, action.nextStepAt(), definition.rate(), pacing -> step.run(action, pacing));
  }

  synchronized SelectionRunner getOrCreateSelectionRunner() {
    if (selectionRunner == null) {
      selectionRunner = new SelectionRunner(store);
    }
    return selectionRunner;
  }

  synchronized void stopSelections() {
    if (selectionRunner != null) {
      selectionRunner.stop();
    }
  }

  private synchronized EraseStep getOrCreateEraseStep() {
    if (eraseStep == null) {
      eraseStep = new EraseStep(store);
    }
    return eraseStep;
  }

  private List<String> failSelection(BulkActionState action) {
    store.getBulkActionRepository().failSelection(action.id(), SelectionRunner.INTERRUPTED_ERROR);
    return List.of();
  }
}
