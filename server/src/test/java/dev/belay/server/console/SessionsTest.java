package dev.belay.server.console;

import static dev.belay.server.web.WebApp.CONSOLE;
import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.server.BelayServer;
import dev.belay.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SessionsTest extends ServerTestBase {

  private CookieHttpClient signInOperator() {
    return CookieHttpClient.signIn(client.adminUrl(), CONSOLE, TestConfig.ADMIN_TOKEN);
  }

  private boolean isSessionValid(String cookie) {
    return new CookieHttpClient(client.adminUrl(), cookie).get("/console/events").getStatus()
        == 200;
  }

  @Test
  void signInRequiresAdminTokenAndSetsStrictCookie() {
    var anonymousClient = new CookieHttpClient(client.adminUrl(), "");
    assertThat(anonymousClient.get("/console/dead").getHeader("Location"))
        .isEqualTo("/console/sign-in?next=%2Fconsole%2Fdead");
    for (String invalidToken : List.of("", "guess")) {
      assertThat(anonymousClient.post(CONSOLE.getSignInPath(), "token=" + invalidToken).getStatus())
          .isEqualTo(401);
    }

    GatewayClient.Response response =
        anonymousClient.post(
            CONSOLE.getSignInPath(),
            "next=//elsewhere.test&token=+" + TestConfig.ADMIN_TOKEN + "%0A",
            "Origin",
            "https://belay.test");
    assertThat(response.getHeader("Location")).isEqualTo("/console");
    assertThat(
            anonymousClient
                .post(
                    CONSOLE.getSignInPath(),
                    "next=/console?span=1d&token=" + TestConfig.ADMIN_TOKEN)
                .getHeader("Location"))
        .isEqualTo("/console?span=1d");
    assertThat(response.getHeader("Set-Cookie").toLowerCase(Locale.ROOT))
        .contains("httponly", "samesite=strict", "secure", "path=/console")
        .doesNotContain(TestConfig.ADMIN_TOKEN);
    assertThat(response.getHeader("Content-Security-Policy"))
        .contains("script-src 'self';")
        .doesNotContain("unsafe");
  }

  @Test
  void sessionSurvivesRestartButNotSignOutOrTokenChange() {
    CookieHttpClient signedInClient = signInOperator();
    CookieHttpClient signedOutClient = signInOperator();
    assertThat(signedOutClient.postWithCsrfToken(CONSOLE, "/console/sign-out", "").getStatus())
        .isEqualTo(303);

    restartServer(TestConfig.createYaml(receiver));
    assertThat(isSessionValid(signedInClient.cookie())).isTrue();
    assertThat(isSessionValid(signedOutClient.cookie())).isFalse();
    assertThat(isSessionValid(signedInClient.cookie().replaceFirst("=", "=9")))
        .as("tampered expiry")
        .isFalse();

    restartServer(
        TestConfig.createYaml(receiver)
            .replace(TestConfig.ADMIN_TOKEN, "another-token-for-these-tests"));
    assertThat(isSessionValid(signedInClient.cookie())).isFalse();
  }

  @Test
  void sessionsEndOnEveryNodeAndAdminTokenSignsInWithoutDatabase() throws SQLException {
    DatabaseLocation.Postgres database = TestPostgres.createMigratedDatabase();
    restartServer(
        TestConfig.createYaml(receiver)
            + "database: %s\nmaster-key: %s\n"
                .formatted(
                    TestPostgres.formatUrl(database),
                    Base64.getEncoder().encodeToString(new byte[32])));
    CookieHttpClient firstNodeClient = signInOperator();
    JsonNode key = client.post("/api-keys", "{\"name\":\"a\",\"role\":\"viewer\"}").parseJson();
    try (var secondNode = new BelayServer(configFile, TestConfig.ENV)) {
      var secondNodeClient =
          new CookieHttpClient(secondNode.getAdminUrl(), firstNodeClient.cookie());
      assertThat(
              secondNodeClient
                  .post("/console/sign-out", "csrf=" + firstNodeClient.readCsrfToken(CONSOLE))
                  .getStatus())
          .isEqualTo(303);
      assertThat(isSessionValid(firstNodeClient.cookie())).isFalse();

      String keyCookie =
          CookieHttpClient.signIn(secondNode.getAdminUrl(), CONSOLE, key.path("token").asString())
              .cookie();
      assertThat(isSessionValid(keyCookie)).isTrue();
      new GatewayClient(secondNode.getUrl(), secondNode.getAdminUrl())
          .delete("/api-keys/" + key.path("id").asString());
      createConditionFactory().until(() -> !isSessionValid(keyCookie));
    }

    setConnectionsAllowed(database, false);
    String cookie = signInOperator().cookie();
    setConnectionsAllowed(database, true);
    createConditionFactory().until(() -> isSessionValid(cookie));
  }

  @Test
  void postRequiresSessionCsrfTokenAndSameOrigin() {
    CookieHttpClient operator = signInOperator();
    String pausePath = "/console/destinations/shop/pause";
    assertThat(operator.post(pausePath, "").getStatus()).isEqualTo(403);
    assertThat(
            operator.post(pausePath, "csrf=" + signInOperator().readCsrfToken(CONSOLE)).getStatus())
        .isEqualTo(403);
    assertThat(
            operator
                .post(
                    pausePath,
                    "csrf=" + operator.readCsrfToken(CONSOLE),
                    "Sec-Fetch-Site",
                    "same-site")
                .getStatus())
        .isEqualTo(403);
    assertThat(operator.get(pausePath).getStatus()).isEqualTo(405);
    assertThat(isDestinationPaused()).isFalse();

    assertThat(operator.postWithCsrfToken(CONSOLE, pausePath, "").getStatus()).isEqualTo(303);
    assertThat(isDestinationPaused()).isTrue();
  }

  @Test
  void sessionCookieGrantsNoAccessToApiOrPublicListener() {
    CookieHttpClient operator = signInOperator();
    assertThat(operator.get("/admin/v1/status").getStatus()).isEqualTo(401);
    assertThat(new CookieHttpClient(client.url(), operator.cookie()).get("/console").getStatus())
        .isEqualTo(404);
  }

  /** Also closes the open connections of {@code database}. */
  private static void setConnectionsAllowed(DatabaseLocation.Postgres database, boolean isAllowed)
      throws SQLException {
    String name = database.address().replaceFirst(".*/", "");
    var maintenanceDatabase =
        new DatabaseLocation.Postgres(database.address().replace(name, "postgres"), Map.of());
    try (Connection connection =
            TestPostgres.createDataSource(maintenanceDatabase).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("ALTER DATABASE %s ALLOW_CONNECTIONS %s".formatted(name, isAllowed));
      statement.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
              .formatted(name));
    }
  }

  private boolean isDestinationPaused() {
    return client.get("/status").assertOkAndParseJson().at("/destinations/0/paused").asBoolean();
  }
}
