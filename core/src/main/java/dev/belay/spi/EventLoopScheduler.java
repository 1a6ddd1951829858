package dev.belay.spi;

import dev.belay.internal.concurrent.MonotonicClock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * A single thread that runs tasks sequentially, with its timers and its clock. Tests supply a
 * virtual one.
 */
public interface EventLoopScheduler extends Executor, InstantSource {

  /** Runs {@code task} on the loop after at least {@code delayMillis}. Any thread may call it. */
  TimerHandle schedule(long delayMillis, Runnable task);

  /**
   * Returns the time on the {@link MonotonicClock}, plus this loop's own offset from the system
   * clock. A step of the system clock does not change the result.
   */
  default long getMonotonicMillis() {
    return millis() - System.currentTimeMillis() + MonotonicClock.getMillis();
  }

  /** Returns this loop with {@code epochMillis} as its clock. */
  default EventLoopScheduler withClock(LongSupplier epochMillis) {
    return new EventLoopScheduler() {
      @Override
      public TimerHandle schedule(long delayMillis, Runnable task) {
        return EventLoopScheduler.this.schedule(delayMillis, task);
      }

      @Override
      public void execute(Runnable task) {
        EventLoopScheduler.this.execute(task);
      }

      @Override
      public void executeInlineIfOnLoop(Runnable task) {
        EventLoopScheduler.this.executeInlineIfOnLoop(task);
      }

      @Override
      public long millis() {
        return epochMillis.getAsLong();
      }

      @Override
      public Instant instant() {
        return Instant.ofEpochMilli(millis());
      }
    };
  }

  /** A handle with which a scheduled task can be cancelled. */
  interface TimerHandle {
    /** Prevents the task from running, if it has not started. */
    void cancel();
  }

  /**
   * Like {@link #execute}, but may run {@code task} before returning if the caller is on the loop.
   */
  default void executeInlineIfOnLoop(Runnable task) {
    execute(task);
  }
}
