package dev.belay;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.Alert;
import dev.belay.model.operations.BulkAction;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The command that an alert suggests selects exactly what the alert counted. */
class AlertCommandsTest extends AlertingTestBase {
  @Test
  void suggestedReplayForMisspelledTypeExcludesOtherUnroutedTypes() {
    startWithAlerts(builder ->
        builder.destination("shop", options -> options.types("payment_intent.succeded")));
    sendEvent("a", "customer.created");
    sendEvent("b", "payment_intent.succeeded");
    Alert alert = awaitAlert("unrouted-events in");
    assertThat(alert.summary())
        .contains(
            "1 unrouted event of type \"payment_intent.succeeded\"",
            "lists \"payment_intent.succeded\"");

    startWithAlerts();
    awaitAlert("unrouted-events in");
    assertThat(runSuggestedCommand(alert, BulkAction.Kind.REPLAY).count()).isEqualTo(1);
    awaitAlertCleared("unrouted-events in");
  }

  @Test
  void sourceWithoutDestinationFiresUnroutedAlertForOneDay() {
    startWithAlerts(builder -> builder.source("in", options -> options.to()));
    sendEvents(0, 3, "paid");
    advanceClockUntilAsserted(() ->
        assertThat(awaitAlert("unrouted-events in").summary())
            .contains("3 unrouted events while it had no destination"));

    clock.advance(ofHours(25));
    awaitAlertCleared("unrouted-events in");
  }

  @Test
  void discardForUnknownDestinationSelectsAllCountedPartitionsAndNoLaterEvent() {
    Consumer<BelayBuilder> orderedDestination =
        builder -> builder.destination("shop", options -> options.ordered().spread(2));
    startWithAlerts(orderedDestination);
    belay.operations().pause("shop");
    sendEvents(0, 4, "paid");
    sendEvent("first", "paid");
    sendEvent("second", "paid");
    startBelay();
    Alert alert = awaitAlert("unknown-destination shop");
    assertThat(alert.summary()).endsWith("holds 6 deliveries.");

    startWithAlerts(orderedDestination);
    clock.advance(ofSeconds(1));
    sendEvent("live", "paid");
    assertThat(runSuggestedCommand(alert, BulkAction.Kind.DISCARD).count()).isEqualTo(6);
  }

  @Test
  void discardForDeadLettersSelectsNoLaterEvent() {
    rejectedTypes.add("poison");
    startBelay();
    sendEvent("a", "poison");
    Alert alert = awaitAlert("dead-letters app");
    clock.advance(ofSeconds(1));
    sendEvent("b", "poison");
    advanceClockUntilAsserted(() -> assertThat(listDeliveries("state", "dead")).hasSize(2));

    assertThat(runSuggestedCommand(alert, BulkAction.Kind.DISCARD).count()).isEqualTo(1);
  }

  private BulkAction runSuggestedCommand(Alert alert, BulkAction.Kind kind) {
    Matcher command =
        Pattern.compile("belay " + kind + " (.*?) --reason WHY").matcher(alert.action());
    assertThat(command.find()).as(alert.action()).isTrue();
    return startBulkAction(
        kind,
        command.group(1).replace("--unrouted", "--unrouted true").replace("--", "").split(" "));
  }
}
