package dev.belay.spi;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When a failed delivery is retried, and when it becomes a dead letter.
 *
 * @param delays the delay before each retry, without jitter
 * @param maxAge the age at which a delivery becomes a dead letter, even if it has retries left
 * @param permanentStatuses HTTP statuses that are not retried
 */
public record RetryPolicy(List<Duration> delays, Duration maxAge, Set<Integer> permanentStatuses) {
  /**
   * Retries after 5s, 1m, 2m, 4m, 8m, 1h, 6h and 16h, with a maximum age of 3 days. The statuses
   * 410, 413, 415 and 422 are not retried.
   */
  public static final RetryPolicy DEFAULT =
      new RetryPolicy(
          List.of(
              ofSeconds(5),
              ofMinutes(1),
              ofMinutes(2),
              ofMinutes(4),
              ofMinutes(8),
              ofHours(1),
              ofHours(6),
              ofHours(16)),
          ofDays(3),
          Set.of(410, 413, 415, 422));

  private static final Duration MAX_RETRY_AFTER = ofHours(6);

  /**
   * Returns the delay before the next attempt, or empty if {@code failureCount} exceeds the
   * schedule.
   *
   * @param retryAfter can lengthen the delay but not shorten it, or a few seconds of throttling
   *     would exhaust the schedule
   * @param jitter a value in [0, 1) that scales the delay by a factor from 0.8 to 1.2
   */
  public Optional<Duration> computeDelay(
      int failureCount, @Nullable Duration retryAfter, double jitter) {
    if (failureCount > delays.size()) {
      return Optional.empty();
    }
    long scheduledMillis =
        Math.round(delays.get(failureCount - 1).toMillis() * (0.8 + 0.4 * jitter));
    Duration requestedDelay =
        retryAfter == null ? Duration.ZERO : Collections.min(List.of(retryAfter, MAX_RETRY_AFTER));
    return Optional.of(ofMillis(Math.max(scheduledMillis, requestedDelay.toMillis())));
  }
}
