package dev.belay.endtoend;

import static com.stripe.net.Webhook.Util.computeHmacSha256;
import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.RecordingHttpServer.RecordedRequest;
import dev.belay.harness.TestConfig;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.server.BelayServer;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Tests that a database written by a released version opens without data loss in the current
 * version.
 */
class StoredFormatTest {
  private static final Path FORMAT_5_DIRECTORY =
      Path.of("src/test/resources/dev/belay/endtoend/format-5");
  private static final Path FORMAT_6_DIRECTORY = FORMAT_5_DIRECTORY.resolveSibling("format-6");
  private static final String ENDPOINT_SECRET = "whsec_b25seS1mb3ItdGVzdHMtZW5kcG9pbnQtc2VjcmV0";
  private static final List<String> PARCELS =
      List.of("apple", "birch", "cedar", "daisy", "elm", "fern");
  private static final String STRIPE_BODY =
      GatewayClient.createStripeEvent("evt_waiting", "charge.succeeded");
  private static final String GITHUB_BODY =
      "{\"ref\":\"refs/heads/main\",\"repository\":{\"id\":1}}";

  @TempDir Path dataDirectory;

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void format5OpensIntactAndDeliveriesContinue(DatabaseKind databaseKind) throws Exception {
    try (var receiver = new RecordingHttpServer();
        var server =
            new BelayServer(
                FORMAT_5_DIRECTORY.resolve("belay.yaml"),
                Map.of(
                    "DATABASE",
                    restoreDatabase(FORMAT_5_DIRECTORY, databaseKind, receiver),
                    "APP",
                    receiver.getUrl()))) {
      GatewayClient client = createClient(server);
      assertThat(client.get("/deliveries?source=shop").assertOkAndParseJson().path("data"))
          .extracting(delivery -> delivery.path("state").asString())
          .containsExactly("held", "discarded", "held", "dead", "skipped", "delivered");
      assertThat(
              client.get("/events?source=shop&unrouted=true").assertOkAndParseJson().path("data"))
          .hasSize(1);
      JsonNode conflict =
          client.get("/events?conflict=true").assertOkAndParseJson().path("data").path(0);
      String originalEventId = conflict.path("conflict_of").asString();
      assertThat(client.get("/events/" + originalEventId + "/body").getText()).contains("Zoë 🎈");
      assertThat(
              client
                  .get("/deliveries?outcome=paid&event_id=" + originalEventId)
                  .assertOkAndParseJson()
                  .path("data"))
          .hasSize(1);
      assertThat(client.get("/actions").getText()).contains("it is junk");
      assertThat(fetchSendingApiText(client, "/app/acme/endpoint/main/secret"))
          .contains(ENDPOINT_SECRET);
      assertThat(fetchSendingApiText(client, "/app/acme/msg/inv-1")).contains("9007199254740993");
      assertThat(fetchSendingApiText(client, "/app/acme/msg")).contains("inv-1");

      assertThat(sendEvent(client, "shop", "{\"id\":\"delivered\"}").path("id").asString())
          .isEqualTo(originalEventId);
      sendEvent(
          client,
          "shop",
          "{\"id\":\"late\",\"type\":\"order.paid\",\"order\":\"a\",\"version\":4}");
      client.post("/destinations/app/resume", "").assertOkAndParseJson();
      client
          .post("/replays", "{\"destination\":\"app\",\"reason\":\"receiver fixed\"}")
          .assertOkAndParseJson();
      client.awaitDeliveries("skipped", 2);
      createConditionFactory().until(() -> receiver.getAcceptedRequests().size() == 3);
      assertThat(receiver.getAcceptedRequests())
          .extracting(request -> request.getText().replaceFirst("\\{\"id\":\"(\\w+).*", "$1"))
          .contains("paused")
          .containsSubsequence("dead", "held");
    }
  }

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void format6OpensIntactAndDeliveriesContinue(DatabaseKind databaseKind) throws Exception {
    try (var receiver = new RecordingHttpServer()) {
      // The stored retries become due a year after the fixture was written. A 500 keeps them
      // pending if the test runs after that date.
      receiver.respondWith(
          request -> request.getText().matches(".*\"(retry|msg-first)\".*") ? 500 : 200);
      try (var server =
          new BelayServer(
              FORMAT_6_DIRECTORY.resolve("belay.yaml"),
              Map.of(
                  "DATABASE",
                  restoreDatabase(FORMAT_6_DIRECTORY, databaseKind, receiver),
                  "APP",
                  receiver.getUrl()))) {
        GatewayClient client = createClient(server);
        assertStoredContent(client);
        assertResentEventsAreDuplicates(client);
        assertRateLimitedReplayFinishes(client, receiver);
        receiver.respondWith(_ -> 200);
        assertOrderedDeliveriesContinue(client, receiver);
        assertPartitionsContinue(client, receiver);
        assertProviderSignaturesVerify(client, receiver);
        assertTenantMessagesContinue(client, receiver);
      }
    }
  }

