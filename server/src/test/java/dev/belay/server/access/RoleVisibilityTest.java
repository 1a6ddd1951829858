package dev.belay.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.svix.Svix;
import com.svix.SvixOptions;
import com.svix.exceptions.ApiException;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.http.Route;
import dev.belay.server.http.UrlEncoding;
import dev.belay.server.web.WebApp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Checks that no role sees a marker of {@link CanaryFixture} that it may not read. */
class RoleVisibilityTest {
  /** Also matches the events' versions, the secret that a script reverses, and encoded secrets. */
  private static final Pattern MARKER =
      Pattern.compile(
          "(?:PAYLOAD|SECRET)_[a-zA-Z]+|version 7700\\d|_TERCES|whsec_\\w{20}|Basic \\w{12}");

  private static CanaryFixture fixture;
  private static AccessTestServer server;

  @BeforeAll
  static void startServer(@TempDir Path directory) throws Exception {
    fixture = new CanaryFixture(directory);
    server = fixture.server;
  }

  @AfterAll
  static void stopServer() throws IOException {
    fixture.close();
  }

  @Test
  void viewerSeesNoMarkerOnAnyGetRoute() {
    assertThat(findMarkers(fetchGetRoutes("viewer"))).isEmpty();
  }

  @Test
  void operatorSeesEveryPayloadAndNoSecretOnAnyGetRoute() {
    Map<String, String> urlsByMarker = findMarkers(fetchGetRoutes("operator"));

    assertThat(urlsByMarker.keySet())
        .as("%s", urlsByMarker)
        .containsExactlyInAnyOrder(
            "PAYLOAD_body",
            "PAYLOAD_header",
            "PAYLOAD_headerName",
            "PAYLOAD_path",
            "PAYLOAD_query",
            "PAYLOAD_response",
            "PAYLOAD_scriptError",
            "PAYLOAD_filterError",
            "PAYLOAD_fieldName",
            "PAYLOAD_schemaViolation",
            "PAYLOAD_nack",
            "PAYLOAD_outcome",
            "PAYLOAD_version",
            "PAYLOAD_timestamp",
            "PAYLOAD_message",
            "version 77001");
  }

  @Test
  void adminSeesSecretsThatAreHiddenFromOperator() {
    assertThat(findMarkers(fetchGetRoutes("admin")))
        .containsKeys(
            "SECRET_sourceToken",
            "SECRET_keptHeader",
            "SECRET_offered",
            "SECRET_endpointPath",
            "SECRET_endpointQuery",
            "SECRET_endpointPassword",
            "SECRET_endpointHeader",
            "SECRET_endpointMetadata",
            "SECRET_tenantMetadata",
            "_TERCES");
  }

  @ParameterizedTest
  @ValueSource(strings = {"viewer", "operator", "admin"})
  void consoleOffersOnlyWhatRoleMayDo(String role) {
    CookieHttpClient console = server.signIn(role);
    var crawler = new ConsoleCrawler(console);

    assertThat(crawler.responsesByUrl)
        .containsKeys("/console/audit-log", "/console/events/" + fixture.eventIds.getFirst());
    assertThat(crawler.responsesByUrl.keySet())
        .filteredOn(url ->
            crawler.responsesByUrl.get(url).getStatus() == 403
                || crawler.responsesByUrl.get(url).getStatus() >= 500)
        .isEmpty();
    // Without its CSRF token, a form is authorized but changes nothing.
    assertThat(crawler.postTargets)
        .isNotEmpty()
        .allSatisfy(target ->
            assertThat(console.post(target, "").getText())
                .as(target)
                .contains("belongs to another sign-in"));
    assertThat(findMarkers(crawler.responsesByUrl))
        .allSatisfy((marker, url) ->
            assertThat(marker)
                .as(url)
                .matches(
                    Map.of("viewer", "", "operator", "PAYLOAD_.*|version .*", "admin", ".*")
                        .get(role)));
  }

