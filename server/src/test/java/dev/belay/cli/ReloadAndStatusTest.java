package dev.belay.cli;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReloadAndStatusTest extends ServerTestBase {
  private static final String EVENT_JSON =
      GatewayClient.createStripeEvent("evt_1", "charge.succeeded");

  @Test
  void secretFileIsReadAgainAfterKubernetesSwapsItsSymlink() throws IOException {
    publishSecretVersion("v1", "whsec_first");
    Files.createSymbolicLink(serverDirectory.resolve("stripe"), Path.of("..data/stripe"));
    restartServer(TestConfig.createYaml(receiver).replace("${STRIPE_SECRET}", "${file:stripe}"));
    assertThat(client.sendWebhook("stripe", "whsec_first", EVENT_JSON).getStatus()).isEqualTo(200);

    publishSecretVersion("v2", "whsec_second");

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(client.sendWebhook("stripe", "whsec_second", EVENT_JSON).getStatus())
                .isEqualTo(200));
    assertThat(client.sendWebhook("stripe", "whsec_first", EVENT_JSON).getStatus()).isEqualTo(401);
  }

  @Test
  void failedReloadIsShownUntilMissingFileAppears() throws IOException {
    TestConfig.writeConfig(
        serverDirectory,
        TestConfig.createYaml(receiver).replace("${STRIPE_SECRET}", "${file:later}"));

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(runStatus())
                .contains(
                    "The last configuration reload failed: ",
                    "sources.stripe.secret needs the file",
                    "ALERT config-reload-failed"));
    assertThat(scrapeMetrics()).contains("belay_config_reload_failed 1.0");
    assertThat(client.sendWebhook(EVENT_JSON).getStatus()).isEqualTo(200);

    Files.writeString(serverDirectory.resolve("later"), "whsec_later");

    createConditionFactory().untilAsserted(() -> assertThat(runStatus()).doesNotContain("reload"));
    assertThat(scrapeMetrics()).contains("belay_config_reload_failed 0.0");
  }

  @Test
  void fileWithOnlyCommentsIsNotAppliedAndIsShownWithMonitoringOff() {
    restartServer(TestConfig.createYaml(receiver) + "\nmonitoring: off");
    TestConfig.writeConfig(serverDirectory, "# truncated");

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(runStatus())
                .contains("reload failed", "is empty", "Monitoring is off")
                .doesNotContain("No alerts"));
    assertThat(client.sendWebhook(EVENT_JSON).getStatus()).isEqualTo(200);
  }

  @Test
  void statusShowsLastErrorWithItsAge() {
    receiver.respondWith(500, "");
    client.ingestEvent("evt_1");

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(runStatus())
                .containsPattern(
                    "Last error at shop, \\d+ seconds? ago: the receiver returned HTTP 500"));
  }

  @Test
  void sendSignsOverriddenTypeAndNewId() throws IOException {
    String bodyFile =
        Files.writeString(serverDirectory.resolve("event.json"), EVENT_JSON).toString();
    CliRunner cli =
        CliRunner.of(TestConfig.ENV, "--config", configFile.toString(), "--url", server.getUrl());

    assertThat(cli.run("send", "stripe", bodyFile).assertSuccess()).contains("Accepted as evt_");
    assertThat(
            cli.run(
                    "send",
                    "stripe",
                    bodyFile,
                    "--new-id",
                    "--type",
                    "charge.refunded",
                    "--header",
                    "X-Tag: a:b")
                .assertSuccess())
        .contains("Accepted as evt_");
    assertThat(client.get("/events?type=charge.refunded").assertOkAndParseJson().path("data"))
        .hasSize(1);
    assertThat(cli.run("send", "stripe", "--header", "X-Tag").assertFailure(2))
        .contains("--header must be");
  }

  @Test
  void replayCommandSuggestedByAlertRunsUnmodified() {
    restartServer(TestConfig.createYaml(receiver, "types: [charge.succeded]"));
    client.ingestEvent("evt_1");
    createConditionFactory()
        .untilAsserted(() -> assertThat(runStatus()).contains("ALERT unrouted-events"));
    String command = runStatus().replaceFirst("(?s).*\"belay (replay .*?)\".*", "$1");

    restartServer(TestConfig.createYaml(receiver));
    CliRunner.of(Map.of(), "--config", configFile.toString(), "--url", server.getAdminUrl())
        .run(command.split(" ", 0))
        .assertSuccess();
    client.awaitDeliveries("delivered", 1);
  }

  private String scrapeMetrics() {
    return GatewayClient.sendRequest(
            "GET",
            server.getAdminUrl() + "/metrics",
            "",
            "Authorization",
            "Bearer " + TestConfig.ADMIN_TOKEN)
        .getText();
  }

  private String runStatus() {
    return CliRunner.DEFAULT
        .run("status", "--token", TestConfig.ADMIN_TOKEN, "--url", server.getAdminUrl())
        .assertSuccess();
  }

  private void publishSecretVersion(String version, String secret) throws IOException {
    Files.writeString(
        Files.createDirectory(serverDirectory.resolve(version)).resolve("stripe"), secret + "\n");
    Path link = Files.createSymbolicLink(serverDirectory.resolve("..data_tmp"), Path.of(version));
    Files.move(link, serverDirectory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }
}
