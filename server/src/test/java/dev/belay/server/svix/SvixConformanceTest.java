package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer.RecordedRequest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Restates what Svix's own server tests expect of the HTTP API, beyond what its SDKs need. */
class SvixConformanceTest extends SendingApiTestBase {
  @Test
  void everyListPagesInBothDirections() {
    startServer();
    createTenantWithEndpoint("acme");
    for (int index = 0; index < 6; index++) {
      sendAndAssertStatus(201, "POST", "/app", "{'name':'N'}");
      createEndpoint("acme", "'description':''");
      sendAndAssertStatus(
          201,
          "POST",
          "/operational-webhook/endpoint",
          "{'url':'%s','disabled':true}".formatted(receiver.getUrl()));
    }
    String messageId = null;
    for (String type : List.of("-a", "-b", "-c", "d", "e", "f", "g")) {
      sendAndAssertStatus(
          201, "POST", "/event-type", "{'name':'%s','description':''}".formatted(type));
      sendAndAssertStatus(201, "POST", "/app/acme/integration", "{'name':'n'}");
      sendAndAssertStatus(
          202, "POST", "/app/acme/endpoint/main/recover", "{'since':'2020-01-01T00:00:00Z'}");
      messageId = publishMessage("acme", "{}");
    }
    awaitListOfSize("/app/acme/attempt/endpoint/main", 7);
    awaitListOfSize("/app/acme/attempt/msg/" + messageId, 7);

    for (String path :
        List.of(
            "/app",
            "/event-type",
            "/background-task",
            "/operational-webhook/endpoint",
            "/app/acme/endpoint",
            "/app/acme/integration",
            "/app/acme/msg",
            "/app/acme/endpoint/main/msg",
            "/app/acme/attempt/endpoint/main",
            "/app/acme/attempt/msg/" + messageId,
            "/app/acme/msg/" + messageId + "/endpoint")) {
      assertThat(checkPagination(path + "/?order=ascending"))
          .as(path)
          .isEqualTo(checkPagination(path + "?order=descending").reversed());
      assertInvalidField("iterator", "GET", path + "?iterator=-BAD$", "");
      assertInvalidField("limit", "GET", path + "?limit=300", "");
    }
  }

  /** Returns the ids of the whole list, which has six or seven items. */
  private List<String> checkPagination(String path) {
    List<String> ids = listIds(getJson(path));
    JsonNode first = getJson(path + "&limit=3");
    JsonNode second = getJson(path + "&limit=4&iterator=" + first.path("iterator").asString());
    JsonNode previous =
        getJson(path + "&limit=2&iterator=" + second.path("prevIterator").asString());
    JsonNode earliest =
        getJson(path + "&limit=2&iterator=" + previous.path("prevIterator").asString());

    List<JsonNode> pages = List.of(first, second, previous, earliest);
    assertThat(pages)
        .as(path)
        .map(SvixConformanceTest::listIds)
        .containsExactly(
            ids.subList(0, 3), ids.subList(3, ids.size()), ids.subList(1, 3), ids.subList(0, 1));
    assertThat(pages)
        .as(path)
        .map(page -> page.path("done").asBoolean())
        .containsExactly(false, true, false, true);
    return ids;
  }

  private static List<String> listIds(JsonNode page) {
    return page.path("data")
        .valueStream()
        .map(item -> item.path(item.has("id") ? "id" : "name").asString())
        .toList();
  }

