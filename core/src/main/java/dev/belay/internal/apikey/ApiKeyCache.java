package dev.belay.internal.apikey;

import dev.belay.internal.access.ApiKey;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of the active API keys, so that checking a key needs no query. It is reloaded only
 * while keys are in use, by one query at a time. Thread-safe.
 */
final class ApiKeyCache {
  /**
   * An older snapshot authenticates nothing. This bounds how long a revoked key works on another
   * node.
   */
  static final long MAX_AGE_MILLIS = 900;

  /**
   * An older snapshot is reloaded in the background, so that steady traffic never waits for a
   * query.
   */
  static final long RELOAD_AGE_MILLIS = 400;

  /** Bounds the queries that unknown tokens can cause. */
  private static final long MIN_RELOAD_INTERVAL_MILLIS = 50;

  /**
   * @param startMillis when the query started, so the snapshot has every change up to that time
   */
  private record Snapshot(long startMillis, Map<UUID, ApiKey> keysByHash) {}

  private final Supplier<CompletableFuture<Map<UUID, ApiKey>>> loader;
  private final LongSupplier monotonicMillis;
  private volatile @Nullable Snapshot snapshot;
  private volatile long invalidatedMillis = Long.MIN_VALUE;

  /**
   * The latest reload that has started, and the one that waits for it. Both are guarded by this.
   */
  private CompletableFuture<Snapshot> startedReload =
      CompletableFuture.completedFuture(new Snapshot(0, Map.of()));

  private @Nullable CompletableFuture<Snapshot> queuedReload;
  private volatile long lastStartMillis;

  ApiKeyCache(Supplier<CompletableFuture<Map<UUID, ApiKey>>> loader, LongSupplier monotonicMillis) {
    this.loader = loader;
    this.monotonicMillis = monotonicMillis;
    this.lastStartMillis = monotonicMillis.getAsLong() - MAX_AGE_MILLIS;
  }

  /**
   * Applies {@code finder} to a recent snapshot. A key that it lacks is looked up again in a
   * snapshot that starts after this call, because another node may have just created it.
   */
  CompletableFuture<Optional<ApiKey>> findKey(
      Function<Map<UUID, ApiKey>, Optional<ApiKey>> finder) {
    Snapshot current = snapshot;
    long nowMillis = monotonicMillis.getAsLong();
    if (current != null
        && current.startMillis() > invalidatedMillis
        && nowMillis - current.startMillis() < MAX_AGE_MILLIS) {
      Optional<ApiKey> key = finder.apply(current.keysByHash());
      if (key.isPresent()) {
        if (nowMillis - lastStartMillis >= RELOAD_AGE_MILLIS) {
          var _ = requestReload();
        }
        return CompletableFuture.completedFuture(key);
      }
    }
    return requestReload().thenApply(loaded -> finder.apply(loaded.keysByHash()));
  }

  /** Applies {@code finder} to the latest snapshot, however old it is. */
  Optional<ApiKey> findKeyIgnoringAge(Function<Map<UUID, ApiKey>, Optional<ApiKey>> finder) {
    return Optional.ofNullable(snapshot).flatMap(current -> finder.apply(current.keysByHash()));
  }

  /**
   * Stops using the snapshots that have started so far, so that a change holds on this node at
   * once.
   */
  void invalidate() {
    invalidatedMillis = monotonicMillis.getAsLong();
  }

  /** Returns the result of a query that starts no earlier than this call. */
  private synchronized CompletableFuture<Snapshot> requestReload() {
    if (queuedReload != null) {
      return queuedReload;
    }
    var reload = new CompletableFuture<Snapshot>();
    queuedReload = reload;
    long delayMillis = lastStartMillis + MIN_RELOAD_INTERVAL_MILLIS - monotonicMillis.getAsLong();
    Executor executor =
        delayMillis > 0
            ? CompletableFuture.delayedExecutor(delayMillis, TimeUnit.MILLISECONDS, Runnable::run)
            : Runnable::run;
    var _ = startedReload.whenCompleteAsync((_, _) -> startReload(reload), executor);
    return reload;
  }

  private synchronized void startReload(CompletableFuture<Snapshot> reload) {
    long startMillis = monotonicMillis.getAsLong();
    lastStartMillis = startMillis;
    startedReload = reload;
    queuedReload = null;
    var _ =
        loader
            .get()
            .whenComplete((keysByHash, failure) -> {
              if (failure != null) {
                reload.completeExceptionally(failure);
              } else {
                var loaded = new Snapshot(startMillis, keysByHash);
                snapshot = loaded;
                reload.complete(loaded);
              }
            });
  }
}
