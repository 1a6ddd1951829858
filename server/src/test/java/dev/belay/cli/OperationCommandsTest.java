package dev.belay.cli;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OperationCommandsTest extends ServerTestBase {
  private CliRunner cli;

  @BeforeEach
  void createCli() {
    cli = CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN);
  }

  @Test
  void sendSignsSampleOrSuppliedBody() throws IOException {
    CliRunner senderCli =
        CliRunner.of(TestConfig.ENV, "--config", configFile.toString(), "--url", client.url());
    String body = GatewayClient.createStripeEvent("evt_file", "charge.succeeded");
    Path file = Files.writeString(serverDirectory.resolve("event.json"), body);

    assertThat(senderCli.run("send", "stripe").assertSuccess())
        .contains("Accepted as evt_", "belay show evt_");
    String id =
        senderCli
            .run("send", "stripe", file.toString(), "--json")
            .assertSuccessAndParseJson()
            .path("id")
            .asString();

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(receiver.getAcceptedRequests())
                .extracting(RecordingHttpServer.RecordedRequest::getText)
                .contains(body));
    assertThat(
            new CliRunner(TestConfig.ENV, body, false, senderCli.options())
                .run("send", "stripe", "-")
                .assertSuccess())
        .contains("duplicate of " + id);
    assertThat(senderCli.run("send", "strpe").assertFailure(2)).contains("\"stripe\"");
    assertThat(senderCli.run("send", "stripe", "absent.json").assertFailure(2))
        .contains("no such file");
    assertThat(
            new CliRunner(
                    Map.of("STRIPE_SECRET", "whsec_invalidSecret0123456789"),
                    "",
                    false,
                    senderCli.options())
                .run("send", "stripe")
                .assertFailure(1))
        .contains("401", "belay rejected");
  }

  @Test
  void replayRequiresFilterAndReason() {
    String id = createDeadLetters(2).getFirst();

    assertThat(cli.run("replay", "--reason", "fixed").assertFailure(2))
        .contains("needs a filter", "--all");
    assertThat(cli.run("replay", "--all").assertFailure(2)).contains("needs a reason", "--reason");
    assertThat(cli.run("replay", id, "evt_typo", "--reason", "fixed").assertFailure(2))
        .contains("evt_typo");
    assertThat(cli.run("replay", "--all", "--dry-run").assertSuccess())
        .contains("Would replay 2 deliveries");
    assertThat(client.listDeliveries("dead")).hasSize(2);
  }

  @Test
  void rateLimitedReplayWaitsForCompletionAndIsListed() {
    createDeadLetters(3);

    CommandResult replayResult =
        cli.run("replay", "--destination", "shop", "--rate", "10/s", "--reason", "shop is back");

    assertThat(replayResult.assertSuccess()).contains("Replayed 3 deliveries.");
    client.awaitDeliveries("delivered", 3);
    assertThat(cli.run("actions").assertSuccess())
        .containsSubsequence(
            "replay", "destination=shop", "10/s", "3 of 3", "finished", "shop is back");
  }

  @Test
  void idsMatchOnlyDeadLettersUnlessStateIsSet() {
    List<String> ids = createDeadLetters(3);
    String deliveryId =
        client
            .get("/events/" + ids.get(1))
            .assertOkAndParseJson()
            .at("/deliveries/0/id")
            .asString();

    cli.run("discard", ids.get(0), deliveryId, "--reason", "test orders").assertSuccess();

    assertThat(client.listDeliveries("dead").findValuesAsString("event_id"))
        .containsExactly(ids.get(2));
    assertThat(cli.run("replay", deliveryId, "--reason", "real after all").assertFailure(1))
        .contains(deliveryId + " matched nothing");
    cli.run("replay", deliveryId, "--state", "discarded", "--reason", "real after all")
        .assertSuccess();
    createConditionFactory()
        .untilAsserted(
            () -> assertThat(receiver.getAcceptedBelayIds()).containsExactly(ids.get(1)));
  }

  @Test
  void pauseResumeAndRetryControlDestination() {
    receiver.respondWith(500, "");
    cli.run("pause", "shop").assertSuccess();
    client.ingestEvent("evt_1");
    assertThat(cli.run("status").assertSuccess()).containsPattern("shop +paused +0 +0 +1 +0");

    cli.run("resume", "shop").assertSuccess();
    createConditionFactory()
        .until(() -> client.listDeliveries("pending").at("/0/attempts").asInt(0) == 1);
    receiver.respondWith(200, "");

    assertThat(cli.run("retry", "shop").assertSuccess()).contains("1 waiting retry");
    client.awaitDeliveries("delivered", 1);
    assertThat(cli.run("pause", "sh op").assertFailure(1)).contains("no destination \"sh op\"");
  }

  @Test
  void backupIsOwnerOnlyNeverOverwritesAndLeavesNoPartialFile() throws IOException {
    Path backupFile = serverDirectory.resolve("copy.db");

    assertThat(
            cli.run("backup", backupFile.toString(), "--json")
                .assertSuccessAndParseJson()
                .path("size")
                .asLong())
        .isEqualTo(Files.size(backupFile));

    assertThat(Files.readString(backupFile, ISO_8859_1)).startsWith("SQLite format 3");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backupFile)))
        .isEqualTo("rw-------");
    assertThat(cli.run("backup", configFile.toString()).assertFailure(1))
        .contains("already exists");
    assertThat(
            cli.run("backup", serverDirectory.resolve("absent/copy.db").toString())
                .assertFailure(1))
        .contains("no such file or directory");
    cli.run("backup", serverDirectory.resolve("second.db").toString()).assertSuccess();
    assertThat(serverDirectory).isDirectoryNotContaining("glob:**.partial");
    assertThat(serverDirectory.resolve("data")).isDirectoryNotContaining("glob:**.partial");
  }

  @Test
  void replayAcceptsMessageId() {
    String messageId = createDeadLetters(1).getFirst().replace("evt_", "msg_");
    assertThat(cli.run("replay", messageId + " ", "--reason", "asked").assertSuccess())
        .contains("Replayed 1 delivery");
  }
}
