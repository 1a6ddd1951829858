package dev.belay.server.login;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.web.WebApp;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The server has no {@code trusted-proxies}, so all clients have one address. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TokenSignInTest {
  private static BelayServer server;
  private static GatewayClient api;

  @BeforeAll
  static void startServer(@TempDir Path directory) {
    String yaml =
        "listen: 127.0.0.1:0\nadmin: {listen: 127.0.0.1:0, token: %s, send-token: %s}"
            .formatted(TestConfig.ADMIN_TOKEN, TestConfig.SEND_TOKEN);
    server = new BelayServer(TestConfig.writeConfig(directory, yaml), TestConfig.ENV);
    api = new GatewayClient(server.getUrl(), server.getAdminUrl());
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void keySessionHasKeysRoleUntilKeyIsRevoked() {
    JsonNode key = createKey("support", "viewer");
    SignInClient client = createClient();
    assertThat(client.submitToken(key.path("token").asString()).getStatus()).isEqualTo(303);
    assertThat(client.get("/console/events").getStatus()).isEqualTo(200);
    assertThat(client.get("/console/actions/replay").getStatus()).isEqualTo(403);

    api.delete("/api-keys/" + key.path("id").asString());
    assertThat(client.isSignedIn()).isFalse();
    assertThat(client.submitToken(key.path("token").asString()).getStatus()).isEqualTo(401);
  }

  @Test
  void sessionEndsWhenItsKeyExpires() {
    SignInClient client = createClient();
    // On a loaded machine, a key may expire before it is used.
    createConditionFactory()
        .until(() -> {
          JsonNode key =
              api.post("/api-keys", "{\"name\":\"brief\",\"role\":\"viewer\",\"expires_in\":1}")
                  .parseJson();
          client.submitToken(key.path("token").asString());
          return client.isSignedIn();
        });

    createConditionFactory().until(() -> !client.isSignedIn());
  }

  @Test
  void tokenOfAnotherRoleIsToldWhichRoleIsNeeded() {
    SignInClient client = createClient();
    Response response = client.submitToken(createKey("app", "publisher").path("token").asString());

    assertThat(response.getStatus()).isEqualTo(403);
    assertThat(response.getText())
        .contains("needs the role viewer, operator or admin. key:app has the role publisher.");
    assertThat(client.submitToken(TestConfig.SEND_TOKEN).getStatus()).isEqualTo(403);
    assertThat(client.cookies).isEmpty();
  }

  @Test
  void signInAndSignOutAreAudited() {
    String token = createKey("audited", "operator").path("token").asString();
    CookieHttpClient.signIn(server.getAdminUrl(), WebApp.CONSOLE, token)
        .postWithCsrfToken(WebApp.CONSOLE, "/console/sign-out", "");

    JsonNode entries = api.get("/audit-log?actor=key:audited").assertOkAndParseJson().path("data");
    assertThat(entries.findValuesAsString("action"))
        .containsExactly("session.revoke", "session.create");
    assertThat(entries.findValuesAsString("peer")).containsOnly("127.0.0.1");
  }

  @Test
  void guesserIsLimitedButOtherClientsOfItsProxyAreNot() {
    SignInClient guesser = createClient();
    Response response = SignInClient.exhaustRateLimit(() -> guesser.submitToken("guess"));

    assertThat(guesser.submitToken(TestConfig.ADMIN_TOKEN).getStatus()).isEqualTo(429);
    assertThat(response.getText()).contains("the limit is 10 a minute");
    assertThat(createClient().submitToken(TestConfig.ADMIN_TOKEN).getStatus()).isEqualTo(303);
  }

  @Test
  void knownBrowserSignsInFromGuessersAddressButCannotGuessFreely() {
    var browser = new SignInClient(server.getAdminUrl(), "192.0.2.1");
    String token = createKey("known", "viewer").path("token").asString();
    browser.submitToken(token);
    var guesser = new SignInClient(server.getAdminUrl(), "192.0.2.1");
    SignInClient.exhaustRateLimit(() -> guesser.submitToken("guess"));
    assertThat(browser.submitToken(token).getStatus()).isEqualTo(303);

    SignInClient.exhaustRateLimit(() -> browser.submitToken("guess"));
    SignInClient secondBrowser = createClient();
    secondBrowser.submitToken(token);
    assertThat(secondBrowser.submitToken("guess").getStatus()).isEqualTo(429);
  }

  /** Runs last, because it empties the bucket that all clients share. */
  @Test
  @Order(Integer.MAX_VALUE)
  void forgedForwardedForIsLimitedByAddress() {
    Response response =
        createConditionFactory()
            .pollInterval(Duration.ofMillis(1))
            .until(() -> createClient().submitToken("guess"), result -> result.getStatus() == 429);

    assertThat(response.getText()).contains("the limit is 60 a minute");
  }

  private static SignInClient createClient() {
    return new SignInClient(server.getAdminUrl());
  }

  private static JsonNode createKey(String name, String role) {
    return api.post("/api-keys", "{\"name\":\"%s\",\"role\":\"%s\"}".formatted(name, role))
        .parseJson();
  }
}
