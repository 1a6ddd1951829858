package dev.belay.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.model.Rate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JobRunnerTest {
  private static final Rate HOURLY = new Rate(1, Duration.ofHours(1));
  private static final int MAX_JOBS_PER_PASS = 3;

  private final List<Job> jobs = new ArrayList<>();
  private final List<Job.Pacing> pacings = new ArrayList<>();
  private final List<String> refreshedQueues = new ArrayList<>();
  private long nowMillis = 1_000_000_000;
  private int failureCount;
  private final JobRunner runner =
      new JobRunner(
          "test",
          failedJobCount -> jobs.stream().limit(MAX_JOBS_PER_PASS + failedJobCount).toList(),
          queueName -> CompletableFuture.completedFuture(refreshedQueues.add(queueName)),
          () -> Instant.ofEpochMilli(nowMillis));

  @Test
  void runDueStepsReturnsDoneButBackgroundTaskKeepsPollingWithoutJobs() {
    assertThat(runner.runDueSteps()).isEqualTo(BackgroundTask.DONE);
    assertThat(runner.createBackgroundTask().runStep()).isEqualTo(1_000);
  }

  @Test
  void rateDeterminesSizeAndDelayOfStep() {
    addJob("unlimited", 0, null);
    addJob("fast", 0, new Rate(500, Duration.ofSeconds(1)));
    addJob("slow", 0, HOURLY);

    assertThat(runner.runDueSteps()).isZero();
    assertThat(pacings)
        .containsExactly(
            new Job.Pacing(1_000, 0), new Job.Pacing(50, 100), new Job.Pacing(1, 3_600_000));
    assertThat(refreshedQueues).containsExactly("unlimited", "fast", "slow");
  }

  @Test
  void jobWaitsForStoredDueTimeWhileRunnerPollsForNewJobs() {
    addJob("slow", nowMillis + 60_000, HOURLY);

    assertThat(runner.runDueSteps()).isEqualTo(60_000);
    assertThat(runner.createBackgroundTask().runStep()).isEqualTo(1_000);
    assertThat(refreshedQueues).isEmpty();
    nowMillis += 60_000;
    runner.runDueSteps();
    assertThat(refreshedQueues).containsExactly("slow");
  }

  @Test
  void jobIsDueAfterClockWasSetBack() {
    addJob("slow", nowMillis + Duration.ofDays(1).toMillis(), HOURLY);

    runner.runDueSteps();
    assertThat(refreshedQueues).containsExactly("slow");
  }

  @Test
  void failingJobIsRetriedAfterDelayAndDoesNotBlockOthers() {
    jobs.add(createFailingJob("failing"));
    addJob("healthy", 0, null);

    assertThat(runner.runDueSteps()).isZero();
    assertThat(runner.runDueSteps()).isZero();
    assertThat(refreshedQueues).containsExactly("healthy", "healthy");
    assertThat(failureCount).isEqualTo(1);
    nowMillis += 1_000;
    runner.runDueSteps();
    assertThat(failureCount).isEqualTo(2);
  }

  @Test
  void failingJobsBeyondLoadLimitDoNotBlockOthers() {
    for (int i = 0; i < 2 * MAX_JOBS_PER_PASS; i++) {
      jobs.add(createFailingJob("failing" + i));
    }
    addJob("healthy", 0, null);

    runner.runDueSteps();
    runner.runDueSteps();
    runner.runDueSteps();
    assertThat(refreshedQueues).containsExactly("healthy");
  }

  @Test
  void runStepIfDuePropagatesStepFailure() {
    assertThatThrownBy(() -> runner.runStepIfDue(createFailingJob("failing")))
        .hasMessage("injected failure");
  }

  /** Adds a job whose step records its pacing and returns {@code id} as the queue to refresh. */
  private void addJob(String id, long dueAtMillis, Rate rate) {
    jobs.add(
        new Job(
            id,
            dueAtMillis,
            rate,
            pacing -> {
              pacings.add(pacing);
              return List.of(id);
            }));
  }

  private Job createFailingJob(String id) {
    return new Job(
        id,
        0,
        null,
        _ -> {
          failureCount++;
          throw new IllegalStateException("injected failure");
        });
  }
}
