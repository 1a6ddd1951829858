package dev.belay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.cli.output.CommandContext;
import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.testing.Polling;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Searches through the CLI and the admin API. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SearchCommandsTest {
  private final RecordingHttpServer receiver = new RecordingHttpServer();
  private BelayServer server;
  private GatewayClient client;
  private CliRunner cli;

  @BeforeAll
  void startServer(@TempDir Path directory) {
    server =
        new BelayServer(
            TestConfig.writeConfig(directory, TestConfig.createYaml(receiver)), TestConfig.ENV);
    client =
        new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
    cli = CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN);
    sendEvent("evt_a1", "invoice.paid", "Ren\\u00e9 & Co");
    sendEvent("evt_b1", "invoice.voided", "Bob");
    sendEvent("evt_a2", "charge.failed", "RENÉ & CO");
  }

  @AfterAll
  void stopServer() {
    try (receiver) {
      server.close();
    }
  }

  @Test
  void containsPrintsMatchesNewestFirst() {
    CommandResult result = cli.run("events", "--contains", "rené & co");

    assertThat(result.assertSuccess()).containsSubsequence("evt_a2", "evt_a1").hasLineCount(3);
    assertThat(result.stderr()).isEmpty();
    assertThat(cli.run("deliveries", "--contains", "bob").assertSuccess())
        .contains("invoice.voided")
        .hasLineCount(2);
    assertThat(cli.run("events", "--contains", "nobody").assertSuccess())
        .isEqualToIgnoringNewLines("No events match.");
  }

  @Test
  void limitedSearchSaysHowFarItReached() {
    CommandResult result = cli.run("events", "--contains", "rené", "-n", "1");
    String cursor = result.stderr().replaceFirst(".*--cursor ", "").strip();

    assertThat(result.assertSuccess()).contains("evt_a2").doesNotContain("evt_a1");
    assertThat(result.stderr()).matches("Searched \\d+ \\(\\d+%\\), back to 2.*Z\\. To .*\\R");
    JsonNode page =
        cli.run("events", "--contains", "rené", "--cursor", cursor, "--json")
            .assertSuccessAndParseJson();
    assertThat(page.findValuesAsString("provider_event_id")).containsExactly("evt_a1");
    assertThat(page.at("/scan/progress").asDouble()).isOne();
  }

  @Test
  void countAcceptsPatternsPrefixesAndLocalTimes() {
    assertThat(countEvents("--type", "invoice.*")).isEqualTo("2");
    assertThat(countEvents("--provider-event-id-prefix", "evt_b")).isEqualTo("1");
    assertThat(countEvents("--contains", "rené", "--since", "2020-01-06 13:30 Asia/Tokyo"))
        .isEqualTo("2");
  }

  @Test
  void apiGivesTotalAndCursorOfNewerPage() {
    String path = "/events?type=invoice.*&limit=1";
    JsonNode first = client.get(path + "&total=true").assertOkAndParseJson();
    JsonNode second =
        client.get(path + "&cursor=" + first.path("next").asString()).assertOkAndParseJson();
    JsonNode newer =
        client.get(path + "&cursor=" + second.path("previous").asString()).assertOkAndParseJson();

    assertThat(first.path("total")).hasToString("{\"count\":2,\"exact\":true}");
    assertThat(second.path("total").isNull()).isTrue();
    assertThat(newer.path("data")).isEqualTo(first.path("data"));
  }

  @Test
  void invalidSearchIsRejectedWithoutQuotingItsText() {
    assertThat(cli.run("events", "--contains", "secret".repeat(50)).assertFailure(2))
        .contains("the limit is 256")
        .doesNotContain("secret");
    assertThat(cli.run("events", "--contains", "").assertFailure(2)).contains("contains is empty");
    Map.of(
            "/events?total=yes", "total is",
            "/events?after=", "after is",
            "/events?after=evt_1", "must be now, an event id",
            "/events?after=now&cursor=1", "after and cursor are both set",
            "/deliveries?after=now", "after applies to events",
            "/rejections?contains=a", "not a filter of this list")
        .forEach((path, expectedMessage) -> {
          GatewayClient.Response response = client.get(path);
          assertThat(response.httpResponse().statusCode()).as(path).isEqualTo(400);
          assertThat(new String(response.httpResponse().body(), UTF_8)).contains(expectedMessage);
        });
  }

  @Test
  void followPrintsNewMatchingEventsUnderOneHeading() throws InterruptedException {
    var output = new ByteArrayOutputStream();
    CommandContext context =
        CommandContext.of(InputStream.nullInputStream(), output, output, Map.of(), false);
    String[] args =
        "events --follow --type charge.* --url %s --token %s"
            .formatted(client.adminUrl(), TestConfig.ADMIN_TOKEN)
            .split(" ", -1);
    Thread command = Thread.ofPlatform().start(() -> Main.run(context, args));
    try {
      waitForOutput(output, "Waiting for events");
      sendEvent("evt_n0", "other", "Eve");
      for (String id : new String[] {"evt_n1", "evt_n2"}) {
        sendEvent(id, "charge.new", "Eve");
        waitForOutput(output, id);
      }
    } finally {
      command.interrupt();
      command.join();
    }

    assertThat(output.toString(UTF_8)).hasLineCount(4).doesNotContain("evt_a2", "evt_n0");
  }

  private static void waitForOutput(ByteArrayOutputStream output, String text) {
    Polling.waitUntilAsserted(() -> assertThat(output.toString(UTF_8)).contains(text));
  }

  private String countEvents(String... options) {
    return cli.run(
            Stream.concat(Stream.of("events", "--count"), Stream.of(options))
                .toArray(String[]::new))
        .assertSuccess()
        .strip();
  }

  private void sendEvent(String id, String type, String name) {
    client
        .sendWebhook("{\"id\":\"%s\",\"type\":\"%s\",\"name\":\"%s\"}".formatted(id, type, name))
        .assertOkAndParseJson();
  }
}
