package dev.belay.cli;

import static dev.belay.cli.CliRunner.DEFAULT;
import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.cli.command.DefaultConfigWriter;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DefaultConfigTest extends ServerTestBase {
  @Test
  void defaultConfigDeliversTestEventAfterListenIsChanged() throws IOException {
    Path file = Files.createDirectory(serverDirectory.resolve("first-run")).resolve("belay.yaml");
    DefaultConfigWriter.writeConfig(file);
    int freePort = server.getAddress().port();
    server.close();
    Files.writeString(
        file,
        Files.readString(file)
            .replace("listen: 0.0.0.0:8080", "listen: 127.0.0.1:" + freePort)
            .replace("listen: 127.0.0.1:8081", "listen: 127.0.0.1:0"));
    CliRunner cli = CliRunner.of(Map.of(), "--config", file.toString());

    try (var defaultServer = new BelayServer(file, Map.of())) {
      String id =
          cli.run(
                  "send",
                  DefaultConfigWriter.TEST_SOURCE,
                  "--json",
                  "--url=" + defaultServer.getAddress())
              .assertSuccessAndParseJson()
              .path("id")
              .asString();

      createConditionFactory()
          .untilAsserted(() ->
              assertThat(
                      cli.run("show", id, "--url=" + defaultServer.getAdminAddress())
                          .assertSuccess())
                  .contains("stand-in: delivered"));
    }
  }

  @Test
  void defaultConfigIsValidAndOwnerOnlyWithUniqueSecret() throws IOException {
    Path firstFile = serverDirectory.resolve("one.yaml");
    Path secondFile = serverDirectory.resolve("two.yaml");
    DefaultConfigWriter.writeConfig(firstFile);
    DefaultConfigWriter.writeConfig(secondFile);

    assertThat(DEFAULT.run("--config", firstFile.toString(), "check").assertSuccess())
        .contains("is valid: 1 source and 1 destination.");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(firstFile)))
        .isEqualTo("rw-------");
    assertThat(Files.readString(firstFile)).isNotEqualTo(Files.readString(secondFile));
  }

  @Test
  void stripeExampleIsValidWhenUncommented() throws IOException {
    Path file = serverDirectory.resolve("stripe.yaml");
    DefaultConfigWriter.writeConfig(file);
    Files.writeString(
        file,
        Files.readString(file)
            .replaceAll("(?m)^  # (?=stripe:|shop:|  \\w+:)", "  ")
            .replace("whsec_...", TestConfig.STRIPE_SECRET));

    assertThat(DEFAULT.run("check", "--config", file.toString()).assertSuccess())
        .contains("2 sources and 2 destinations");
  }
}
