package dev.belay.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.Polling;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests that large backlogs with a wide fan-out, loaded together after a restart, fit in the
 * default heap.
 */
class DeliveryMemoryIT extends ProcessTestBase {
  private final Map<String, Long> bodySizesByDeliveryId = new ConcurrentHashMap<>();

  @ParameterizedTest
  @CsvSource({
    "SQLITE, 50, 1, 25000000",
    "POSTGRESQL, 50, 1, 25000000",
    "SQLITE, 20, 20, 1000000",
    "POSTGRESQL, 40, 20, 1000000"
  })
  void backlogIsDeliveredWithoutRunningOutOfMemory(
      DatabaseKind databaseKind, int destinationCount, int eventCount, int bodyBytes)
      throws IOException, SQLException {
    var countingReceiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 512);
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      countingReceiver.setExecutor(executor);
      countingReceiver.createContext(
          "/",
          exchange -> {
            try (exchange) {
              long size = exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
              bodySizesByDeliveryId.put(
                  exchange.getRequestHeaders().getFirst("belay-delivery"), size);
              exchange.sendResponseHeaders(200, -1);
            }
          });
      countingReceiver.start();
      DatabaseLocation.Postgres postgres =
          databaseKind == DatabaseKind.SQLITE ? null : TestPostgres.createDatabase();
      String database = postgres == null ? "data" : TestPostgres.formatUrl(postgres);
      String yaml = createYaml(database, destinationCount, countingReceiver.getAddress().getPort());
      TestConfig.writeConfig(workingDirectory, yaml);
      startServer();
      IntStream.range(0, destinationCount)
          .forEach(i -> client.post("/destinations/d" + i + "/pause", "").assertOkAndParseJson());
      for (int i = 0; i < eventCount; i++) {
        String bodyPrefix = "{\"key\":\"k%d\",\"padding\":\"".formatted(i);
        String body = bodyPrefix + "x".repeat(bodyBytes - bodyPrefix.length() - 2) + "\"}";
        assertThat(GatewayClient.sendRequest("POST", client.url() + "/in/bulk", body).getStatus())
            .isEqualTo(200);
      }
      server.close();
      resumeAllDestinationsInDatabase(postgres);
      startServer();
      Polling.waitUntilAsserted(
          () -> assertThat(bodySizesByDeliveryId).hasSize(destinationCount * eventCount));
      assertThat(bodySizesByDeliveryId.values()).containsOnly((long) bodyBytes);
      assertThat(server.readOutput()).doesNotContain("OutOfMemoryError");
    } finally {
      countingReceiver.stop(0);
    }
  }

  /**
   * Deletes every pause row, so that all destinations resume together and their first claims share
   * a commit.
   */
  private void resumeAllDestinationsInDatabase(DatabaseLocation.Postgres postgres)
      throws SQLException {
    try (Connection connection =
            postgres == null
                ? DriverManager.getConnection(
                    "jdbc:sqlite:" + workingDirectory.resolve("data/belay.db"))
                : TestPostgres.createDataSource(postgres).getConnection();
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(postgres == null ? "DELETE FROM pauses" : "DELETE FROM belay.pauses");
    }
  }

  private static String createYaml(String database, int destinationCount, int port) {
    List<String> destinationNames =
        IntStream.range(0, destinationCount).mapToObj(i -> "d" + i).toList();
    return """
    listen: 127.0.0.1:0
    admin: {listen: "127.0.0.1:0", token: %s}
    database: %s
    master-key: b25seS1mb3ItdGVzdHMtbWFzdGVyLWtleS0wMTIzNDU=
    sources:
      bulk: {provider: none, key: /key, max-body: 25MB, to: %s}
    destinations:
    %s
    """
        .formatted(
            TestConfig.ADMIN_TOKEN,
            database,
            destinationNames,
            destinationNames.stream()
                .map(name ->
                    "  %s: {url: \"http://127.0.0.1:%d/\", ordered: true, timeout: 1m}"
                        .formatted(name, port))
                .collect(Collectors.joining("\n")));
  }
}
