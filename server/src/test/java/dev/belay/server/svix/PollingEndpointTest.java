package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PollingEndpointTest extends SendingApiTestBase {
  private String token;

  @Test
  void consumersReadEveryMessageByIteratorOrByOffset() {
    startServer();
    sendAndAssertStatus(201, "POST", "/app", "{'name':'N','uid':'acme'}");
    JsonNode endpoint =
        sendAndAssertStatus(201, "POST", "/app/acme/endpoint", "{'type':'polling','uid':'feed'}");
    String otherId =
        getId(sendAndAssertStatus(201, "POST", "/app/acme/endpoint", "{'type':'polling'}"));
    token = getJson("/auth/app/acme/poller/feed/token").path("token").asString();
    for (int number = 1; number <= 3; number++) {
      sendAndAssertStatus(
          202,
          "POST",
          "/app/acme/msg",
          "{'eventType':'t%d','orderingKey':'k','payload':{'n':%1$d}}".formatted(number));
    }
    awaitListOfSize("/app/acme/poller/feed", 3);

    assertThat(
            listNumbers(
                GatewayClient.sendRequest(
                        "GET",
                        endpoint.path("url").asString(),
                        "",
                        "Authorization",
                        "Bearer " + token)
                    .parseJson()))
        .containsExactly(1, 2, 3);
    assertThat(listNumbers(poll("/poller/feed?event_type=t2"))).containsExactly(2);
    assertThat(listNumbers(poll("/poller/feed?after=2999-01-01T00:00:00Z"))).isEmpty();
    assertThat(send("GET", "/poller/" + otherId, "")).isEqualTo(404);
    assertThat(send("GET", "/msg", "")).isEqualTo(403);

    JsonNode page = poll("/poller/feed/consumer/a?limit=2");
    assertThat(page.path("done").asBoolean()).isFalse();
    assertThat(poll("/poller/feed/consumer/a?limit=2"))
        .as("a page that was not acknowledged")
        .isEqualTo(page);
    assertThat(
            listNumbers(
                poll("/poller/feed/consumer/a?iterator=" + page.path("iterator").asString())))
        .containsExactly(3);
    assertThat(listNumbers(poll("/poller/feed/consumer/a"))).containsExactly(3);
    assertThat(send("POST", "/poller/feed/consumer/a/seek", "{'after':'2020-01-01T00:00:00Z'}"))
        .isEqualTo(200);
    assertThat(listNumbers(poll("/poller/feed/consumer/a"))).containsExactly(1, 2, 3);

    String consumer = "/polling-endpoint/feed/consumer/b";
    assertThat(listNumbers(poll(consumer + "?lease_duration_ms=0"))).containsExactly(1, 2, 3);
    long offset = poll(consumer + "?limit=2").at("/data/1/offset").asLong();
    assertThat(send("GET", consumer, "")).isEqualTo(423);
    assertThat(send("POST", consumer + "/commit", "{'offset':99}")).isEqualTo(422);
    assertThat(send("POST", consumer + "/commit", "{'offset':%d}".formatted(offset)))
        .isEqualTo(204);
    assertThat(listNumbers(poll("/polling-endpoint/feed/consumer/c?starting_position=latest")))
        .isEmpty();
    startServer();
    assertThat(listNumbers(poll(consumer))).containsExactly(3);
  }

  @Test
  void tokenRotatesAndEndpointRejectsRequestSettings() {
    startServer();
    createTenantWithEndpoint("acme");
    String endpoint = "/app/acme/endpoint/feed";
    String url =
        sendAndAssertStatus(201, "PUT", endpoint, "{'type':'polling'}").path("url").asString();
    String tokenPath = "/auth/app/acme/poller/feed/token";
    token = getJson(tokenPath).path("token").asString();

    assertThat(sendAndAssertStatus(201, "POST", tokenPath + "/rotate", "{}"))
        .isEqualTo(getJson(tokenPath));
    assertThat(send("GET", "/poller/feed", "")).isEqualTo(200);
    String newToken =
        sendAndAssertStatus(201, "POST", tokenPath + "/rotate", "{'oldTokenExpiry':0}")
            .path("token")
            .asString();
    assertThat(send("GET", "/poller/feed", "")).isEqualTo(401);
    sendAndAssertStatus(200, "PUT", endpoint, toJson("url", url, "description", "d"));
    assertInvalidField("url", "PATCH", endpoint, toJson("url", receiver.getUrl()));
    assertInvalidField("url", "PATCH", "/app/acme/endpoint/main", "{'url':''}");
    assertInvalidField("type", "POST", "/app/acme/endpoint", "{'type':'poll'}");
    sendAndAssertStatus(409, "PATCH", endpoint + "/transformation", "{'enabled':true}");
    sendAndAssertStatus(404, "GET", "/app/acme/poller/main", "");
    sendAndAssertStatus(204, "DELETE", endpoint, "");
    token = newToken;
    assertThat(send("GET", "/poller/feed", "")).isEqualTo(401);
  }

  private JsonNode poll(String pathInApp) {
    return sendPublicRequest(token, "GET", "/app/acme" + pathInApp, "").assertOkAndParseJson();
  }

  private int send(String method, String pathInApp, String body) {
    return sendPublicRequest(token, method, "/app/acme" + pathInApp, body).getStatus();
  }

  private static List<Integer> listNumbers(JsonNode page) {
    return page.path("data")
        .valueStream()
        .map(message -> message.at("/payload/n").asInt())
        .toList();
  }
}
