package dev.belay.server.http;

import dev.belay.internal.access.Actor;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Runs blocking tasks on virtual threads, a limited number at a time. Each route group has its own
 * instance, so that slow requests of one group never delay another.
 */
public final class BlockingExecutor {
  /** The {@code runPermits} of the executor that is running the current task. */
  private static final ScopedValue<Semaphore> CURRENT_RUN_PERMITS = ScopedValue.newInstance();

  private final ThreadFactory threadFactory;
  private final Semaphore runPermits;
  private final Semaphore pendingPermits;

  public BlockingExecutor(String name, int maxConcurrency) {
    this(name, maxConcurrency, Integer.MAX_VALUE);
  }

  /** Creates an executor that rejects a task while {@code maxPendingCount} tasks are unfinished. */
  public BlockingExecutor(String name, int maxConcurrency, int maxPendingCount) {
    this.threadFactory = Thread.ofVirtual().name("belay-" + name + "-", 1).factory();
    this.runPermits = new Semaphore(maxConcurrency, true);
    this.pendingPermits = new Semaphore(maxPendingCount);
  }

  /**
   * Calls {@code attempt} until it returns a value, at most {@code maxAttempts} times. A task that
   * calls this releases its permit during each {@code interval}, so it delays no other task.
   */
  public static <T> Optional<T> pollUntilPresent(
      int maxAttempts, Duration interval, Supplier<Optional<T>> attempt) {
    Optional<T> result = attempt.get();
    for (int attemptCount = 1; result.isEmpty() && attemptCount < maxAttempts; attemptCount++) {
      callWithoutPermit(() -> {
        LockSupport.parkNanos(interval.toNanos());
        return true;
      });
      result = attempt.get();
    }
    return result;
  }

  /**
   * Calls {@code work}, which must limit its own concurrency. A task that calls this releases its
   * permit meanwhile, so it delays no other task.
   */
  public static <T> T callWithoutPermit(Supplier<T> work) {
    Semaphore permits =
        CURRENT_RUN_PERMITS.isBound() ? CURRENT_RUN_PERMITS.get() : new Semaphore(0);
    permits.release();
    try {
      return work.get();
    } finally {
      permits.acquireUninterruptibly();
    }
  }

  /** Like {@link #supplyAsync}, but completes on the calling event loop. */
  public <T> Future<T> submit(Supplier<T> task) {
    return Future.fromCompletionStage(supplyAsync(task), Vertx.currentContext());
  }

  /**
   * Starts {@code task}, on behalf of the current {@link Actor}.
   *
   * @throws HttpStatusException if too many tasks are unfinished
   */
  public <T> CompletableFuture<T> supplyAsync(Supplier<T> task) {
    if (!pendingPermits.tryAcquire()) {
      throw new HttpStatusException(ErrorType.UNAVAILABLE, "too many requests are in progress");
    }
    Actor actor = Actor.getCurrent();
    return CompletableFuture.supplyAsync(
        () -> actor.call(() -> callWithPermit(task)),
        runnable -> threadFactory.newThread(runnable).start());
  }

  private <T> T callWithPermit(Supplier<T> task) {
    runPermits.acquireUninterruptibly();
    try {
      return ScopedValue.where(CURRENT_RUN_PERMITS, runPermits).call(task::get);
    } finally {
      runPermits.release();
      pendingPermits.release();
    }
  }
}
