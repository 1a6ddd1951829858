package dev.belay.internal.concurrent;

import dev.belay.model.Rate;

/** Issues evenly spaced permits at a {@link Rate}. Not thread-safe. */
public final class RateLimiter {
  private final double intervalMillis;
  private final double burstAllowanceMillis;
  private double nextPermitAtMillis = Double.NEGATIVE_INFINITY;

  /** Creates a limiter that issues up to {@code burstSize} permits at once after an idle period. */
  public RateLimiter(Rate rate, long burstSize) {
    this.intervalMillis = rate.getIntervalMillis();
    this.burstAllowanceMillis = intervalMillis * (burstSize - 1);
  }

  /**
   * Acquires a permit and returns 0. If no permit is available, returns the milliseconds until the
   * next permit.
   */
  public long acquireOrGetDelayMillis(long nowMillis) {
    // Limits the delay to one interval if the clock has stepped back.
    nextPermitAtMillis = Math.min(nextPermitAtMillis, nowMillis + intervalMillis);
    if (nextPermitAtMillis > nowMillis) {
      return (long) Math.ceil(nextPermitAtMillis - nowMillis);
    }
    reserve(1, nowMillis);
    return 0;
  }

  /**
   * Acquires {@code permitCount} permits even if they are not available yet, and returns the
   * milliseconds until the next permit.
   */
  public long reserve(int permitCount, long nowMillis) {
    nextPermitAtMillis =
        Math.max(nextPermitAtMillis, nowMillis - burstAllowanceMillis)
            + permitCount * intervalMillis;
    return (long) Math.ceil(Math.max(0, nextPermitAtMillis - nowMillis));
  }
}