  private static void assertStoredContent(GatewayClient client) {
    assertThat(listDeliveryStates(client, "source=shop"))
        .containsExactly("discarded", "held", "dead", "skipped", "delivered");
    assertThat(listDeliveryStates(client, "source=billing")).containsExactly("held", "pending");
    assertThat(listDeliveryStates(client, "destination=signed")).containsExactly("held", "held");
    assertThat(listDeliveryStates(client, "destination=tracking&state=held")).hasSize(18);
    assertThat(listDeliveryStates(client, "destination=tracking&state=delivered")).hasSize(6);
    assertThat(listDeliveryStates(client, "tenant=acme")).containsExactly("dead", "delivered");
    assertThat(listDeliveryStates(client, "tenant=globex")).containsExactly("held", "pending");
    assertThat(client.get("/events?unrouted=true").assertOkAndParseJson().path("data"))
        .extracting(event -> event.path("provider_event_id").asString())
        .containsExactly("unrouted");
    String originalEventId =
        client
            .get("/events?conflict=true")
            .assertOkAndParseJson()
            .path("data")
            .path(0)
            .path("conflict_of")
            .asString();
    assertThat(client.get("/events/" + originalEventId + "/body").getText()).contains("Zoë 🎈");
    assertThat(listDeliveryStates(client, "outcome=paid&event_id=" + originalEventId))
        .containsExactly("delivered");
    assertThat(client.get("/actions").assertOkAndParseJson().path("data"))
        .extracting(action -> action.path("reason").asString())
        .containsExactly("unfinished replay", "finished replay", "it is junk");
    assertThat(fetchSendingApiText(client, "/app/acme/endpoint/main/secret"))
        .contains(ENDPOINT_SECRET);
    assertThat(fetchSendingApiText(client, "/app/acme/msg/msg-delivered"))
        .contains("9007199254740993");
  }

  private static void assertResentEventsAreDuplicates(GatewayClient client)
      throws GeneralSecurityException {
    JsonNode eventsBefore = client.get("/events?limit=1000").assertOkAndParseJson().path("data");
    List<JsonNode> responses =
        List.of(
            client.sendWebhook(STRIPE_BODY).assertOkAndParseJson(),
            GatewayClient.sendRequest(
                    "POST",
                    client.url() + "/in/github",
                    GITHUB_BODY,
                    "Content-Type",
                    "application/json",
                    "X-GitHub-Event",
                    "push",
                    "X-GitHub-Delivery",
                    "0b989ba4-242f-11e5-81e1-c7b6966d2516",
                    "X-Hub-Signature-256",
                    computeGithubSignature())
                .assertOkAndParseJson(),
            sendEvent(client, "billing", "{\"id\":\"retry\",\"order\":\"r\"}"));
    assertThat(responses)
        .allSatisfy(response -> {
          assertThat(response.path("duplicate").asBoolean()).isTrue();
          assertThat(eventsBefore.findValuesAsString("id"))
              .contains(response.path("id").asString());
        });
    String message =
        "{\"eventType\":\"invoice.paid\",\"eventId\":\"msg-delivered\",\"payload\":{}}";
    assertThat(callSendingApi(client, "POST", "/app/acme/msg", message).getStatus()).isEqualTo(409);
    assertThat(client.get("/events?limit=1000").assertOkAndParseJson().path("data"))
        .hasSameSizeAs(eventsBefore);
  }

