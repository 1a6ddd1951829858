package dev.belay.server.admin;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.ServerTestBase;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CommandHandlersTest extends ServerTestBase {
  @Test
  void dryRunOnlyCountsAndReplayDeliversAndIsStoredAsAction() {
    List<String> ids = createDeadLetters(2);

    assertThat(
            client
                .post("/replays", "{\"source\":\"stripe\",\"dry_run\":true}")
                .assertOkAndParseJson()
                .path("count")
                .asInt())
        .isEqualTo(2);
    assertThat(client.listDeliveries("dead")).hasSize(2);
    JsonNode replay =
        client
            .post("/replays", "{\"source\":\"stripe\",\"reason\":\"100% fixed\"}")
            .assertOkAndParseJson();

    client.awaitDeliveries("delivered", 2);
    assertThat(receiver.getAcceptedBelayIds()).containsExactlyInAnyOrderElementsOf(ids);
    JsonNode storedAction =
        client.get("/actions/" + replay.path("id").stringValue()).assertOkAndParseJson();
    assertThat(storedAction.path("reason").asString()).isEqualTo("100% fixed");
    assertThat(storedAction.path("kind").asString()).isEqualTo("replay");
    assertThat(storedAction.at("/filter/source").asString()).isEqualTo("stripe");
    assertThat(client.get("/actions").assertOkAndParseJson().path("data"))
        .containsExactly(storedAction);
  }

  @Test
  void rateAcceptsNumberOrString() {
    Map.of("50", "50/s", "\"50/s\"", "50/s", "\"10/m\"", "10/m", "20.0", "20/s", "0.5", "1/2s")
        .forEach((rateJson, expectedRate) ->
            assertThat(
                    client
                        .post(
                            "/replays",
                            "{\"all\":true,\"dry_run\":true,\"rate\":%s}".formatted(rateJson))
                        .assertOkAndParseJson()
                        .path("rate")
                        .asString())
                .isEqualTo(expectedRate));
  }

  @Test
  void invalidDiscardRequestDiscardsNothing() {
    createDeadLetters(1);
    String bodyTemplate = "{\"all\":true,\"reason\":\"r\",%s}";
    List<String> invalidBodies =
        List.of(
            "",
            "[]",
            "{",
            "{\"reason\":\"r\"}",
            "{\"all\":true}",
            bodyTemplate.formatted("\"sorce\":\"x\""),
            bodyTemplate.formatted("\"source\":null"),
            bodyTemplate.formatted("\"source\":\"\""),
            bodyTemplate.formatted("\"filter\":{\"source\":\"x\"}"),
            bodyTemplate.formatted("\"dry_run\":\"yes\""),
            bodyTemplate.formatted("\"dryRun\":true"),
            bodyTemplate.formatted("\"dry_run\":true,\"dry_run\":false"),
            bodyTemplate.formatted("\"rate\":0"),
            bodyTemplate.formatted("\"rate\":null") + "{}");

    for (String body : invalidBodies) {
      assertThat(client.post("/discards", body).getStatus()).as(body).isEqualTo(400);
    }
    assertThat(
            client
                .post("/discards?dry_run=true", bodyTemplate.formatted("\"rate\":null"))
                .getStatus())
        .isEqualTo(400);
    assertThat(
            client
                .post(
                    "/discards",
                    bodyTemplate.formatted("\"key\":\"" + "k".repeat(JsonBody.MAX_BYTES) + "\""))
                .getStatus())
        .isEqualTo(413);
    assertThat(client.listDeliveries("dead")).hasSize(1);

    client.post("/discards", bodyTemplate.formatted("\"rate\":null")).assertOkAndParseJson();
    client.awaitDeliveries("discarded", 1);
  }

  @Test
  void pauseHoldsDeliveriesUntilResume() {
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    String id = client.ingestEvent("evt_1");
    client.awaitDeliveries("held", 1);
    assertThat(receiver.getRequests()).isEmpty();

    client.post("/destinations/shop/resume", "").assertOkAndParseJson();

    createConditionFactory()
        .untilAsserted(() -> assertThat(receiver.getAcceptedBelayIds()).containsExactly(id));
  }

  @Test
  void unknownDestinationOrDeliveryReturns404() {
    for (String operation : List.of("pause", "resume", "retry")) {
      assertThat(client.post("/destinations/shpo/" + operation, "").getStatus()).isEqualTo(404);
    }
    assertThat(
            client
                .post(
                    "/deliveries/" + new DeliveryId(new EventId(7, 7), 0) + "/outcome",
                    "{\"outcome\":\"x\"}")
                .getStatus())
        .isEqualTo(404);
  }
}
