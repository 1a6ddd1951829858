package dev.belay.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.model.EventId;
import java.io.IOException;
import java.net.Socket;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class QueryHandlersTest extends ServerTestBase {
  @Test
  void eventsArePaginatedNewestFirst() {
    List<String> ids = Stream.of("evt_1", "evt_2", "evt_3").map(client::ingestEvent).toList();

    JsonNode firstPage = client.get("/events?limit=2").assertOkAndParseJson();
    JsonNode secondPage =
        client
            .get("/events?limit=2&cursor=" + firstPage.path("next").asString())
            .assertOkAndParseJson();

    assertThat(firstPage.findValuesAsString("id")).containsExactly(ids.get(2), ids.get(1));
    assertThat(secondPage.findValuesAsString("id")).containsExactly(ids.get(0));
    assertThat(secondPage.path("next").isNull()).isTrue();
  }

  @Test
  void filtersMatchValuesWithPunctuation() {
    client.ingestEvent("evt_1");
    String expectedId =
        client
            .sendWebhook(GatewayClient.createStripeEvent("a;b&c", "refund.made"))
            .assertOkAndParseJson()
            .path("id")
            .asString();

    for (String query :
        List.of("provider_event_id=a;b%26c", "type=refund.made&since=1h", "unrouted=true")) {
      assertThat(client.get("/events?" + query).assertOkAndParseJson().findValuesAsString("id"))
          .as(query)
          .containsExactly(expectedId);
    }
  }

  @Test
  void eventDetailsHaveSnakeCaseNamesStringIdsIsoTimesAndExplicitNulls() {
    String id = createDeadLetters(1).getFirst();

    JsonNode details = client.get("/events/" + id).assertOkAndParseJson();

    assertThat(details.path("id").asString()).isEqualTo(id);
    assertThat(details.path("provider_event_id").asString()).isEqualTo("evt_dead0");
    assertThat(Instant.parse(details.path("received_at").stringValue()))
        .isBeforeOrEqualTo(Instant.now());
    assertThat(details.path("headers").findValuesAsString("value")).contains("application/json");
    assertThat(details.at("/attempts/0/reply").asString()).isEqualTo("no such order");
    JsonNode delivery = details.at("/deliveries/0");
    assertThat(delivery).isEqualTo(client.listDeliveries("dead").path(0));
    assertThat(delivery.path("id").stringValue()).startsWith("dlv_");
    assertThat(delivery.path("event_id").stringValue()).isEqualTo(id);
    assertThat(delivery.path("state").stringValue()).isEqualTo("dead");
    assertThat(delivery.path("dead_letter_reason").asString()).contains("422");
    assertThat(delivery.path("outcome").isNull()).isTrue();
  }

  @Test
  void bodyIsReturnedUnchangedAsDownload() {
    String html = "<b>Zoë</b>\r\n";
    String id = client.sendWebhook(html).assertOkAndParseJson().path("id").asString();

    GatewayClient.Response response = client.get("/events/" + id + "/body");

    assertThat(response.getText()).isEqualTo(html);
    assertThat(response.getHeader("Content-Type")).isEqualTo("application/octet-stream");
    assertThat(response.getHeader("Content-Disposition")).startsWith("attachment");
    assertThat(response.getHeader("X-Content-Type-Options")).isEqualTo("nosniff");
  }

  @Test
  void invalidQueryIsRejectedWithParameterName() {
    Map.of(
            "/events?sorce=stripe", "sorce",
            "/events?source=a&source=b", "more than once",
            "/events?since=someday", "since",
            "/events?limit=many", "limit",
            "/events?limit=0", "limit",
            "/events?cursor=no+such", "cursor",
            "/deliveries?state=lost", "state",
            "/rejections?type=x", "type")
        .forEach((path, expectedText) -> {
          GatewayClient.Response response = client.get(path);
          assertThat(response.getStatus()).as(path).isEqualTo(400);
          assertThat(response.parseJson().path("message").asString()).contains(expectedText);
        });
  }

  @Test
  void invalidPercentEscapeIsRejectedWith400() throws IOException {
    for (String path : List.of("/events?source=%zz", "/events/%zz")) {
      try (var socket =
          new Socket(server.getAdminAddress().host(), server.getAdminAddress().port())) {
        String request =
            "GET /admin/v1%s HTTP/1.1\r\nHost: belay\r\nConnection: close\r\nAuthorization: Bearer %s\r\n\r\n";
        socket
            .getOutputStream()
            .write(request.formatted(path, TestConfig.ADMIN_TOKEN).getBytes(UTF_8));
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
            .startsWith("HTTP/1.1 400")
            .contains("\"bad-request\"");
      }
    }
  }

  @Test
  void unknownResourceOrMethodReturnsJsonError() {
    String missingEventPath = "/events/" + new EventId(7, 7);
    for (String path :
        List.of(
            missingEventPath,
            missingEventPath + "/body",
            "/events/nonsense",
            "/actions/9",
            "/actions/x",
            "/nothing")) {
      assertThat(client.get(path).parseJson().path("error").asString())
          .as(path)
          .isEqualTo("not-found");
    }
    assertThat(client.get("/replays").parseJson().path("error").asString())
        .isEqualTo("method-not-allowed");
  }
}
