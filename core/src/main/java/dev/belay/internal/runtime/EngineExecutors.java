package dev.belay.internal.runtime;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.spi.EventLoopScheduler;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns the engine's thread pools and stops them in order. */
final class EngineExecutors implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EngineExecutors.class);

  final ExecutorService writer =
      Executors.newSingleThreadExecutor(DaemonThreads.createFactory("writer"));

  /** Runs CPU-intensive work, such as parsing large bodies and verifying public-key signatures. */
  final ExecutorService workers =
      Executors.newFixedThreadPool(
          Math.max(2, Runtime.getRuntime().availableProcessors()),
          DaemonThreads.createFactory("worker"));

  final ExecutorService readers =
      Executors.newFixedThreadPool(2, DaemonThreads.createFactory("reader"));

  private final ScheduledThreadPoolExecutor loopExecutor =
      new ScheduledThreadPoolExecutor(1, DaemonThreads.createFactory("loop"));

  /** Creates the default event loop, for an application that does not supply one. */
  EventLoopScheduler createEventLoop() {
    loopExecutor.setRemoveOnCancelPolicy(true);
    loopExecutor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    loopExecutor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    return new EventLoopScheduler() {
      @Override
      public TimerHandle schedule(long delayMillis, Runnable task) {
        var future =
            loopExecutor.schedule(() -> runAndLogFailure(task), delayMillis, TimeUnit.MILLISECONDS);
        return () -> future.cancel(false);
      }

      @Override
      public void execute(Runnable task) {
        schedule(0, task);
      }

      @Override
      public Instant instant() {
        return Instant.now();
      }

      @Override
      public long getMonotonicMillis() {
        return MonotonicClock.getMillis();
      }
    };
  }

  /**
   * Shuts down the pools. The writer stops after the workers and the readers, whose tasks may be
   * waiting for a write.
   */
  @Override
  public void close() {
    List.of(workers, readers, writer, loopExecutor).forEach(DaemonThreads::shutdownAndWait);
  }

  private static void runAndLogFailure(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException exception) {
      LOG.error("Event loop task failed.", exception);
    }
  }
}
