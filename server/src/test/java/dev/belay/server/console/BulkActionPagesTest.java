package dev.belay.server.console;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.testing.Polling;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BulkActionPagesTest extends PortalTestBase {
  private static final String ACTIONS_PATH = "/console/actions";
  private static final String REPLAY_PATH = ACTIONS_PATH + "/replay";
  private static final String DISCARD_PATH = ACTIONS_PATH + "/discard";

  private void previewAndStartBulkAction(CookieHttpClient operator, String path, String fields) {
    String form = operator.readPreviewFields(path) + "&reason=test" + fields;
    assertThat(operator.post(path.replaceFirst("\\?.*", ""), form).getStatus()).isEqualTo(303);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void discardAffectsOnlyPreviewedDeliveries(boolean usesPostgres) {
    if (usesPostgres) {
      restartOnPostgres();
    }
    List<String> previewedIds = createDeadLetters(3);
    CookieHttpClient operator = signInOperator();
    String form = operator.readPreviewFields(DISCARD_PATH);
    receiver.respondWith(422, "");
    List.of("evt_late1", "evt_late2").forEach(client::ingestEvent);
    client.awaitDeliveries("dead", 5);

    assertThat(operator.post(DISCARD_PATH, form + "&reason=+").getText())
        .contains("needs a reason", "Discard 3 dead letters");
    operator.post(DISCARD_PATH, form + "&reason=junk");

    assertThat(client.awaitDeliveries("discarded", 3).findValuesAsString("event_id"))
        .containsExactlyInAnyOrderElementsOf(previewedIds);
    assertThat(client.listDeliveries("dead")).hasSize(2);
  }

  @Test
  void erasureNeedsConfirmationAndDoesNotKeepSearchText() {
    String eventId = client.ingestEvent("evt_alice");
    client.ingestEvent("evt_bob");
    CookieHttpClient operator = signInOperator();
    String erasePath = ACTIONS_PATH + "/erase";
    String form =
        operator.readPreviewFields(erasePath + "?contains=evt_alice") + "&reason=ticket+7";
    assertThat(form).doesNotContain("evt_alice");

    assertThat(operator.post(erasePath, form).getText())
        .contains("confirm that the erasure", "Erase 1 event");
    assertThat(operator.post(erasePath, form + "&confirmed=true").getStatus()).isEqualTo(303);

    Polling.waitUntilAsserted(() ->
        assertThat(operator.readPage(ACTIONS_PATH))
            .contains("1 of 1 erased", ">Finished<", "Started by admin.token", "(redacted)")
            .doesNotContain("evt_alice"));
    assertThat(operator.readPage("/console/events/" + eventId))
        .contains("Erased")
        .doesNotContain("evt_alice");
  }

  @Test
  void cancelRestoresDeliveriesQueuedByReplay() {
    createDeadLetters(3);
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    CookieHttpClient operator = signInOperator();
    previewAndStartBulkAction(operator, REPLAY_PATH, "&rate=1/hour");
    client.awaitDeliveries("dead", 2);
    String cancelPath = ACTIONS_PATH + "/1/cancel";

    GatewayClient.Response response =
        operator.post(cancelPath, operator.readHiddenFields(ACTIONS_PATH, cancelPath));

    client.awaitDeliveries("dead", 3);
    assertThat(operator.readPage(response.getHeader("Location")))
        .contains(">Cancelled<", "1 restored")
        .doesNotContain(cancelPath);
  }

  @Test
  void replayWithFailedDeliveriesHasNoSuccessBadgeAndLinksToThem() {
    List<String> eventIds = createDeadLetters(3);
    receiver.respondWith(request -> request.getBelayId().equals(eventIds.getFirst()) ? 200 : 422);
    CookieHttpClient operator = signInOperator();

    previewAndStartBulkAction(operator, REPLAY_PATH, "");

    client.awaitDeliveries("delivered", 1);
    client.awaitDeliveries("dead", 2);
    assertThat(operator.readPage(ACTIONS_PATH))
        .contains(
            "action_id=1&amp;state=delivered\">1 delivered",
            "action_id=1&amp;state=pending\">0 pending",
            "action_id=1&amp;state=dead\">2 failed")
        .doesNotContain("badge good");
    assertThat(operator.readPage("/console/deliveries?action_id=1&state=dead"))
        .contains(eventIds.subList(1, 3))
        .doesNotContain(eventIds.getFirst());
  }

  @Test
  void deliveredEventStaysDeliveredAfterItsReplayIsDiscarded() {
    String eventId = client.ingestEvent("evt_1");
    client.awaitDeliveries("delivered", 1);
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    CookieHttpClient operator = signInOperator();

    previewAndStartBulkAction(operator, REPLAY_PATH + "?state=delivered", "");
    previewAndStartBulkAction(operator, DISCARD_PATH + "?state=held", "");

    assertThat(operator.readPage("/console/events/" + eventId))
        .contains("class=\"value\">Delivered<")
        .doesNotContain("Not accepted anywhere", ">Discarded<");
  }

  @Test
  void eventsListLeadsToBackfillOfChosenDestination() {
    restartServer(
        TestConfig.createYaml(receiver) + "  fraud: {url: '" + receiver.getUrl() + "'}\n");
    client.ingestEvent("evt_1");
    client.ingestEvent("evt_2");
    CookieHttpClient operator = signInOperator();
    String choicePath = REPLAY_PATH + "?backfill=true&provider_event_id=evt_1";
    assertThat(operator.readPage("/console/events?provider_event_id=evt_1"))
        .contains(choicePath.replace("&", "&amp;"));
    assertThat(operator.readPage(choicePath))
        .contains("<option>fraud</option>", "name=\"provider_event_id\" value=\"evt_1\"");
    String form = operator.readPreviewFields(choicePath + "&to=fraud");

    assertThat(operator.post(REPLAY_PATH, form + "&reason=+").getText())
        .contains("needs a reason", "Replay 1 event to fraud");
    operator.post(REPLAY_PATH, form + "&reason=new");

    assertThat(client.awaitDeliveries("delivered", 3).findValuesAsString("destination"))
        .containsExactlyInAnyOrder("shop", "shop", "fraud");
    assertThat(operator.readPage(ACTIONS_PATH)).contains("Replay to fraud:", "1 of 1 queued");
  }

  @Test
  void staleEventIsReplayedWhenOrderIsIgnored() {
    restartServer(TestConfig.createYaml(receiver, "ordered: {version: /version, stale: skip}"));
    String body =
        "{\"id\":\"evt_%1$d\",\"type\":\"t\",\"version\":%1$d,\"data\":{\"object\":{\"id\":\"pi_1\"}}}";
    client.sendWebhook(body.formatted(2)).assertOkAndParseJson();
    client.awaitDeliveries("delivered", 1);
    client.sendWebhook(body.formatted(1)).assertOkAndParseJson();
    client.awaitDeliveries("skipped", 1);
    CookieHttpClient operator = signInOperator();
    String path = REPLAY_PATH + "?state=skipped";
    createConditionFactory()
        .until(() -> operator.readPage(path).contains("send the 1 stale event too"));

    previewAndStartBulkAction(operator, path, "&ignore_order=true");

    client.awaitDeliveries("delivered", 2);
    assertThat(operator.readPage(ACTIONS_PATH)).contains("1 stale, with order ignored");
  }
}
