package dev.belay.internal.ingest;

import dev.belay.internal.ingest.source.RejectionResponder;
import dev.belay.internal.ingest.source.RequestRejectedException;
import dev.belay.internal.ingest.source.SourceDefinition;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Limits one source's requests that cannot be processed on the caller's thread: a bounded number
 * may be pending, and only one at a time may use a worker.
 */
final class SourceBulkhead {
  static final int MAX_PENDING = 256;

  /**
   * The limit for a sender that never retries. The memory budget and the sender's timeout also
   * bound its requests.
   */
  static final int NON_RETRYING_SENDER_MAX_PENDING = 4_096;

  private final Executor workerExecutor;
  private final AtomicInteger pendingCount = new AtomicInteger();

  /** Completes when the most recently queued step has ended. */
  private CompletableFuture<?> lastStepCompletion = CompletableFuture.completedFuture(null);

  SourceBulkhead(Executor workerExecutor) {
    this.workerExecutor = workerExecutor;
  }

  /**
   * Runs {@code task}, which may block, on a new virtual thread. The future fails with {@link
   * RequestRejectedException} if the source is at its limit.
   */
  <T> CompletableFuture<T> startThread(SourceDefinition.Sender sender, Supplier<T> task) {
    return startWithinLimit(
        sender, () -> CompletableFuture.supplyAsync(task, Thread::startVirtualThread));
  }

  /**
   * Calls {@code starter}, and counts the request against the source's limit until the returned
   * future completes. The future fails with {@link RequestRejectedException} if the source is at
   * its limit.
   */
  <T> CompletableFuture<T> startWithinLimit(
      SourceDefinition.Sender sender, Supplier<CompletableFuture<T>> starter) {
    int maxPending = sender.retries() ? MAX_PENDING : NON_RETRYING_SENDER_MAX_PENDING;
    if (pendingCount.incrementAndGet() > maxPending) {
      pendingCount.decrementAndGet();
      return CompletableFuture.failedFuture(
          new RequestRejectedException(RejectionResponder.OVERLOADED));
    }
    return starter.get().whenComplete((_, _) -> pendingCount.decrementAndGet());
  }

  /**
   * Runs the CPU-bound {@code step} on a worker after the source's earlier steps, and blocks until
   * it returns or throws.
   *
   * <p>Virtual threads are not time-sliced. If they ran the steps themselves, one source's backlog
   * would starve every other virtual thread.
   *
   * @throws RejectedExecutionException if the workers have shut down
   */
  <T> T runOnWorker(Supplier<T> step) {
    try {
      return enqueueStep(step).join();
    } catch (CompletionException exception) {
      throw exception.getCause() instanceof RuntimeException cause ? cause : exception;
    }
  }

  /**
   * Queues {@code step} behind the source's earlier steps. The completion of one step submits the
   * next, so the worker never waits for a virtual thread to resume.
   */
  synchronized <T> CompletableFuture<T> enqueueStep(Supplier<T> step) {
    CompletableFuture<T> result =
        lastStepCompletion.handleAsync((_, _) -> step.get(), workerExecutor);
    lastStepCompletion = result.handle((_, _) -> true);
    return result;
  }
}
