package dev.belay.testing;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Polls on the calling thread, with a timeout that is long enough for a loaded machine. */
public final class Polling {
  private Polling() {}

  public static ConditionFactory createConditionFactory() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(ofMillis(20))
        .atMost(ofSeconds(90));
  }

  public static void waitUntilAsserted(ThrowingRunnable assertion) {
    createConditionFactory().untilAsserted(assertion);
  }
}
