package dev.belay.internal.job;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.model.LedgerException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the jobs that are stored in one table, round-robin, one due step at a time. A job's progress
 * is only in the database, so any node or scheduled cloud function can continue it. Thread-safe.
 */
public final class JobRunner {
  private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
  private static final long POLL_INTERVAL_MILLIS = 1_000;
  private static final long RETRY_DELAY_MILLIS = 1_000;

  private final String name;
  private final IntFunction<List<Job>> jobLoader;
  private final Function<String, CompletableFuture<?>> queueRefresher;
  private final InstantSource clock;
  private final Map<String, Long> retryAtMillisById = new ConcurrentHashMap<>();

  /**
   * Creates a runner.
   *
   * @param name identifies the runner in logs and thread names
   * @param jobLoader reads the unfinished jobs, except those whose start is deferred. It receives
   *     the number of jobs that have failed, and must add that to any limit on its result, so that
   *     they cannot crowd out the others.
   * @param queueRefresher makes the named queue reload its deliveries
   */
  public JobRunner(
      String name,
      IntFunction<List<Job>> jobLoader,
      Function<String, CompletableFuture<?>> queueRefresher,
      InstantSource clock) {
    this.name = name;
    this.jobLoader = jobLoader;
    this.queueRefresher = queueRefresher;
    this.clock = clock;
  }

  /** Returns the task that continues all jobs, including those that another process started. */
  public BackgroundTask createBackgroundTask() {
    return BackgroundTask.onLeaseHolder(
        name,
        POLL_INTERVAL_MILLIS,
        () -> {
          long delayMillis = runDueSteps();
          return delayMillis == BackgroundTask.DONE
              ? POLL_INTERVAL_MILLIS
              : Math.min(delayMillis, POLL_INTERVAL_MILLIS);
        });
  }

  /**
   * Runs one step of each job that is due. A job that fails is retried later, and does not delay
   * the others. Returns the milliseconds until the next call, or {@link BackgroundTask#DONE} if
   * there are no jobs.
   */
  public long runDueSteps() {
    List<Job> jobs = jobLoader.apply(retryAtMillisById.size());
    retryAtMillisById.keySet().retainAll(jobs.stream().map(Job::id).toList());
    return jobs.stream().mapToLong(this::runStepOrScheduleRetry).min().orElse(BackgroundTask.DONE);
  }

  /**
   * Runs one step of {@code job} if it is due, and throws if the step fails. Returns the
   * milliseconds until the job is due, or zero if a step ran, in which case the caller must reload
   * the job to get its new due time.
   */
  public long runStepIfDue(Job job) {
    Job.Pacing pacing = Job.Pacing.of(job.rate());
    long remainingMillis =
        computeRemainingMillis(
            job.dueAtMillis(), Math.max(pacing.delayMillis(), Job.MAX_POLL_DELAY_MILLIS));
    if (remainingMillis == 0) {
      job.step().run(pacing).stream().map(queueRefresher).toList().forEach(Futures::await);
    }
    return remainingMillis;
  }

  private long runStepOrScheduleRetry(Job job) {
    long remainingMillis =
        computeRemainingMillis(retryAtMillisById.getOrDefault(job.id(), 0L), RETRY_DELAY_MILLIS);
    if (remainingMillis > 0) {
      return remainingMillis;
    }
    try {
      return runStepIfDue(job);
    } catch (LedgerException exception) {
      LOG.debug(
          "A job will be retried, because the database is unavailable: task={} job={}",
          name,
          job.id(),
          exception);
    } catch (RuntimeException | Error failure) {
      LOG.error("A job failed and will be retried: task={} job={}", name, job.id(), failure);
    }
    retryAtMillisById.put(job.id(), clock.millis() + RETRY_DELAY_MILLIS);
    return RETRY_DELAY_MILLIS;
  }

  /**
   * Returns the milliseconds until {@code dueAtMillis}, or zero if that time has passed. Also
   * returns zero if the wait exceeds twice {@code delayMillis}, which means that the clock was set
   * back.
   */
  private long computeRemainingMillis(long dueAtMillis, long delayMillis) {
    long remainingMillis = dueAtMillis - clock.millis();
    return remainingMillis > 0 && remainingMillis <= 2 * delayMillis ? remainingMillis : 0;
  }
}
