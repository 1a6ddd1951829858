package dev.belay.server.svix;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.server.BelayServer;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs a real server on each kind of database, with one receiver for tenants' endpoints and one for
 * operational events.
 */
@ParameterizedClass
@EnumSource(DatabaseKind.class)
abstract class SendingApiTestBase {
  static final String MASTER_KEY_YAML =
      "master-key: "
          + Base64.getEncoder().encodeToString("only-for-tests-master-key-012345".getBytes(UTF_8));

  @Parameter DatabaseKind databaseKind;
  @TempDir Path tempDirectory;
  final RecordingHttpServer receiver = new RecordingHttpServer();
  final RecordingHttpServer operationalEventReceiver = new RecordingHttpServer();
  BelayServer server;
  GatewayClient client;
  DatabaseLocation.Postgres postgres;

  /** Starts or restarts the server. Each argument is a YAML line under {@code outbound}. */
  void startServer(String... outboundLines) {
    startServerWithMasterKey(
        MASTER_KEY_YAML, "allow-networks: [127.0.0.1/32]\n" + String.join("\n", outboundLines));
  }

  void startServerWithMasterKey(String masterKeyYaml, String outboundYaml) {
    if (server != null) {
      server.close();
    }
    if (databaseKind == DatabaseKind.POSTGRESQL && postgres == null) {
      postgres = TestPostgres.createMigratedDatabase();
    }
    String yaml =
        TestConfig.createYaml(operationalEventReceiver)
            + (postgres == null ? "" : "database: " + TestPostgres.formatUrl(postgres) + "\n")
            + masterKeyYaml
            + "\noutbound:\n  notify: [shop]\n"
            + outboundYaml.indent(2);
    server = new BelayServer(TestConfig.writeConfig(tempDirectory, yaml), TestConfig.ENV);
    client =
        new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
  }

  @AfterEach
  void stopServer() {
    try (receiver;
        operationalEventReceiver) {
      server.close();
    }
  }

  /**
   * Sends a request with the admin token. Single quotes in {@code body} are replaced with double
   * quotes.
   */
  GatewayClient.Response sendRequest(String method, String path, String body, String... headers) {
    return sendRequestWithToken(
        TestConfig.ADMIN_TOKEN, method, path, body.replace('\'', '"'), headers);
  }

  GatewayClient.Response sendRequestWithToken(
      String token, String method, String path, String body, String... headers) {
    return GatewayClient.sendRequest(
        method,
        client.adminUrl() + "/api/v1" + path,
        body,
        Stream.concat(Stream.of("Authorization", "Bearer " + token), Stream.of(headers))
            .toArray(String[]::new));
  }

  JsonNode sendAndAssertStatus(
      int expectedStatus, String method, String path, String body, String... headers) {
    GatewayClient.Response response = sendRequest(method, path, body, headers);
    assertThat(response.getStatus())
        .as("%s %s: %s", method, path, response.getText())
        .isEqualTo(expectedStatus);
    return response.parseJson();
  }

  JsonNode getJson(String path) {
    return sendAndAssertStatus(200, "GET", path, "");
  }

  /**
   * Creates a tenant with one endpoint, whose uid is {@code main}, and returns the endpoint's id.
   */
  String createTenantWithEndpoint(String uid) {
    sendAndAssertStatus(201, "POST", "/app", "{'name':'N','uid':'%s'}".formatted(uid));
    return createEndpoint(uid, "'uid':'main'");
  }

  String createEndpoint(String tenant, String fields) {
    return getId(
        sendAndAssertStatus(
            201,
            "POST",
            "/app/" + tenant + "/endpoint",
            "{'url':'%s',%s}".formatted(receiver.getUrl(), fields)));
  }

  String publishMessage(String tenant, String payload) {
    return getId(
        sendAndAssertStatus(
            202,
            "POST",
            "/app/" + tenant + "/msg",
            "{'eventType':'t','payload':%s}".formatted(payload)));
  }

  List<RecordingHttpServer.RecordedRequest> awaitAcceptedRequests(int expectedCount) {
    return createConditionFactory()
        .until(receiver::getAcceptedRequests, requests -> requests.size() == expectedCount);
  }

  JsonNode awaitListOfSize(String path, int expectedCount) {
    return createConditionFactory()
        .until(() -> getJson(path).path("data"), data -> data.size() == expectedCount);
  }

  static String getId(JsonNode json) {
    return json.path("id").asString();
  }

  static List<String> extractField(JsonNode list, String field) {
    return list.valueStream().map(item -> item.path(field).asString()).toList();
  }

  /** Converts alternating names and values to a JSON object. */
  static String toJson(Object... namesAndValues) {
    var object = new LinkedHashMap<Object, Object>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return JsonMapper.shared().writeValueAsString(object);
  }

  /** Sends a request to the public listener. Single quotes in {@code body} become double quotes. */
  GatewayClient.Response sendPublicRequest(String token, String method, String path, String body) {
    return GatewayClient.sendRequest(
        method,
        client.url() + "/api/v1" + path,
        body.replace('\'', '"'),
        "Authorization",
        "Bearer " + token);
  }

  String createPortalToken(String tenant, String body) {
    return sendAndAssertStatus(200, "POST", "/auth/app-portal-access/" + tenant, body)
        .path("token")
        .asString();
  }

  String createIntegrationKey(String tenant) {
    String path = "/app/" + tenant + "/integration";
    String id = getId(sendAndAssertStatus(201, "POST", path, "{'name':'Zapier'}"));
    return sendAndAssertStatus(200, "POST", path + "/" + id + "/key/rotate", "")
        .path("key")
        .asString();
  }

  /** Asserts a 422 whose location ends with {@code field}. */
  void assertInvalidField(String field, String method, String path, String body) {
    JsonNode location = sendAndAssertStatus(422, method, path, body).at("/detail/0/loc");
    assertThat(
            location.valueStream().skip(1).map(JsonNode::asString).collect(Collectors.joining(".")))
        .as(body)
        .isEqualTo(field);
  }
}
