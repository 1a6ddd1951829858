package dev.belay.internal.reconcile;

import dev.belay.internal.ingest.IngestService;
import dev.belay.internal.reconcile.provider.ProviderProfile;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.reconcile.MissingEventRepository;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.internal.store.reconcile.ReconciliationRepository.Change;
import dev.belay.internal.store.reconcile.ReconciliationState;
import dev.belay.internal.store.reconcile.RunState;
import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Starts and cancels the reconciliations that run as actions. Every method blocks. */
public final class ManualRuns {
  private static final Duration FINISH_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration FINISH_POLL_INTERVAL = Duration.ofMillis(20);

  private final EventStore store;
  private final IngestService ingestService;
  private final ReconciliationRepository repository;
  private final @Nullable ReconcileScheduler scheduler;

  ManualRuns(
      EventStore store, IngestService ingestService, @Nullable ReconcileScheduler scheduler) {
    this.store = store;
    this.ingestService = ingestService;
    this.scheduler = scheduler;
    repository = new ReconciliationRepository(store.getContext());
  }

  /** See {@link Operations#reconcile}. */
  public BulkAction startRun(ReconcileRequest request) {
    String source = request.source();
    if (ingestService.findRecoveryIngress(source).isEmpty()) {
      throw OperationException.notFound("source", source);
    }
    RunPlanner planner = scheduler == null ? null : scheduler.findPlanner(source).orElse(null);
    if (scheduler == null || planner == null) {
      throw OperationException.invalid(
          "The source %s has no reconcile setting. It is available for %s."
              .formatted(source, String.join(", ", ProviderProfile.PRESET_NAMES)));
    }
    var filter = new TreeMap<>(Map.of("source", source));
    if (request.since() != null) {
      filter.put("since", request.since().strip());
    }
    Instant now = store.getContext().clock().instant();
    Instant since = SearchFilter.parse(filter, now).since();
    if (since != null && since.isAfter(now)) {
      throw OperationException.invalid(
          "since is %s, which is in the future. Give an age such as 2d, or a past time."
              .formatted(since));
    }

    scheduler.registerSource(source);
    long actionId = insertRun(request, filter, since, planner);
    scheduler.startSteps(source);
    long deadlineNanos = System.nanoTime() + FINISH_TIMEOUT.toNanos();
    BulkAction action = readAction(actionId);
    while (action.finishedAt() == null
        && System.nanoTime() - deadlineNanos < 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(FINISH_POLL_INTERVAL.toNanos());
      action = readAction(actionId);
    }
    return action;
  }

  /** Stops the action {@code actionId}, if it is running. The events that it has recovered stay. */
  public void cancelRun(long actionId, String source) {
    var missingEvents = new MissingEventRepository(store.getContext(), source);
    while (true) {
      ReconciliationState state = repository.findState(source).orElse(null);
      if (state == null || state.run == null || !Objects.equals(state.actionId, actionId)) {
        return;
      }
      RunState run = state.run;
      long nowMillis = store.getContext().clock().millis();
      boolean isAlreadyCancelled = run.cancelledAt != null;
      run.cancelledAt = Objects.requireNonNullElse(run.cancelledAt, nowMillis);
      run.phase = RunState.Phase.CLEAN_UP;
      RunPlanner planner = scheduler == null ? null : scheduler.findPlanner(source).orElse(null);
      Change change = new RunFinisher(state, run, missingEvents, nowMillis).cleanUp(planner);
      state.dueAt =
          run.phase == RunState.Phase.FINISHED && planner != null
              ? planner.computeStartTime(state.checkpoint)
              : nowMillis;
      if (isAlreadyCancelled) {
        repository.tryCommit(state, change);
      } else {
        repository.tryCommitCancellation(state, actionId, change);
      }
    }
  }

  /** Replaces any scheduled run, whose missing events stay stored for the next. */
  private long insertRun(
      ReconcileRequest request,
      Map<String, String> filter,
      @Nullable Instant since,
      RunPlanner planner) {
    while (true) {
      ReconciliationState state =
          repository
              .findState(request.source())
              .orElseThrow(() -> OperationException.notFound("source", request.source()));
      if (state.actionId != null) {
        throw OperationException.conflict(
            "Action %d is still reconciling %s. Wait for it, or cancel it."
                .formatted(state.actionId, request.source()));
      }
      long nowMillis = store.getContext().clock().millis();
      RunState run = planner.createRun(state.checkpoint, since, nowMillis);
      run.manual = true;
      run.dryRun = request.dryRun();
      state.run = run;
      state.dueAt = Math.max(nowMillis, state.checkpoint.nextRequestAt);
      if (state.dueAt > nowMillis + 1_000) {
        run.waitReason = StepRunner.describeRateLimitWait(planner.profile(), state.dueAt);
      }
      if (repository.tryStartAction(state, filter)) {
        return Objects.requireNonNull(state.actionId);
      }
    }
  }

  private BulkAction readAction(long id) {
    return store.getBulkActionRepository().findAction(id, Set.of()).orElseThrow();
  }
}
