package dev.belay.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.harness.TestConfig;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.web.WebApp;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * Sends a request to every route of the admin API, the sending API and the console as every client,
 * and compares the result with {@code route-roles.txt}.
 */
class RouteRolesTest {
  private static final List<String> PUBLIC = List.of("public");
  private static final List<String> CONSOLE_ROLES = List.of("viewer", "operator", "admin");
  private static final Map<String, List<String>> CLIENTS_BY_ROUTE = new LinkedHashMap<>();

  private static AccessTestServer server;

  @BeforeAll
  static void startServer(@TempDir Path directory) throws IOException {
    server =
        new AccessTestServer(directory, "destinations: {queue: {pull: true}, other: {pull: true}}");
    try (InputStream table = RouteRolesTest.class.getResourceAsStream("route-roles.txt")) {
      List<String> clients = List.of();
      for (String line : new String(table.readAllBytes(), UTF_8).lines().toList()) {
        if (line.startsWith("[")) {
          clients = List.of(line.substring(1, line.length() - 1).split(" "));
        } else if (!line.isEmpty() && !line.startsWith("#")) {
          assertThat(CLIENTS_BY_ROUTE.put(line, clients))
              .as("an earlier entry of " + line)
              .isNull();
        }
      }
    }
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void tableHasEveryRoute() {
    List<String> routes =
        server.server.listRoutes().stream()
            .filter(route -> !WebApp.PORTAL.containsPath(route.getPath()))
            .map(Object::toString)
            .toList();

    assertThat(routes)
        .filteredOn(route -> !CLIENTS_BY_ROUTE.containsKey(route))
        .as("routes that the table lacks")
        .isEmpty();
    assertThat(CLIENTS_BY_ROUTE.keySet())
        .filteredOn(route -> !routes.contains(route))
        .as("entries that are not routes")
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"metrics", "viewer", "operator", "publisher", "consumer", "admin"})
  void keyMayUseExactlyRoutesOfItsRole(String role) {
    checkClient(role, server.getToken(role));
  }

  @Test
  void configuredTokensMayUseExactlyTheirRoutes() {
    checkClient("admin", TestConfig.ADMIN_TOKEN);
    checkClient("send-token", TestConfig.SEND_TOKEN);
  }

  @Test
  void publicRoutesNeedNoCredentials() {
    CLIENTS_BY_ROUTE.forEach((route, clients) -> {
      // These two respond with 401 to a request that has neither a token nor an Accept header.
      if (clients.equals(PUBLIC) && !route.matches("POST /console/sign-in|GET /")) {
        assertThat(sendRequest(route, "", "").getStatus()).as(route).isIn(200, 204, 302, 303, 404);
      }
    });
  }

  @Test
  void missingExpiredRevokedAndMalformedKeysAreUnauthenticated() {
    String expiredToken =
        server
            .createKey("{'name':'expired','role':'admin','expires_in':'1ms'}")
            .path("token")
            .asString();
    JsonNode revokedKey = server.createKey("{'name':'revoked','role':'admin'}");
    String revokedToken = revokedKey.path("token").asString();
    String revokedCookie =
        CookieHttpClient.signIn(server.client.adminUrl(), WebApp.CONSOLE, revokedToken).cookie();
    server.sendAndParse(
        "admin", "DELETE", "/admin/v1/api-keys/" + revokedKey.path("id").asString(), "");
    String validToken = server.getToken("admin");

    for (String token :
        List.of(
            "",
            expiredToken,
            revokedToken,
            "belay_" + "0".repeat(48),
            validToken.substring(1),
            validToken + "0")) {
      // A valid token is not a session either.
      String cookie =
          token.equals(revokedToken)
              ? revokedCookie
              : "belay-console=" + (token.isEmpty() ? "" : validToken);
      listProtectedRoutes()
          .forEach(route -> assertUnauthenticated(route, sendRequest(route, token, cookie)));
    }
    for (String token : List.of(expiredToken, revokedToken, validToken + "0")) {
      assertThat(signIn(token).getStatus()).isEqualTo(401);
    }
  }

