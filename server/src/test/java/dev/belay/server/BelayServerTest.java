package dev.belay.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.http.internal.server.ListenException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BelayServerTest extends ServerTestBase {
  @Test
  void portConflictIsReportedAndDataDirectoryIsReleased() throws IOException {
    Path otherDirectory = Files.createDirectory(serverDirectory.resolve("other"));
    Path conflictingConfigFile =
        TestConfig.writeConfig(
            otherDirectory,
            TestConfig.createYaml(receiver)
                .replaceFirst("127.0.0.1:0", server.getAddress().toString()));

    assertThatThrownBy(() -> new BelayServer(conflictingConfigFile, TestConfig.ENV))
        .isInstanceOf(ListenException.class)
        .hasMessageContainingAll(
            server.getAddress().toString(), "already in use", "set listen to another port");
    TestConfig.writeConfig(
        otherDirectory,
        TestConfig.createYaml(receiver)
            .replace("  listen: 127.0.0.1:0", "  listen: " + server.getAddress()));
    assertThatThrownBy(() -> new BelayServer(conflictingConfigFile, TestConfig.ENV))
        .isInstanceOf(ListenException.class)
        .hasMessageContaining("set admin.listen to another port");

    try (var secondServer =
        new BelayServer(
            TestConfig.writeConfig(otherDirectory, TestConfig.createYaml(receiver)),
            TestConfig.ENV)) {
      assertThat(secondServer.getAddress()).isNotEqualTo(server.getAddress());
    }
  }
}
