package dev.belay.internal.dispatch.attempt;

import dev.belay.internal.concurrent.DaemonThreads;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/**
 * Limits how many threads of a shared executor its tasks use. Each task is submitted separately, so
 * the executor's other tasks can run in between.
 */
final class BoundedExecutor implements Executor {
  private final Executor delegate;
  private final Queue<Runnable> pendingTasks = new ConcurrentLinkedQueue<>();
  private final Semaphore permits;

  BoundedExecutor(Executor delegate, int maxConcurrency) {
    this.delegate = delegate;
    this.permits = new Semaphore(maxConcurrency);
  }

  @Override
  public void execute(Runnable task) {
    pendingTasks.add(task);
    scheduleNextTask();
  }

  private void scheduleNextTask() {
    if (!pendingTasks.isEmpty() && permits.tryAcquire()) {
      DaemonThreads.tryExecute(delegate, this::runNextTask);
    }
  }

  private void runNextTask() {
    try {
      Optional.ofNullable(pendingTasks.poll()).ifPresent(Runnable::run);
    } finally {
      permits.release();
      scheduleNextTask();
    }
  }
}
