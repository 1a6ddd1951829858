package dev.belay;

import static dev.belay.model.operations.BulkAction.Kind.DISCARD;
import static dev.belay.model.operations.BulkAction.Kind.REPLAY;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import java.util.HashSet;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OperationsTest extends EmbeddedBelayTestBase {

  private void createDeadLetters(int count) {
    rejectedTypes.add("bad");
    sendEvents(0, count, "bad");
    waitUntilAsserted(() ->
        assertThat(belay.operations().getStatus().destinations().getFirst().dead())
            .isEqualTo(count));
    rejectedTypes.clear();
  }

  @Test
  void dryRunCountsMatchesAndChangesNothing() {
    startBelay();
    createDeadLetters(3);
    BulkAction dryRun =
        belay
            .operations()
            .startBulkAction(new BulkActionRequest(REPLAY, Map.of(), true, "", true, null));
    assertThat(dryRun.count()).isEqualTo(3);
    assertThat(listDeliveries("state", "dead")).hasSize(3);
    assertThat(belay.operations().listBulkActions(PageRequest.first(10)).data()).isEmpty();
  }

  @Test
  void replaySendsEventOnceRegardlessOfEarlierReplays() {
    startBelay();
    EventId id = sendEvent("a", "ok");
    for (int replayCount = 0; replayCount < 3; replayCount++) {
      waitUntilAsserted(() -> assertThat(listDeliveries("state", "delivered")).hasSize(1));
      assertThat(handledMessages).hasSize(replayCount + 1);
      assertThat(startBulkAction(REPLAY, "event_id", id.toString()).count())
          .as("no dead letter")
          .isZero();
      assertThat(startBulkAction(REPLAY, "state", "delivered").done()).isEqualTo(1);
    }
  }

  @Test
  void rateLimitedReplayKeepsRateAndProgressAcrossRestart() {
    startBelay();
    createDeadLetters(3);
    long id =
        belay
            .operations()
            .startBulkAction(
                new BulkActionRequest(
                    REPLAY, Map.of(), true, "fixed", false, Rate.parse("1/h").orElseThrow()))
            .id();
    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    startBelay();
    belay.getEngine().getOperations().runBulkActionSteps();
    assertThat(belay.operations().findBulkAction(id).orElseThrow().done()).isEqualTo(1);
    waitUntilAsserted(() -> {
      clock.advance(ofMinutes(10));
      assertThat(belay.operations().findBulkAction(id).orElseThrow())
          .extracting(BulkAction::done, BulkAction::reason)
          .containsExactly(3L, "fixed");
    });
  }

  @Test
  void discardSelectsOnlyDeadLettersThatExistedAtRequestTime() {
    startBelay();
    createDeadLetters(2);
    belay.operations().pause("app");
    sendEvent("later", "bad");
    long id =
        belay
            .operations()
            .startBulkAction(
                new BulkActionRequest(
                    DISCARD, Map.of(), true, "junk", false, Rate.parse("1/h").orElseThrow()))
            .id();
    clock.advance(ofSeconds(1));
    rejectedTypes.add("bad");
    belay.operations().resume("app");
    waitUntilAsserted(
        () -> assertThat(listDeliveries("state", "dead", "provider_event_id", "later")).hasSize(1));
    waitUntilAsserted(() -> {
      clock.advance(ofMinutes(10));
      assertThat(belay.operations().findBulkAction(id).orElseThrow().finishedAt()).isNotNull();
    });
    assertThat(listDeliveries("state", "discarded")).hasSize(2);
    assertThat(listDeliveries("state", "dead")).hasSize(1);
  }

  @Test
  void largeReplayContinuesInBackground() {
    startBelay();
    createDeadLetters(2_100);
    assertThat(startBulkAction(REPLAY, "type", "bad").count()).isEqualTo(2_100);
    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(2_100));
  }

  @Test
  void replayRoutesUnroutedEventWithCurrentConfiguration() {
    startBelay(builder -> builder.destination("app", app -> app.types("subscribed")));
    sendEvent("a", "new");
    assertThat(startBulkAction(REPLAY, "unrouted", "true"))
        .extracting(BulkAction::count, BulkAction::done)
        .containsExactly(1L, 0L);
    startBelay();
    assertThat(startBulkAction(REPLAY, "unrouted", "true").done()).isEqualTo(1);
    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    assertThat(listEvents("unrouted", "true")).isEmpty();
  }

  @Test
  void conflictCanBeReplayedOnlyByEventId() {
    startBelay();
    EventId firstId = sendEvent("a", "one");
    assertThat(sendEvent("a", "two")).isEqualTo(firstId);
    EventSummary conflict = listEvents("conflict", "true").getFirst();
    assertThat(conflict.conflictOf()).isEqualTo(firstId);
    assertThatThrownBy(() -> startBulkAction(REPLAY, "conflict", "true"))
        .isInstanceOf(OperationException.class)
        .hasMessageContaining("individually");
    startBulkAction(REPLAY, "event_id", conflict.id().toString());
    waitUntilAsserted(() ->
        assertThat(handledMessages)
            .extracting(message -> message.event().type())
            .containsExactlyInAnyOrder("one", "two"));
  }

  @Test
  void deliveriesOfPausedDestinationAreReportedAsHeld() {
    startBelay();
    assertThat(belay.operations().pause("app")).isTrue();
    assertThat(belay.operations().pause("unknown")).isFalse();
    sendEvents(0, 3, "ok");
    assertThat(listDeliveries("state", "held")).hasSize(3);
    assertThat(listDeliveries("state", "pending")).isEmpty();
    belay.operations().resume("app");
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "delivered")).hasSize(3));
  }

  @Test
  void searchFindsOldEventsAndPaginatesAllMatches() {
    startBelay();
    sendEvents(0, 2_500, "old");
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "pending")).isEmpty());
    clock.advance(ofHours(2));
    sendEvents(2_500, 5_000, "new");

    assertThat(listEvents("key", "k17"))
        .extracting(EventSummary::providerEventId)
        .containsExactly("e17");
    assertThat(listDeliveries("provider_event_id", "e2100", "destination", "app"))
        .extracting(DeliverySummary::key)
        .containsExactly("k2100");
    assertThat(listEvents("key", "k17", "type", "new")).isEmpty();
    assertThat(listEvents("source", "in", "type", "old", "key", "k17")).hasSize(1);
    assertThat(listEvents("until", "1h").getFirst().type()).isEqualTo("old");
    var seenIds = new HashSet<EventId>();
    String cursor = null;
    do {
      Page<EventSummary> page =
          belay
              .operations()
              .searchEvents(
                  createFilter("since", "1h", "source", "in"), PageRequest.of(700, cursor));
      page.data().forEach(event -> assertThat(seenIds.add(event.id())).isTrue());
      cursor = page.next();
    } while (cursor != null);
    assertThat(seenIds).hasSize(2_500);
  }

  @Test
  void retentionDeletesFinishedEventsButKeepsOpenEventsAndDedupeKeys() {
    startBelay(builder -> builder.destination("app", app -> app.set("max-age", "100d")));
    createDeadLetters(1);
    EventId deliveredId = sendEvent("a", "ok");
    sendEvents(1, 2_500, "ok");
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "pending")).isEmpty());
    belay.operations().pause("app");
    sendEvent("held", "ok");

    clock.advance(ofDays(31));
    waitUntilAsserted(() ->
        assertThat(listEvents())
            .extracting(EventSummary::providerEventId)
            .containsExactly("held", "e0"));
    assertThat(listEvents("key", "k0")).hasSize(1);
    assertThat(belay.operations().findEventDetails(deliveredId)).isEmpty();
    assertThat(sendEvent("a", "ok")).isEqualTo(deliveredId);

    clock.advance(ofDays(5));
    assertThat(sendEvent("a", "ok")).isNotEqualTo(deliveredId);
  }

  @Test
  void outcomeCanBeReportedLaterAndSearched() {
    startBelay();
    sendEvent("a", "ok");
    DeliveryId id = listDeliveries().getFirst().id();
    assertThat(belay.operations().reportOutcome(id, "paid")).isTrue();
    assertThat(belay.operations().reportOutcome(new DeliveryId(id.event(), 7), "paid")).isFalse();
    assertThat(listDeliveries("outcome", "paid"))
        .extracting(DeliverySummary::id)
        .containsExactly(id);
  }

  @Test
  void unroutedEventIsReplayedToPartitionedDestinationByName() {
    startBelay(builder -> builder.destination("app", app -> app.set("types", "none")));
    sendEvent("a", "ok");
    startBelay(builder -> builder.destination("app", app -> app.spread(2)));
    assertThat(startBulkAction(REPLAY, "unrouted", "true", "destination", "app").done())
        .isEqualTo(1);
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "delivered")).hasSize(1));
  }
}