  @Test
  void endpointsAreValidatedAndNormalized() {
    startServer();
    createTenantWithEndpoint("acme");
    String endpoint = "/app/acme/endpoint/main";

    assertThat(
            GatewayClient.sendRequest("GET", client.url() + "/api/v1/health/ping/", "").getStatus())
        .isEqualTo(204);
    assertThat(
            sendAndAssertStatus(200, "PATCH", endpoint, "{'url':'HTTP://Ada:Pw@Hooks.Test?A=B'}")
                .path("url")
                .asString())
        .isEqualTo("http://Ada:Pw@hooks.test/?A=B");
    assertThat(
            sendAndAssertStatus(200, "PATCH", endpoint, "{'url':'http://hooks.test'}")
                .path("url")
                .asString())
        .isEqualTo("http://hooks.test/");
    for (String name :
        List.of(
            "content-length",
            "some:thing",
            "user-agent",
            "svix-a",
            "X-Svix-A",
            "x-amzn-a",
            "HTTP_PRAGMA")) {
      assertInvalidField(
          "headers", "PUT", endpoint + "/headers", "{'headers':{'%s':'1'}}".formatted(name));
    }
    for (String secret :
        List.of("whsec_" + "a".repeat(28), "whsec_" + "a".repeat(108), "hwsec_" + "a".repeat(36))) {
      assertInvalidField(
          "secret",
          "POST",
          "/app/acme/endpoint",
          "{'url':'http://hooks.test','secret':'%s'}".formatted(secret));
    }
    for (int oldKeyCount = 1; oldKeyCount <= 10; oldKeyCount++) {
      assertThat(sendAndAssertStatus(200, "POST", endpoint + "/secret/rotate", "{'key':null}"))
          .isEqualTo(getJson(endpoint + "/secret"));
    }
    sendAndAssertStatus(409, "POST", endpoint + "/secret/rotate", "{}");
    assertInvalidField(
        "featureFlag",
        "POST",
        "/event-type",
        "{'name':'t','description':'','featureFlag':'a','featureFlags':['b']}");
    assertThat(
            sendAndAssertStatus(200, "POST", "/auth/dashboard-access/acme/", "null")
                .path("token")
                .asString())
        .startsWith("portal_");
  }

  @Test
  void messagesKeepTheirHistoryAndCanBeErasedInBulk() {
    startServer();
    String endpointId = createTenantWithEndpoint("acme");
    createTenantWithEndpoint("other");
    String firstId = publishMessage("acme", "{'a':1}");
    String otherId = publishMessage("other", "{'a':2}");
    sendAndAssertStatus(
        202, "POST", "/app/acme/endpoint/main/send-example", "{'eventType':'svix.ping'}");
    String attempts = "/app/acme/attempt/endpoint/main";
    awaitListOfSize(attempts, 2);

    assertThat(awaitAcceptedRequests(3))
        .filteredOn(request -> "true".equals(request.getHeader("webhook-test")))
        .extracting(RecordedRequest::getText)
        .containsExactly("{\"success\":true}");
    assertThat(getJson(attempts + "?event_types%5B0%5D=t&event_types%5B1%5D=u").path("data"))
        .hasSize(1);
    assertThat(
            getJson(
                    attempts
                        + "?after=2020-01-01%2000:00:00.123456%20UTC&before=2999-01-01T00:00:00+02:00")
                .path("data"))
        .hasSize(2);
    assertThat(getJson(attempts + "?before=2020-01-01%2000:00").path("data")).isEmpty();
    assertThat(getJson(attempts).at("/data/0/response").asString()).isEmpty();
    sendAndAssertStatus(204, "DELETE", "/app/acme/endpoint/main", "");
    JsonNode deletedEndpoint = getJson("/app/acme/msg/" + firstId + "/endpoint").at("/data/0");
    assertThat(List.of(getId(deletedEndpoint), deletedEndpoint.path("url").asString()))
        .containsExactly(endpointId, receiver.getUrl());

    String body = toJson("ids", List.of(firstId, otherId));
    assertThat(sendAndAssertStatus(200, "POST", "/app/acme/msg/bulk-expunge", body).path("results"))
        .hasToString(toJson(firstId, "expunged", otherId, "not-found"));
    assertThat(
            sendAndAssertStatus(200, "POST", "/app/acme/msg/bulk-expunge", body)
                .path("results")
                .path(firstId)
                .asString())
        .isEqualTo("not-found");
    assertThat(getJson("/app/other/msg/" + otherId).path("payload")).hasToString("{\"a\":2}");
  }