  /** In the fixture, the replay has queued only the first of its five deliveries. */
  private static void assertRateLimitedReplayFinishes(
      GatewayClient client, RecordingHttpServer receiver) {
    createConditionFactory()
        .until(
            () -> client.get("/actions/3").assertOkAndParseJson().path("finished_at").isString());
    assertThat(client.get("/actions/3").assertOkAndParseJson().path("done").asInt()).isEqualTo(5);
    assertThat(awaitAcceptedBodyIds(receiver, "history", 4))
        .containsExactlyInAnyOrder("h0", "h1", "h2", "h3");
  }

  private static void assertOrderedDeliveriesContinue(
      GatewayClient client, RecordingHttpServer receiver) {
    sendEvent(
        client, "shop", "{\"id\":\"late\",\"type\":\"order.paid\",\"order\":\"a\",\"version\":4}");
    client
        .post("/replays", "{\"destination\":\"app\",\"reason\":\"receiver fixed\"}")
        .assertOkAndParseJson();
    client.post("/destinations/retrying/retry", "").assertOkAndParseJson();
    createConditionFactory()
        .until(() -> listDeliveryStates(client, "source=shop&state=skipped").size() == 2);
    assertThat(awaitAcceptedBodyIds(receiver, "shop", 2)).containsExactly("dead", "held");
    assertThat(awaitAcceptedBodyIds(receiver, "billing", 2))
        .containsExactly("retry", "after-retry");
  }

  /**
   * In the fixture, each parcel is on one of two partitions. Its version 5 is delivered, and its
   * versions 4, 6 and 7 are not yet delivered.
   */
  private static void assertPartitionsContinue(GatewayClient client, RecordingHttpServer receiver) {
    assertThat(awaitAcceptedBodyIds(receiver, "carrier", 0)).isEmpty();
    client.post("/destinations/tracking/resume", "").assertOkAndParseJson();
    List<String> accepted = awaitAcceptedBodyIds(receiver, "carrier", 12);
    for (String parcel : PARCELS) {
      assertThat(accepted)
          .filteredOn(id -> id.startsWith(parcel))
          .containsExactly(parcel + 6, parcel + 7);
    }
    assertThat(listDeliveryStates(client, "destination=tracking&state=skipped")).hasSize(6);
  }

  private static void assertProviderSignaturesVerify(
      GatewayClient client, RecordingHttpServer receiver) throws GeneralSecurityException {
    long resumedAtSeconds = Instant.now().getEpochSecond();
    client.post("/destinations/signed/resume", "").assertOkAndParseJson();
    RecordedRequest stripe = awaitAccepted(receiver, "stripe", 1).getFirst();
    assertThat(stripe.getText()).isEqualTo(STRIPE_BODY);
    String signature = stripe.getHeader("Stripe-Signature");
    long signedAtSeconds = Long.parseLong(signature.replaceFirst("t=(\\d+),.*", "$1"));
    // A node on PostgreSQL uses an estimate of the database's clock, which can lag the test's.
    assertThat(signedAtSeconds).isBetween(resumedAtSeconds - 5, Instant.now().getEpochSecond() + 5);
    assertThat(signature)
        .endsWith(
            ",v1="
                + computeHmacSha256(TestConfig.STRIPE_SECRET, signedAtSeconds + "." + STRIPE_BODY));
    RecordedRequest github = awaitAccepted(receiver, "github", 1).getFirst();
    assertThat(github.getText()).isEqualTo(GITHUB_BODY);
    assertThat(github.getHeader("X-Hub-Signature-256")).isEqualTo(computeGithubSignature());
  }

