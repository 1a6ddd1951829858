package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Uses the sending API with portal tokens and integrations' keys. */
class TenantTokenTest extends SendingApiTestBase {
  private static final String ENDPOINT = "/app/acme/endpoint/main";

  @Test
  void tokenAllowsItsCapabilitiesOnBothListeners() {
    startServer();
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(
        200, "PATCH", ENDPOINT, "{'url':'%s?key=canary'}".formatted(receiver.getUrl()));
    String token = createPortalToken("acme", "{}");
    String readOnlyToken = createPortalToken("acme", "{'readOnly':true}");

    for (String request :
        List.of(
            "GET /app",
            "POST /app",
            "PUT /app/acme",
            "DELETE /app/acme",
            "POST /app/acme/msg",
            "POST /msg/broadcast",
            "POST /event-type",
            "GET /background-task",
            "GET /operational-webhook/endpoint",
            "POST /app/acme/integration",
            "POST /auth/app-portal-access/acme",
            "POST /auth/app/acme/expire-all")) {
      assertStatusOnBothListeners(403, token, request);
    }
    for (String path : List.of("/secret", "/headers", "/oauth", "/transformation")) {
      assertStatusOnBothListeners(200, token, "GET " + ENDPOINT + path);
      assertStatusOnBothListeners(403, readOnlyToken, "GET " + ENDPOINT + path);
    }
    assertStatusOnBothListeners(403, readOnlyToken, "DELETE " + ENDPOINT);
    assertThat(sendPublicRequest(token, "GET", ENDPOINT, "").getText()).contains("canary");
    assertThat(sendPublicRequest(readOnlyToken, "GET", ENDPOINT, "").getText())
        .contains("main")
        .doesNotContain("canary");
    assertThat(
            sendPublicRequest(
                    token, "POST", ENDPOINT + "/send-example", "{'eventType':'t','payload':{}}")
                .getStatus())
        .isEqualTo(403);
    assertThat(sendPublicRequest(TestConfig.ADMIN_TOKEN, "GET", "/app", "").getStatus())
        .isEqualTo(401);
    assertThat(client.sendAdminRequest("GET", "/events", "", token).getStatus()).isEqualTo(401);
    GatewayClient.Response preflight =
        GatewayClient.sendRequest("OPTIONS", client.url() + "/api/v1" + ENDPOINT, "");
    assertThat(List.of(preflight.getStatus(), preflight.getHeader("Access-Control-Allow-Origin")))
        .containsExactly(204, "*");
  }

  @Test
  void featureFlagsAndScheduleHideTypesAndMessages() {
    startServer();
    sendAndAssertStatus(201, "POST", "/app", "{'name':'N','uid':'acme'}");
    sendAndAssertStatus(
        201, "POST", "/event-type", "{'name':'t','description':'','featureFlags':['a','b']}");
    String messageId = publishMessage("acme", "{}");
    String scheduledId =
        getId(
            sendAndAssertStatus(
                202,
                "POST",
                "/app/acme/msg",
                toJson(
                    "eventType",
                    "u",
                    "payload",
                    Map.of(),
                    "deliverAt",
                    Instant.now().plusSeconds(3600).toString())));
    String otherToken = createPortalToken("acme", "{'featureFlags':['c']}");
    String flaggedToken = createPortalToken("acme", "{'featureFlags':['b','c']}");
    String endpointBody = "{'url':'%s','eventTypes':['t']}".formatted(receiver.getUrl());

    for (String path : List.of("/event-type/t", "/app/acme/msg/" + messageId)) {
      assertStatusOnBothListeners(404, otherToken, "GET " + path);
      assertStatusOnBothListeners(200, flaggedToken, "GET " + path);
    }
    for (String path : List.of("/event-type", "/app/acme/msg")) {
      assertThat(sendPublicRequest(otherToken, "GET", path, "").parseJson().path("data")).isEmpty();
      assertThat(sendPublicRequest(flaggedToken, "GET", path, "").parseJson().path("data"))
          .hasSize(1);
    }
    assertStatusOnBothListeners(404, flaggedToken, "GET /app/acme/msg/" + scheduledId);
    assertThat(
            sendPublicRequest(otherToken, "POST", "/app/acme/endpoint", endpointBody).getStatus())
        .isEqualTo(422);
    assertThat(
            sendPublicRequest(flaggedToken, "POST", "/app/acme/endpoint", endpointBody).getStatus())
        .isEqualTo(201);
    createEndpoint("acme", "'uid':'main'");
    assertThat(Stream.of(otherToken, flaggedToken))
        .map(token ->
            sendPublicRequest(
                    token, "POST", ENDPOINT + "/replay-missing", "{'since':'2020-01-01T00:00:00Z'}")
                .parseJson()
                .at("/data/messagesSent")
                .asInt())
        .containsExactly(0, 1);
  }

  @Test
  void tokensEndByExpiryRotationAndDeletion() {
    startServer();
    createTenantWithEndpoint("acme");
    createTenantWithEndpoint("other");
    String adaToken = createPortalToken("acme", "{'sessionId':'ada'}");
    String bobToken = createPortalToken("acme", "{'sessionId':'bob'}");
    String otherToken = createPortalToken("other", "{'sessionId':'ada'}");
    String oldKey = createIntegrationKey("acme");
    String integration =
        "/app/acme/integration/" + getId(getJson("/app/acme/integration").at("/data/0"));

    sendAndAssertStatus(204, "POST", "/auth/app/acme/expire-all", "{'expiry':600}");
    assertStatusOnBothListeners(200, adaToken, "GET /app/acme");
    sendAndAssertStatus(204, "POST", "/auth/app/acme/expire-all", "{'sessionIds':['ada']}");
    assertStatusOnBothListeners(401, adaToken, "GET /app/acme");
    assertStatusOnBothListeners(200, bobToken, "GET /app/acme");
    sendAndAssertStatus(204, "POST", "/auth/app/acme/expire-all", "{}");
    assertStatusOnBothListeners(401, bobToken, "GET /app/acme");
    assertStatusOnBothListeners(200, otherToken, "GET /app/other");
    assertInvalidField("expiry", "POST", "/auth/app/acme/expire-all", "{'expiry':259201}");

    assertStatusOnBothListeners(200, oldKey, "GET " + ENDPOINT + "/secret");
    assertStatusOnBothListeners(403, oldKey, "POST /auth/logout");
    String newKey =
        sendAndAssertStatus(200, "POST", integration + "/key/rotate", "").path("key").asString();
    assertStatusOnBothListeners(401, oldKey, "GET /app/acme");
    sendAndAssertStatus(
        201, "POST", "/event-type", "{'name':'t','description':'','featureFlag':'a'}");
    assertStatusOnBothListeners(404, newKey, "GET /event-type/t");
    sendAndAssertStatus(200, "PUT", integration, "{'name':'n','featureFlags':['a']}");
    assertStatusOnBothListeners(200, newKey, "GET /event-type/t");
    sendAndAssertStatus(204, "DELETE", integration, "");
    assertStatusOnBothListeners(401, newKey, "GET /app/acme");
  }

  private void assertStatusOnBothListeners(int expectedStatus, String token, String request) {
    String[] methodAndPath = request.split(" ", 2);
    assertThat(
            List.of(
                sendPublicRequest(token, methodAndPath[0], methodAndPath[1], ""),
                sendRequestWithToken(token, methodAndPath[0], methodAndPath[1], "")))
        .as(request)
        .extracting(GatewayClient.Response::getStatus)
        .containsOnly(expectedStatus);
  }
}
