package dev.belay.server.login;

import dev.belay.internal.concurrent.RateLimiter;
import dev.belay.model.Rate;
import dev.belay.server.web.SignInException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Limits failed sign-ins with token buckets. A refused request takes no permit, so a limit ends
 * seconds after the failures do. Thread-safe.
 */
final class SignInRateLimiter {
  static final int MAX_BUCKET_COUNT = 10_000;

  /** Identifies the clients that share a limit. */
  record Bucket(String key, int failuresPerMinute) {}

  private final LongSupplier clockMillis;

  /** In order of access, so that a client that keeps failing is the last to be evicted. */
  private final LinkedHashMap<Bucket, RateLimiter> limiters = new LinkedHashMap<>(16, 0.75f, true);

  SignInRateLimiter(LongSupplier clockMillis) {
    this.clockMillis = clockMillis;
  }

  /**
   * Checks the limits. This must precede the check of a credential, or else a guess would still
   * reveal whether it is right.
   *
   * @throws SignInException if one of {@code buckets} is empty
   */
  synchronized void requirePermit(List<Bucket> buckets) {
    for (Bucket bucket : buckets) {
      RateLimiter limiter = limiters.get(bucket);
      long delayMillis = limiter == null ? 0 : limiter.reserve(0, clockMillis.getAsLong());
      if (delayMillis > 0) {
        long delaySeconds = Math.ceilDiv(delayMillis, 1000);
        throw SignInException.ofRateLimit(
            "Too many failed sign-ins: the limit is %d a minute. Try again in %d s."
                .formatted(bucket.failuresPerMinute(), delaySeconds),
            delaySeconds);
      }
    }
  }

  synchronized void recordFailure(List<Bucket> buckets) {
    for (Bucket bucket : buckets) {
      int limit = bucket.failuresPerMinute();
      limiters
          .computeIfAbsent(
              bucket, _ -> new RateLimiter(new Rate(limit, Duration.ofMinutes(1)), limit))
          .reserve(1, clockMillis.getAsLong());
    }
    while (limiters.size() > MAX_BUCKET_COUNT) {
      limiters.pollFirstEntry();
    }
  }
}
