package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.DISCARDED;
import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.store.monitoring.OutcomeDeadlineRepository;
import dev.belay.model.EventId;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.OrderingPolicy;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.VirtualTimeTestBase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests results that arrive after their delivery was changed or deleted. */
class LateResultTest extends VirtualTimeTestBase {
  private void startSlowAttempt(AttemptResult result) {
    engine.configure(
        createAppDestination()
            .ordered(OrderingPolicy.OnDead.HOLD)
            .versioned(OrderingPolicy.OnStale.SKIP));
    receiver.respondToAllWith(result);
    receiver.setLatencyMillis(() -> 8_000);
    engine.ingest(event("old").key("k").version(9));
    clock.advance(ofSeconds(1));
    assertThat(receiver.getReceivedEventNames()).containsExactly("old");
    receiver.respondToAllWith(FakeReceiver.OK);
    receiver.setLatencyMillis(() -> 5);
  }

  /** Simulates a failover to a standby that had not replicated the event. */
  private void deleteAllEvents() {
    for (String table : List.of("open_deliveries", "payloads", "events")) {
      database.execute("DELETE FROM belay." + table);
    }
    if (databaseKind == DatabaseKind.POSTGRESQL) {
      database.execute("ALTER SEQUENCE belay.event_seq RESTART");
    }
  }

  private void assertLateResultDoesNotAffectEventWithSameSeq(AttemptResult result) {
    startSlowAttempt(result);
    deleteAllEvents();
    EventId id = engine.ingest(event("new").key("k").version(1)).getFirst().eventId();
    assertThat(id.seq()).isEqualTo(receiver.getRequests().getFirst().message().id().seq());
    clock.advance(ofSeconds(9));
    assertThat(receiver.getReceivedEventNames()).containsExactly("old", "new");
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
    assertThat(engine.readEventDetails("new").attempts())
        .extracting(Attempt::durationMs)
        .containsExactly(5L);
    assertThat(database.countRows("outcomes")).isZero();
  }

  @Test
  void successDoesNotCloseOtherEventWithSameSeq() {
    assertLateResultDoesNotAffectEventWithSameSeq(
        new AttemptResult.Accepted(200, new byte[0], "paid"));
  }

  @Test
  void permanentFailureDoesNotDeadLetterOtherEventWithSameSeq() {
    assertLateResultDoesNotAffectEventWithSameSeq(FakeReceiver.createHttpError(422));
  }

  @Test
  void retryDoesNotDelayOtherEventWithSameSeq() {
    assertLateResultDoesNotAffectEventWithSameSeq(FakeReceiver.createHttpError(500));
  }

  @Test
  void keyDoesNotStallWhenHeldDeliveryReusesSeqOfInFlightAttempt() {
    engine.configure();
    engine.ingest(event("unrelated").to("unconfigured"));
    startSlowAttempt(FakeReceiver.OK);
    deleteAllEvents();
    engine.pause("app");
    engine.ingest(event("first").key("k").version(1), event("second").key("k").version(2));
    database.execute(
        "UPDATE belay.open_deliveries SET state = 'held', due_at = NULL WHERE id >> 12 = 2");
    engine.resume("app");
    clock.advance(ofSeconds(9));
    assertThat(receiver.getReceivedEventNames()).containsExactly("old", "first", "second");
  }

  @Test
  void resultOfDeletedEventWritesNothing() {
    startSlowAttempt(new AttemptResult.Accepted(200, new byte[0], "paid"));
    deleteAllEvents();
    engine.awaitResult(
        new OutcomeDeadlineRepository(engine.getStore().getContext())
            .registerDeadline(
                receiver.getRequests().getFirst().message().delivery(), "app", ofMinutes(1)));
    clock.advance(ofSeconds(9));
    assertThat(
            List.of(
                "closed_deliveries",
                "attempts",
                "outcomes",
                "awaited_outcomes",
                "notes",
                "order_keys"))
        .allSatisfy(table -> assertThat(database.countRows(table)).as(table).isZero());
  }

  @Test
  void successAfterDiscardIsDelivered() {
    startSlowAttempt(FakeReceiver.OK);
    engine.runBulkAction(BulkAction.Kind.DISCARD, Map.of("state", "pending"));
    clock.advance(ofSeconds(9));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED);
  }

  @Test
  void failureAfterDiscardStaysDiscarded() {
    startSlowAttempt(FakeReceiver.createHttpError(500));
    engine.runBulkAction(BulkAction.Kind.DISCARD, Map.of("state", "pending"));
    clock.advance(ofSeconds(20));
    assertThat(engine.listDeliveryStates()).containsExactly(DISCARDED);
    assertThat(receiver.getReceivedEventNames()).containsExactly("old");
  }

  /** Sets the open delivery's state back to dead, as cancelling a replay does. */
  private void revertDeliveryToDead() {
    database.execute(
        "UPDATE belay.open_deliveries SET state = 'dead', due_at = NULL, dead_reason = 'earlier'");
  }

  @Test
  void failureDoesNotReopenRestoredDeadLetter() {
    startSlowAttempt(FakeReceiver.createHttpError(500));
    revertDeliveryToDead();
    clock.advance(ofSeconds(20));
    assertThat(engine.listDeliveries(Map.of()))
        .extracting(
            DeliverySummary::state, DeliverySummary::deadLetterReason, DeliverySummary::attempts)
        .containsExactly(tuple(DEAD, "earlier", 1));
  }

  @Test
  void successClosesRestoredDeadLetterAndReleasesItsKey() {
    startSlowAttempt(FakeReceiver.OK);
    revertDeliveryToDead();
    engine.ingest(event("next").key("k").version(10));
    clock.advance(ofSeconds(9));
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DELIVERED);
  }

  @Test
  void staleReplayOfDeliveredEventStaysDelivered() {
    startSlowAttempt(FakeReceiver.OK);
    engine.ingest(event("next").key("k").version(10));
    clock.advance(ofSeconds(9));
    assertThat(
            engine.runBulkAction(
                BulkAction.Kind.REPLAY, Map.of("state", "delivered", "provider_event_id", "old")))
        .isOne();
    clock.advance(ofSeconds(1));
    assertThat(receiver.getReceivedEventNames()).containsExactly("old", "next");
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DELIVERED);
  }
}
