package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.DISCARDED;
import static dev.belay.model.operations.DeliveryState.HELD;
import static dev.belay.spi.OrderingPolicy.OnDead.CONTINUE;
import static dev.belay.spi.OrderingPolicy.OnDead.HOLD;
import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.BulkAction;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.VirtualTimeTestBase;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeyOrderTest extends VirtualTimeTestBase {

  private void ingestThreeEventsWithSameKey() {
    engine.ingest(event("1").key("k"), event("2").key("k"), event("3").key("k"));
  }

  @Test
  void retryIsNotOvertakenAcrossRestart() {
    engine.configure(createAppDestination().ordered(HOLD));
    receiver.respondWith(_ ->
        receiver.getReceivedEventNames().isEmpty()
            ? FakeReceiver.createHttpError(500)
            : FakeReceiver.OK);
    ingestThreeEventsWithSameKey();
    clock.advance(ofSeconds(1));
    engine.restart();
    clock.advance(ofSeconds(10));
    assertThat(receiver.getReceivedEventNames()).containsExactly("1", "1", "2", "3");
    assertThat(receiver.getPeakConcurrency()).isEqualTo(1);
  }

  @Test
  void differentKeysAndKeylessEventsAreSentConcurrently() {
    engine.configure(createAppDestination().ordered(HOLD));
    receiver.setLatencyMillis(() -> 1_000);
    engine.ingest(
        event("a1").key("a"), event("a2").key("a"), event("b1").key("b"), event("x"), event("y"));
    clock.advance(ofMillis(500));
    assertThat(receiver.getReceivedEventNames()).containsExactlyInAnyOrder("a1", "b1", "x", "y");
  }

  @Test
  void failingDeliveryBlocksOnlyItsOrderingKey() {
    engine.configure(createAppDestination().ordered(HOLD));
    receiver.rejectEvents(500, "a0");
    engine.ingest(events("a", 3_000).stream().map(event -> event.key("a")).toList());
    engine.ingest(event("b1").key("b"));
    clock.advance(ofMillis(50));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("b1");
    assertThat(engine.listDeliveries(Map.of("state", "held"))).hasSize(2_999);
  }

  @Test
  void longKeysWithInvalidUnicodeStayDistinct() {
    engine.configure(createAppDestination().ordered(HOLD));
    String keyPrefix = "k".repeat(199) + "🎈".repeat(5_000) + "\0";
    receiver.rejectEvents(500, "a1");
    engine.ingest(
        event("a1").key(keyPrefix + "\ud800"),
        event("a2").key(keyPrefix + "\ud800"),
        event("b1").key(keyPrefix + "\ud801"));
    clock.advance(ofSeconds(1));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("b1");
  }

  @Test
  void deadLetterHoldsItsKeyBeyondMaxAgeUntilReplayed() {
    engine.configure(createAppDestination().ordered(HOLD).maxAge(ofMinutes(1)));
    receiver.rejectEvents(422, "1");
    ingestThreeEventsWithSameKey();
    clock.advance(ofMinutes(5));
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD, HELD, HELD);

    receiver.respondToAllWith(FakeReceiver.OK);
    engine.runBulkAction(BulkAction.Kind.REPLAY, Map.of());
    clock.advance(ofSeconds(1));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("1", "2", "3");
  }

  @Test
  void discardingDeadLetterReleasesItsKey() {
    engine.configure(createAppDestination().ordered(HOLD));
    receiver.rejectEvents(422, "1");
    ingestThreeEventsWithSameKey();
    clock.advance(ofSeconds(1));
    engine.runBulkAction(BulkAction.Kind.DISCARD, Map.of());
    clock.advance(ofSeconds(1));
    assertThat(engine.listDeliveryStates()).containsExactly(DISCARDED, DELIVERED, DELIVERED);
  }

  @Test
  void discardedInFlightDeliveryIsNotOverlappedByNext() {
    engine.configure(createAppDestination().ordered(HOLD));
    receiver.setLatencyMillis(() -> 1_000);
    ingestThreeEventsWithSameKey();
    clock.advance(ofMillis(100));
    engine.runBulkAction(BulkAction.Kind.DISCARD, Map.of("state", "pending"));
    clock.advance(ofSeconds(5));
    assertThat(receiver.getReceivedEventNames()).containsExactly("1", "2", "3");
    assertThat(receiver.getPeakConcurrency()).isEqualTo(1);
  }

  @Test
  void deadLetterDoesNotHoldKeyWithOnDeadContinue() {
    engine.configure(createAppDestination().ordered(CONTINUE));
    receiver.rejectEvents(422, "1");
    ingestThreeEventsWithSameKey();
    clock.advance(ofSeconds(1));
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD, DELIVERED, DELIVERED);
  }

  @Test
  void disablingOrderingReleasesHeldKeys() {
    engine.configure(createAppDestination().ordered(HOLD));
    receiver.rejectEvents(422, "1");
    ingestThreeEventsWithSameKey();
    clock.advance(ofSeconds(1));
    engine.configure(createAppDestination());
    clock.advance(ofSeconds(1));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("2", "3");
  }
}
