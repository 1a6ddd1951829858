package dev.belay.server.console;

import dev.belay.internal.concurrent.Futures;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.server.http.BlockingExecutor;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs dry runs in the background and caches each result until it is read. Counting millions of
 * deliveries, or searching their bodies, takes longer than a page request should, so the page polls
 * for the result.
 */
final class DryRunCache {
  private static final int MAX_CONCURRENCY = 2;

  /** An incremental dry run stops when no page has polled it for this long. */
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(15);

  /**
   * Runs each eviction 5 seconds after its dry run completes. A result that is still unread by then
   * has an outdated count.
   */
  private static final Executor EVICTION_EXECUTOR =
      CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS);

  private final Function<BulkActionRequest, BulkAction> dryRunner;
  private final Duration waitTimeout;
  private final Map<BulkActionRequest, DryRun> runsByRequest = new ConcurrentHashMap<>();
  private final BlockingExecutor executor = new BlockingExecutor("dry-run", MAX_CONCURRENCY);

  DryRunCache(Function<BulkActionRequest, BulkAction> dryRunner, Duration waitTimeout) {
    this.dryRunner = dryRunner;
    this.waitTimeout = waitTimeout;
  }

  /**
   * Starts the dry run unless it is cached, and waits up to {@code waitTimeout} for its result. If
   * it is still running, returns its latest partial result, which has a {@link BulkAction#phase},
   * or else empty.
   */
  Optional<BulkAction> pollResult(BulkActionRequest request) {
    DryRun run = runsByRequest.computeIfAbsent(request, DryRun::new);
    run.lastPollNanos = System.nanoTime();
    CompletableFuture<Optional<BulkAction>> timedFuture =
        run.future
            .copy()
            .completeOnTimeout(Optional.empty(), waitTimeout.toMillis(), TimeUnit.MILLISECONDS);
    boolean isRunning = false;
    try {
      Optional<BulkAction> action = Futures.await(timedFuture);
      isRunning = action.isEmpty();
      return isRunning ? Optional.ofNullable(run.partialResult) : action;
    } finally {
      if (!isRunning) {
        runsByRequest.remove(request, run);
      }
    }
  }

  private final class DryRun {
    volatile long lastPollNanos = System.nanoTime();
    volatile @Nullable BulkAction partialResult;
    final CompletableFuture<Optional<BulkAction>> future;

    DryRun(BulkActionRequest request) {
      future = executor.supplyAsync(() -> Optional.of(runWhilePolled(request)));
      var _ =
          future.whenCompleteAsync(
              (_, _) -> runsByRequest.remove(request, this), EVICTION_EXECUTOR);
    }

    private BulkAction runWhilePolled(BulkActionRequest request) {
      BulkAction result = dryRunner.apply(request);
      while (result.phase() != null && System.nanoTime() - lastPollNanos < POLL_TIMEOUT.toNanos()) {
        partialResult = result;
        result = dryRunner.apply(request.withPreview(result.preview()));
      }
      return result;
    }
  }
}