  @Test
  void openApiImportResolvesReferencesAndArchivesOtherTypes() {
    startServer();
    sendAndAssertStatus(201, "POST", "/event-type", "{'name':'old','description':''}");
    String yaml =
        """
        openapi: 3.0.3
        x-webhooks:
          pet.new:
            post:
              summary: A pet was added
              x-svix-group-name: pets
              x-svix-feature-flags: [beta]
              requestBody:
                content:
                  application/json:
                    schema: {$ref: "#/components/schemas/Pet"}
                    example: {id: 7}
              responses:
                200: {description: OK}
        components:
          schemas:
            Pet:
              type: object
              properties:
                id: {type: integer, minimum: 0, exclusiveMinimum: true}
                parent: {$ref: "#/components/schemas/Pet"}
        """;
    String path = "/event-type/import/openapi";

    assertThat(
            sendAndAssertStatus(
                    200, "POST", path, toJson("specRaw", yaml, "dryRun", true, "replaceAll", true))
                .at("/data/to_modify/0/name")
                .asString())
        .isEqualTo("pet.new");
    assertInvalidField(
        "specRaw",
        "POST",
        path,
        toJson(
            "specRaw",
            yaml.replace(
                "schemas/Pet\"}\n            example", "schemas/Cat\"}\n            example")));
    assertInvalidField(
        "specRaw", "POST", path, toJson("specRaw", yaml.replace("type: integer", "type: 5")));
    assertInvalidField("specRaw", "POST", path, toJson("specRaw", "a: [b"));
    assertInvalidField("spec", "POST", path, "{}");
    assertThat(extractField(getJson("/event-type").path("data"), "name")).containsExactly("old");
    assertThat(
            sendAndAssertStatus(200, "POST", path, toJson("specRaw", yaml, "replaceAll", true))
                .at("/data/modified"))
        .hasToString("[\"pet.new\",\"old\"]");

    JsonNode type = getJson("/event-type?with_content=true").path("data").get(0);
    assertThat(
            Stream.of(
                "/name",
                "/description",
                "/groupName",
                "/featureFlag",
                "/schemas/1/properties/parent/$ref",
                "/schemas/1/definitions/Pet/properties/id/exclusiveMinimum",
                "/schemas/1/examples/0/id"))
        .map(pointer -> type.at(pointer).asString())
        .containsExactly(
            "pet.new", "A pet was added", "pets", "beta", "#/definitions/Pet", "0", "7");
  }

  @Test
  void openApiImportKeepsWhatDocumentOmits() {
    startServer();
    sendAndAssertStatus(
        201,
        "POST",
        "/event-type",
        "{'name':'t','description':'d','featureFlags':['beta'],'groupName':'G','schemas':{'1':{'title':'one'},'2':{'title':'two'}}}");
    String schema =
        "{'pattern':'^[^[]+$','example':{'$ref':'https://example.com/1'},'properties':{'example':{'$ref':'#/components/schemas/A'}}}";

    sendAndAssertStatus(
        200,
        "POST",
        "/event-type/import/openapi",
        "{'spec':{'components':{'schemas':{'A':{}}},'webhooks':{'t':{'post':{'requestBody':{'content':{'application/json':{'schema':%s}}}}}}}}"
            .formatted(schema));

    assertThat(
            Stream.of(
                "/description",
                "/featureFlags/0",
                "/groupName",
                "/schemas/1/title",
                "/schemas/2/example/$ref",
                "/schemas/2/properties/example/$ref"))
        .map(pointer -> getJson("/event-type/t").at(pointer).asString())
        .containsExactly("d", "beta", "G", "one", "https://example.com/1", "#/definitions/A");
  }
}
