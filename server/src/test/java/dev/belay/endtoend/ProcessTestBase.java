package dev.belay.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Provides a working directory and a receiver, and runs the packaged server as a separate process.
 */
abstract class ProcessTestBase {
  final RecordingHttpServer receiver = new RecordingHttpServer();
  @TempDir Path workingDirectory;
  BelayProcess server;
  volatile GatewayClient client;

  final void configureAndStartServer(String... destinationSettings) {
    TestConfig.writeConfig(workingDirectory, TestConfig.createYaml(receiver, destinationSettings));
    startServer();
  }

  final void startServer() {
    server = BelayProcess.startServer(workingDirectory);
    client = server.awaitReady();
  }

  final void killAndRestart() {
    server.close();
    client = null; // The old client is discarded, because another process may now bind its ports.
    startServer();
  }

  final CommandResult runCommand(String... args) {
    return BelayProcess.runCommand(
        workingDirectory,
        Stream.concat(Stream.of(args), Stream.of("--url", client.adminUrl()))
            .toArray(String[]::new));
  }

  /** Stops the processes, and asserts that no log file contains a secret. */
  @AfterEach
  final void stopAndAssertNoSecretsLogged() throws IOException {
    receiver.close();
    if (server != null) {
      server.close();
    }
    try (var logs = Files.newDirectoryStream(workingDirectory, "*.log")) {
      for (Path log : logs) {
        assertThat(Files.readString(log))
            .doesNotContain(
                TestConfig.STRIPE_SECRET, TestConfig.ADMIN_TOKEN, TestConfig.SEND_TOKEN);
      }
    }
  }
}
