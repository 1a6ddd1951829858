package dev.belay;

import static dev.belay.model.operations.BulkAction.Kind.DISCARD;
import static dev.belay.model.operations.BulkAction.Kind.REPLAY;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.OperationException;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Previewing, cancelling and counting replays and discards. */
class BulkActionTest extends EmbeddedBelayTestBase {
  private void createDeadLetters(int firstIndex, int totalCount) {
    rejectedTypes.add("bad");
    sendEvents(firstIndex, totalCount, "bad");
    waitUntilAsserted(() ->
        assertThat(belay.operations().getStatus().destinations().getFirst().dead())
            .isEqualTo(totalCount));
  }

  private BulkAction requestBulkAction(
      BulkAction.Kind kind, Map<String, String> filter, boolean dryRun, String preview) {
    return belay
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                kind, filter, true, "test reason", dryRun, null, false, false, preview));
  }

  @Test
  void discardSelectsOnlyPreviewedDeliveries() {
    startBelay();
    createDeadLetters(0, 3);
    BulkAction preview = requestBulkAction(DISCARD, Map.of(), true, null);
    createDeadLetters(3, 53);
    assertThat(requestBulkAction(DISCARD, Map.of(), false, preview.preview()).done()).isEqualTo(3);
    assertThat(listDeliveries("state", "discarded"))
        .extracting(DeliverySummary::key)
        .containsExactly("k2", "k1", "k0");
    assertThatThrownBy(() -> requestBulkAction(DISCARD, Map.of(), false, "soon"))
        .isInstanceOf(OperationException.class)
        .hasMessageContaining("preview is \"soon\"");
  }

  @Test
  void discardIsRejectedIfMoreOldEventsMatchThanInPreview() {
    startBelay(builder -> builder.destination("app", app -> app.set("rate", "1/h")));
    sendEvents(0, 3, "ok");
    waitForDeliveries("delivered", 1);
    Map<String, String> heldFilter = Map.of("state", "held");
    BulkAction preview = requestBulkAction(DISCARD, heldFilter, true, null);
    belay.operations().pause("app");
    assertThatThrownBy(() -> requestBulkAction(DISCARD, heldFilter, false, preview.preview()))
        .hasMessageContaining("counted 0, but 2 match now");
    assertThat(listDeliveries("state", "held")).hasSize(2);
  }

  @Test
  void cancelStopsRateLimitedReplayAndRestoresDeadLetters() {
    startBelay();
    createDeadLetters(0, 3);
    List<DeliverySummary> originalDeadLetters = listDeliveries("state", "dead");
    rejectedTypes.clear();
    belay.operations().pause("app");
    long id =
        belay
            .operations()
            .startBulkAction(
                new BulkActionRequest(
                    REPLAY, Map.of(), true, "fixed", false, new Rate(1, ofHours(1))))
            .id();
    assertThat(listDeliveries("state", "held", "action_id", "" + id)).hasSize(1);

    BulkAction cancelledAction = belay.operations().cancelBulkAction(id).orElseThrow();
    assertThat(cancelledAction)
        .extracting(BulkAction::done, BulkAction::restored, BulkAction::canBeCancelled)
        .containsExactly(1L, 1L, false);
    assertThat(cancelledAction.finishedAt()).isNotNull();
    belay.operations().resume("app");
    startBelay();
    clock.advance(ofHours(5));
    belay.getEngine().getOperations().runBulkActionSteps();
    assertThat(listDeliveries("state", "dead"))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("replays")
        .isEqualTo(originalDeadLetters);
    assertThat(handledMessages).isEmpty();
    assertThat(belay.operations().cancelBulkAction(id + 1)).isEmpty();
  }

  @Test
  void cancelRestoresMoreThanOneBatchOfDeliveries() {
    startBelay();
    sendEvents(0, 1_200, "ok");
    waitUntilAsserted(() ->
        assertThat(belay.operations().getStatus().destinations().getFirst().pending()).isZero());
    belay.operations().pause("app");
    long id = startBulkAction(REPLAY, "state", "delivered").id();
    waitUntilAsserted(() ->
        assertThat(
                belay
                    .operations()
                    .findBulkAction(id)
                    .orElseThrow()
                    .countDeliveries(DeliveryState.HELD))
            .isEqualTo(1_200));
    assertThat(belay.operations().cancelBulkAction(id).orElseThrow().restored()).isEqualTo(1_200);
    assertThat(requestBulkAction(REPLAY, Map.of("state", "delivered"), true, null).count())
        .isEqualTo(1_200);
  }

  @Test
  void restoredDeadLetterHoldsItsKeyAgain() {
    startBelay(builder -> builder.destination("app", app -> app.ordered()));
    rejectedTypes.add("bad");
    sendEvent("first", "bad");
    sendEvent("second", "ok");
    waitForDeliveries("dead", 1);
    rejectedTypes.clear();
    belay.operations().pause("app");
    belay.operations().cancelBulkAction(startBulkAction(REPLAY).id());
    belay.operations().resume("app");
    sendEventWithKey("unrelated", "ok", "other");
    waitForDeliveries("delivered", 1);
    startBulkAction(REPLAY);
    waitUntilAsserted(
        () -> assertThat(listHandledIds()).containsExactly("unrelated", "first", "second"));
  }

  @Test
  void cancellingReplayOfUnroutedEventsMakesThemUnroutedAgain() {
    startBelay(builder -> builder.destination("app", app -> app.types("other")));
    sendEvent("a", "ok");
    startBelay();
    belay.operations().pause("app");
    belay.operations().cancelBulkAction(startBulkAction(REPLAY, "unrouted", "true").id());
    assertThat(listEvents("unrouted", "true")).hasSize(1);
    assertThat(listDeliveries()).isEmpty();

    belay.operations().resume("app");
    startBulkAction(REPLAY, "unrouted", "true");
    waitUntilAsserted(() -> assertThat(listHandledIds()).containsExactly("a"));
  }

  @Test
  void replayCountsItsDeliveriesByCurrentState() {
    startBelay();
    createDeadLetters(0, 2);
    rejectedTypes.add("flaky");
    sendEvent("flaky", "flaky");
    waitForDeliveries("dead", 3);
    rejectedTypes.remove("flaky");
    long id = startBulkAction(REPLAY).id();
    waitUntilAsserted(() ->
        assertThat(belay.operations().findBulkAction(id).orElseThrow().deliveries())
            .containsEntry(DeliveryState.DEAD, 2L)
            .containsEntry(DeliveryState.DELIVERED, 1L));
    assertThat(listDeliveries("action_id", "" + id, "state", "dead")).hasSize(2);
    assertThat(belay.operations().cancelBulkAction(id).orElseThrow().cancelledAt())
        .as("nothing was left to cancel")
        .isNull();
  }

  @Test
  void deliveredEventStaysDeliveredWhenItsFailedReplaysAreDiscarded() {
    startBelay();
    sendEvent("a", "ok");
    waitForDeliveries("delivered", 1);
    rejectedTypes.add("ok");
    startBulkAction(REPLAY, "state", "delivered");
    waitForDeliveries("dead", 1);
    startBulkAction(REPLAY);
    waitForDeliveries("dead", 1);
    startBulkAction(DISCARD);
    assertThat(listDeliveries())
        .extracting(DeliverySummary::state)
        .containsExactly(DeliveryState.DELIVERED);
  }

  @Test
  void replayIncludesDeadLettersFromBeforeBackwardClockStep() {
    startBelay();
    clock.advance(ofHours(1));
    createDeadLetters(0, 2);
    belay.close();
    clock.advance(ofHours(-1));
    startBelay();
    assertThat(startBulkAction(REPLAY).done()).isEqualTo(2);
  }
}
