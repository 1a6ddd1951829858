package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.PENDING;
import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.cluster.Cluster;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.VirtualTimeTestBase;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManualRetryTest extends VirtualTimeTestBase {
  private void retryRepeatedly(int count) {
    for (int i = 0; i < count; i++) {
      engine.awaitResult(engine.getStore().getRetryRescheduler().rescheduleAll("app"));
      engine.awaitResult(engine.getDispatcher().sendSignal(Cluster.Signal.RETRY, "app"));
      clock.advance(ofMillis(500));
    }
  }

  @Test
  void failedManualRetryKeepsScheduleAndDueTime() {
    engine.configure(createAppDestination().retry(ofSeconds(30)));
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofSeconds(1));
    Instant scheduledAt = engine.listDeliveries(Map.of()).getFirst().nextAttemptAt();
    retryRepeatedly(5);
    assertThat(receiver.getReceivedEventNames()).hasSize(6);
    assertThat(engine.listDeliveries(Map.of()).getFirst().nextAttemptAt()).isEqualTo(scheduledAt);
    clock.advance(ofSeconds(35));
    assertThat(receiver.getReceivedEventNames()).hasSize(7);
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD);
  }

  @Test
  void manualRetryWithOpenBreakerConsumesNoRetries() {
    engine.configure(createAppDestination().retry(ofHours(1)));
    receiver.respondToAllWith(FakeReceiver.UNREACHABLE);
    engine.ingest(events("e", 30));
    clock.advance(ofMillis(100));
    String failedDeliveries = "open_deliveries WHERE failures > 0";
    long failedCount = database.countRows(failedDeliveries);
    retryRepeatedly(10);
    assertThat(database.countRows(failedDeliveries)).isEqualTo(failedCount);
    assertThat(engine.listDeliveryStates()).containsOnly(PENDING);
    receiver.respondToAllWith(FakeReceiver.OK);
    retryRepeatedly(1);
    assertThat(engine.listDeliveryStates()).hasSize(30).containsOnly(DELIVERED);
  }

  @Test
  void status400IsRetriedByDefault() {
    engine.configure(createAppDestination());
    receiver.respondWith(
        message -> message.attempt() == 1 ? FakeReceiver.createHttpError(400) : FakeReceiver.OK);
    engine.ingest(event("a"));
    clock.advance(ofSeconds(7));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
  }
}
