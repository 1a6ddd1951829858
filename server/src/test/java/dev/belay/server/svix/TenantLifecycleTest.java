package dev.belay.server.svix;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.RecordingHttpServer;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Tests disabled endpoints, deleted tenants and the encryption of secrets at rest. */
class TenantLifecycleTest extends SendingApiTestBase {
  private static final String ENDPOINT_PATH = "/app/acme/endpoint/main";
  private static final String SIGNING_KEY =
      Base64.getEncoder().encodeToString("only-for-tests-signing-key".getBytes(UTF_8));

  @Test
  void status410DisablesEndpointNotifiesPlatformAndAllowsRecovery() {
    startServer();
    String endpointId = createTenantWithEndpoint("acme");
    receiver.respondWith(410, "");
    publishMessage("acme", "[0]");
    JsonNode notification =
        JsonMapper.shared()
            .readTree(
                createConditionFactory()
                    .until(
                        operationalEventReceiver::getAcceptedRequests,
                        requests -> requests.size() == 1)
                    .getFirst()
                    .body());
    assertThat(
            Stream.of("/type", "/data/appUid", "/data/endpointId")
                .map(pointer -> notification.at(pointer).asString()))
        .containsExactly("endpoint.disabled", "acme", endpointId);
    assertThat(getJson(ENDPOINT_PATH).path("disabledReason").asString()).contains("410");
    assertThat(
            getJson(
                    "/app?exclude_apps_with_disabled_endpoints=true&exclude_apps_with_no_endpoints=true")
                .path("data"))
        .isEmpty();

    publishMessage("acme", "[1]");
    publishMessage("acme", "[2]");
    assertThat(getJson(ENDPOINT_PATH + "/stats").path("fail").asInt()).isEqualTo(3);
    assertThat(receiver.getRequests()).hasSize(1);
    String recoverBody = "{'since':'2020-01-01T00:00:00Z'}";
    sendAndAssertStatus(409, "POST", ENDPOINT_PATH + "/recover", recoverBody);
    receiver.respondWith(200, "");
    assertThat(
            sendAndAssertStatus(200, "PATCH", ENDPOINT_PATH, "{'disabled':false}")
                .path("disabledReason")
                .isNull())
        .isTrue();
    sendAndAssertStatus(202, "POST", ENDPOINT_PATH + "/recover", recoverBody);
    sendAndAssertStatus(202, "POST", ENDPOINT_PATH + "/recover", recoverBody);
    awaitListOfSize(ENDPOINT_PATH + "/msg?status=0", 3);
    assertThat(receiver.getAcceptedRequests())
        .extracting(RecordingHttpServer.RecordedRequest::getText)
        .containsExactlyInAnyOrder("[0]", "[1]", "[2]");
  }

  @Test
  void deletingTenantErasesItsPayloadsAndDeadLetters() throws Exception {
    startServer("retry: [10ms]");
    createTenantWithEndpoint("acme");
    createTenantWithEndpoint("other");
    receiver.respondWith(_ -> 500);
    publishMessage("acme", "['erase-this-text']");
    publishMessage("other", "['keep-this-text']");
    client.awaitDeliveries("dead", 2);
    sendAndAssertStatus(204, "DELETE", "/app/acme", "");
    assertThat(client.listDeliveries("dead")).hasSize(1);
    sendAndAssertStatus(404, "POST", "/app/acme/msg", "{'eventType':'t','payload':{}}");
    createTenantWithEndpoint("acme");
    assertThat(getJson("/app/acme/msg").path("data")).isEmpty();
    sendAndAssertStatus(204, "DELETE", "/app/other/endpoint/main", "");
    assertThat(client.listDeliveries("dead")).isEmpty();
    assertThat(stopAndReadDatabase()).contains("keep-this-text").doesNotContain("erase-this-text");
  }

