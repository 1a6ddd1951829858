package dev.belay.internal.lifecycle;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.spi.EventLoopScheduler;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/**
 * Runs each step of a {@link BackgroundTask} on its own virtual thread, so that a blocked task
 * delays no other. The delays between steps are timers of the event loop, so they follow its clock.
 */
public final class BackgroundTaskScheduler implements AutoCloseable {
  private static final long LEASE_POLL_INTERVAL_MILLIS = 500;

  private final EventLoopScheduler loop;
  private final BooleanSupplier holdsMaintenanceLease;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  public BackgroundTaskScheduler(EventLoopScheduler loop, BooleanSupplier holdsMaintenanceLease) {
    this.loop = loop;
    this.holdsMaintenanceLease = holdsMaintenanceLease;
  }

  /** Runs {@code task} until it is done or this scheduler is closed. */
  public void schedule(BackgroundTask task) {
    scheduleStep(task, task.initialDelayMillis());
  }

  /** Starts no further step, and waits for the running ones. */
  @Override
  public void close() {
    DaemonThreads.shutdownAndWait(executor);
  }

  private void scheduleStep(BackgroundTask task, long delayMillis) {
    Runnable startStep = () -> DaemonThreads.tryExecute(executor, () -> runStep(task));
    if (delayMillis > 0) {
      loop.schedule(delayMillis, startStep);
    } else {
      startStep.run();
    }
  }

  private void runStep(BackgroundTask task) {
    Thread.currentThread().setName("belay-" + task.name());
    long delayMillis =
        task.requiresLease() && !holdsMaintenanceLease.getAsBoolean()
            ? LEASE_POLL_INTERVAL_MILLIS
            : task.runStep();
    if (delayMillis != BackgroundTask.DONE && !executor.isShutdown()) {
      scheduleStep(task, delayMillis);
    }
  }
}
