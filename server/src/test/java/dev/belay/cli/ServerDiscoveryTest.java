package dev.belay.cli;

import static dev.belay.cli.CliRunner.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerDiscoveryTest extends ServerTestBase {
  @Test
  void configWithoutSecretsLocatesServerAndGeneratedTokenSurvivesRestart() throws IOException {
    String yamlWithoutToken =
        TestConfig.createYaml(receiver).replace("  token: " + TestConfig.ADMIN_TOKEN + "\n", "");
    restartServer(yamlWithoutToken);
    Path tokenFile = serverDirectory.resolve("data/admin-token");
    String token = Files.readString(tokenFile);
    restartServer(yamlWithoutToken);
    Path clientConfigFile =
        Files.writeString(
            serverDirectory.resolve("known.yaml"),
            yamlWithoutToken.replace(
                "  listen: 127.0.0.1:0", "  listen: " + server.getAdminAddress()));

    assertThat(DEFAULT.run("status", "--config", clientConfigFile.toString()).assertSuccess())
        .contains("stripe", "shop");
    assertThat(tokenFile).hasContent(token);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(tokenFile)))
        .isEqualTo("rw-------");
  }

  @Test
  void urlAndTokenWorkWithoutConfigFile() {
    assertThat(
            DEFAULT
                .run(
                    "status",
                    "--url",
                    client.adminUrl() + "/",
                    "--token",
                    TestConfig.ADMIN_TOKEN + "\n")
                .assertSuccess())
        .contains("shop");
    assertThat(
            CliRunner.of(Map.of("BELAY_TOKEN", TestConfig.ADMIN_TOKEN))
                .run("status", "--url", server.getAdminAddress().toString())
                .assertSuccess())
        .contains("shop");
  }

  @Test
  void eachConnectionFailureHasSpecificMessage() {
    CliRunner cli = CliRunner.of(Map.of(), "--token", TestConfig.ADMIN_TOKEN);

    assertThat(
            DEFAULT
                .run("pause", "shop", "--url", client.adminUrl(), "--token", "incorrect")
                .assertFailure(1))
        .contains("rejected the token")
        .doesNotContain("incorrect");
    assertThat(cli.run("status", "--url", receiver.getUrl()).assertFailure(1))
        .contains("not from Belay's admin API");
    assertThat(cli.run("status", "--url", client.url()).assertFailure(1))
        .contains("public listener");
    assertThat(cli.run("status", "--url", "not a url").assertFailure(2)).contains("--url must be");
    assertThat(cli.run("status", "--config", configFile.toString()).assertFailure(2))
        .contains("port 0");
    assertThat(DEFAULT.run("status").assertFailure(2)).contains("no belay.yaml");
    server.close();
    assertThat(cli.run("status", "--url", client.adminUrl()).assertFailure(1))
        .contains("no response from " + client.adminUrl());
  }
}