  @Test
  void secretsAreEncryptedAndWrongMasterKeyFailsOnlyRequestsThatNeedIt() throws Exception {
    startServer();
    sendAndAssertStatus(201, "POST", "/app", "{'name':'N','uid':'acme'}");
    createEndpoint(
        "acme",
        "'uid':'main','description':'plain-text','secret':'whsec_%s','headers':{'Authorization':'secret-header-value'}"
            .formatted(SIGNING_KEY));
    String token =
        sendAndAssertStatus(200, "POST", "/auth/app-portal-access/acme", "", "idempotency-key", "k")
            .path("token")
            .asString();
    assertThat(stopAndReadDatabase())
        .contains("plain-text")
        .doesNotContain(SIGNING_KEY, "only-for-tests-signing-key", "secret-header-value", token);
    startServerWithMasterKey("master-key: " + Base64.getEncoder().encodeToString(new byte[32]), "");
    assertThat(
            sendAndAssertStatus(503, "GET", ENDPOINT_PATH + "/secret", "").path("code").asString())
        .isEqualTo("master_key_unavailable");
    sendAndAssertStatus(503, "POST", "/auth/app-portal-access/acme", "", "idempotency-key", "k");
    JsonNode createdApplication =
        sendAndAssertStatus(201, "POST", "/app", "{'name':'N'}", "idempotency-key", "k");
    assertThat(sendAndAssertStatus(201, "POST", "/app", "{'name':'N'}", "idempotency-key", "k"))
        .isEqualTo(createdApplication);

    startServer();
    assertThat(getJson(ENDPOINT_PATH + "/secret").path("key").asString())
        .isEqualTo("whsec_" + SIGNING_KEY);
  }

  @Test
  void resourcesMigratedFromSvixKeepIdsAndSecret() throws Exception {
    startServer("headers: both");
    String appId = "app_1srOrx2ZWZBpBUvZwXKQmoEYga2";
    String endpointId = "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2";
    assertThat(
            getId(
                sendAndAssertStatus(
                    201, "POST", "/app", "{'name':'N','uid':'acme','id':'%s'}".formatted(appId))))
        .isEqualTo(appId);
    assertThat(
            createEndpoint(
                appId, "'id':'%s','secret':'whsec_%s'".formatted(endpointId, SIGNING_KEY)))
        .isEqualTo(endpointId);
    sendAndAssertStatus(409, "POST", "/app", "{'name':'N','uid':'%s'}".formatted(appId));
    publishMessage(appId, "{}");
    RecordingHttpServer.RecordedRequest receivedRequest = awaitAcceptedRequests(1).getFirst();
    SvixSdkTest.verifySignature("whsec_" + SIGNING_KEY, receivedRequest);
    new com.svix.Webhook("whsec_" + SIGNING_KEY)
        .verify(
            receivedRequest.getText(),
            Stream.of("svix-id", "svix-timestamp", "svix-signature")
                .collect(
                    Collectors.toMap(
                        name -> name, name -> List.of(receivedRequest.getHeader(name)))));
  }

  @Test
  void rotationAcceptsSecretAsAliasOfKey() {
    startServer();
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(
        200,
        "POST",
        ENDPOINT_PATH + "/secret/rotate",
        "{'secret':'whsec_%s'}".formatted(SIGNING_KEY));
    assertThat(getJson(ENDPOINT_PATH + "/secret").path("key").asString())
        .isEqualTo("whsec_" + SIGNING_KEY);
  }

  @Test
  void ed25519EndpointExposesOnlyPublicKeyAndKeepsKindOnRotation() {
    startServer();
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(200, "POST", ENDPOINT_PATH + "/secret/rotate", "{'key':'ed25519'}");
    sendAndAssertStatus(200, "POST", ENDPOINT_PATH + "/secret/rotate", "{'gracePeriodSeconds':0}");
    assertThat(getJson(ENDPOINT_PATH + "/secret").path("key").asString()).startsWith("whpk_");
    publishMessage("acme", "{}");
    assertThat(awaitAcceptedRequests(1).getFirst().getHeader("webhook-signature"))
        .matches("v1a,\\S+");
  }

  /**
   * Stops the server, and returns the contents of SQLite's files, or every value in PostgreSQL's
   * tables.
   */
  private String stopAndReadDatabase() throws IOException, SQLException {
    server.close();
    var contents = new StringBuilder();
    if (postgres == null) {
      try (Stream<Path> files = Files.list(tempDirectory.resolve("data"))) {
        for (Path file : files.toList()) {
          contents.append(Files.readString(file, ISO_8859_1));
        }
      }
      return contents.toString();
    }
    try (Connection connection = TestPostgres.createDataSource(postgres).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("SET bytea_output = escape");
      for (String table :
          List.of(
              "events",
              "payloads",
              "attempts",
              "notes",
              "endpoints",
              "tenant_tokens",
              "kept_answers")) {
        try (ResultSet rows = statement.executeQuery("SELECT t::text FROM belay." + table + " t")) {
          while (rows.next()) {
            contents.append(rows.getString(1));
          }
        }
      }
    }
    return contents.toString();
  }
}
