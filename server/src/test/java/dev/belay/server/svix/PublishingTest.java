package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PublishingTest extends SendingApiTestBase {
  private static final String MESSAGES_PATH = "/app/acme/msg";

  @Test
  void payloadIsDeliveredByteForByte() {
    startServer();
    createTenantWithEndpoint("acme");
    String payload =
        "{ \"z\": 1.10,\r\n \"big\": 1"
            + "0".repeat(2000)
            + ", \"e\": -1E+400, \"a\": \"Zoë 🎈 \\u00e9\\/\\u0000\\ud800\", \"a\": [] }";
    GatewayClient.Response response =
        sendRequestWithToken(
            TestConfig.SEND_TOKEN,
            "POST",
            MESSAGES_PATH + "/",
            "\uFEFF{\"payload\" : "
                + payload
                + " ,\"new\":{\"x\":[1]},\"eventId\":null,\"eventType\":\"t\"}");
    assertThat(response.getStatus()).isEqualTo(202);
    assertThat(awaitAcceptedRequests(1).getFirst().getText()).isEqualTo(payload);
    assertThat(List.of(response.getText(), sendRequest("GET", MESSAGES_PATH, "").getText()))
        .allSatisfy(text -> assertThat(text).contains(payload));
    assertThat(getJson(MESSAGES_PATH + "?with_content=false").at("/data/0/payload"))
        .hasToString("{}");
  }

  @Test
  void arbitraryUnicodeTextRoundTrips() {
    startServer();
    String text = "\\u0000 \\ud800x \\udc00 <b> \\n 🎈";
    JsonNode createdApplication =
        sendAndAssertStatus(
            201,
            "POST",
            "/app",
            "{'name':'%1$s','uid':'acme','metadata':{'k':'%1$s'}}".formatted(text));
    assertThat(createdApplication.path("name").asString()).isEqualTo("\0 \ud800x \udc00 <b> \n 🎈");
    assertThat(getJson("/app/acme")).isEqualTo(createdApplication);
    String payload = "{\"a\":\"%s\"}".formatted("🎈a".repeat(30_000));
    assertThat(
            sendRequest("GET", MESSAGES_PATH + "/" + publishMessage("acme", payload), "").getText())
        .contains(payload);
    sendAndAssertStatus(404, "GET", "/app/%00%F0%9F%8E%88/msg", "");
  }

  @Test
  void idempotencyKeyAndEventIdDeduplicatePerTenant() {
    startServer();
    createTenantWithEndpoint("acme");
    createTenantWithEndpoint("other");
    String plainBody = "{'eventType':'t','payload':{}}";
    List<CompletableFuture<JsonNode>> concurrentResponses =
        IntStream.range(0, 12)
            .mapToObj(_ ->
                CompletableFuture.supplyAsync(
                    () ->
                        sendAndAssertStatus(
                            202, "POST", MESSAGES_PATH, plainBody, "idempotency-key", "k"),
                    task -> new Thread(task).start()))
            .toList();
    JsonNode firstMessage = concurrentResponses.getFirst().join();
    assertThat(concurrentResponses)
        .allSatisfy(response -> assertThat(response.join()).isEqualTo(firstMessage));
    assertThat(
            getId(
                sendAndAssertStatus(
                    202, "POST", "/app/other/msg", plainBody, "idempotency-key", "k")))
        .isNotEqualTo(getId(firstMessage));

    String bodyWithEventId = "{'eventType':'t','payload':{},'eventId':'e1'}";
    // The idempotency key is already used, so this request stores nothing, and must not consume the
    // eventId either.
    assertThat(
            sendAndAssertStatus(
                202, "POST", MESSAGES_PATH, bodyWithEventId, "idempotency-key", "k"))
        .isEqualTo(firstMessage);
    sendAndAssertStatus(404, "GET", MESSAGES_PATH + "/e1", "");
    JsonNode secondMessage =
        sendAndAssertStatus(
            202, "POST", MESSAGES_PATH, bodyWithEventId, "idempotency-key", "auto_1");
    startServer();
    assertThat(
            sendAndAssertStatus(
                202, "POST", MESSAGES_PATH, bodyWithEventId, "idempotency-key", "auto_1"))
        .isEqualTo(secondMessage);
    sendAndAssertStatus(409, "POST", MESSAGES_PATH, bodyWithEventId, "idempotency-key", "auto_2");
    sendAndAssertStatus(409, "POST", MESSAGES_PATH, bodyWithEventId);
    sendAndAssertStatus(202, "POST", "/app/other/msg", bodyWithEventId);
    assertThat(extractField(getJson(MESSAGES_PATH).path("data"), "id"))
        .containsExactly(getId(secondMessage), getId(firstMessage));
    assertThat(getJson(MESSAGES_PATH + "/e1")).isEqualTo(secondMessage);
    awaitAcceptedRequests(4);

    JsonNode createdApplication =
        sendAndAssertStatus(201, "POST", "/app", "{'name':'Once'}", "idempotency-key", "k");
    assertThat(sendAndAssertStatus(201, "POST", "/app", "{'name':'Once'}", "idempotency-key", "k"))
        .isEqualTo(createdApplication);
    assertThat(getJson("/app").path("data")).hasSize(3);
  }

  @Test
  void endpointsReceiveTypesAndChannelsSubscribedAtPublishTime() {
    startServer();
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(201, "POST", "/event-type", "{'name':'a','description':''}");
    createEndpoint("acme", "'uid':'typed','eventTypes':['a']");
    createEndpoint("acme", "'uid':'tuned','channels':['c_1']");
    String firstId =
        getId(
            sendAndAssertStatus(
                202, "POST", MESSAGES_PATH, "{'eventType':'a','payload':{},'channels':['cx1']}"));
    String secondId =
        getId(
            sendAndAssertStatus(
                202,
                "POST",
                MESSAGES_PATH,
                "{'eventType':'b','payload':{},'channels':['c_1','z'],'tags':['x']}"));
    sendAndAssertStatus(200, "PATCH", "/app/acme/endpoint/typed", "{'filterTypes':null}");
    String thirdId = publishMessage("acme", "[]");
    Map.of(
            "/endpoint/main/msg",
            List.of(thirdId, secondId, firstId),
            "/endpoint/typed/msg",
            List.of(thirdId, firstId),
            "/endpoint/tuned/msg",
            List.of(secondId),
            "/msg?channel=c_1",
            List.of(secondId),
            "/msg?tag=x",
            List.of(secondId),
            "/msg?event_types=a,t",
            List.of(thirdId, firstId),
            "/msg?limit=1&iterator=" + thirdId,
            List.of(secondId),
            "/msg?before=2020-01-01T00:00:00+01:00",
            List.<String>of())
        .forEach((path, expectedIds) ->
            assertThat(extractField(getJson("/app/acme" + path).path("data"), "id"))
                .as(path)
                .isEqualTo(expectedIds));
    awaitAcceptedRequests(6);
  }

  @Test
  void retryPreservesOrderWithinOrderingKey() {
    startServer("retry: [200ms]");
    createTenantWithEndpoint("acme");
    receiver.respondWith(_ -> receiver.getRequests().size() == 1 ? 500 : 200);
    IntStream.rangeClosed(1, 3)
        .forEach(messageNumber ->
            sendAndAssertStatus(
                202,
                "POST",
                MESSAGES_PATH,
                "{'eventType':'t','payload':[%d],'orderingKey':'k'}".formatted(messageNumber)));
    awaitAcceptedRequests(3);
    assertThat(receiver.getRequests())
        .extracting(RecordingHttpServer.RecordedRequest::getText)
        .containsExactly("[1]", "[1]", "[2]", "[3]");
  }

  @Test
  void fullBacklogRejectsOnlyItsTenantUntilDrained() {
    startServer("tenant-backlog: 3", "retry: [1h]");
    createTenantWithEndpoint("acme");
    createTenantWithEndpoint("other");
    receiver.respondWith(500, "");
    String bodyWithOrderingKey = "{'eventType':'t','payload':{},'orderingKey':'k'}";
    String headMessageId =
        getId(
            sendAndAssertStatus(
                202, "POST", MESSAGES_PATH, bodyWithOrderingKey, "idempotency-key", "k"));
    sendAndAssertStatus(202, "POST", MESSAGES_PATH, bodyWithOrderingKey);
    sendAndAssertStatus(202, "POST", MESSAGES_PATH, bodyWithOrderingKey);
    awaitListOfSize("/app/acme/attempt/msg/" + headMessageId, 1);
    startServer("tenant-backlog: 3", "retry: [1h]");
    GatewayClient.Response rejectedResponse =
        sendRequest("POST", MESSAGES_PATH, bodyWithOrderingKey);
    assertThat(List.of(rejectedResponse.getStatus(), rejectedResponse.getHeader("Retry-After")))
        .containsExactly(429, "1");
    sendAndAssertStatus(429, "POST", MESSAGES_PATH, bodyWithOrderingKey, "idempotency-key", "new");
    assertThat(
            getId(
                sendAndAssertStatus(
                    202, "POST", MESSAGES_PATH, bodyWithOrderingKey, "idempotency-key", "k")))
        .isEqualTo(headMessageId);
    receiver.respondWith(200, "");
    publishMessage("other", "{}");
    sendAndAssertStatus(
        202, "POST", MESSAGES_PATH + "/" + headMessageId + "/endpoint/main/resend", "");
    awaitListOfSize("/app/acme/endpoint/main/msg?status=0", 3);
    publishMessage("acme", "{}");
  }

  @Test
  void invalidInputIsRejectedWithFieldName() {
    startServer("max-payload: 1KB");
    createTenantWithEndpoint("acme");
    String url = "'url':'" + receiver.getUrl() + "'";
    """
    /app | {} | body name
    /app | {'name':7} | body name
    /app | {'name':'n','uid':'a b'} | body uid
    /app | {'name':'n','metadata':{'a':1}} | body metadata
    /app | {'name':'n','rateLimit':0} | body throttleRate
    /app | {'name':'n','id':'mine'} | body id
    /app | {'name': | body
    /app?get_if_exists=perhaps | {'name':'n'} | query get_if_exists
    /event-type | {'name':'a/b','description':''} | body name
    /app/acme/msg | [] | body
    /app/acme/msg | {'eventType':'t','payload':{}} {} | body
    /app/acme/msg | {'eventType':'t','payload':{'a':NaN}} | body
    /app/acme/msg | {'payload':{}} | body eventType
    /app/acme/msg | {'eventType':'a b','payload':{}} | body eventType
    /app/acme/msg | {'eventType':'t'} | body payload
    /app/acme/msg | {'eventType':'t','payload':'{}'} | body payload
    /app/acme/msg | {'eventType':'t','payload':{},'eventId':''} | body eventId
    /app/acme/msg | {'eventType':'t','payload':{},'channels':['a,b']} | body channels
    /app/acme/msg | {'eventType':'t','payload':{},'deliverAt':'2099-01-01T00:00:00Z'} | body deliverAt
    /app/acme/msg | {'eventType':'t','payload':{},'application':{'name':'n','uid':'x'}} | body application uid
    /app/acme/msg | {'eventType':'t','payload':{},'transformationsParams':{'rawPayload':'<a/>'}} | body transformationsParams rawPayload
    /app/acme/msg | {'eventType':'t','payload':{},'event_id':'e'} | body eventId
    /auth/app-portal-access/acme | {'read_only':true} | body readOnly
    /app/acme/endpoint | {URL,'filter_types':['t']} | body filterTypes
    /app/acme/endpoint | {URL,'headers':{'X-A':'1','x-a':'2'}} | body headers
    /app/acme/endpoint | {'url':'not a URL'} | body url
    /app/acme/endpoint | {URL,'secret':'whsec_c2hvcnQ='} | body secret
    /app/acme/endpoint | {URL,'filterTypes':[]} | body filterTypes
    /app/acme/endpoint | {URL,'eventTypes':['unknown']} | body eventTypes
    /app/acme/endpoint | {URL,'headers':{'webhook-id':'mine'}} | body headers
    /app/acme/endpoint/main/recover | {'since':'yesterday'} | body since
    /app/acme/endpoint/main/secret/rotate | {'gracePeriodSeconds':-1} | body gracePeriodSeconds
    """
        .lines()
        .map(line -> line.split(" \\| ", -1))
        .forEach(row ->
            assertThat(
                    sendAndAssertStatus(422, "POST", row[0], row[1].replace("{URL", "{" + url))
                        .at("/detail/0/loc")
                        .valueStream()
                        .map(JsonNode::asString)
                        .collect(Collectors.joining(" ")))
                .as(row[1])
                .isEqualTo(row[2]));
    for (String query : List.of("limit=0", "limit=251", "limit=x", "iterator=x", "after=x")) {
      assertThat(
              sendAndAssertStatus(422, "GET", MESSAGES_PATH + "?" + query, "")
                  .at("/detail/0/loc/1")
                  .asString())
          .isEqualTo(query.replaceAll("=.*", ""));
    }
    for (int size : List.of(1_100, 300_000)) {
      assertThat(
              sendAndAssertStatus(
                      413,
                      "POST",
                      MESSAGES_PATH,
                      "{'eventType':'t','payload':['%s']}".formatted("x".repeat(size)))
                  .path("detail")
                  .asString())
          .contains("limit");
    }
    assertThat(getJson(MESSAGES_PATH).path("data")).isEmpty();

    startServerWithMasterKey(MASTER_KEY_YAML, "");
    assertThat(
            sendAndAssertStatus(422, "POST", "/app/acme/endpoint", "{" + url + "}")
                .at("/detail/0/msg")
                .asString())
        .contains("loopback");
  }

  @Test
  void onlyAdminTokenCreatesApplicationOnPublish() {
    startServer();
    String body =
        "{\"eventType\":\"t\",\"payload\":{},\"application\":{\"name\":\"Acme\",\"uid\":\"acme\"}}";
    sendAndAssertStatus(404, "POST", MESSAGES_PATH, "{'eventType':'t','payload':{}}");
    assertThat(
            Stream.of(TestConfig.SEND_TOKEN, TestConfig.ADMIN_TOKEN, TestConfig.SEND_TOKEN)
                .map(token -> sendRequestWithToken(token, "POST", MESSAGES_PATH, body).getStatus()))
        .containsExactly(403, 202, 202);
    assertThat(getJson("/app/acme").path("name").asString()).isEqualTo("Acme");
    sendAndAssertStatus(202, "POST", "/app/" + getId(getJson("/app/acme")) + "/msg", body);
    sendAndAssertStatus(404, "POST", "/app/app_" + "0".repeat(27) + "/msg", body);
  }

  @Test
  void exampleComesFromNewestOrUnversionedSchema() {
    startServer();
    createTenantWithEndpoint("acme");
    for (String schemas :
        List.of(
            "{'9':{'examples':[[9]]},'10':{'examples':[[10]]}}",
            "{'properties':{},'examples':[[10]]}")) {
      sendRequest("PUT", "/event-type/t", "{'description':'','schemas':%s}".formatted(schemas));
      assertThat(
              sendAndAssertStatus(
                      202, "POST", "/app/acme/endpoint/main/send-example", "{'eventType':'t'}")
                  .at("/payload/raw")
                  .asString())
          .isEqualTo("[10]");
    }
  }
}
