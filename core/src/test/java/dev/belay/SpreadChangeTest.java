package dev.belay;

import static dev.belay.model.operations.BulkAction.Kind.REPLAY;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.SystemStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/**
 * Tests that pauses, replays and ordering keys apply to a whole destination, even when its
 * partition count ({@code spread}) changes.
 */
class SpreadChangeTest extends EmbeddedBelayTestBase {
  private void startWithSpread(int partitionCount, Object orderingSettings) {
    startBelay(builder ->
        builder.destination(
            "app", app -> app.spread(partitionCount).set("ordered", orderingSettings)));
  }

  @Test
  void pauseAndKeyOrderSurviveEachChangeOfSpread() {
    int keyCount = 12;
    List<Integer> partitionCounts = List.of(1, 2, 5, 1, 3);
    for (int round = 0; round < partitionCounts.size(); round++) {
      startWithSpread(partitionCounts.get(round), true);
      if (round == 0) {
        belay.operations().pause("app");
      }
      for (int key = 0; key < keyCount; key++) {
        sendEventWithKey(key + "-" + round, "ok", "key" + key);
      }
    }
    assertThat(listDeliveries("state", "held")).hasSize(60);
    assertThat(belay.operations().getStatus().findDestination("app").orElseThrow())
        .extracting(SystemStatus.DestinationStatus::paused, SystemStatus.DestinationStatus::held)
        .containsExactly(true, 60L);
    assertThat(handledMessages).isEmpty();

    belay.operations().resume("app");
    waitUntilAsserted(() -> {
      clock.advance(ofSeconds(1));
      assertThat(handledMessages).hasSize(60);
    });
    for (int key = 0; key < keyCount; key++) {
      String prefix = key + "-";
      assertThat(listHandledIds()).filteredOn(id -> id.startsWith(prefix)).isSorted().hasSize(5);
    }
  }

  @Test
  void deadLetterHoldsItsKeyInAnotherPartitionUntilItIsReplayed() {
    startWithSpread(1, true);
    rejectedTypes.add("bad");
    sendEvent("first", "bad");
    waitForDeliveries("dead", 1);
    startWithSpread(2, true);
    rejectedTypes.clear();
    sendEvent("second", "ok");
    waitForDeliveries("held", 1);
    assertThat(belay.operations().listHeldKeys("app"))
        .singleElement()
        .satisfies(key -> assertThat(key.first().state()).isEqualTo(DeliveryState.DEAD));
    assertThat(belay.operations().countHeldKeys("app")).isEqualTo(1);

    startBulkAction(REPLAY);
    waitUntilAsserted(() -> assertThat(listHandledIds()).containsExactly("first", "second"));
  }

  @Test
  void versionProgressSurvivesChangeOfSpread() {
    Map<String, String> orderingSettings = Map.of("version", "/id", "stale", "skip");
    startWithSpread(3, orderingSettings);
    sendEvent("5", "ok");
    waitForDeliveries("delivered", 1);
    startWithSpread(1, orderingSettings);
    sendEvent("4", "ok");
    waitForDeliveries("skipped", 1);
    assertThat(listHandledIds()).containsExactly("5");
  }

  @Test
  void replayFromAnotherPartitionWaitsForInFlightAttemptOfSameKey() throws InterruptedException {
    Map<String, String> orderingSettings = Map.of("version", "/id", "stale", "skip");
    startWithSpread(1, orderingSettings);
    sendEvent("1", "ok");
    waitForDeliveries("delivered", 1);
    var attemptStarted = new CountDownLatch(1);
    var attemptReleased = new CountDownLatch(1);
    startWithSpread(2, orderingSettings);
    beforeHandlingHook =
        message -> {
          if (message.replay() == 0) {
            attemptStarted.countDown();
            attemptReleased.await();
          }
          return null;
        };
    try {
      sendEvent("2", "ok");
      attemptStarted.await();
      startBulkAction(REPLAY, "state", "delivered");
      waitUntilAsserted(() -> {
        clock.advance(ofMillis(100));
        assertThat(listDeliveries("state", "held")).hasSize(1);
      });
    } finally {
      attemptReleased.countDown();
    }
    waitForDeliveries("delivered", 2);
    assertThat(listHandledIds()).containsExactly("1", "2");
  }

  @Test
  void predecessorInAnotherPartitionIsDeliveredBeforeEarlyEvent() {
    Map<String, Object> orderingSettings =
        Map.of("stages", List.of("created", "paid"), "stale", "skip", "wait", "1h");
    startWithSpread(1, orderingSettings);
    sendEvent("second", "paid");
    waitForDeliveries("held", 1);
    startWithSpread(2, orderingSettings);
    sendEvent("first", "created");
    waitUntilAsserted(() -> assertThat(listHandledIds()).containsExactly("first", "second"));
  }

  @Test
  void pausingPartitionPausesItsDestination() {
    startWithSpread(2, true);
    assertThat(belay.operations().pause("app~1")).isTrue();
    sendEvents(0, 20, "ok");
    assertThat(listDeliveries("state", "held")).hasSize(20);
    assertThat(belay.operations().pause("other~1")).isFalse();
  }
}
