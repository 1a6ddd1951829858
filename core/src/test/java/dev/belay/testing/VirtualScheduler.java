package dev.belay.testing;

import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * A virtual clock that moves only in {@link #advance}, which runs every due task on the test's
 * thread.
 */
public final class VirtualScheduler implements InstantSource {
  private record ScheduledTask(long dueAtMillis, long sequence, Runnable task) {}

  private final PriorityQueue<ScheduledTask> tasks =
      new PriorityQueue<>(
          Comparator.comparingLong(ScheduledTask::dueAtMillis)
              .thenComparingLong(ScheduledTask::sequence));
  private long nowMillis = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
  private long nextSequence;
  private long clockOffsetMillis;

  /** Steps the wall clock. Timers are monotonic, so none fires earlier or later. */
  public void stepClock(Duration step) {
    clockOffsetMillis += step.toMillis();
  }

  public void schedule(long delayMillis, Runnable task) {
    tasks.add(new ScheduledTask(nowMillis + delayMillis, nextSequence++, task));
  }

  public void advance(Duration duration) {
    long endMillis = nowMillis + duration.toMillis();
    for (int sameInstantTaskCount = 0;
        !tasks.isEmpty() && tasks.peek().dueAtMillis() <= endMillis;
        sameInstantTaskCount++) {
      ScheduledTask nextTask = tasks.poll();
      sameInstantTaskCount = nextTask.dueAtMillis() > nowMillis ? 0 : sameInstantTaskCount;
      if (sameInstantTaskCount > 1_000_000) {
        throw new AssertionError("busy loop: tasks schedule further tasks without a delay");
      }
      nowMillis = nextTask.dueAtMillis();
      nextTask.task().run();
    }
    nowMillis = endMillis;
  }

  /**
   * Returns an event loop on this clock for one simulated process. Its tasks run only while {@code
   * isAlive} is true.
   */
  public EventLoopScheduler createLoop(BooleanSupplier isAlive) {
    return new EventLoopScheduler() {
      @Override
      public TimerHandle schedule(long delayMillis, Runnable task) {
        var cancelled = new AtomicBoolean();
        VirtualScheduler.this.schedule(
            delayMillis,
            () -> {
              if (isAlive.getAsBoolean() && !cancelled.get()) {
                task.run();
              }
            });
        return () -> cancelled.set(true);
      }

      @Override
      public void execute(Runnable task) {
        schedule(0, task);
      }

      @Override
      public Instant instant() {
        return VirtualScheduler.this.instant();
      }
    };
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(nowMillis + clockOffsetMillis);
  }
}
