package dev.belay.server.console;

import static dev.belay.server.web.WebApp.CONSOLE;
import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.server.web.PageRouteGroup;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ConsolePagesTest extends ServerTestBase {

  private CookieHttpClient signInOperator() {
    return CookieHttpClient.signIn(client.adminUrl(), CONSOLE, TestConfig.ADMIN_TOKEN);
  }

  /** Returns the values of the summary cards on the event's page. */
  private List<String> readSummaryValues(String eventId) {
    return Pattern.compile("class=\"value\">(.*?)<")
        .matcher(signInOperator().readPage("/console/events/" + eventId))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  @Test
  void everyEmptyPageShowsGuidance() {
    restartServer(
        "listen: 127.0.0.1:0\nadmin: {listen: '127.0.0.1:0', token: "
            + TestConfig.ADMIN_TOKEN
            + "}");
    CookieHttpClient operator = signInOperator();
    // The audit log is never empty, because it has the sign-in.
    assertThat(CONSOLE.getTabs())
        .filteredOn(tab -> !tab.path().endsWith("/audit-log"))
        .allSatisfy(tab -> assertThat(operator.readPage(tab.path())).contains("class=\"empty\""));
    assertThat(operator.readPage("/console/deliveries/missing-outcomes"))
        .contains("outcome-within");
  }

  @Test
  void summaryCardsReflectEventHistory() {
    restartServer(TestConfig.createYaml(receiver, "retry: [10ms, 10ms]", "types: [\"charge.*\"]"));
    receiver.respondWith(500, "");
    String deadEventId = client.ingestEvent("evt_1");
    client.ingestEvent("evt_1");
    client.awaitDeliveries("dead", 1);
    assertThat(readSummaryValues(deadEventId))
        .containsExactly(
            "First, then 1 duplicate", "Retried 2 times", "At the receiver", "Dead", "None");

    receiver.respondWith(200, "");
    String deliveredEventId = client.ingestEvent("evt_2");
    client
        .post(
            "/deliveries/%s/outcome"
                .formatted(client.awaitDeliveries("delivered", 1).at("/0/id").asString()),
            "{\"outcome\":\"paid\"}")
        .assertOkAndParseJson();
    assertThat(readSummaryValues(deliveredEventId))
        .containsExactly("First receipt", "Not retried", "Nowhere", "Delivered", "paid");

    String unroutedEventId =
        client
            .sendWebhook(GatewayClient.createStripeEvent("evt_3", "payout.paid"))
            .assertOkAndParseJson()
            .path("id")
            .asString();
    assertThat(readSummaryValues(unroutedEventId)).contains("At ingestion", "Not delivered");

    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    assertThat(readSummaryValues(client.ingestEvent("evt_4")))
        .contains("Held in the queue", "Held");
  }

  @Test
  void invalidInputIsReportedAndChangesNothing() {
    createDeadLetters(2);
    CookieHttpClient operator = signInOperator();
    assertThat(operator.get("/console/events?since=someday").getText())
        .contains("an age such as 2h", "value=\"someday\"");
    for (String query : List.of("", "?contains=", "?contians=x", "?contains=+&source=stripe")) {
      assertThat(operator.get("/console/actions/erase" + query).getStatus())
          .as(query)
          .isEqualTo(400);
    }
    assertThat(operator.get("/console/events?cursor=%21").getStatus()).isEqualTo(400);
    assertThat(operator.get("/console/events/evt_nothing").getStatus()).isEqualTo(404);
    assertThat(operator.get("/console/nowhere").getText()).contains("no such page");
    assertThat(
            operator.postWithCsrfToken(CONSOLE, "/console/actions/discard", "reason=+").getText())
        .contains("needs a reason");
    assertThat(
            operator
                .postWithCsrfToken(CONSOLE, "/console/actions/replay", "reason=r&rate=fast")
                .getText())
        .contains("rate is", "such as 50/s");
    assertThat(
            operator
                .postWithCsrfToken(
                    CONSOLE,
                    "/console/actions/discard",
                    "reason=r&a=" + "x".repeat(PageRouteGroup.MAX_FORM_BYTES))
                .getStatus())
        .isEqualTo(413);
    assertThat(client.listDeliveries("dead")).hasSize(2);
  }

  @Test
  void rateLimitedReplayShowsProgress() {
    createDeadLetters(3);
    CookieHttpClient operator = signInOperator();
    operator.postWithCsrfToken(CONSOLE, "/console/actions/replay", "reason=slowly&rate=1/h");
    assertThat(operator.readPage("/console/actions"))
        .contains("slowly", "<progress value=\"1\" max=\"3\"");
    createConditionFactory()
        .until(() -> operator.readPage("/console").contains("href=\"/console/dead\">"));
  }

  @Test
  void largeBodyIsTruncatedOnPageButDownloadedInFull() {
    String id =
        client
            .sendWebhook(
                "{\"id\":\"evt_big\",\"type\":\"charge.x\",\"text\":\""
                    + "long ".repeat(1_000_000)
                    + "\"}")
            .assertOkAndParseJson()
            .path("id")
            .asString();
    CookieHttpClient operator = signInOperator();
    assertThat(operator.readPage("/console/events/" + id))
        .hasSizeLessThan(100_000)
        .contains("The first 64 KB of 4.8 MB");
    GatewayClient.Response response = operator.get("/console/events/" + id + "/body");
    assertThat(response.getHeader("Content-Disposition")).startsWith("attachment");
    assertThat(response.httpResponse().body().length).isGreaterThan(5_000_000);
  }

  @Test
  void sourceAndDestinationFiltersAreTrimmed() {
    String id = client.ingestEvent("evt_1");
    assertThat(
            signInOperator()
                .readPage("/console/deliveries?source=+stripe&destination=shop+&since=+"))
        .contains(id);
  }
}
