package dev.belay;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.MetricScope;
import dev.belay.spi.AttemptResult;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnreachableDestinationTest extends AlertingTestBase {
  private static final String ALERT_KEY = "destination-unreachable shop";
  private static final AttemptResult CONNECTION_REFUSED =
      new AttemptResult.Unreachable("connection refused");

  @Test
  void backlogOnThreeOrderingKeysFiresAlertWithinTwoMinutes() {
    shopResponder = _ -> CONNECTION_REFUSED;
    startWithAlerts(builder -> builder.destination("shop", OptionsBuilder::ordered));
    IntStream.range(0, 300)
        .mapToObj(index ->
            belay.reception().receive("in", createRequest("e" + index, "paid", "k" + index % 3)))
        .toList()
        .forEach(response -> assertThat(response.join().status()).isEqualTo(200));
    assertThat(
            belay
                .watching()
                .readTraffic(MetricScope.ALL, ofMinutes(5), ofSeconds(10))
                .getLast()
                .backlog())
        .isEqualTo(300);
    waitForLastError();
    clock.advance(ofMinutes(1));

    assertThat(awaitAlert(ALERT_KEY).summary()).endsWith("The last error: connection refused.");

    shopResponder = _ -> createAttemptResult(200);
    belay.operations().retryNow("shop");
    awaitAlertCleared(ALERT_KEY);
    assertThat(belay.watching().getLastErrors().get("shop").recovered()).isTrue();
  }

  @Test
  void alertFiresAfterRestartWithoutFurtherAttemptsAndClearsOnPause() {
    shopResponder = _ -> CONNECTION_REFUSED;
    Consumer<BelayBuilder> slowRetry =
        builder -> builder.destination("shop", options -> options.retry(ofHours(5)).spread(2));
    startWithAlerts(slowRetry);
    sendEvent("a", "paid");
    DestinationError error = waitForLastError();
    assertThat(listFiringAlertKeys()).doesNotContain(ALERT_KEY);
    // This event's commit comes after the write of the error, so the error is stored before the
    // restart.
    sendEvent("b", "paid");

    startWithAlerts(slowRetry);
    assertThat(waitForLastError().unreachableSince()).isEqualTo(error.unreachableSince());
    clock.advance(ofMinutes(1));
    awaitAlert(ALERT_KEY);

    belay.operations().pause("shop");
    awaitAlertCleared(ALERT_KEY);
  }

  @Test
  void errorResponseIsRecordedAsLastErrorButFiresNoUnreachableAlert() {
    shopResponder = _ -> createAttemptResult(500);
    startWithAlerts();
    sendEvent("a", "paid");
    assertThat(waitForLastError().message()).isEqualTo("the receiver returned HTTP 500");
    clock.advance(ofMinutes(31));

    awaitAlert("no-success shop");
    assertThat(listFiringAlertKeys()).doesNotContain(ALERT_KEY);

    startBelay();
    awaitAlert("unknown-destination shop");
    assertThat(belay.watching().getLastErrors()).isEmpty();
  }

  private DestinationError waitForLastError() {
    advanceClockUntilAsserted(
        () -> assertThat(belay.watching().getLastErrors()).containsKey("shop"));
    return belay.watching().getLastErrors().get("shop");
  }
}
