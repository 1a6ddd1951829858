package dev.belay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The tests of exports that run on each database. */
abstract class ExportContract extends ExportTestBase {
  static final String SOURCES =
      """
      sources:
        batches: {provider: none, id: /id, type: /type, batch: /}
        mixed: {provider: none}
        personal: {provider: none}
      """;

  @Test
  void eachMatchingEventIsExportedOnceOldestFirstAndAudited() throws IOException {
    ingestRequest(
        "POST /in/batches",
        "",
        IntStream.range(0, 600)
            .mapToObj(index ->
                "{\"id\":\"%d\",\"type\":\"t%d\",\"to\":\"user%d@example.com\"}"
                    .formatted(index, index % 2, index % 250))
            .collect(joining(",", "[", "]"))
            .getBytes(UTF_8));

    assertThat(exportEvents("--source", "batches"))
        .extracting(event -> event.path("provider_event_id").asInt())
        .containsExactlyElementsOf(IntStream.range(0, 600).boxed().toList());
    List<JsonNode> matches = exportEvents("--type", "t1", "--contains", "USER31@example");
    assertThat(matches)
        .extracting(event -> event.path("provider_event_id").asInt())
        .containsExactly(31, 281, 531);
    assertThat(exportEvents("--id", matches.getLast().path("id").asString()))
        .containsExactly(matches.getLast());
    assertThat(exportText("--type", "absent")).isEmpty();

    assertThat(client.get("/audit-log?action=export.read").assertOkAndParseJson().path("data"))
        .extracting(entry -> entry.path("actor").asString() + entry.path("detail").asString())
        .contains("admin.token{\"type\":\"t1\",\"contains\":\"(redacted)\"}");
    assertThat(client.get("/audit-log").getText()).doesNotContainIgnoringCase("user31");
  }

  @Test
  void bodiesOfAnySizeAreExportedByteForByte() throws IOException {
    byte[] largeBody = new byte[(1 << 20) + 1];
    new Random(1).nextBytes(largeBody);
    for (byte[] body : List.of("Zoë\n".getBytes(UTF_8), largeBody, new byte[0])) {
      ingestRequest("POST /in/mixed", "", body);
    }

    List<JsonNode> events = exportEvents("--source", "mixed");

    assertThat(events)
        .extracting(event -> event.path("body").stringValue(null))
        .containsExactly("Zoë\n", null, "");
    assertThat(Base64.getDecoder().decode(events.get(1).path("body_base64").asString()))
        .isEqualTo(largeBody);
  }

  @Test
  void messagesOfTenantAreExportedUnlessErased() {
    callSendingApi("POST", "/app", "{\"name\":\"Acme\",\"uid\":\"acme\"}");
    List<String> ids =
        IntStream.range(0, 3)
            .mapToObj(index ->
                callSendingApi(
                        "POST",
                        "/app/acme/msg",
                        "{\"eventType\":\"t\",\"payload\":{\"n\":%d}}".formatted(index))
                    .parseJson()
                    .path("id")
                    .asString())
            .toList();
    callSendingApi("DELETE", "/app/acme/msg/" + ids.getFirst() + "/content", "");

    CommandResult result = cli.run("export", "--tenant", "acme");

    assertThat(result.assertSuccess().lines())
        .hasSize(2)
        .noneMatch(line -> line.contains("\"tenant\":null"));
    assertThat(result.stderr()).contains("Exported 2 events. Omitted 1 erased event.");
    assertThat(exportEvents("--id", ids.getLast()))
        .extracting(event -> event.path("body").asString())
        .containsExactly("{\"n\":2}");
  }

  @Test
  void erasedEventIsOmitted() throws IOException {
    for (String body : List.of("about ada", "about grace")) {
      ingestRequest("POST /in/personal", "", body.getBytes(UTF_8));
    }
    client
        .post("/erasures", "{\"source\":\"personal\",\"contains\":\"ada\",\"reason\":\"test\"}")
        .assertOkAndParseJson();

    Polling.waitUntilAsserted(() ->
        assertThat(exportEvents("--source", "personal"))
            .extracting(event -> event.path("body").asString())
            .containsExactly("about grace"));
  }

  private GatewayClient.Response callSendingApi(String method, String path, String body) {
    GatewayClient.Response response =
        GatewayClient.sendRequest(
            method,
            client.adminUrl() + "/api/v1" + path,
            body,
            "Authorization",
            "Bearer " + TestConfig.ADMIN_TOKEN);
    assertThat(response.getStatus()).as(response.getText()).isBetween(200, 204);
    return response;
  }
}
