package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.HELD;
import static dev.belay.model.operations.DeliveryState.SKIPPED;
import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliveryState;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.StageGraph;
import dev.belay.testing.VirtualTimeTestBase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OrderingRulesTest extends VirtualTimeTestBase {
  private static final List<String> STAGES =
      List.of("created", "picked_up", "in_transit", "delivered");

  private void ingestVersions(Object... versions) {
    for (Object version : versions) {
      engine.ingest(event("v" + version).key("k").version(version));
    }
    clock.advance(ofSeconds(1));
  }

  private void ingestStages(String key, List<String> types) {
    for (String type : types) {
      engine.ingest(event(key + type).key(key).type(type));
      clock.advance(ofMillis(100));
    }
  }

  @Test
  void olderVersionIsSkippedAfterRestart() {
    engine.configure(createAppDestination().versioned(OrderingPolicy.OnStale.SKIP));
    ingestVersions(5);
    engine.restart();
    ingestVersions(3, "5.0", 10);
    assertThat(receiver.getReceivedEventNames()).containsExactly("v5", "v5.0", "v10");
    assertThat(engine.listNotes("v3")).containsExactly("skipped: version 3 is below 5");
  }

  @Test
  void staleDeadLetterDoesNotHoldItsKey() {
    engine.configure(createAppDestination().versioned(OrderingPolicy.OnStale.DEAD));
    ingestVersions(5, 3, 6);
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DEAD, DELIVERED);
  }

  @Test
  void deliveredStaleEventIsMarkedAndDoesNotLowerKeyVersion() {
    engine.configure(createAppDestination().versioned(OrderingPolicy.OnStale.DELIVER));
    ingestVersions(5, 3, 4);
    assertThat(receiver.getRequests())
        .extracting(request -> request.message().stale())
        .containsExactly(false, true, true);
    assertThat(engine.listNotes("v4")).containsExactly("sent as stale: version 4 is below 5");
  }

  @Test
  void timestampsAreComparedAsInstantsAndLargeNumbersExactly() {
    engine.configure(createAppDestination().versioned(OrderingPolicy.OnStale.SKIP));
    ingestVersions("2030-01-01T10:00:00Z", "2030-01-01T11:00:00+02:00", "2030-01-01 10:00:00.5");
    ingestVersions("9007199254740993", "9007199254740992");
    assertThat(engine.listDeliveryStates())
        .containsExactly(DELIVERED, SKIPPED, DELIVERED, DELIVERED, SKIPPED);
  }

  @Test
  void eventWithInvalidVersionIsDeliveredWithNote() {
    engine.configure(createAppDestination().versioned(OrderingPolicy.OnStale.SKIP));
    ingestVersions(5, "soon");
    engine.ingest(event("bare").key("k"));
    ingestVersions(4);
    assertThat(receiver.getReceivedEventNames()).containsExactly("v5", "vsoon", "bare");
    assertThat(engine.listNotes("vsoon"))
        .singleElement()
        .asString()
        .contains("neither a number nor a time");
    assertThat(engine.listNotes("bare"))
        .containsExactly("not checked for staleness: it has no version");
  }

  @Test
  void replayOfStaleEventIsStaleAgain() {
    engine.configure(createAppDestination().versioned(OrderingPolicy.OnStale.DEAD));
    ingestVersions(5, 3);
    engine.runBulkAction(BulkAction.Kind.REPLAY, Map.of());
    ingestVersions(4);
    assertThat(receiver.getReceivedEventNames()).containsExactly("v5");
    assertThat(engine.listDeliveryStates())
        .containsExactly(DeliveryState.DELIVERED, DeliveryState.DEAD, DeliveryState.DEAD);
  }

  @Test
  void shuffledStagesAreDeliveredInOrder() {
    engine.configure(createAppDestination().staged(StageGraph.ofSequence(STAGES), ofSeconds(30)));
    var random = new Random(4);
    for (int round = 0; round < 40; round++) {
      var shuffledStages = new ArrayList<>(STAGES);
      Collections.shuffle(shuffledStages, random);
      receiver.getRequests().clear();
      ingestStages("k" + round, shuffledStages);
      assertThat(receiver.getRequests())
          .as("sent as %s", shuffledStages)
          .extracting(request -> request.message().event().type())
          .isEqualTo(STAGES);
    }
  }

  @Test
  void earlyEventIsDeliveredAfterTimeoutAndLatePredecessorIsStale() {
    engine.configure(createAppDestination().staged(StageGraph.ofSequence(STAGES), ofSeconds(30)));
    ingestStages("", List.of("picked_up"));
    clock.advance(ofSeconds(29));
    assertThat(engine.listDeliveryStates()).containsExactly(HELD);
    clock.advance(ofSeconds(2));
    ingestStages("", List.of("created"));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, SKIPPED);
    assertThat(engine.listNotes("picked_up"))
        .containsExactly(
            "deferred for up to 30s: picked_up arrived before its predecessor",
            "no longer deferred: its predecessor did not arrive within 30s");
    assertThat(engine.listNotes("created"))
        .containsExactly("skipped: created comes before picked_up, which was delivered");
  }

  @Test
  void remainingStagesAreDeliveredInOrderWhenOneIsMissing() {
    engine.configure(createAppDestination().staged(StageGraph.ofSequence(STAGES), ofSeconds(30)));
    ingestStages("", List.of("delivered", "in_transit", "created"));
    clock.advance(ofSeconds(31));
    assertThat(receiver.getReceivedEventNames())
        .containsExactly("created", "in_transit", "delivered");
  }

  @Test
  void queuedOptionalPredecessorIsDeliveredFirst() {
    var transitions =
        new StageGraph(Map.of("created", Set.of("paid", "cancelled"), "paid", Set.of("cancelled")));
    engine.configure(createAppDestination().staged(transitions, ofSeconds(30)));
    ingestStages("", List.of("cancelled", "paid", "created"));
    assertThat(receiver.getReceivedEventNames()).containsExactly("created", "paid", "cancelled");
  }

  @Test
  void repeatedStageAndUnlistedTypeAreNeverStale() {
    engine.configure(createAppDestination().staged(StageGraph.ofSequence(STAGES), ofSeconds(30)));
    ingestStages("", List.of("labelled", "created", "picked_up", "weighed"));
    engine.ingest(event("again").key("").type("picked_up"));
    clock.advance(ofSeconds(1));
    assertThat(receiver.getReceivedEventNames())
        .containsExactly("labelled", "created", "picked_up", "weighed", "again");
  }
}
