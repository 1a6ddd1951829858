package dev.belay.internal.relay;

import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.store.delivery.ClockRepair;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Schedules background tasks in a process that has no background threads. They run only within
 * {@link #runNextDueTask}, and need no lease.
 */
final class CallerRunsScheduler {
  private record ScheduledStep(BackgroundTask task, long scheduledAtMillis, long dueAtMillis) {
    /** Also returns true if the clock has stepped back since the step was scheduled. */
    boolean isDue(long nowMillis) {
      return nowMillis >= dueAtMillis
          || nowMillis + ClockRepair.TOLERANCE_MILLIS < scheduledAtMillis;
    }
  }

  private final InstantSource clock;
  private final Queue<ScheduledStep> steps =
      new PriorityQueue<>(Comparator.comparingLong(ScheduledStep::dueAtMillis));

  CallerRunsScheduler(InstantSource clock) {
    this.clock = clock;
  }

  /** Makes {@code task} due immediately, because an instance may exit before a delay ends. */
  synchronized void schedule(BackgroundTask task) {
    steps.add(new ScheduledStep(task, Long.MIN_VALUE, Long.MIN_VALUE));
  }

  /** Runs one step of a due task on the calling thread. Returns false if none is due. */
  synchronized boolean runNextDueTask() {
    ScheduledStep step = steps.peek();
    if (step == null || !step.isDue(clock.millis())) {
      return false;
    }
    steps.remove();
    long delayMillis = step.task().runStep();
    if (delayMillis != BackgroundTask.DONE) {
      long nowMillis = clock.millis();
      steps.add(new ScheduledStep(step.task(), nowMillis, nowMillis + delayMillis));
    }
    return true;
  }
}
