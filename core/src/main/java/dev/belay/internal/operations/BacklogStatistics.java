package dev.belay.internal.operations;

import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BacklogRepository;
import dev.belay.internal.store.operations.BacklogRepository.KeyQueueCount;
import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.internal.store.operations.QueueSample;
import dev.belay.model.operations.DeadLetterGroup;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Provides backlog counts for the status API, metrics and alerts.
 *
 * <p>Stored counters would slow down every commit, so the rows are counted instead. A small backlog
 * is counted on request. A large backlog is counted in the background, using a bounded fraction of
 * one CPU core. Background counts can be minutes old, so alerts use {@link #sampleQueues}, whose
 * counts are capped but always current.
 */
public final class BacklogStatistics {
  /**
   * The largest backlog, in open deliveries, that is counted on each request instead of in the
   * background.
   */
  static final int MAX_SYNCHRONOUS_COUNT = 50_000;

  private static final long REFRESH_INTERVAL_MILLIS = 2_000;
  private static final long MAX_SNAPSHOT_AGE_MILLIS = 600_000;

  /**
   * A snapshot expires after the time that it took to compute, multiplied by this factor if counts
   * were requested within {@code ACTIVE_WINDOW_MILLIS}, or else by {@code
   * IDLE_SNAPSHOT_AGE_FACTOR}.
   */
  private static final int ACTIVE_SNAPSHOT_AGE_FACTOR = 10;

  private static final int IDLE_SNAPSHOT_AGE_FACTOR = 50;
  private static final long ACTIVE_WINDOW_MILLIS = 60_000;

  private record Snapshot(
      List<QueueCounts> queueCounts,
      List<DeadLetterGroup> deadLetterGroups,
      AtomicReference<@Nullable List<DeadLetterGroup>> deadLetterGroupsByCode,
      List<KeyQueueCount> keyQueueCounts,
      long finishedErasureCount,
      long createdAtMillis,
      long durationMillis) {}

  private final BacklogRepository repository;
  private final InstantSource clock;
  private volatile @Nullable Snapshot latestSnapshot;
  private volatile @Nullable List<QueueCounts> cachedQueueCounts;
  private volatile long lastRequestMillis;

  public BacklogStatistics(StoreContext store) {
    this.repository = new BacklogRepository(store);
    this.clock = store.clock();
  }

  /** Returns the counts of each queue that has open deliveries. Blocks. */
  public List<QueueCounts> readQueueCounts() {
    return readFromSnapshotOrQuery(repository::countByQueue, Snapshot::queueCounts);
  }

  /** Returns the dead letters grouped by destination and cause, the largest group first. Blocks. */
  public List<DeadLetterGroup> readDeadLetterGroups() {
    return readFromSnapshotOrQuery(repository::countDeadLettersByCause, Snapshot::deadLetterGroups);
  }

  /**
   * See {@link BacklogRepository#countDeadLettersByCode}. A snapshot counts these on first use.
   * Blocks.
   */
  public List<DeadLetterGroup> readDeadLetterGroupsByCode() {
    return readFromSnapshotOrQuery(
        repository::countDeadLettersByCode,
        snapshot ->
            Objects.requireNonNull(
                snapshot
                    .deadLetterGroupsByCode()
                    .updateAndGet(
                        groups -> groups != null ? groups : repository.countDeadLettersByCode())));
  }

  /**
   * Returns the ordering keys that have held deliveries, with their counts, largest count first.
   * Blocks.
   */
  public List<KeyQueueCount> readKeyQueueCounts() {
    return readFromSnapshotOrQuery(repository::countHeldByKey, Snapshot::keyQueueCounts);
  }

  /**
   * Returns a current sample of each queue, sorted by name. Each count stops at {@code maxCount}.
   * Blocks.
   */
  public List<QueueSample> sampleQueues(Collection<String> queueNames, long maxCount) {
    return repository.sampleQueues(queueNames, maxCount);
  }

  /** Counts each destination's held deliveries now, up to {@code maxCount}. Blocks. */
  public Map<String, Long> sampleHeldCounts(Collection<String> destinationNames, long maxCount) {
    return repository.countHeldDeliveries(destinationNames, maxCount);
  }

  /**
   * Returns the counts of the last {@link #refresh}, or an empty list before the first. Does not
   * block.
   */
  public List<QueueCounts> getCachedQueueCounts() {
    return Objects.requireNonNullElse(cachedQueueCounts, List.of());
  }

  public boolean hasCachedQueueCounts() {
    return cachedQueueCounts != null;
  }

  /** Updates the cached counts, and returns the milliseconds until the next call. */
  public long refresh() {
    int ageFactor =
        clock.millis() - lastRequestMillis < ACTIVE_WINDOW_MILLIS
            ? ACTIVE_SNAPSHOT_AGE_FACTOR
            : IDLE_SNAPSHOT_AGE_FACTOR;
    Snapshot snapshot = latestSnapshot;
    long maxAgeMillis =
        snapshot == null
            ? 0
            : Math.min(MAX_SNAPSHOT_AGE_MILLIS, ageFactor * snapshot.durationMillis());
    cachedQueueCounts =
        loadSnapshotIfBacklogIsLarge(maxAgeMillis)
            .map(Snapshot::queueCounts)
            .orElseGet(repository::countByQueue);
    return REFRESH_INTERVAL_MILLIS;
  }

  private <T> T readFromSnapshotOrQuery(Supplier<T> query, Function<Snapshot, T> snapshotAccessor) {
    lastRequestMillis = clock.millis();
    return loadSnapshotIfBacklogIsLarge(MAX_SNAPSHOT_AGE_MILLIS)
        .map(snapshotAccessor)
        .orElseGet(query);
  }

  /**
   * Returns a snapshot younger than {@code maxAgeMillis}, computing a new one if necessary, or
   * empty if the backlog is small. An erasure on any node outdates the snapshot, which has
   * dead-letter reasons and ordering keys.
   */
  private Optional<Snapshot> loadSnapshotIfBacklogIsLarge(long maxAgeMillis) {
    if (!repository.hasMoreOpenDeliveriesThan(MAX_SYNCHRONOUS_COUNT)) {
      latestSnapshot = null;
      return Optional.empty();
    }
    Snapshot snapshot = latestSnapshot;
    return Optional.of(
        snapshot == null
                || clock.millis() - snapshot.createdAtMillis() >= maxAgeMillis
                || snapshot.finishedErasureCount() != repository.countFinishedErasures()
            ? replaceSnapshot(snapshot)
            : snapshot);
  }

  /**
   * Computes a new snapshot, unless another thread has already replaced {@code outdatedSnapshot}.
   * Concurrent callers therefore share one count.
   */
  private synchronized Snapshot replaceSnapshot(@Nullable Snapshot outdatedSnapshot) {
    Snapshot snapshot = latestSnapshot;
    if (snapshot == null || snapshot.equals(outdatedSnapshot)) {
      long startNanos = System.nanoTime();
      long finishedErasureCount = repository.countFinishedErasures();
      snapshot =
          new Snapshot(
              repository.countByQueue(),
              repository.countDeadLettersByCause(),
              new AtomicReference<>(),
              repository.countHeldByKey(),
              finishedErasureCount,
              clock.millis(),
              (System.nanoTime() - startNanos) / 1_000_000);
      latestSnapshot = snapshot;
    }
    return snapshot;
  }
}
