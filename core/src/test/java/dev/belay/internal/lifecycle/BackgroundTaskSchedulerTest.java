package dev.belay.internal.lifecycle;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BackgroundTaskSchedulerTest {
  private final OffsetClockScheduler clock = new OffsetClockScheduler();
  private final AtomicBoolean holdsLease = new AtomicBoolean();
  private final AtomicInteger leaseCheckCount = new AtomicInteger();
  private final AtomicInteger stepCount = new AtomicInteger();
  private final BackgroundTaskScheduler scheduler =
      new BackgroundTaskScheduler(
          clock,
          () -> {
            leaseCheckCount.incrementAndGet();
            return holdsLease.get();
          });

  @AfterEach
  void closeScheduler() {
    try (clock) {
      scheduler.close();
    }
  }

  private void advanceClockUntil(BooleanSupplier condition) {
    waitUntilAsserted(() -> {
      clock.advance(Duration.ofSeconds(1));
      assertThat(condition.getAsBoolean()).isTrue();
    });
  }

  @Test
  void blockedTasksDelayNoOtherTask() throws InterruptedException {
    int taskCount = 50;
    var allStarted = new CountDownLatch(taskCount);
    var release = new CompletableFuture<Long>();
    for (int i = 0; i < taskCount; i++) {
      scheduler.schedule(
          BackgroundTask.onEveryNode(
              "blocked",
              0,
              () -> {
                allStarted.countDown();
                return release.join();
              }));
    }
    allStarted.await();
    release.complete(BackgroundTask.DONE);
  }

  @Test
  void stepIsRetriedAfterExceptionAndAfterError() {
    scheduler.schedule(
        BackgroundTask.onEveryNode(
            "failing",
            0,
            () ->
                switch (stepCount.incrementAndGet()) {
                  case 1 -> throw new IllegalStateException("injected");
                  case 2 -> throw new StackOverflowError("injected");
                  default -> BackgroundTask.DONE;
                }));

    advanceClockUntil(() -> stepCount.get() == 3);
  }

  @Test
  void singleNodeTaskWaitsForLease() {
    scheduler.schedule(
        BackgroundTask.onLeaseHolder(
            "leased",
            0,
            () -> {
              stepCount.incrementAndGet();
              return BackgroundTask.DONE;
            }));
    advanceClockUntil(() -> leaseCheckCount.get() >= 2);
    assertThat(stepCount).hasValue(0);

    holdsLease.set(true);
    advanceClockUntil(() -> stepCount.get() == 1);
  }
}
