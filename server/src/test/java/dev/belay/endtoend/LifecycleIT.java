package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LifecycleIT extends ProcessTestBase {
  @Test
  void sigtermDrainsAttemptsAndExitsZeroWithoutDuplicates() {
    var delayedStatus = new CompletableFuture<Integer>();
    receiver.respondWith(_ -> delayedStatus.join());
    configureAndStartServer();
    var ids =
        new ArrayList<>(Stream.of("evt_1", "evt_2", "evt_3").map(client::ingestEvent).toList());
    try {
      createConditionFactory().until(() -> receiver.getRequests().size() == 3);
      server.terminate();
      createConditionFactory()
          .until(() ->
              GatewayClient.sendRequest("GET", client.adminUrl() + "/readyz", "").getStatus()
                  == 503);
      createConditionFactory()
          .untilAsserted(() ->
              assertThatThrownBy(
                      () -> GatewayClient.sendRequest("GET", client.url() + "/healthz", ""))
                  .isInstanceOf(UncheckedIOException.class));
    } finally {
      delayedStatus.complete(200);
    }
    assertThat(server.awaitExit().exitCode()).isZero();

    startServer();
    ids.add(client.ingestEvent("evt_4"));

    client.awaitDeliveries("delivered", 4);
    assertThat(receiver.getRequests())
        .extracting(RecordingHttpServer.RecordedRequest::getBelayId)
        .containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void reloadAppliesValidConfigurationAndIgnoresInvalidOne() throws IOException {
    configureAndStartServer();
    TestConfig.writeConfig(workingDirectory, "");
    server.awaitOutput("The configuration file is empty");
    client.ingestEvent("evt_1");
    TestConfig.writeConfig(
        workingDirectory, TestConfig.createYaml(receiver).replace("[shop]", "[shpo]"));
    server.awaitOutput("belay.yaml:10:");
    client.ingestEvent("evt_2");

    String changedYaml =
        TestConfig.createYaml(receiver)
            .replace("  stripe:", "  payments:")
            .replace(TestConfig.ADMIN_TOKEN, TestConfig.ADMIN_TOKEN + "2");
    Files.move(
        Files.writeString(workingDirectory.resolve("draft"), changedYaml),
        workingDirectory.resolve("belay.yaml"),
        StandardCopyOption.ATOMIC_MOVE);
    server.awaitOutput("Reloaded the configuration");

    assertThat(server.readOutput())
        .contains("admin.token has changed, which takes effect only after a restart");
    assertThat(client.sendWebhook("{}").getStatus()).isEqualTo(404);
    client.sendWebhook("payments", TestConfig.STRIPE_SECRET, "{}").assertOkAndParseJson();
    client.awaitDeliveries("delivered", 3);
  }

  @Test
  void startupFailureReportsItsCause() {
    assertThat(
            BelayProcess.runCommand(workingDirectory, "serve", "--config", "absent.yaml")
                .assertFailure(2))
        .contains("absent.yaml", "no such file");
    assertThat(workingDirectory.resolve("absent.yaml")).doesNotExist();

    configureAndStartServer();
    assertThat(BelayProcess.runCommand(workingDirectory, "serve").assertFailure(1))
        .contains(workingDirectory.resolve("data").toString());
  }

  @Test
  void launcherWorksThroughSymlinkAndPrefersUserJvmOptions() throws IOException {
    Path symlink =
        Files.createSymbolicLink(workingDirectory.resolve("belay link"), BelayProcess.LAUNCHER);
    Function<Map<String, String>, String> runLauncher =
        env ->
            new BelayProcess(workingDirectory, env, List.of(symlink.toString(), "--version"))
                .awaitExit()
                .assertSuccess();
    String printFlagsOption = "-XX:+PrintFlagsFinal";

    assertThat(runLauncher.apply(Map.of("BELAY_JAVA_OPTS", printFlagsOption)))
        .containsPattern(" MaxHeapSize += " + (256 << 20))
        .containsPattern("belay \\d+\\.\\d+");
    assertThat(
            runLauncher.apply(
                Map.of(
                    "JAVA_TOOL_OPTIONS", "-Xmx512m -XX:+UseG1GC", "JAVA_OPTS", printFlagsOption)))
        .containsPattern(" MaxHeapSize += " + (512 << 20));
    Files.delete(symlink);
  }

  @Test
  void nonAsciiArgumentIsPreservedWithoutLocale() {
    // Passed through a shell, because this JVM's locale may not support UTF-8 either.
    List<String> command =
        List.of("bash", "-c", "\"$0\" $'Zo\\xc3\\xab'", BelayProcess.LAUNCHER.toString());

    assertThat(new BelayProcess(workingDirectory, Map.of(), command).awaitExit().assertFailure(2))
        .contains("Zoë");
  }
}
