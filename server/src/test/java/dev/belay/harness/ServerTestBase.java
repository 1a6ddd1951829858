package dev.belay.harness;

import dev.belay.server.BelayServer;
import dev.belay.testing.TestPostgres;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Starts a real server in this process for each test, with a recording receiver as the destination
 * {@code shop}.
 */
public abstract class ServerTestBase {
  protected final RecordingHttpServer receiver = new RecordingHttpServer();
  protected Path serverDirectory;
  protected Path configFile;
  protected BelayServer server;
  protected GatewayClient client;

  private String databaseYaml = "";

  /** Returns whether each test gets a new PostgreSQL database instead of an embedded one. */
  protected boolean usesPostgres() {
    return false;
  }

  @BeforeEach
  final void startServer(@TempDir Path temporaryDirectory) {
    serverDirectory = temporaryDirectory;
    if (usesPostgres()) {
      databaseYaml = createPostgresYaml();
    }
    restartServer(TestConfig.createYaml(receiver, "retry: [1h]", "types: [\"charge.*\"]"));
  }

  @AfterEach
  final void stopServer() {
    try (receiver) {
      server.close();
    }
  }

  protected final void restartServer(String yaml) {
    if (server != null) {
      server.close();
    }
    configFile = TestConfig.writeConfig(serverDirectory, databaseYaml + yaml);
    server = new BelayServer(configFile, TestConfig.ENV);
    client =
        new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
  }

  /** Creates a PostgreSQL database, and returns the settings that select it. */
  protected static String createPostgresYaml() {
    return "database: %s\nmaster-key: %s\n"
        .formatted(
            TestPostgres.formatUrl(TestPostgres.createMigratedDatabase()),
            Base64.getEncoder().encodeToString(new byte[32]));
  }

  /**
   * Creates {@code count} dead letters, and returns their event ids. Afterwards the receiver
   * responds with 200 again.
   */
  protected final List<String> createDeadLetters(int count) {
    receiver.respondWith(422, "no such order");
    List<String> eventIds =
        IntStream.range(0, count)
            .mapToObj(index -> client.ingestEvent("evt_dead" + index))
            .toList();
    client.awaitDeliveries("dead", count);
    receiver.respondWith(200, "");
    return eventIds;
  }
}
