package dev.belay.internal.retention;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.store.ingest.RejectionRepository;
import dev.belay.internal.store.retention.RetentionRepository;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.UUID;

/** Periodically deletes finished events, expired dedupe keys and idle ordering keys. */
public final class RetentionTask implements LifecycleComponent {
  /**
   * The minimum time that an ordering key's version and stage are retained after its last delivery.
   */
  private static final Duration MIN_ORDERING_KEY_RETENTION = Duration.ofDays(90);

  private static final long MIN_DELAY_MILLIS = 500;
  private static final long MAX_INITIAL_DELAY_MILLIS = 10_000;
  private static final double UNTHROTTLED_EXPIRED_RATIO = 0.25;
  private static final long DELAY_TO_WORK_RATIO = 9;
  private static final long MAX_DEDUPE_BATCH_DELAY_MILLIS = 5_000;
  private static final UUID INITIAL_KEY_CURSOR = new UUID(0, 0);

  private final RetentionRepository repository;
  private final RejectionRepository rejections;
  private final InstantSource clock;
  private final Runnable caughtUpListener;
  private volatile Duration retention;
  private volatile Duration dedupeWindow;

  private volatile long eventCursor;
  private volatile UUID dedupeKeyCursor = INITIAL_KEY_CURSOR;

  /** {@code caughtUpListener} runs each time that nothing remains to be deleted. */
  public RetentionTask(
      RetentionRepository repository,
      RejectionRepository rejections,
      InstantSource clock,
      Duration retention,
      Duration dedupeWindow,
      Runnable caughtUpListener) {
    this.repository = repository;
    this.rejections = rejections;
    this.clock = clock;
    this.caughtUpListener = caughtUpListener;
    this.retention = retention;
    this.dedupeWindow = dedupeWindow;
  }

  public void configure(Duration retention, Duration dedupeWindow) {
    this.retention = retention;
    this.dedupeWindow = dedupeWindow;
  }

  @Override
  public List<BackgroundTask> createBackgroundTasks() {
    return List.of(
        BackgroundTask.onLeaseHolder(
            "event-retention",
            computeDelayMillis(retention, MAX_INITIAL_DELAY_MILLIS),
            this::pruneEvents),
        BackgroundTask.onLeaseHolder(
            "dedupe-key-retention",
            computeDelayMillis(dedupeWindow, MAX_INITIAL_DELAY_MILLIS),
            this::pruneDedupeKeys));
  }

  /** Deletes one batch of expired rows, and returns the milliseconds until the next run. */
  private long pruneEvents() {
    long nowMillis = clock.millis();
    long cutoffMillis = nowMillis - retention.toMillis();
    eventCursor = repository.deleteExpiredEvents(eventCursor, cutoffMillis, nowMillis).orElse(0L);
    if (eventCursor > 0
        || repository.deleteFinishedSelections()
        || repository.deleteExpiredInboxRows(
            Math.min(cutoffMillis, nowMillis - dedupeWindow.toMillis()))
        || repository.deleteIdleOrderKeys(
            Math.min(cutoffMillis, nowMillis - MIN_ORDERING_KEY_RETENTION.toMillis()))) {
      return 0;
    }
    repository.deleteExpiredActionsAndPauses(cutoffMillis);
    repository.deleteUnusedReconciliations(nowMillis);
    Futures.await(rejections.deleteExpiredSecretOffers(clock.instant()));
    caughtUpListener.run();
    return computeDelayMillis(retention, Duration.ofMinutes(5).toMillis());
  }

  /**
   * Deletes one batch of expired dedupe keys, and returns the milliseconds until the next run. A
   * pass reads every key, so passes are rare. Batches are throttled in favor of ingestion, unless
   * the expired fraction of a batch reaches {@link #UNTHROTTLED_EXPIRED_RATIO}. Deduplication
   * ignores an expired key even before it is deleted.
   */
  private long pruneDedupeKeys() {
    long startMillis = clock.millis();
    RetentionRepository.DedupeBatchResult batchResult =
        repository.deleteExpiredDedupeKeys(dedupeKeyCursor, startMillis);
    UUID nextCursor = batchResult.nextCursor();
    if (nextCursor == null) {
      dedupeKeyCursor = INITIAL_KEY_CURSOR;
      return computeDelayMillis(dedupeWindow, Duration.ofHours(6).toMillis());
    }
    dedupeKeyCursor = nextCursor;
    return batchResult.expiredRatio() >= UNTHROTTLED_EXPIRED_RATIO
        ? 0
        : Math.clamp(
            DELAY_TO_WORK_RATIO * (clock.millis() - startMillis), 0, MAX_DEDUPE_BATCH_DELAY_MILLIS);
  }

  private static long computeDelayMillis(Duration retentionPeriod, long maxDelayMillis) {
    return Math.min(maxDelayMillis, Math.max(MIN_DELAY_MILLIS, retentionPeriod.toMillis() / 10));
  }
}
