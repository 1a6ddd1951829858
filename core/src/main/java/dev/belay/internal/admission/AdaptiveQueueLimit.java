package dev.belay.internal.admission;

/**
 * Estimates how many events may wait for a commit, from the queue lengths and wait times of recent
 * events.
 */
final class AdaptiveQueueLimit {
  private static final long TARGET_WAIT_MILLIS = 80;

  /**
   * The lowest limit still admits a typical burst on a slow disk, since the events of a burst share
   * one commit.
   */
  private static final int MIN_LIMIT = 256;

  private static final int DEFAULT_LIMIT = 1_024;
  private static final int MAX_LIMIT = 8_192;

  /**
   * In a shorter queue the fsync dominates the wait, so a sample does not measure the cost per
   * event.
   */
  private static final int MIN_SAMPLED_QUEUE_LENGTH = 64;

  private static final long SAMPLE_EXPIRY_MILLIS = 10_000;
  private static final double DECAY_FACTOR = 0.995;

  private double decayedQueueLengthSum;
  private double decayedWaitMillisSum;
  private long lastSampleMillis;

  double computeLimit(long nowMillis) {
    return nowMillis - lastSampleMillis > SAMPLE_EXPIRY_MILLIS
        ? DEFAULT_LIMIT
        : Math.clamp(
            TARGET_WAIT_MILLIS * decayedQueueLengthSum / decayedWaitMillisSum,
            MIN_LIMIT,
            MAX_LIMIT);
  }

  /**
   * Records that an event which joined a queue of {@code queueLength} events waited {@code
   * waitMillis} for its commit.
   */
  void recordSample(int queueLength, long waitMillis, long nowMillis) {
    if (queueLength >= MIN_SAMPLED_QUEUE_LENGTH) {
      decayedQueueLengthSum = decayedQueueLengthSum * DECAY_FACTOR + queueLength;
      decayedWaitMillisSum = decayedWaitMillisSum * DECAY_FACTOR + Math.max(1, waitMillis);
      lastSampleMillis = nowMillis;
    }
  }
}