  @Test
  void operatorSeesNoSecretInPreviewsOrListen() {
    var responsesByUrl = new HashMap<String, Response>();
    for (String name : List.of("rejecting", "managed", "oauth", "queue")) {
      String path = "/admin/v1/destinations/" + name + "/preview";
      responsesByUrl.put(
          path,
          server.send(
              "operator",
              "POST",
              path,
              "{'event_id':'%s'}".formatted(fixture.eventIds.getFirst())));
    }
    responsesByUrl.put("listen", listenAsOperator("true"));

    assertThat(responsesByUrl.values())
        .allSatisfy(response -> assertThat(response.getText()).contains("PAYLOAD_header"));
    assertThat(findMarkers(responsesByUrl))
        .allSatisfy((marker, url) -> assertThat(marker).as(url).startsWith("PAYLOAD_"));
    assertThat(
            listenAsOperator("headers[\\\"x-shared\\\"].startsWith(\\\"SECRET\\\")")
                .assertOkAndParseJson()
                .path("data"))
        .isEmpty();
  }

  @Test
  void operatorGetsNoResponseStoredUnderAdminsIdempotencyKey() {
    String path = "/api/v1/auth/app-portal-access/acme";
    String token =
        server
            .sendAndParse("admin", "POST", path, "{}", "idempotency-key", "k")
            .path("token")
            .asString();

    assertThat(server.send("operator", "POST", path, "{}", "idempotency-key", "k").getStatus())
        .isEqualTo(403);
    String recoverPath = "/api/v1/app/acme/endpoint/" + fixture.endpointId + "/recover";
    String since = Instant.now().toString();
    assertThat(
            server
                .sendAndParse(
                    "operator",
                    "POST",
                    recoverPath,
                    "{'since':'%s'}".formatted(since),
                    "idempotency-key",
                    "k")
                .toString())
        .contains("endpoint.recover")
        .doesNotContain(token);
  }

  @Test
  void viewerSeesMergedDeadLetterGroupsAndTheirDeliveries() {
    JsonNode groups = server.getJson("viewer", "/admin/v1/dead-letter-causes").path("data");

    assertThat(
            groups
                .valueStream()
                .map(group ->
                    "%s %s %d"
                        .formatted(
                            group.path("destination").asString(),
                            group.path("cause").asString(),
                            group.path("count").asInt())))
        .contains(
            "throwing transform: (hidden) 3",
            "queue nack: (hidden), which is not retried 2",
            "versioned stale 1",
            "rejecting the receiver returned HTTP 422, which is not retried 1");
    for (JsonNode group : groups) {
      String url =
          UrlEncoding.buildUrl(
              "/admin/v1/deliveries",
              Map.of(
                  "state",
                  "dead",
                  "limit",
                  "2",
                  "destination",
                  group.path("destination").asString(),
                  "cause",
                  group.path("cause").asString()));
      JsonNode page = server.getJson("viewer", url);
      var ids = new ArrayList<>(page.path("data").findValuesAsString("id"));
      if (page.hasNonNull("next")) {
        ids.addAll(
            server
                .getJson("viewer", url + "&cursor=" + page.path("next").asString())
                .path("data")
                .findValuesAsString("id"));
      }
      assertThat(ids).as(url).doesNotHaveDuplicates().hasSize(group.path("count").asInt());
    }
  }

  @Test
  void filtersDoNotConfirmViewersGuess() {
    String path = "/admin/v1/deliveries?cause=nack:+%s,+which+is+not+retried";

    assertThat(server.getJson("viewer", path.formatted("PAYLOAD_nack+1")))
        .isEqualTo(server.getJson("viewer", path.formatted("wrong")));
    assertThat(server.getJson("operator", path.formatted("PAYLOAD_nack+1")).path("data"))
        .hasSize(1);
    for (String query :
        List.of(
            "deliveries?outcome=PAYLOAD_outcome",
            "deliveries?contains=PAYLOAD",
            "events?contains=PAYLOAD")) {
      for (Response response :
          List.of(
              server.send("viewer", "GET", "/admin/v1/" + query, ""),
              server.signIn("viewer").get("/console/" + query))) {
        assertThat(response.getStatus()).as(query).isEqualTo(403);
        assertThat(response.getText()).contains("needs the role operator or admin");
      }
    }
  }

