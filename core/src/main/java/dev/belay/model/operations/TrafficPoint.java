package dev.belay.model.operations;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The traffic in one step of a time series.
 *
 * @param at the start of the step
 * @param received the number of new events
 * @param refused the number of rejected requests
 * @param failed the number of failed attempts
 * @param latencyMs the mean time from queueing to success, or null if nothing was delivered
 * @param attemptMs the mean duration of an attempt, or null if there was none
 * @param backlog the maximum number of pending and held deliveries; in the newest point, the
 *     current number
 */
public record TrafficPoint(
    Instant at,
    long received,
    long duplicates,
    long refused,
    long delivered,
    long failed,
    long dead,
    @Nullable Double latencyMs,
    @Nullable Double attemptMs,
    long backlog) {

  /** The minimum success rate that counts as healthy. */
  public static final double MIN_HEALTHY_SUCCESS_RATE = 0.999;

  /** Returns the fraction of attempts that succeeded, or null if there were none. */
  public @Nullable Double computeSuccessRate() {
    long attemptCount = delivered + failed;
    return attemptCount == 0 ? null : (double) delivered / attemptCount;
  }
}