  private static void assertTenantMessagesContinue(
      GatewayClient client, RecordingHttpServer receiver) throws Exception {
    for (String message : List.of("acme/msg/msg-dead", "globex/msg/msg-first")) {
      assertThat(
              callSendingApi(client, "POST", "/app/" + message + "/endpoint/main/resend", "")
                  .getStatus())
          .isEqualTo(202);
    }
    List<RecordedRequest> accepted =
        createConditionFactory()
            .until(
                () ->
                    receiver.getAcceptedRequests().stream()
                        .filter(request -> request.getText().contains("msg-"))
                        .toList(),
                requests -> requests.size() >= 3);
    assertThat(accepted)
        .extracting(StoredFormatTest::parseBodyId)
        .containsExactlyInAnyOrder("msg-dead", "msg-first", "msg-second")
        .containsSubsequence("msg-first", "msg-second");
    for (RecordedRequest request : accepted) {
      new Webhook(ENDPOINT_SECRET)
          .verify(request.getText(), HttpHeaders.of(request.headers(), (_, _) -> true));
    }
  }

  /**
   * Restores {@code fixture}, and returns the value for the {@code database} setting. Stored
   * endpoint URLs are redirected to {@code receiver}.
   */
  private String restoreDatabase(
      Path fixture, DatabaseKind databaseKind, RecordingHttpServer receiver)
      throws IOException, SQLException {
    String updateUrlSql = "UPDATE %sendpoints SET url = '" + receiver.getUrl() + "'";
    if (databaseKind == DatabaseKind.SQLITE) {
      Path file =
          Files.write(dataDirectory.resolve("belay.db"), readGzip(fixture.resolve("belay.db.gz")));
      executeSql(DriverManager.getConnection("jdbc:sqlite:" + file), updateUrlSql.formatted(""));
      return dataDirectory.toString();
    }
    DatabaseLocation.Postgres database = TestPostgres.createDatabase();
    executeSql(
        TestPostgres.createDataSource(database).getConnection(),
        new String(readGzip(fixture.resolve("postgres.sql.gz")), UTF_8)
            + updateUrlSql.formatted("belay."));
    return TestPostgres.formatUrl(database);
  }

  private static void executeSql(Connection connection, String sql) throws SQLException {
    try (connection;
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static byte[] readGzip(Path file) throws IOException {
    try (var in = new GZIPInputStream(Files.newInputStream(file))) {
      return in.readAllBytes();
    }
  }

  private static GatewayClient createClient(BelayServer server) {
    return new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
  }

  /** Returns the states of the deliveries that match {@code query}, newest first. */
  private static List<String> listDeliveryStates(GatewayClient client, String query) {
    return client
        .get("/deliveries?" + query)
        .assertOkAndParseJson()
        .path("data")
        .findValuesAsString("state");
  }

  private static List<RecordedRequest> awaitAccepted(
      RecordingHttpServer receiver, String source, int minCount) {
    return createConditionFactory()
        .until(
            () ->
                receiver.getAcceptedRequests().stream()
                    .filter(request -> source.equals(request.getHeader("belay-source")))
                    .toList(),
            requests -> requests.size() >= minCount);
  }

  private static List<String> awaitAcceptedBodyIds(
      RecordingHttpServer receiver, String source, int minCount) {
    return awaitAccepted(receiver, source, minCount).stream()
        .map(StoredFormatTest::parseBodyId)
        .toList();
  }

  private static String parseBodyId(RecordedRequest request) {
    return JsonMapper.shared().readTree(request.body()).path("id").asString();
  }

  private static String computeGithubSignature() throws GeneralSecurityException {
    return "sha256=" + computeHmacSha256("only-for-tests-github-secret", GITHUB_BODY);
  }

  private static JsonNode sendEvent(GatewayClient client, String source, String body) {
    return GatewayClient.sendRequest("POST", client.url() + "/in/" + source, body)
        .assertOkAndParseJson();
  }

  private static String fetchSendingApiText(GatewayClient client, String path) {
    return callSendingApi(client, "GET", path, "").getText();
  }

  private static GatewayClient.Response callSendingApi(
      GatewayClient client, String method, String path, String body) {
    return GatewayClient.sendRequest(
        method,
        client.adminUrl() + "/api/v1" + path,
        body,
        "Authorization",
        "Bearer " + TestConfig.ADMIN_TOKEN);
  }
}
