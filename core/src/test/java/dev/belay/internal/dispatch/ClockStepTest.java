package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.PENDING;
import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.spi.OrderingPolicy;
import dev.belay.testing.FakeReceiver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Tests forward and backward steps of the wall clock that the engine reads: the host's clock on
 * SQLite, and the database's clock on PostgreSQL.
 */
class ClockStepTest extends TenantDispatchTestBase {
  private final List<String> sentNames = new ArrayList<>();

  private void sendOrderedEvents(int count) {
    for (int i = 0; i < count; i++) {
      String name = "e" + sentNames.size();
      engine.ingest(event(name).key("k" + sentNames.size() % 3));
      sentNames.add(name);
    }
  }

  private void assertDeliveredInOrderAcrossClockSteps(Duration... steps) {
    engine.configure(createAppDestination().ordered(OrderingPolicy.OnDead.HOLD));
    receiver.setLatencyMillis(() -> 100);
    sendOrderedEvents(12);
    for (Duration step : steps) {
      clock.stepClock(step);
      sendOrderedEvents(12);
    }
    clock.advance(ofSeconds(6));
    assertThat(engine.listDeliveryStates()).hasSameSizeAs(sentNames).containsOnly(DELIVERED);
    for (int key = 0; key < 3; key++) {
      int remainder = key;
      assertThat(receiver.getReceivedEventNames())
          .containsSubsequence(
              sentNames.stream().filter(name -> sentNames.indexOf(name) % 3 == remainder).toList());
    }
  }

  @Test
  void backwardStepStallsNoKey() {
    assertDeliveredInOrderAcrossClockSteps(ofHours(-1));
  }

  @Test
  void forwardStepExpiresNothing() {
    assertDeliveredInOrderAcrossClockSteps(ofDays(4));
  }

  @Test
  void briefForwardStepStallsNoKey() {
    assertDeliveredInOrderAcrossClockSteps(ofDays(365), ofDays(-365));
  }

  @Test
  void briefBackwardStepExpiresNothing() {
    assertDeliveredInOrderAcrossClockSteps(ofDays(-4), ofDays(4));
  }

  @Test
  void backwardStepWhileStoppedStallsNothing() {
    engine.configure(createAppDestination());
    engine.pause("app");
    engine.ingest(events("e", 1_100));
    engine.kill();
    clock.stepClock(ofHours(-1));
    engine.restart();
    engine.resume("app");
    clock.advance(ofSeconds(4));
    assertThat(receiver.getAcceptedEventNames()).hasSize(1_100);
  }

  @Test
  void retryKeepsItsDelayAfterBackwardStep() {
    restartWithOutboundSettings("retry: [20s]");
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a").to(endpointResolver.putEndpoint("acme", "ep", receiver)));
    clock.advance(ofSeconds(1));
    clock.stepClock(ofHours(-1));
    clock.advance(ofSeconds(14));
    assertThat(receiver.getReceivedEventNames()).hasSize(1);
    clock.advance(ofSeconds(14));
    assertThat(receiver.getReceivedEventNames()).hasSize(2);
  }

  @Test
  void retryKeepsItsDelayWhenAttemptEndsDuringBriefForwardStep() {
    engine.configure(createAppDestination().retry(ofSeconds(5)));
    receiver.rejectEvents(500, "a");
    receiver.setLatencyMillis(() -> 1_000);
    engine.ingest(event("a"));
    clock.advance(ofMillis(500));
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.COMMIT_FAILS);
    clock.stepClock(ofHours(5));
    clock.advance(ofMillis(550));
    clock.stepClock(ofHours(-5));
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    clock.advance(ofSeconds(15));
    assertThat(receiver.getReceivedEventNames()).containsExactly("a", "a");
  }

  @Test
  void openBreakerStillProbesAfterBackwardStep() {
    engine.configure(createAppDestination());
    receiver.respondToAllWith(FakeReceiver.UNREACHABLE);
    engine.ingest(events("e", 10));
    clock.advance(ofSeconds(2));
    clock.stepClock(ofHours(-1));
    receiver.respondToAllWith(FakeReceiver.OK);
    clock.advance(ofSeconds(13));
    assertThat(receiver.getAcceptedEventNames()).hasSize(10);
  }

  @Test
  void manualRetryFindsFutureDatedDeliveries() {
    engine.configure(createAppDestination().retry(ofHours(6)));
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofMillis(100));
    clock.stepClock(ofHours(-1));
    assertThat(engine.awaitResult(engine.getStore().getRetryRescheduler().rescheduleAll("app")))
        .isOne();
  }

  @Test
  void maxAgeStillAppliesAfterCorrectedForwardStep() {
    engine.configure(createAppDestination().retry(ofDays(900)).maxAge(ofSeconds(20)));
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.stepClock(ofDays(365));
    clock.advance(ofSeconds(3));
    clock.stepClock(ofDays(-365));
    clock.advance(ofSeconds(10));
    assertThat(engine.listDeliveryStates()).containsExactly(PENDING);
    clock.advance(ofSeconds(20));
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD);
  }
}
