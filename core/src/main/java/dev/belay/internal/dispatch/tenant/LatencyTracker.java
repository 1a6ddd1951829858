package dev.belay.internal.dispatch.tenant;

import dev.belay.spi.AttemptResult;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Derives an endpoint's {@link LatencyClass} from its recent attempts. */
final class LatencyTracker {
  private static final long SLOW_THRESHOLD_MILLIS = 1_000;

  /** The latest attempt has a weight of {@code 1 / SMOOTHING_DIVISOR} in the moving average. */
  private static final int SMOOTHING_DIVISOR = 8;

  private LatencyClass latencyClass = LatencyClass.UNKNOWN;
  private double averageMillis;
  private int inFlightCount;
  private long lastProgressAtMillis;

  LatencyClass getLatencyClass() {
    return latencyClass;
  }

  int getInFlightCount() {
    return inFlightCount;
  }

  /**
   * Returns whether attempts are in flight and none has ended within {@code SLOW_THRESHOLD_MILLIS}.
   */
  boolean isStalled(long nowMillis) {
    return inFlightCount > 0 && nowMillis - lastProgressAtMillis > SLOW_THRESHOLD_MILLIS;
  }

  void recordAttemptStart(long nowMillis) {
    if (inFlightCount++ == 0) {
      lastProgressAtMillis = nowMillis;
    }
  }

  /** {@code result} is null if no request was sent. */
  void recordAttemptEnd(
      @Nullable AttemptResult result, long durationMillis, Duration timeout, long nowMillis) {
    inFlightCount--;
    lastProgressAtMillis = nowMillis;
    if (result == null) {
      return;
    }
    averageMillis +=
        (durationMillis - averageMillis)
            / (latencyClass == LatencyClass.UNKNOWN ? 1 : SMOOTHING_DIVISOR);
    boolean hasResponse =
        result instanceof AttemptResult.Accepted || result instanceof AttemptResult.HttpError;
    // The threshold is a quarter of the attempt timeout, so that it includes connect timeouts,
    // which take only a third of the default attempt timeout.
    if (!hasResponse && averageMillis > timeout.toMillis() / 4.0) {
      latencyClass = LatencyClass.TIMING_OUT;
    } else {
      latencyClass = averageMillis > SLOW_THRESHOLD_MILLIS ? LatencyClass.SLOW : LatencyClass.FAST;
    }
  }
}
