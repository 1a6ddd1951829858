package dev.belay.server.console;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.internal.access.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventPageTest extends PortalTestBase {

  @Test
  void conflictIsCountedSeparatelyFromDuplicates() {
    String eventId = client.ingestEvent("evt_1");
    client.sendWebhook(GatewayClient.createStripeEvent("evt_1", "charge.refunded"));
    CookieHttpClient operator = signInOperator();
    assertThat(operator.readPage("/console/events/" + eventId))
        .contains(">First, then 1 conflict<")
        .doesNotContain("duplicate");

    client.ingestEvent("evt_1");

    assertThat(operator.readPage("/console/events/" + eventId))
        .contains(">First, then 1 duplicate and 1 conflict<");
  }

  @Test
  void statusInSuccessOnIsNotShownAsFailure() {
    restartServer(TestConfig.createYaml(receiver, "success-on: [409]"));
    receiver.respondWith(409, "");
    String eventId = client.ingestEvent("evt_1");
    client.awaitDeliveries("delivered", 1);

    assertThat(signInOperator().readPage("/console/events/" + eventId))
        .containsOnlyOnce("HTTP 409")
        .doesNotContainPattern("class=\"[^\"]*\\bbad\\b");
  }

  @Test
  void viewerSeesEventWithoutPayloadsOrActions() {
    restartServer(EventListFixture.createYaml(receiver));
    receiver.respondWith(422, "private-response");
    String eventId =
        GatewayClient.sendRequest(
                "POST",
                client.url() + "/in/orders?q=private-query",
                "{\"id\":\"ord_1\",\"text\":\"private-body\"}",
                "X-Note",
                "private-header")
            .assertOkAndParseJson()
            .path("id")
            .asString();
    client.awaitDeliveries("dead", 1);
    String path = "/console/events/" + eventId;
    CookieHttpClient viewer = EventListFixture.signInWithRole(client, Role.VIEWER);
    CookieHttpClient operator = EventListFixture.signInWithRole(client, Role.OPERATOR);

    assertThat(viewer.readPage(path))
        .contains("ord_1", "HTTP 422", "<strong>operator</strong>")
        .doesNotContain(
            "private-", "SHA-256", "/console/actions/", "/export", path + "/body", "/editor");
    assertThat(viewer.get(path + "/body").getStatus()).isEqualTo(403);
    assertThat(operator.readPage(path + "/status")).contains("HTTP 422").doesNotContain("private-");
    assertThat(client.get("/audit-log?action=body.read").assertOkAndParseJson().path("data"))
        .isEmpty();

    assertThat(operator.readPage(path))
        .contains("private-body", "private-header", "private-query", "private-response")
        .contains("/console/actions/replay", "/console/events/export?event_id=" + eventId)
        .doesNotContain("/console/actions/erase");
    assertThat(signInOperator().readPage(path))
        .contains("/console/actions/erase?event_id=" + eventId);
  }

  @Test
  void erasedEventIsMarkedInListsAndOnItsPage() {
    String eventId = client.ingestEvent("evt_1");
    client.ingestEvent("evt_2");
    client.awaitDeliveries("delivered", 2);
    CookieHttpClient admin = signInOperator();
    String path = "/console/events/" + eventId;
    String erasureUrl =
        EventListFixture.findUrl(admin.readPage(path), "href=\"(/console/actions/erase.*?)\"");

    String form = admin.readPreviewFields(erasureUrl) + "&reason=request&confirmed=true";
    assertThat(admin.post("/console/actions/erase", form).getStatus()).isEqualTo(303);

    assertThat(
            createConditionFactory()
                .until(() -> admin.readPage(path), html -> html.contains("This event was erased")))
        .doesNotContain("Zoë", "/console/actions/", "/export", "SHA-256");
    for (String listPath :
        List.of("/console/events", "/console/deliveries", "/console/destinations/shop")) {
      assertThat(admin.readPage(listPath)).containsOnlyOnce(">Erased<");
    }
  }

  @Test
  void queryStringIsShownHtmlEscaped() {
    restartServer(
        TestConfig.createYaml(receiver)
            .replace("provider: stripe", "provider: none")
            .replace("secret: ${STRIPE_SECRET}", ""));
    String eventId =
        GatewayClient.sendRequest("POST", client.url() + "/in/stripe?shop=7&lt=1", "{}")
            .assertOkAndParseJson()
            .path("id")
            .asString();

    assertThat(signInOperator().readPage("/console/events/" + eventId)).contains("shop=7&amp;lt=1");
  }
}
