package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class StorageIT extends ProcessTestBase {
  @Test
  void ingressReturns503WhileDatabaseCannotCommit() throws SQLException {
    configureAndStartServer();
    String body = GatewayClient.createStripeEvent("evt_1", "charge.succeeded");
    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:sqlite:" + workingDirectory.resolve("data/belay.db"));
        Statement statement = connection.createStatement()) {
      statement.execute("PRAGMA busy_timeout = 60000");
      statement.execute("BEGIN IMMEDIATE");

      GatewayClient.Response rejection = client.sendWebhook(body);

      assertThat(rejection.getStatus()).isEqualTo(503);
      assertThat(rejection.getHeader("Retry-After")).isNotNull();
      createConditionFactory()
          .until(() ->
              GatewayClient.sendRequest("GET", client.url() + "/readyz", "").getStatus() == 503);
      assertThat(GatewayClient.sendRequest("GET", client.url() + "/readyz", "").getText())
          .doesNotContain("database");
      assertThat(GatewayClient.sendRequest("GET", client.url() + "/healthz", "").getStatus())
          .isEqualTo(200);
    }

    String id =
        createConditionFactory()
            .until(() -> client.sendWebhook(body), response -> response.getStatus() == 200)
            .parseJson()
            .path("id")
            .asString();
    client.awaitDeliveries("delivered", 1);
    assertThat(receiver.getAcceptedBelayIds()).containsExactly(id);
    createConditionFactory()
        .until(() ->
            GatewayClient.sendRequest("GET", client.url() + "/readyz", "").getStatus() == 200);
  }

  @Test
  void backupRestoresOpenDeliveriesAndDedupeKeys() throws IOException {
    configureAndStartServer();
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    String id = client.ingestEvent("evt_1");
    runCommand("backup", "copy.db").assertSuccess();
    server.close();

    Files.move(workingDirectory.resolve("data"), workingDirectory.resolve("lost"));
    Files.move(
        workingDirectory.resolve("copy.db"),
        Files.createDirectory(workingDirectory.resolve("data")).resolve("belay.db"));
    startServer();

    assertThat(client.ingestEvent("evt_1")).isEqualTo(id);
    client.awaitDeliveries("held", 1);
    client.post("/destinations/shop/resume", "").assertOkAndParseJson();
    createConditionFactory()
        .untilAsserted(() -> assertThat(receiver.getAcceptedBelayIds()).containsExactly(id));
  }
}
