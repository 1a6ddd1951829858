package dev.belay.server.svix;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.RecordingHttpServer.RecordedRequest;
import java.net.http.HttpHeaders;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class OperationalWebhookTest extends SendingApiTestBase {
  private static final String ENDPOINTS = "/operational-webhook/endpoint";
  private static final String TENANT_ENDPOINT = "/app/acme/endpoint/main";

  @AutoClose private final RecordingHttpServer platform = new RecordingHttpServer();

  @Test
  void endpointsLifeIsReportedInOrderAndSigned() throws Exception {
    startServer("retry: [1ms, 1ms, 1ms, 1ms]");
    sendAndAssertStatus(201, "POST", ENDPOINTS, toJson("url", platform.getUrl(), "uid", "all"));
    sendAndAssertStatus(
        201,
        "POST",
        ENDPOINTS,
        toJson(
            "url",
            platform.getUrl() + "/tasks",
            "eventTypes",
            List.of("background_task.finished")));
    assertInvalidField(
        "eventTypes",
        "POST",
        ENDPOINTS,
        toJson("url", platform.getUrl(), "eventTypes", List.of("invoice.paid")));

    String endpointId = createTenantWithEndpoint("acme");
    sendAndAssertStatus(200, "POST", TENANT_ENDPOINT + "/secret/rotate", "{}");
    receiver.respondWith(500, "");
    String messageId = publishMessage("acme", "{}");
    awaitListOfSize(TENANT_ENDPOINT + "/msg?status=2", 1);
    receiver.respondWith(200, "");
    String taskId =
        getId(
            sendAndAssertStatus(
                202, "POST", TENANT_ENDPOINT + "/recover", "{'since':'2020-01-01T00:00:00Z'}"));
    awaitListOfSize(TENANT_ENDPOINT + "/msg?status=0", 1);
    sendAndAssertStatus(202, "POST", "/app/acme/msg/" + messageId + "/endpoint/main/resend", "");
    awaitAcceptedRequests(2);
    sendAndAssertStatus(200, "PATCH", TENANT_ENDPOINT, "{'disabled':true}");
    sendAndAssertStatus(200, "PATCH", TENANT_ENDPOINT, "{'disabled':false}");
    sendAndAssertStatus(204, "DELETE", TENANT_ENDPOINT, "");

    List<RecordedRequest> requests =
        createConditionFactory().until(platform::getRequests, received -> received.size() == 12);
    List<JsonNode> events =
        requests.stream().map(request -> JsonMapper.shared().readTree(request.body())).toList();
    assertThat(events)
        .filteredOn(event -> event.at("/data/endpointId").asString("").equals(endpointId))
        .allSatisfy(event -> assertThat(event.at("/data/appUid").asString()).isEqualTo("acme"))
        .map(event -> event.path("type").asString())
        .containsExactly(
            "endpoint.created",
            "endpoint.updated",
            "message.attempt.failing",
            "message.attempt.exhausted",
            "message.attempt.recovered",
            "endpoint.updated",
            "endpoint.disabled",
            "endpoint.updated",
            "endpoint.enabled",
            "endpoint.deleted");
    assertThat(events)
        .filteredOn(event -> event.at("/data/msgId").asString("").equals(messageId))
        .map(event -> event.at("/data/lastAttempt/responseStatusCode").asInt())
        .containsExactly(500, 500, 200);
    assertThat(events)
        .filteredOn(event -> event.at("/data/taskId").asString("").equals(taskId))
        .map(event -> event.at("/data/data/messagesSent").asInt())
        .containsExactly(1, 1);
    new Webhook(getJson(ENDPOINTS + "/all/secret").path("key").asString())
        .verify(
            requests.getFirst().getText(),
            HttpHeaders.of(requests.getFirst().headers(), (_, _) -> true));
    assertThat(operationalEventReceiver.getRequests())
        .as("a destination without types")
        .map(request -> request.getHeader("belay-type"))
        .containsExactly("message.attempt.exhausted");
    sendAndAssertStatus(
        404, "POST", "/app/(operational)/msg", "{'eventType':'endpoint.deleted','payload':{}}");
  }

  @Test
  void failingOperationalEndpointCausesNoFurtherEventAndItsDeletionDiscardsDeadLetters() {
    startServer("retry: [1ms]");
    platform.respondWith(500, "");
    sendAndAssertStatus(201, "POST", ENDPOINTS, toJson("url", platform.getUrl(), "uid", "all"));

    createTenantWithEndpoint("acme");

    client.awaitDeliveries("dead", 1);
    assertThat(client.get("/events").parseJson().path("data")).hasSize(1);
    sendAndAssertStatus(204, "DELETE", ENDPOINTS + "/all", "");
    assertThat(client.listDeliveries("dead")).isEmpty();
  }
}