  @Test
  void consumerReachesOnlyDestinationsThatItsKeyNames() {
    for (String verb : List.of("pull", "ack", "nack")) {
      for (String name : List.of("other", "unknown", "queue~0", "QUEUE", "queue/../other")) {
        Response response =
            server.send("consumer", "POST", "/admin/v1/destinations/" + name + "/" + verb, "{}");
        assertThat(response.getStatus()).as("%s %s", verb, name).isEqualTo(403);
        assertThat(response.getText()).contains("may pull only from queue");
      }
    }
    assertThat(
            server
                .sendAndParse("consumer", "POST", "/admin/v1/destinations/queue/pull", "{}")
                .path("data"))
        .isEmpty();
  }

  @Test
  void publisherCannotCreateTenantThroughPortalLinkOrMessage() {
    String application = "'application':{'name':'N','uid':'new'}";

    assertThat(
            server
                .send(
                    "publisher",
                    "POST",
                    "/api/v1/auth/app-portal-access/new",
                    "{%s}".formatted(application))
                .getStatus())
        .isEqualTo(403);
    assertThat(
            server
                .send(
                    "publisher",
                    "POST",
                    "/api/v1/app/new/msg",
                    "{'eventType':'t','payload':{},%s}".formatted(application))
                .getStatus())
        .isEqualTo(403);
    assertThat(server.send("admin", "GET", "/api/v1/app/new", "").getStatus()).isEqualTo(404);
  }

  private static void checkClient(String clientName, String token) {
    Response signInResponse = signIn(token);
    boolean hasSession = CONSOLE_ROLES.contains(clientName);
    assertThat(signInResponse.getStatus()).isEqualTo(hasSession ? 303 : 403);
    String cookie =
        hasSession
            ? CookieHttpClient.signIn(server.client.adminUrl(), WebApp.CONSOLE, token).cookie()
            : "";

    for (String route : listProtectedRoutes()) {
      List<String> clients = CLIENTS_BY_ROUTE.get(route);
      Response response = sendRequest(route, token, cookie);
      String description = "%s as %s".formatted(route, clientName);
      if (isConsoleRoute(route) && !hasSession) {
        assertUnauthenticated(route, response);
      } else if (!clients.contains(clientName)) {
        assertThat(response.getStatus()).as(description).isEqualTo(403);
        assertThat(response.getText())
            .as(description)
            .contains(
                "needs the role "
                    + String.join(" or ", clients).replace(" or send-token", "")
                    + ".");
      } else if (isConsoleRoute(route) && route.startsWith("POST")) {
        // The CSRF check follows authorization, so the form is allowed but changes nothing.
        assertThat(response.getText()).as(description).contains("belongs to another sign-in");
      } else {
        assertThat(response.getStatus()).as(description).isLessThan(500).isNotIn(401, 403);
        assertThat(String.valueOf(response.getHeader("Location")))
            .as(description)
            .doesNotContain("sign-in");
      }
    }
  }

  private static void assertUnauthenticated(String route, Response response) {
    if (route.startsWith("GET /console")) {
      assertThat(response.getHeader("Location")).as(route).startsWith("/console/sign-in");
    } else {
      assertThat(response.getStatus()).as(route).isEqualTo(401);
    }
    if (!isConsoleRoute(route)) {
      assertThat(response.getHeader("WWW-Authenticate")).as(route).isEqualTo("Bearer");
    }
  }

  private static List<String> listProtectedRoutes() {
    return CLIENTS_BY_ROUTE.keySet().stream()
        .filter(route -> !CLIENTS_BY_ROUTE.get(route).equals(PUBLIC))
        .toList();
  }

  private static boolean isConsoleRoute(String route) {
    return route.contains(" /console");
  }

  private static Response signIn(String token) {
    return new CookieHttpClient(server.client.adminUrl(), "")
        .post("/console/sign-in", "token=" + token);
  }

  private static Response sendRequest(String route, String token, String cookie) {
    String[] methodAndPath = route.split(" ", 2);
    return GatewayClient.sendRequest(
        methodAndPath[0],
        server.client.adminUrl() + methodAndPath[1].replaceAll(":\\w+", "queue"),
        "",
        "Authorization",
        "Bearer " + token,
        "Cookie",
        cookie);
  }
}
