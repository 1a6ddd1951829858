package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.PENDING;
import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.testing.TestDestinationBuilder;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests that max-age counts only the time in which a node serves the destination. */
class MaxAgeTest extends TenantDispatchTestBase {
  private TestDestinationBuilder createDestination() {
    return createAppDestination().retry(ofHours(1)).maxAge(ofSeconds(40));
  }

  @Test
  void eventSurvivesDowntimeLongerThanMaxAge() {
    engine.configure(createAppDestination().concurrency(1));
    receiver.setLatencyMillis(() -> 1_000);
    engine.ingest(events("e", 3));
    engine.kill();
    clock.advance(ofDays(10));
    engine.restart();
    clock.advance(ofSeconds(5));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DELIVERED, DELIVERED);
  }

  @Test
  void databaseWithoutUptimeRecordsExpiresNothingAtStart() {
    engine.configure(createAppDestination().concurrency(1));
    receiver.setLatencyMillis(() -> 1_000);
    engine.ingest(events("e", 3));
    engine.kill();
    database.execute("DELETE FROM belay.destination_uptime");
    clock.advance(ofDays(10));
    engine.restart();
    clock.advance(ofSeconds(5));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DELIVERED, DELIVERED);
  }

  private void assertUptimeAddsUpAcross(Runnable interruption) {
    engine.configure(createDestination());
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofSeconds(21));
    interruption.run();
    clock.advance(ofSeconds(15));
    assertThat(engine.listDeliveryStates()).containsExactly(PENDING);
    clock.advance(ofSeconds(16));
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD);
  }

  @Test
  void uptimeAddsUpAcrossRestart() {
    assertUptimeAddsUpAcross(() -> {
      engine.kill();
      clock.advance(ofMinutes(10));
      engine.restart();
    });
  }

  @Test
  void timeWithoutConfigurationDoesNotCount() {
    assertUptimeAddsUpAcross(() -> {
      engine.configure();
      clock.advance(ofMinutes(1));
      engine.configure(createDestination());
    });
  }

  @Test
  void databaseOutageDoesNotCount() {
    assertUptimeAddsUpAcross(() -> {
      database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.COMMIT_FAILS);
      clock.advance(ofMinutes(1));
      database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    });
  }

  @Test
  void downtimeWithinPauseIsSubtractedOnce() {
    assertUptimeAddsUpAcross(() -> {
      engine.pause("app");
      engine.kill();
      clock.advance(ofMinutes(10));
      engine.restart();
      engine.resume("app");
    });
  }

  @Test
  void timeInWhichEndpointsAreWithdrawnDoesNotCount() {
    restartWithOutboundSettings("max-age: 20s, concurrency: 1");
    engine.getDispatcher().withdrawEndpoints();
    receiver.setLatencyMillis(() -> 1_000);
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "ep", receiver), 3));
    clock.advance(ofMinutes(1));
    assertThat(receiver.getReceivedEventNames()).isEmpty();
    engine
        .getDispatcher()
        .serveEndpoints(endpointResolver, endpointResolver.outboundConfig.tenantLimits());
    clock.advance(ofSeconds(6));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DELIVERED, DELIVERED);
  }

  @Test
  void downtimeDoesNotConsumeEndpointRetryScheduledAfterMaxAge() {
    restartWithOutboundSettings("max-age: 1m, retry: [1h]");
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a").to(endpointResolver.putEndpoint("acme", "ep", receiver)));
    clock.advance(ofSeconds(21));
    engine.kill();
    clock.advance(ofMinutes(10));
    engine.restart();

    clock.advance(ofSeconds(35));
    assertThat(engine.listDeliveryStates()).containsExactly(PENDING);
    clock.advance(ofSeconds(12));
    assertThat(engine.listDeliveries(Map.of()))
        .extracting(DeliverySummary::deadLetterReason)
        .containsExactly("not delivered within the max-age of 1m");
    assertThat(receiver.getRequests()).hasSizeLessThanOrEqualTo(3);
  }

  @Test
  void timeInWhichEndpointsAreUnreadableDoesNotCount() {
    restartWithOutboundSettings("max-age: 20s");
    endpointResolver.failsLookups = true;
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "ep", receiver), 1));
    clock.advance(ofMinutes(1));
    endpointResolver.failsLookups = false;
    clock.advance(ofSeconds(3));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
  }
}
