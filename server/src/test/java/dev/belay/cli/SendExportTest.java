package dev.belay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tests {@code belay send} with the output of {@code belay export}. */
class SendExportTest extends ExportTestBase {
  @Override
  String createYaml() {
    return """
    sources:
      original: {provider: none, forward-path: true, methods: [PATCH, GET]}
      copy: {provider: none, forward-path: true, methods: [PATCH, GET]}
      production: {provider: stripe, secret: whsec_first}
      staging: {provider: stripe, secret: whsec_second}
      plain: {provider: none}
      partial: {provider: none}
    """;
  }

  private CliRunner createSender(String input) {
    return CliRunner.of(Map.of(), "--config", configFile.toString(), "--url", client.url())
        .withInput(input);
  }

  private List<JsonNode> exportRequests(String source) {
    return exportEvents("--source", source).stream()
        .<JsonNode>map(event -> ((ObjectNode) event).remove(List.of("id", "source", "received_at")))
        .toList();
  }

  @Test
  void requestIsRepeatedExactly() throws IOException {
    ingestRequest(
        "PATCH /in/original/a%20b?q=|{}&q=2",
        "z-Last: 1\r\nOrigin: é\r\nz-Last: 2\r\nVia: proxy\r\n", new byte[] {0, -1, 13, 10});
    ingestRequest("GET /in/original", "", "with a body".getBytes(UTF_8));
    String export = exportText("--source", "original");

    createSender(export).run("send", "copy", "-").assertSuccess();

    assertThat(exportRequests("copy")).hasSize(2).isEqualTo(exportRequests("original"));
    assertThat(createSender(export).run("send", "plain", "-").assertFailure(2))
        .contains("line 1", "forward-path: true");
  }

  @Test
  void eventIsSignedAgainAndIsDuplicateUnlessItGetsNewId() throws IOException {
    String body = GatewayClient.createStripeEvent("evt_1", "charge.succeeded") + " \n";
    client.sendWebhook("production", "whsec_first", body);
    Path file =
        Files.writeString(directory.resolve("fixture"), exportText("--source", "production"));
    CliRunner sender = createSender("");

    String id =
        sender
            .run("send", "staging", file.toString(), "--json")
            .assertSuccessAndParseJson()
            .path("id")
            .asString();
    assertThat(exportEvents("--id", id).getFirst().path("body").asString()).isEqualTo(body);

    CommandResult repeated = sender.run("send", "staging", file.toString());
    assertThat(repeated.assertSuccess()).contains("duplicate of " + id);
    assertThat(repeated.stderr()).contains("--new-id");

    sender.run("send", "staging", file.toString(), "--new-id").assertSuccess();
    assertThat(exportEvents("--source", "staging"))
        .extracting(event -> event.path("type").asString())
        .containsExactly("charge.succeeded", "charge.succeeded");
  }

  @Test
  void bodyThatResemblesExportIsNeverGuessed() {
    String similarBody = "{\"id\":\"evt_1\",\"source\":\"a\",\"headers\":[],\"body\":\"inner\"}";
    createSender(similarBody).run("send", "plain", "-").assertSuccess();
    String line = exportText("--source", "plain");
    String editedLine = line.replace("\"tenant\":null,", "");

    assertThat(createSender(editedLine).run("send", "plain", "-").assertFailure(2))
        .contains("--export", "--body");
    assertThat(createSender("").run("send", "plain", "-").assertFailure(2)).contains("is empty");
    createSender(line).run("send", "plain", "-", "--body").assertSuccess();
    createSender("{\"body\":\"minimal\"}").run("send", "plain", "-", "--export").assertSuccess();

    assertThat(exportEvents("--source", "plain"))
        .extracting(event -> event.path("body").asString())
        .containsExactly(similarBody, line, "minimal");
  }

  @Test
  void sendingStopsAtFirstInvalidOrRejectedEvent() {
    String line = "{\"body\":\"a\"}\n";
    assertThat(
            createSender(line + "{\"body\":\"tru")
                .run("send", "partial", "-", "--export")
                .assertFailure(2))
        .contains("stopped after 1 event", "line 2", "truncated");
    assertThat(
            createSender("{\"body\":\"b\",\"method\":\"DELETE\"}\n{\"body\":\"c\"}")
                .run("send", "partial", "-", "--export")
                .assertFailure(1))
        .contains("stopped after 0 events", "line 1", "HTTP 405");

    assertThat(exportEvents("--source", "partial")).hasSize(1);
  }
}
