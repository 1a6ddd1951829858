package dev.belay.server.admin;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.internal.event.Traceparent;
import dev.belay.server.BelayServer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class MonitoringApiTest extends ServerTestBase {
  private JsonNode awaitAlert(String rule) {
    return createConditionFactory()
        .until(
            () ->
                client
                    .get("/alerts")
                    .assertOkAndParseJson()
                    .path("data")
                    .valueStream()
                    .filter(alert -> alert.path("rule").asString().equals(rule))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  @Test
  void deadLetterAlertIsListedCountedAndSentToWebhookAndSlack() {
    try (var webhookServer = new RecordingHttpServer();
        var slackServer = new RecordingHttpServer()) {
      restartServer(
          TestConfig.createYaml(receiver)
              + """
              alerts:
                rules: {low-disk: off}
                channels:
                  hook: {url: "%s"}
                  chat: {slack: "%s"}
              """
                  .formatted(webhookServer.getUrl(), slackServer.getUrl()));
      createDeadLetters(1);
      JsonNode alert = awaitAlert("dead-letters");
      assertThat(alert.propertyNames())
          .containsExactlyInAnyOrder("rule", "subject", "summary", "action", "since");
      createConditionFactory()
          .until(() ->
              webhookServer.getAcceptedRequests().size() == 1
                  && slackServer.getAcceptedRequests().size() == 1);
      assertThat(webhookServer.getAcceptedRequests().getFirst().getHeader("belay-type"))
          .isEqualTo("alert.firing");
      assertThat(webhookServer.getAcceptedRequests().getFirst().getText())
          .contains("\"status\":\"firing\"", "\"subject\":\"shop\"");
      JsonNode slackMessage =
          JsonMapper.shared().readTree(slackServer.getAcceptedRequests().getFirst().getText());
      assertThat(slackMessage.propertyNames()).containsExactly("text");
      assertThat(slackMessage.path("text").asString())
          .startsWith("*Belay alert: dead-letters (shop)*\n");

      String url = client.adminUrl() + "/metrics";
      assertThat(GatewayClient.sendRequest("GET", url, "").getStatus()).isEqualTo(401);
      assertThat(client.sendAdminRequest("GET", "/alerts", "", TestConfig.SEND_TOKEN).getStatus())
          .isEqualTo(403);
      GatewayClient.Response metrics =
          GatewayClient.sendRequest(
              "GET", url, "", "Authorization", "Bearer " + TestConfig.ADMIN_TOKEN);
      assertThat(metrics.getHeader("Content-Type")).startsWith("text/plain; version=0.0.4");
      assertThat(metrics.getText()).contains("belay_dead_letters_total{destination=\"shop\"} 1.0");
    }
  }

  @Test
  void missingOutcomesAreListedAndAlertsArePaged() {
    restartServer(
        TestConfig.createYaml(receiver, "outcome-within: 1s")
            + "alerts: {rules: {low-disk: {below: 999999GB}}}");
    String id = client.ingestEvent("evt_1");
    awaitAlert("missing-outcomes");
    assertThat(
            client
                .get("/missing-outcomes?destination=shop")
                .assertOkAndParseJson()
                .at("/data/0/event_id")
                .asString())
        .isEqualTo(id);
    JsonNode firstPage = client.get("/alerts?limit=1").assertOkAndParseJson();
    assertThat(firstPage.findValuesAsString("rule")).containsExactly("low-disk");
    assertThat(
            client
                .get("/alerts?cursor=" + firstPage.path("next").asString())
                .assertOkAndParseJson()
                .findValuesAsString("rule"))
        .containsExactly("missing-outcomes");
    assertThat(client.get("/missing-outcomes?colour=red").getStatus()).isEqualTo(400);
  }

  @Test
  void exportedSpansMatchTraceparentSentToReceiver() {
    try (var collector = new RecordingHttpServer()) {
      server.close();
      var env = new HashMap<>(TestConfig.ENV);
      env.put("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.getUrl());
      env.put("OTEL_SERVICE_NAME", "hooks-under-test");
      server = new BelayServer(configFile, env);
      client =
          new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
      client.ingestEvent("evt_1");
      client.awaitDeliveries("delivered", 1);
      server.close();

      String exportedSpans =
          collector.getAcceptedRequests().stream()
              .map(request -> new String(request.body(), ISO_8859_1))
              .collect(Collectors.joining());
      assertThat(exportedSpans).contains("hooks-under-test", "receive stripe", "deliver shop");
      String spanId =
          Traceparent.getSpanId(receiver.getAcceptedRequests().getFirst().getHeader("traceparent"));
      assertThat(exportedSpans).contains(new String(HexFormat.of().parseHex(spanId), ISO_8859_1));
    }
  }

  @Test
  void emptyDestinationFilterIsRejectedWith400() {
    assertThat(client.get("/missing-outcomes?destination=").getStatus()).isEqualTo(400);
  }
}
