package dev.belay.internal.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class FanOutThrottleTest {
  @Test
  void waitsUntilDeliveriesAreAttemptedOrStepTimesOut() {
    var nowMillis = new AtomicLong();
    var unattemptedCount = new AtomicLong(16);
    var throttle =
        new FanOutThrottle(
            _ -> unattemptedCount.get(), () -> Instant.ofEpochMilli(nowMillis.get()));

    throttle.recordStep(List.of(1L));
    assertThat(throttle.computeDueAtMillis()).isZero();
    throttle.recordStep(List.of(2L));
    assertThat(throttle.computeDueAtMillis()).isGreaterThan(nowMillis.get());
    unattemptedCount.set(8);
    assertThat(throttle.computeDueAtMillis()).isZero();

    unattemptedCount.set(16);
    nowMillis.set(49);
    assertThat(throttle.computeDueAtMillis()).isGreaterThan(nowMillis.get());
    nowMillis.set(50);
    assertThat(throttle.computeDueAtMillis()).isZero();
  }
}
