package dev.belay.internal.operations;

import dev.belay.internal.job.Job;
import dev.belay.internal.job.JobRunner;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.store.operations.BulkActionState;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Continues the backfills that the holder of the maintenance lease does not run, because it belongs
 * to another application and lacks their destination. The same applies to a replay of unrouted
 * events, and its source. Several nodes may take over one backfill, since each step commits only
 * once.
 */
final class BackfillTakeover {
  /** The poll interval, and how long a backfill's next step must be overdue. */
  private static final long TIMEOUT_MILLIS = 5_000;

  private final BulkActionJobs jobs;
  private final InstantSource clock;
  private final JobRunner runner;
  private volatile Set<Long> takenOverIds = Set.of();

  BackfillTakeover(
      BulkActionJobs jobs,
      Function<String, CompletableFuture<?>> queueRefresher,
      InstantSource clock) {
    this.jobs = jobs;
    this.clock = clock;
    this.runner = new JobRunner("backfills", _ -> listJobs(), queueRefresher, clock);
  }

  BackgroundTask createBackgroundTask() {
    return BackgroundTask.onEveryNode(
        "backfills",
        TIMEOUT_MILLIS,
        () -> {
          long delayMillis = runner.runDueSteps();
          return delayMillis == BackgroundTask.DONE
              ? TIMEOUT_MILLIS
              : Math.min(delayMillis, TIMEOUT_MILLIS);
        });
  }

  private List<Job> listJobs() {
    List<BulkActionState> backfills =
        jobs.listRunnableActions().stream()
            .filter(action -> action.definition().routesEvents())
            .filter(action ->
                takenOverIds.contains(action.id())
                    || action.nextStepAt() + TIMEOUT_MILLIS <= clock.millis())
            .toList();
    takenOverIds = backfills.stream().map(BulkActionState::id).collect(Collectors.toSet());
    return backfills.stream().map(jobs::toJob).toList();
  }
}
