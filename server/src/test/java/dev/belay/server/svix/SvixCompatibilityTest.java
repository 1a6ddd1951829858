package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Responses that Svix's SDKs must be able to parse, and requests that must be rejected. */
class SvixCompatibilityTest extends SendingApiTestBase {
  private static final String ENDPOINT_PATH = "/app/acme/endpoint/main";

  @Test
  void canceledStatusIsReturnedOnlyOnRequest() {
    startServer("retry: [1h]");
    createTenantWithEndpoint("acme");
    receiver.respondWith(500, "try later");
    String messagePath = "/app/acme/msg/" + publishMessage("acme", "{}");
    awaitListOfSize(ENDPOINT_PATH + "/msg?status=3", 1);
    for (String path :
        List.of("/app/acme/attempt/endpoint/main", messagePath.replace("/msg/", "/attempt/msg/"))) {
      assertThat(extractField(getJson(path).path("data"), "response")).containsExactly("try later");
      assertThat(extractField(getJson(path + "?with_content=false").path("data"), "response"))
          .containsExactly("");
    }
    sendAndAssertStatus(204, "DELETE", messagePath + "/content", "");

    for (String path : List.of(ENDPOINT_PATH + "/msg", messagePath + "/endpoint")) {
      assertThat(getJson(path).at("/data/0/status").asInt(-1)).isZero();
      assertThat(getJson(path).at("/data/0/statusText").asString()).isEqualTo("success");
      assertThat(getJson(path + "?expanded_statuses=true").at("/data/0/status").asInt())
          .isEqualTo(4);
    }
  }

  @Test
  void arrayPayloadIsDeliveredUnchangedAndReturnedInObject() {
    startServer();
    createTenantWithEndpoint("acme");
    JsonNode createdMessage =
        sendAndAssertStatus(
            202,
            "POST",
            "/app/acme/msg",
            "{'eventType':'t','tags':['a\\\\b'],'transformationsParams':{'rawPayload':' [1,2]'}}");

    assertThat(awaitAcceptedRequests(1).getFirst().getText()).isEqualTo(" [1,2]");
    assertThat(
            List.of(
                createdMessage,
                getJson("/app/acme/msg?tag=a%5Cb").at("/data/0"),
                getJson(ENDPOINT_PATH + "/msg").at("/data/0")))
        .allSatisfy(
            message -> assertThat(message.at("/payload/raw").asString()).isEqualTo(" [1,2]"));
  }

  @Test
  void recoveryIsBackgroundTaskAndExampleAcceptsPayload() {
    startServer();
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(
        201,
        "POST",
        "/event-type",
        "{'name':'t','description':'','schemas':{'1':{'examples':[{'from':'schema'}]}}}");
    sendAndAssertStatus(
        202,
        "POST",
        ENDPOINT_PATH + "/send-example",
        "{'eventType':'t','payload':{'amount': 1.50}}");
    assertThat(awaitAcceptedRequests(1).getFirst().getText()).isEqualTo("{\"amount\": 1.50}");
    sendAndAssertStatus(200, "PATCH", ENDPOINT_PATH, "{'disabled':true}");
    publishMessage("acme", "{}");
    sendAndAssertStatus(200, "PATCH", ENDPOINT_PATH, "{'disabled':false}");

    JsonNode recovery =
        sendAndAssertStatus(
            202, "POST", ENDPOINT_PATH + "/recover", "{'since':'2020-01-01T00:00:00Z'}");

    assertThat(getJson("/background-task/" + getId(recovery))).isEqualTo(recovery);
    assertThat(recovery.at("/data/messagesSent").asInt()).isEqualTo(1);
    sendAndAssertStatus(404, "GET", "/background-task/qtask_unknown", "");
  }

  @Test
  void invalidValuesAreRejectedWith422() {
    startServer();
    createTenantWithEndpoint("acme");
    String id = publishMessage("acme", "{}");
    for (String path : List.of("/app", "/app/acme/endpoint", "/app/acme/msg/" + id + "/endpoint")) {
      assertInvalid("iterator", "GET", path + "?iterator=BAD", "");
    }
    assertInvalid("iterator", "GET", "/event-type?iterator=a%20b", "");
    for (String schemas :
        List.of(
            "{'1':{'type':'nonsense'}}",
            "{'1':{},'2':{'required':'id'}}",
            "{'1':'text'}",
            "{'type':7}",
            "{'1':{'$schema':'http://json-schema.org/schema#','type':7}}",
            "{'1':{'$schema':{}}}",
            "{'1':{'$ref':'#/definitions/missing'}}",
            "{'1':{'$ref':'" + operationalEventReceiver.getUrl() + "'}}",
            "{'1':{'$schema':'" + operationalEventReceiver.getUrl() + "'}}")) {
      assertInvalid(
          "schemas",
          "POST",
          "/event-type",
          "{'name':'t','description':'','schemas':" + schemas + "}");
    }
    assertThat(operationalEventReceiver.getRequests()).isEmpty();
    for (String dialect :
        List.of(
            "http://json-schema.org/schema#",
            "http://json-schema.org/draft-04/schema#",
            "http://json-schema.org/draft-07/schema#",
            "https://json-schema.org/draft/2020-12/schema")) {
      sendRequest("DELETE", "/event-type/t", "");
      sendAndAssertStatus(
          201,
          "POST",
          "/event-type",
          "{'name':'t','description':'','schemas':{'1':{'$schema':'"
              + dialect
              + "','properties':{'child':{'$ref':'#'}}}}}");
    }
    for (String retention : List.of("'payloadRetentionPeriod':31", "'payloadRetentionHours':721")) {
      assertInvalid(
          "payloadRetentionPeriod",
          "POST",
          "/app/acme/msg",
          "{'eventType':'t','payload':{}," + retention + "}");
    }
    sendAndAssertStatus(
        202, "POST", "/app/acme/msg", "{'eventType':'t','payload':{},'payloadRetentionPeriod':30}");
    for (String url : List.of("http://fußball.test/", "https://tls_api.test/")) {
      assertInvalid("url", "POST", "/app/acme/endpoint", "{'url':'" + url + "'}");
    }
    assertInvalid("channelsQuery", "PATCH", ENDPOINT_PATH, "{'channelsQuery':'a'}");
    assertInvalid("expiry", "PATCH", ENDPOINT_PATH, "{'expiry':'2030-01-01T00:00:00Z'}");
    assertInvalid("featureFlagsQuery", "PATCH", "/event-type/t", "{'featureFlagsQuery':'a'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'description':'changed'}                 | a b
          {'featureFlag':null}                      | ""
          {'featureFlags':null}                     | ""
          {'featureFlag':'c'}                       | c
          {'featureFlag':'c','featureFlags':null}   | c
          {'featureFlag':null,'featureFlags':['d']} | d
          {'featureFlag':'d','featureFlags':['d']}  | d
          """)
  void patchSetsFeatureFlagsFromEitherField(String patch, String expectedFlags) {
    startServer();
    sendAndAssertStatus(
        201, "POST", "/event-type", "{'name':'t','description':'','featureFlags':['a','b']}");

    JsonNode flags = sendAndAssertStatus(200, "PATCH", "/event-type/t", patch).path("featureFlags");

    assertThat(String.join(" ", flags.valueStream().map(JsonNode::asString).toList()))
        .isEqualTo(expectedFlags);
  }

  private void assertInvalid(String field, String method, String path, String body) {
    assertThat(sendAndAssertStatus(422, method, path, body).at("/detail/0/loc/1").asString())
        .isEqualTo(field);
  }
}
