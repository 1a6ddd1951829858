package dev.belay.test;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The clock of a {@link TestBelay}: the system's time, plus what the test has added to it. */
public final class TestClock implements InstantSource {
  private final OffsetClockScheduler loop;
  private final InstantSource engineClock;
  private final DeliveryWatcher watcher;

  TestClock(OffsetClockScheduler loop, InstantSource engineClock, DeliveryWatcher watcher) {
    this.engineClock = engineClock;
    this.loop = loop;
    this.watcher = watcher;
  }

  @Override
  public Instant instant() {
    return engineClock.instant();
  }

  /**
   * Advances the clock by {@code duration}, and fires Belay's timers. It stops at each retry on the
   * way, and waits for that attempt's result, so one call can run a whole retry schedule.
   *
   * @throws IllegalArgumentException if {@code duration} is negative
   */
  public void advance(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException(
          "duration is %s, but cannot be negative.".formatted(duration));
    }
    watcher.awaitDueAttempts();
    Duration remaining = duration;
    while (remaining.isPositive()) {
      Duration untilRetry =
          watcher
              .findNextDueTime()
              .map(dueAt -> Duration.ofMillis(Math.max(0, dueAt.toEpochMilli() - millis())))
              .orElse(remaining);
      Duration step = Collections.min(List.of(remaining, untilRetry));
      // On the loop, so that no task computes a delay before the step and schedules it afterwards.
      CompletableFuture.runAsync(() -> loop.advance(step), loop)
          .orTimeout(DeliveryWatcher.TIMEOUT.toSeconds(), TimeUnit.SECONDS)
          .join();
      remaining = remaining.minus(step);
      watcher.awaitDueAttempts();
    }
  }
}
