package dev.belay.internal.operations;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Limits background work to a share of the elapsed time while events are being ingested. It uses
 * real time, since that is what a webhook waits for. Thread-safe.
 */
final class IngestionPacer {
  /** A short step delays a webhook by less than a commit does, so it may take 20% of the time. */
  private static final int DELAY_TO_WORK_RATIO = 4;

  /** A longer block of the writer would raise the p99, unless it takes under 1% of the time. */
  private static final int DELAY_TO_BLOCKED_RATIO = 150;

  private static final long MAX_DELAY_NANOS = Duration.ofSeconds(10).toNanos();

  /** A caller may have other jobs to run, so it never waits longer than this at once. */
  private static final long MAX_WAIT_NANOS = Duration.ofMillis(50).toNanos();

  /** Ingestion counts as active for this long after a new event was seen. */
  private static final long ACTIVE_PERIOD_NANOS = Duration.ofSeconds(1).toNanos();

  private final LongSupplier lastSeqReader;
  private long lastSeq;
  private long activeUntilNanos = System.nanoTime();
  private long nextStepNanos = activeUntilNanos;

  /** {@code lastSeqReader} returns the sequence number of the newest event, and may block. */
  IngestionPacer(LongSupplier lastSeqReader) {
    this.lastSeqReader = lastSeqReader;
  }

  /** Waits briefly, and returns whether the next step may start. */
  boolean awaitNextStep() {
    long remainingNanos = computeRemainingNanos();
    LockSupport.parkNanos(Math.min(remainingNanos, MAX_WAIT_NANOS));
    return remainingNanos <= MAX_WAIT_NANOS;
  }

  /**
   * Records a step that began at the {@link System#nanoTime} {@code startNanos}.
   *
   * @param blockedNanos for how long it blocked the writer, if that was longer than a commit
   */
  void recordStep(long startNanos, long blockedNanos) {
    long currentSeq = lastSeqReader.getAsLong();
    synchronized (this) {
      long nowNanos = System.nanoTime();
      // After a pause without steps, a difference does not show that events are arriving now.
      if (currentSeq != lastSeq
          && startNanos - nextStepNanos < ACTIVE_PERIOD_NANOS
          && lastSeq > 0) {
        activeUntilNanos = nowNanos + ACTIVE_PERIOD_NANOS;
      }
      lastSeq = currentSeq;
      long delayNanos =
          DELAY_TO_WORK_RATIO * (nowNanos - startNanos) + DELAY_TO_BLOCKED_RATIO * blockedNanos;
      nextStepNanos =
          nowNanos + (nowNanos - activeUntilNanos < 0 ? Math.min(delayNanos, MAX_DELAY_NANOS) : 0);
    }
  }

  private synchronized long computeRemainingNanos() {
    return nextStepNanos - System.nanoTime();
  }
}