  @Test
  void viewerSeesEventsHistoryWithHiddenPartsMarked() {
    JsonNode details = server.getJson("viewer", "/admin/v1/events/" + fixture.eventIds.getFirst());

    assertThat(List.of("/sha256", "/path", "/query", "/headers/0/value"))
        .allSatisfy(pointer -> assertThat(details.at(pointer).asString()).isEqualTo("(hidden)"));
    assertThat(details.toString())
        .contains(
            "\"status\":422,\"error\":null,\"reply\":\"(hidden)\"",
            "cannot connect to (hidden): Connection refused",
            "skipped: the event has no field (hidden)",
            "replayed: try again (it was dead: transform: (hidden))");
    assertThat(server.getJson("viewer", "/admin/v1/alerts").toString())
        .contains(
            "queue has 2 dead letters, such as: nack: (hidden), which is not retried.",
            "The last error: cannot connect to (hidden): Connection refused",
            "Stripe responded with 422");
    assertThat(server.getJson("viewer", "/admin/v1/rejections").toString())
        .contains("the request has no signature in header:X-Signature");
  }

  @Test
  void svixSdkParsesViewersResponses() throws ApiException, IOException {
    var options = new SvixOptions();
    options.setServerUrl(server.client.adminUrl());
    var svix = new Svix(server.getToken("viewer"), options);

    assertThat(svix.getMessage().get("acme", fixture.messageId).getPayload())
        .isEqualTo(Map.of("hidden", true));
    assertThat(svix.getMessageAttempt().listByMsg("acme", fixture.messageId).getData())
        .first()
        .satisfies(attempt -> {
          assertThat(attempt.getResponse()).isEqualTo("(hidden)");
          assertThat(attempt.getResponseStatusCode()).isEqualTo((short) 422);
        });
    var endpoint = svix.getEndpoint().get("acme", fixture.endpointId);
    assertThat(endpoint.getUrl()).hasToString(fixture.receiver.getUrl() + "/…?…");
    assertThat(endpoint.getMetadata()).isEqualTo(Map.of("token", "(hidden)", "team", "billing"));
  }

  private static Response listenAsOperator(String filter) {
    String path = "/admin/v1/sources/orders/listen";
    String cursor =
        server.sendAndParse("operator", "POST", path, "{'since':'1h'}").path("cursor").asString();
    return server.send(
        "operator", "POST", path, "{'cursor':'%s','filter':'%s'}".formatted(cursor, filter));
  }

  /** Returns each marker with a URL whose response has it. */
  private static Map<String, String> findMarkers(Map<String, Response> responsesByUrl) {
    var urlsByMarker = new TreeMap<String, String>();
    responsesByUrl.forEach((url, response) ->
        MARKER
            .matcher(response.httpResponse().headers().map() + response.getText())
            .results()
            .forEach(match -> urlsByMarker.putIfAbsent(match.group(), url)));
    return urlsByMarker;
  }

  /** Fetches every GET route of the admin listener, for every resource of the fixture. */
  private static Map<String, Response> fetchGetRoutes(String role) {
    CookieHttpClient console = server.signIn(role);
    var responsesByUrl = new LinkedHashMap<String, Response>();
    for (Route<?> route : server.server.listRoutes()) {
      if (route
          .toString()
          .matches("GET (?!/portal|.*/(assets|submissions|background-task)/|/admin/v1/backup).*")) {
        for (String url : expandPath(route.getPath())) {
          responsesByUrl.put(
              url,
              WebApp.CONSOLE.containsPath(url)
                  ? console.get(url)
                  : server.send(role, "GET", url, ""));
        }
      }
    }
    return responsesByUrl;
  }

  private static List<String> expandPath(String path) {
    Matcher parameter = Pattern.compile("([\\w-]+)/:(\\w+)").matcher(path);
    if (!parameter.find()) {
      return path.startsWith("/api/")
          ? List.of(path, path + "?with_content=true&with_msg=true")
          : List.of(path);
    }
    List<String> values =
        switch (parameter.group(1)) {
          case "events" -> fixture.eventIds;
          case "actions" -> List.of("1", "2", "3", "4");
          case "sources" -> List.of("orders", "timed", "payments", "meta", "asana");
          case "destinations" ->
              List.of("rejecting", "throwing", "versioned", "queue", "managed", "oauth");
          case "app", "tenants" -> List.of("acme");
          case "endpoint", "poller", "polling-endpoint" -> List.of(fixture.endpointId);
          case "integration", "consumer", "background-task" -> List.of("a");
          case "msg" -> List.of(fixture.messageId);
          case "attempt" -> List.of(fixture.attemptId);
          case "event-type" -> List.of("paid");
          default -> throw new AssertionError("Add values for the parameter in " + path);
        };
    return values.stream()
        .flatMap(value -> expandPath(path.replaceFirst(":" + parameter.group(2), value)).stream())
        .toList();
  }
}
