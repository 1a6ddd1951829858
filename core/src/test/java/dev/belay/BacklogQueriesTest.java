package dev.belay;

import static dev.belay.model.operations.BulkAction.Kind.DISCARD;
import static dev.belay.model.operations.BulkAction.Kind.REPLAY;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.model.EventId;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.HeldKey;
import dev.belay.model.operations.SystemStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BacklogQueriesTest extends EmbeddedBelayTestBase {

  @Test
  void deadLetterGroupFilterMatchesOnlyItsDeadLetters() {
    startBelay(builder ->
        builder.destination(
            "app", app -> app.set("ordered", Map.of("version", "/id", "stale", "dead"))));
    rejectedTypes.add("bad");
    sendEventWithKey("5", "ok", "k");
    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    sendEventWithKey("3", "ok", "k");
    sendEventWithKey("4", "ok", "k");
    sendEvents(0, 3, "bad");
    waitUntilAsserted(() ->
        assertThat(belay.operations().listDeadLetterGroups())
            .extracting(DeadLetterGroup::count)
            .containsExactly(3L, 2L));
    List<DeadLetterGroup> groups = belay.operations().listDeadLetterGroups();
    assertThat(groups.get(0).cause()).contains("rejected type");
    assertThat(groups.get(1).cause()).isEqualTo("stale");

    var replay =
        new BulkActionRequest(
            REPLAY, groups.get(1).toFilter(), false, "needed", false, null, true, false, null);
    assertThat(belay.operations().startBulkAction(replay).done()).isEqualTo(2);
    assertThat(belay.operations().listDeadLetterGroups()).containsExactly(groups.get(0));
  }

  @Test
  void staleCauseSurvivesDiscardAndCancelledReplay() {
    startBelay(builder ->
        builder.destination(
            "app", app -> app.set("ordered", Map.of("version", "/id", "stale", "dead"))));
    sendEventWithKey("5", "ok", "k");
    sendEventWithKey("3", "ok", "k");
    waitForDeliveries("dead", 1);
    belay.operations().pause("app");

    belay.operations().cancelBulkAction(startBulkAction(REPLAY).id());
    assertThat(listDeliveries("state", "dead", "cause", "stale")).hasSize(1);

    startBulkAction(DISCARD);
    assertThat(listDeliveries("state", "discarded", "cause", "stale")).hasSize(1);

    belay.operations().cancelBulkAction(startBulkAction(REPLAY, "state", "discarded").id());
    assertThat(listDeliveries("state", "discarded", "cause", "stale")).hasSize(1);
  }

  @Test
  void heldKeyReportsBlockingDelivery() {
    startBelay(builder -> builder.destination("app", OptionsBuilder::ordered));
    rejectedTypes.add("bad");
    for (String key : List.of("short", "long")) {
      sendEventWithKey(key, "bad", key);
      sendEventWithKey(key + 1, "ok", key);
    }
    sendEventWithKey("long2", "ok", "long");
    sendEventWithKey("free", "ok", "free");

    waitUntilAsserted(() ->
        assertThat(belay.operations().listHeldKeys("app"))
            .extracting(key -> key.first().key(), HeldKey::held, key -> key.first().state())
            .containsExactly(
                tuple("long", 2L, DeliveryState.DEAD), tuple("short", 1L, DeliveryState.DEAD)));
    assertThat(belay.operations().listHeldKeys("other")).isEmpty();
  }

  @Test
  void stateIsReportedForEachListedEvent() {
    startBelay();
    rejectedTypes.add("bad");
    EventId deadEventId = sendEvent("a", "bad");
    EventId deliveredEventId = sendEvent("b", "ok");
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "pending")).isEmpty());
    belay.operations().pause("app");
    EventId heldEventId = sendEvent("c", "ok");

    assertThat(
            belay
                .operations()
                .readDeliveryStates(List.of(deadEventId, deliveredEventId, heldEventId)))
        .isEqualTo(
            Map.of(
                deadEventId,
                DeliveryState.DEAD,
                deliveredEventId,
                DeliveryState.DELIVERED,
                heldEventId,
                DeliveryState.HELD));
    assertThat(belay.operations().readDeliveryStates(List.of())).isEmpty();
    assertThat(belay.operations().findBodyPrefix(deadEventId, 6).orElseThrow().bytes())
        .asString()
        .isEqualTo("{\"id\":");
  }

  @Test
  void deliverySearchReturnsEachMatchOnceAcrossPages() {
    startBelay();
    rejectedTypes.add("bad");
    sendEvents(0, 2, "bad");
    sendEvents(2, 1_600, "ok");
    sendEvent("last", "bad");
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "pending")).isEmpty());

    assertThat(listDeliveries("source", "in", "state", "dead"))
        .hasSize(3)
        .isEqualTo(listDeliveries("type", "bad"));
    var allDeliveries = new ArrayList<DeliverySummary>();
    String cursor = null;
    do {
      Page<DeliverySummary> page =
          belay
              .operations()
              .searchDeliveries(createFilter("source", "in"), PageRequest.of(700, cursor));
      allDeliveries.addAll(page.data());
      cursor = page.next();
    } while (cursor != null);
    assertThat(allDeliveries).hasSize(1_601).doesNotHaveDuplicates();
  }

  @Test
  void longFilterValueMatchesOnlyItsEvent() {
    startBelay();
    String commonPrefix = "x".repeat(2_000);
    sendEventWithKey(commonPrefix + 1, "ok", commonPrefix + "a");
    sendEventWithKey(commonPrefix + 2, "ok", commonPrefix + "b");

    assertThat(listEvents("key", commonPrefix + "a"))
        .hasSize(1)
        .isEqualTo(listEvents("provider_event_id", commonPrefix + 1));
  }

  @Test
  void futureRetryIsExcludedFromOldestDueAt() {
    startBelay(builder ->
        builder
            .source("in", source -> source.to("down"))
            .handler(
                "down",
                _ -> {
                  throw new IllegalStateException("down");
                })
            .destination("down", app -> app.retry(ofHours(1))));
    sendEvent("a", "ok");
    waitUntilAsserted(() ->
        assertThat(listDeliveries().getFirst().nextAttemptAt())
            .isAfter(clock.instant().plus(ofMinutes(10))));

    assertThat(belay.operations().getStatus().destinations())
        .extracting(
            SystemStatus.DestinationStatus::retrying, SystemStatus.DestinationStatus::oldestDueAt)
        .contains(tuple(1L, null));
  }
}
