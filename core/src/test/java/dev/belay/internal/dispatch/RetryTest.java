package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.PENDING;
import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.model.EventId;
import dev.belay.model.LedgerException;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.spi.AttemptResult;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.VirtualTimeTestBase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RetryTest extends VirtualTimeTestBase {

  @Test
  void retriesFollowJitteredScheduleAndEndInDeadLetter() {
    engine.configure(createAppDestination().retry(ofSeconds(10), ofSeconds(100)));
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofMinutes(5));

    List<FakeReceiver.ReceivedRequest> requests = receiver.getRequests();
    assertThat(requests)
        .extracting(request -> request.message().attempt())
        .containsExactly(1, 2, 3);
    assertThat(requests.get(1).startMillis() - requests.get(0).startMillis())
        .isBetween(8_000L, 12_100L);
    assertThat(requests.get(2).startMillis() - requests.get(1).startMillis())
        .isBetween(80_000L, 120_100L);
    EventDetails details = engine.readEventDetails("a");
    assertThat(details.attempts())
        .extracting(Attempt::number, Attempt::status, Attempt::durationMs, Attempt::reply)
        .containsExactly(tuple(1, 500, 5L, "no"), tuple(2, 500, 5L, "no"), tuple(3, 500, 5L, "no"));
    assertThat(details.deliveries())
        .extracting(DeliverySummary::state, DeliverySummary::deadLetterReason)
        .containsExactly(
            tuple(DEAD, "retries exhausted; last error: the receiver returned HTTP 500"));
  }

  @Test
  void permanentStatusIsDeadLetteredWithoutRetry() {
    engine.configure(createAppDestination());
    receiver.rejectEvents(422, "a");
    engine.ingest(event("a"));
    clock.advance(ofMinutes(1));
    assertThat(receiver.getReceivedEventNames()).containsExactly("a");
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD);
  }

  @Test
  void retryAfterLengthensDelay() {
    engine.configure(createAppDestination());
    receiver.respondWith(message ->
        message.attempt() == 1
            ? new AttemptResult.HttpError(503, new byte[0], ofMinutes(2))
            : FakeReceiver.OK);
    engine.ingest(event("a"));
    clock.advance(ofSeconds(119));
    assertThat(engine.listDeliveryStates()).containsExactly(PENDING);
    clock.advance(ofSeconds(2));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
  }

  @Test
  void maxAgeExcludesPausedTime() {
    engine.configure(createAppDestination().retry(ofHours(1)).maxAge(ofMinutes(2)));
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofMinutes(1));
    engine.pause("app");
    clock.advance(ofMinutes(10));
    engine.restart();
    engine.resume("app");
    clock.advance(ofSeconds(50));
    assertThat(engine.listDeliveryStates()).containsExactly(PENDING);
    clock.advance(ofSeconds(25));
    assertThat(engine.listDeliveryStates()).containsExactly(DEAD);
  }

  @Test
  void maxAgeExpiresDeliveryBeforeItsNextRetry() {
    engine.configure(createAppDestination().retry(ofHours(1)).maxAge(ofMinutes(2)));
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofSeconds(135));
    assertThat(engine.readEventDetails("a").deliveries().getFirst().deadLetterReason())
        .isEqualTo("not delivered within the max-age of 2m");
    assertThat(receiver.getReceivedEventNames()).containsExactly("a");
  }

  @Test
  void pausedDestinationStaysPausedAcrossRestart() {
    engine.configure(createAppDestination());
    engine.pause("app");
    engine.ingest(events("e", 3));
    engine.restart();
    clock.advance(ofMinutes(1));
    assertThat(receiver.getReceivedEventNames()).isEmpty();
    engine.resume("app");
    clock.advance(ofSeconds(1));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("e0", "e1", "e2");
  }

  @Test
  void deliveriesOfRemovedDestinationWaitUntilItIsRestored() {
    engine.configure(createAppDestination());
    receiver.rejectEvents(500, "a");
    engine.ingest(event("a"));
    clock.advance(ofSeconds(1));
    engine.configure();
    receiver.respondToAllWith(FakeReceiver.OK);
    clock.advance(ofMinutes(1));
    assertThat(receiver.getAcceptedEventNames()).isEmpty();
    engine.configure(createAppDestination());
    clock.advance(ofSeconds(1));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("a");
  }

  @Test
  void deliveryIsNotResentWhileItsResultCannotBeRecorded() {
    engine.configure(createAppDestination());
    receiver.setLatencyMillis(() -> 100);
    engine.ingest(event("a"));
    clock.advance(ofMillis(50));
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.COMMIT_FAILS);
    clock.advance(ofMinutes(1));
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    clock.advance(ofSeconds(5));
    assertThat(receiver.getReceivedEventNames()).containsExactly("a");
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
  }

  @Test
  void eventIsDeliveredWhenCommitAcknowledgementIsLost() {
    engine.configure(createAppDestination());
    clock.advance(ofMillis(500));
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.RESPONSE_LOST);
    assertThatThrownBy(() -> engine.ingest(event("a"))).isInstanceOf(LedgerException.class);
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    clock.advance(ofSeconds(3));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("a");
  }

  @Test
  void drainWaitsForInFlightAttemptsAndStartsNoMore() {
    engine.configure(createAppDestination().concurrency(2));
    receiver.setLatencyMillis(() -> 3_000);
    engine.ingest(events("e", 3));
    clock.advance(ofSeconds(1));
    engine.awaitResult(engine.getDispatcher().drain());
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DELIVERED, PENDING);
    assertThat(receiver.getReceivedEventNames()).hasSize(2);
  }

  @Test
  void discardedDeliveryIsNotSentFromBuffer() {
    engine.configure(createAppDestination().concurrency(1));
    receiver.setLatencyMillis(() -> 1_000);
    engine.ingest(events("e", 3));
    engine.runBulkAction(
        BulkAction.Kind.DISCARD, Map.of("state", "pending", "provider_event_id", "e1"));
    clock.advance(ofSeconds(10));
    assertThat(receiver.getReceivedEventNames()).containsExactly("e0", "e2");
  }

  @Test
  void replayKeepsEventIdAndRestartsRetrySchedule() {
    engine.configure(createAppDestination().retry(ofSeconds(1)));
    receiver.respondWith(
        message -> message.attempt() < 4 ? FakeReceiver.createHttpError(500) : FakeReceiver.OK);
    EventId id = engine.ingest(event("a")).getFirst().eventId();
    clock.advance(ofSeconds(5));
    assertThat(engine.runBulkAction(BulkAction.Kind.REPLAY, Map.of())).isEqualTo(1);
    clock.advance(ofSeconds(5));
    assertThat(receiver.getRequests())
        .extracting(request -> request.message().id(), request -> request.message().replay())
        .containsExactly(tuple(id, 0), tuple(id, 0), tuple(id, 1), tuple(id, 1));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
    assertThat(engine.listNotes("a"))
        .singleElement()
        .asString()
        .startsWith("replayed: a test (it was dead: retries exhausted");
  }
}
