package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.testing.Polling;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class KeysCommandTest extends ServerTestBase {
  @Test
  void keyWorksUntilItIsRevokedAndIsStoredOnlyAsHash() throws IOException {
    CliRunner admin = createCli(TestConfig.ADMIN_TOKEN);
    String token =
        admin
            .run("keys", "create", "on call", "--role", "Operator", "--expires-in", "90d")
            .assertSuccess()
            .strip();
    assertThat(token).matches("belay_[0-9a-f]{48}");
    JsonNode key = admin.run("keys", "--json").assertSuccessAndParseJson().at("/data/0");
    assertThat(key.has("token")).isFalse();
    assertThat(
            Duration.between(
                Instant.parse(key.path("created_at").asString()),
                Instant.parse(key.path("expires_at").asString())))
        .hasDays(90);

    createCli(token).run("pause", "shop").assertSuccess();
    Path clientConfig =
        Files.writeString(
            serverDirectory.resolve("client.yaml"),
            "admin: {listen: '%s', token: %s}"
                .formatted(server.getAdminAddress(), TestConfig.ADMIN_TOKEN));
    assertThat(
            CliRunner.of(Map.of("BELAY_TOKEN", token), "--config", clientConfig.toString())
                .run("keys")
                .assertFailure(1))
        .contains("This needs the role admin. key:on call has the role operator.");
    assertThat(admin.run("audit", "--actor", "ON CALL", "--since", "1h").assertSuccess())
        .containsPattern("key:on call +destination.pause +destination:shop +127.0.0.1")
        .doesNotContain("api-key.create");

    admin.run("keys", "revoke", key.path("id").asString()).assertSuccess();
    assertThat(createCli(token).run("status").assertFailure(1)).contains("rejected the token");
    assertThat(admin.run("keys", "list").assertSuccess())
        .containsPattern("on call +operator +revoked");
    assertThat(admin.run("keys", "revoke", token).assertFailure(2)).doesNotContain(token);
    try (Stream<Path> files = Files.walk(serverDirectory)) {
      assertThat(files.filter(file -> file.getFileName().toString().matches(".*\\.db(-wal)?")))
          .isNotEmpty()
          .allSatisfy(file ->
              assertThat(file)
                  .content(StandardCharsets.ISO_8859_1)
                  .doesNotContain(token.substring(6)));
    }
  }

  @Test
  void viewerIsShownEventWithoutItsContent() {
    String eventId = createDeadLetters(1).getFirst();
    CliRunner viewer =
        createCli(
            createCli(TestConfig.ADMIN_TOKEN)
                .run("keys", "create", "support", "--role", "viewer")
                .assertSuccess()
                .strip());

    assertThat(viewer.run("show", eventId).assertSuccess())
        .contains("422", "(hidden)")
        .doesNotContain("no such order", "Stripe-Signature");
    assertThat(viewer.run("show", eventId, "--body").assertFailure(1))
        .contains("needs the role operator or admin");
  }

  @Test
  void rotationToKeyThatIsAlreadyInUseFails() {
    String oldKey = "A".repeat(43) + "=";
    String newKey = "B".repeat(42) + "A=";
    restartServer(TestConfig.createYaml(receiver) + "master-key: " + oldKey);
    client.put("/destinations/queue", "{\"pull\":true}");
    restartServer(
        TestConfig.createYaml(receiver) + "master-key: [%s, %s]".formatted(oldKey, newKey));

    assertThat(createCli(TestConfig.ADMIN_TOKEN).run("rotate-master-key").assertFailure(1))
        .contains("the key has not changed", "[NEW, OLD]");
  }

  @Test
  void invalidKeyRequestNamesItsCause() {
    Map.of(
            "{}", "role is \"\", but must be one of metrics, viewer",
            "{'name':' ','role':'viewer'}", "name must be from 1 to 100 characters",
            "{'name':'a\\nb','role':'viewer'}", "without control characters",
            "{'name':'a','role':'viewer','expires_in':'soon'}", "a duration such as 90d",
            "{'name':'a','role':'viewer','expires_in':0}", "expires_in must be above zero",
            "{'name':'a','role':'viewer','expires':'1d'}", "expires_in",
            "{'name':'a','role':'viewer','destinations':['shop']}", "only to the role consumer",
            "{'name':'a','role':'consumer'}", "must name from 1 to 100 pull destinations",
            "{'name':'a','role':'consumer','destinations':'shop'}",
                "not a destination of type pull")
        .forEach((body, expectedMessage) -> {
          GatewayClient.Response response = client.post("/api-keys", body.replace('\'', '"'));
          assertThat(response.getStatus()).as(body).isEqualTo(400);
          assertThat(response.parseJson().path("message").asString()).contains(expectedMessage);
        });
    assertThat(client.get("/api-keys").assertOkAndParseJson().path("data")).isEmpty();
  }

  @Test
  void revocationReachesOtherNodeAndOutageLeavesOnlyAdminTokenAndMetricsKeys(
      @TempDir Path directory) {
    String databaseUrl = TestPostgres.formatUrl(TestPostgres.createMigratedDatabase());
    int databasePort = URI.create(databaseUrl).getPort();
    var relay = new TcpRelay(databasePort);
    try (relay;
        var firstServer = startNode(directory, databaseUrl);
        var secondServer =
            startNode(directory, databaseUrl.replace(":" + databasePort, ":" + relay.getPort()))) {
      var first = new GatewayClient(firstServer.getUrl(), firstServer.getAdminUrl());
      String metricsUrl = secondServer.getAdminUrl() + "/metrics";
      var keys = new ArrayList<JsonNode>();
      for (String role : List.of("metrics", "viewer", "operator")) {
        keys.add(
            first
                .post("/api-keys", "{\"name\":\"k\",\"role\":\"" + role + "\"}")
                .assertOkAndParseJson());
        assertThat(getStatus(metricsUrl, keys.getLast()))
            .as("a new key works at once")
            .isEqualTo(200);
      }

      first.delete("/api-keys/" + keys.getLast().path("id").asString()).assertOkAndParseJson();
      Polling.createConditionFactory().until(() -> getStatus(metricsUrl, keys.getLast()) == 401);

      relay.close();
      Polling.createConditionFactory().until(() -> getStatus(metricsUrl, keys.get(1)) == 503);
      assertThat(getStatus(metricsUrl, keys.getFirst())).isEqualTo(200);
      assertThat(
              GatewayClient.sendRequest(
                      "GET", metricsUrl, "", "Authorization", "Bearer " + TestConfig.ADMIN_TOKEN)
                  .getStatus())
          .isEqualTo(200);
    }
  }

  private static BelayServer startNode(Path directory, String databaseUrl) {
    return new BelayServer(
        TestConfig.writeConfig(
            directory,
            "listen: 127.0.0.1:0\nadmin: {listen: \"127.0.0.1:0\", token: %s}\ndatabase: %s\nmaster-key: %s=\n"
                .formatted(TestConfig.ADMIN_TOKEN, databaseUrl, "A".repeat(43))),
        Map.of());
  }

  private static int getStatus(String url, JsonNode key) {
    return GatewayClient.sendRequest(
            "GET", url, "", "Authorization", "Bearer " + key.path("token").asString())
        .getStatus();
  }

  private CliRunner createCli(String token) {
    return CliRunner.of(Map.of("BELAY_TOKEN", token), "--url", client.adminUrl());
  }
}
