package dev.belay.internal.operations;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BulkActionRepository;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.SelectionRepository;
import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the selections of the actions that this node starts, each on a virtual thread. A selection
 * cannot resume elsewhere, since its filter is only in memory. So one that is interrupted fails its
 * action, before any of its items is changed. Thread-safe.
 */
final class SelectionRunner {
  static final String INTERRUPTED_ERROR =
      "Its selection was interrupted, and cannot resume, because the filter is not stored. No stored event was changed. Start it again.";

  /** How long another node's selection may store no progress before it counts as interrupted. */
  private static final long TIMEOUT_MILLIS = 60_000;

  private static final Logger LOG = LoggerFactory.getLogger(SelectionRunner.class);
  private static final long PROGRESS_INTERVAL_NANOS = Duration.ofMillis(500).toNanos();

  private final EventStore store;
  private final AtomicInteger activeCount = new AtomicInteger();
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  SelectionRunner(EventStore store) {
    this.store = store;
  }

  /**
   * Stores the action of {@code plan}, starts its selection, and waits up to {@code timeout} for it
   * to end. Returns the action's ID.
   */
  long startAction(BulkActionPlanner.Plan plan, Duration timeout) {
    // The count includes an action that is being inserted, so that it never looks interrupted.
    activeCount.incrementAndGet();
    long actionId;
    CompletableFuture<Void> selection;
    try {
      actionId =
          Futures.await(
              store
                  .getBulkActionRepository()
                  .insertAction(plan.getDefinition(), BulkActionRepository.MatchCounts.NONE));
      selection = CompletableFuture.runAsync(() -> runOrFailAction(actionId, plan), executor);
    } catch (RuntimeException exception) {
      activeCount.decrementAndGet();
      throw exception;
    }
    Futures.await(
        selection
            .whenComplete((_, _) -> activeCount.decrementAndGet())
            .thenApply(_ -> true)
            .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS));
    return actionId;
  }

  /** Returns whether no process is running the selection of {@code action}, which is selecting. */
  boolean isInterrupted(BulkActionState action) {
    StoreContext context = store.getContext();
    return activeCount.get() == 0
        && (!context.database().isShared()
            || Math.abs(context.clock().millis() - action.phaseAt()) > TIMEOUT_MILLIS);
  }

  /** Fails the running selections, and waits for that. */
  void stop() {
    DaemonThreads.shutdownAndWait(executor);
  }

  private void runOrFailAction(long actionId, BulkActionPlanner.Plan plan) {
    String error = INTERRUPTED_ERROR;
    try {
      if (new Run(actionId, plan).tryFinish()) {
        return;
      }
    } catch (OperationException exception) {
      error = String.valueOf(exception.getMessage());
    } catch (RuntimeException exception) {
      // A database error can quote a parameter, so only its class is logged.
      LOG.error(
          "The selection of an action failed: action={} cause={}",
          actionId,
          Objects.requireNonNullElse(exception.getCause(), exception).getClass().getName());
    }
    store.getBulkActionRepository().failSelection(actionId, error);
  }

  /** The selection of one action. */
  private final class Run {
    private final SelectionRepository repository = new SelectionRepository(store.getContext());
    private final IngestionPacer pacer =
        new IngestionPacer(store.getBulkActionRepository()::readLastSeq);
    private final long actionId;
    private final BulkActionPlanner.Plan plan;
    private final Selection selection;
    private long stepStartNanos = System.nanoTime();
    private long nextProgressNanos = stepStartNanos;
    private boolean active = true;

    Run(long actionId, BulkActionPlanner.Plan plan) {
      this.actionId = actionId;
      this.plan = plan;
      this.selection = plan.createSelection();
    }

    /** Returns false if the action was cancelled, or this node is stopping. */
    boolean tryFinish() {
      while (!selection.isFinished() && active) {
        List<SelectionRepository.Item> items = selection.selectNextItems();
        plan.requireWithinPreview(selection.getCounts());
        if (!items.isEmpty() || selection.isFinished()) {
          storeProgress(items);
        }
        endStep();
      }
      if (active && plan.getDefinition().kind() == BulkAction.Kind.ERASE) {
        selection.eraseOtherMatches(actionId, this::endStep);
      }
      if (active) {
        repository.finishSelection(actionId, plan.getDefinition().kind());
      }
      return active;
    }

    /** Stores the progress if that is due, and returns whether the selection may continue. */
    private boolean endStep() {
      if (System.nanoTime() - nextProgressNanos >= 0) {
        storeProgress(List.of());
      }
      pacer.recordStep(stepStartNanos, 0);
      boolean isDue = false;
      while (!isDue && !executor.isShutdown()) {
        isDue = pacer.awaitNextStep();
      }
      stepStartNanos = System.nanoTime();
      active &= isDue;
      return active;
    }

    private void storeProgress(List<SelectionRepository.Item> items) {
      active &=
          repository.tryAddItems(actionId, items, selection.getCounts(), selection.getPercent());
      nextProgressNanos = System.nanoTime() + PROGRESS_INTERVAL_NANOS;
    }
  }
}
