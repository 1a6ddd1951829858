package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.event.EventRouter;
import dev.belay.internal.job.Job;
import dev.belay.internal.job.JobRunner;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BulkActionRepository;
import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.operations.Operations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Starts, continues and cancels replays, discards and erasures. Thread-safe. */
final class BulkActionService {
  /** How long a request waits for a selection, and for a dry run that is incremental. */
  private static final Duration SELECTION_WAIT_TIMEOUT = Duration.ofSeconds(2);

  /** How long a request then runs an erasure's steps, so that a small one is finished on return. */
  private static final Duration ERASURE_WAIT_TIMEOUT = Duration.ofSeconds(1);

  private final EventStore store;
  private final BulkActionJobs jobs;
  private final JobRunner jobRunner;
  private final Function<String, CompletableFuture<?>> queueRefresher;

  /**
   * Creates the service.
   *
   * @param queueRefresher makes the named queue reload its deliveries
   */
  BulkActionService(
      EventStore store,
      EventRouter router,
      Supplier<RoutingSnapshot> routing,
      Supplier<Set<String>> stoppedQueues,
      Function<String, CompletableFuture<?>> queueRefresher) {
    this.store = store;
    this.queueRefresher = queueRefresher;
    this.jobs = new BulkActionJobs(store, router, routing, stoppedQueues);
    this.jobRunner =
        new JobRunner(
            "bulk-actions", _ -> jobs.listUnfinished(), queueRefresher, store.getContext().clock());
  }

  List<BackgroundTask> createBackgroundTasks() {
    StoreContext context = store.getContext();
    return context.database().isShared()
        ? List.of(
            jobRunner.createBackgroundTask(),
            new BackfillTakeover(jobs, queueRefresher, context.clock()).createBackgroundTask())
        : List.of(jobRunner.createBackgroundTask());
  }

  /** Implements {@link Operations#startBulkAction}. Blocks. */
  BulkAction startAction(BulkActionRequest request) {
    BulkActionPlanner.Plan plan =
        jobs.createPlanner().createPlan(request, store.getContext().clock().instant());
    if (request.dryRun()) {
      return plan.runDryRun(request.incremental() ? SELECTION_WAIT_TIMEOUT : null);
    }
    BulkActionRepository actions = store.getBulkActionRepository();
    long id =
        plan.getDefinition().hasSelection()
            ? jobs.getOrCreateSelectionRunner().startAction(plan, SELECTION_WAIT_TIMEOUT)
            : Futures.await(actions.insertAction(plan.getDefinition(), plan.countMatches()));
    // The first step runs now, so that a small action is finished on return.
    runSteps(id, request.kind() == BulkAction.Kind.ERASE ? ERASURE_WAIT_TIMEOUT : Duration.ZERO);
    BulkAction action = actions.findAction(id, jobs.listStoppedQueues()).orElseThrow();
    if (action.error() != null) {
      throw OperationException.invalid(action.error());
    }
    return action;
  }

  /** Cancels {@code action}, which must not be a reconciliation. Blocks. */
  void cancelAction(long id, BulkAction action) {
    if (!action.canBeCancelled() && action.finishedAt() != null) {
      return;
    }
    store.getBulkActionRepository().cancelAction(id);
    if (action.kind() == BulkAction.Kind.ERASE) {
      runSteps(id, ERASURE_WAIT_TIMEOUT);
      return;
    }
    // Run the rollback to completion. If this node crashes, another node finishes it.
    for (Optional<Job> job = jobs.findUnfinished(id);
        job.isPresent();
        job = jobs.findUnfinished(id)) {
      jobRunner.runStepIfDue(job.get());
    }
  }

  /** Runs one step of each unfinished action, as {@link JobRunner#runDueSteps} does. */
  long runDueSteps() {
    return jobRunner.runDueSteps();
  }

  void stop() {
    jobs.stopSelections();
  }

  /** Runs one step of the action {@code id}, and further due steps until {@code timeout}. */
  private void runSteps(long id, Duration timeout) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    boolean hasRun;
    do {
      hasRun = jobs.findUnfinished(id).map(job -> jobRunner.runStepIfDue(job) == 0).orElse(false);
    } while (hasRun && System.nanoTime() - deadlineNanos < 0);
  }
}
