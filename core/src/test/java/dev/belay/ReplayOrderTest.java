package dev.belay;

import static dev.belay.model.operations.BulkAction.Kind.REPLAY;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliverySummary;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReplayOrderTest extends EmbeddedBelayTestBase {
  private void startWithVersionRule() {
    startBelay(builder ->
        builder.destination(
            "app",
            app ->
                app.set(
                    "ordered", Map.of("version", "/id", "stale", "skip", "on-dead", "continue"))));
  }

  private BulkAction startReplay(String state, boolean dryRun, boolean ignoreOrder) {
    return belay
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                REPLAY,
                Map.of("state", state),
                false,
                "fixed",
                dryRun,
                null,
                ignoreOrder,
                false,
                null));
  }

  @Test
  void staleDeadLetterIsSkippedUnlessOrderIsIgnored() {
    startWithVersionRule();
    rejectedTypes.add("paid");
    sendEvent("1", "paid");
    sendEvent("2", "refunded");
    waitForDeliveries("delivered", 1);
    rejectedTypes.clear();

    assertThat(startReplay("dead", true, false))
        .extracting(BulkAction::count, BulkAction::stale)
        .containsExactly(1L, 1L);
    startReplay("dead", false, false);
    waitForDeliveries("skipped", 1);
    assertThat(listHandledIds()).containsExactly("2");

    startReplay("skipped", false, true);
    waitForDeliveries("delivered", 2);
    sendEvent("1.5", "late");
    waitForDeliveries("skipped", 1);
    assertThat(listHandledIds())
        .as("the replay did not lower the key's version")
        .containsExactly("2", "1");
  }

  @Test
  void replayChecksEventsDeliveredBeforeVersionRuleWasAdded() {
    startBelay();
    sendEvent("1", "paid");
    waitForDeliveries("delivered", 1);
    startWithVersionRule();
    sendEvent("2", "paid");
    sendEvent("3", "refunded");
    waitForDeliveries("delivered", 3);

    assertThat(startReplay("delivered", false, false).stale()).isEqualTo(2);
    waitForDeliveries("delivered", 3);
    assertThat(listHandledIds()).containsExactly("1", "2", "3", "3");
  }

  @Test
  void replayKeepsOrderingKeyWhileDestinationIsNotConfigured() {
    startBelay(builder -> builder.destination("app", app -> app.ordered()));
    rejectedTypes.add("bad");
    sendEvent("e1", "bad");
    sendEvent("e2", "ok");
    sendEvent("e3", "ok");
    waitForDeliveries("held", 2);
    waitForDeliveries("dead", 1);
    belay.close();
    belay = Belay.builder().set("database", database).loop(clock).start();
    assertThat(startBulkAction(REPLAY).done()).isEqualTo(1);

    startBelay(builder -> builder.destination("app", app -> app.ordered()));
    waitUntilAsserted(() ->
        assertThat(listDeliveries("state", "dead"))
            .extracting(DeliverySummary::attempts)
            .containsExactly(2));
    rejectedTypes.clear();
    startBulkAction(REPLAY);
    waitUntilAsserted(() -> assertThat(listHandledIds()).containsExactly("e1", "e2", "e3"));
  }
}
