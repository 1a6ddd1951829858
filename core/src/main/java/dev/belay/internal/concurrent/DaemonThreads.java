package dev.belay.internal.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Creates named daemon threads, which never keep the JVM alive, and stops their executors. */
public final class DaemonThreads {
  private static final int SHUTDOWN_TIMEOUT_SECONDS = 10;

  private DaemonThreads() {}

  public static ThreadFactory createFactory(String name) {
    return Thread.ofPlatform().name("belay-" + name + "-", 1).daemon().factory();
  }

  /**
   * Submits {@code task}. Returns false if {@code executor} rejects it because it is shutting down.
   */
  public static boolean tryExecute(Executor executor, Runnable task) {
    try {
      executor.execute(task);
      return true;
    } catch (RejectedExecutionException exception) {
      return false;
    }
  }

  /**
   * Shuts down {@code executor}, and waits up to {@code SHUTDOWN_TIMEOUT_SECONDS} for its tasks.
   */
  public static void shutdownAndWait(ExecutorService executor) {
    executor.shutdown();
    try {
      executor.awaitTermination(SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException exception) {
      Thread.currentThread().interrupt();
    }
  }
}
