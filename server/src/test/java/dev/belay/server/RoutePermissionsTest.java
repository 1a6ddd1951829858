package dev.belay.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.console.PortalTestBase;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Route;
import dev.belay.server.svix.SendingApi;
import dev.belay.server.web.WebApp;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Sends a request for every route as every portal user, and for the portal's routes as other
 * clients. {@code RouteRolesTest} covers the roles.
 */
class RoutePermissionsTest extends PortalTestBase {
  private static final String PUBLIC_ROUTES =
      "GET /portal/(assets/:name|session)|(GET|POST) /portal|POST /portal/sign-out";

  /**
   * A client, with the credentials that it sends in every request.
   *
   * @param allowedRoutes a regular expression for the routes that it may use, other than the public
   *     ones
   */
  private record TestPrincipal(String name, String token, String cookie, String allowedRoutes) {}

  @Test
  void eachPrincipalIsAllowedExactlyItsRoutes() {
    restartWithLoopbackAllowed();
    String portalReadRoutes =
        "GET /portal/(submissions/:submission|endpoints|endpoints/:endpoint|messages.*|event-types.*)";
    List<TestPrincipal> otherPrincipals =
        List.of(
            new TestPrincipal("anonymous", "", "", ""),
            new TestPrincipal(
                "wrong token",
                "portal_wrong",
                "belay-console=wrong; belay-portal=portal_wrong",
                ""),
            new TestPrincipal("admin token", TestConfig.ADMIN_TOKEN, "", ""),
            new TestPrincipal(
                "console session",
                "",
                CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, TestConfig.ADMIN_TOKEN)
                    .cookie(),
                ""));
    var bearerPrincipal =
        new TestPrincipal("portal token", createTenant("bearer", "{}").token(), "", "");
    List<TestPrincipal> portalPrincipals =
        List.of(
            createSignedInPortalPrincipal("full", "{}", "\\w+ /portal.*"),
            createSignedInPortalPrincipal("reader", "{\"readOnly\":true}", portalReadRoutes),
            createSignedInPortalPrincipal(
                "secret-reader",
                "{\"capabilities\":[\"ViewEndpointSecret\"]}",
                portalReadRoutes + "|GET /portal/.*/secret"),
            createSignedInPortalPrincipal(
                "secret-manager",
                "{\"capabilities\":[\"ManageEndpointSecret\"]}",
                portalReadRoutes + "|\\w+ /portal/.*/(secret|rotate)"),
            createSignedInPortalPrincipal(
                "resender",
                "{\"capabilities\":[\"CreateAttempts\"]}",
                portalReadRoutes + "|POST /portal/.*/(test|recover|resend)"));

    for (Route<?> route : server.listRoutes()) {
      boolean isPublic = route.getPermission() == Permission.PUBLIC;
      var principals = new ArrayList<>(portalPrincipals);
      // RouteAuthorizationTest covers a portal token in the sending API.
      if (!route.getPath().startsWith(SendingApi.BASE_PATH)) {
        principals.add(bearerPrincipal);
      }
      if (WebApp.PORTAL.containsPath(route.getPath())) {
        assertThat(isPublic)
            .as("%s is public", route)
            .isEqualTo(route.toString().matches(PUBLIC_ROUTES));
        principals.addAll(otherPrincipals);
      }
      for (TestPrincipal principal : isPublic ? List.<TestPrincipal>of() : principals) {
        assertThat(isAllowed(route, principal))
            .as("%s as %s", route, principal.name())
            .isEqualTo(route.toString().matches(principal.allowedRoutes()));
      }
    }
  }

  @Test
  void unknownRouteIsReportedOnlyToAuthorizedClients() {
    assertThat(getStatusForEachToken("/")).containsExactly(401, 403, 404);
    assertThat(getStatusForEachToken("/admin/v1/replays")).containsExactly(401, 403, 405);
    assertThat(getStatusForEachToken("/api/v1/unknown")).containsExactly(401, 404, 404);
    assertThat(getStatusForEachToken("/api/v1/auth/logout")).containsExactly(401, 404, 404);
  }

  @Test
  void doubledLeadingSlashReachesConsole() {
    assertThat(sendRequest("GET", "//console/sign-in", "", "").getStatus()).isEqualTo(200);
  }

  @Test
  void sendingApiAcceptsHeadAndDoesNotResolveDotSegments() {
    restartWithLoopbackAllowed();
    createTenant("acme", "{}");

    assertThat(
            sendRequest("DELETE", "/api/v1/app/acme/endpoint/%2E%2E", TestConfig.ADMIN_TOKEN, "")
                .getStatus())
        .isEqualTo(404);
    assertThat(sendRequest("HEAD", "/api/v1/app/acme", TestConfig.ADMIN_TOKEN, "").getStatus())
        .isEqualTo(200);
  }

  private TestPrincipal createSignedInPortalPrincipal(
      String tenant, String accessJson, String allowedRoutes) {
    return new TestPrincipal(
        tenant, "", signInTenant(createTenant(tenant, accessJson)).cookie(), allowedRoutes);
  }

  private boolean isAllowed(Route<?> route, TestPrincipal principal) {
    GatewayClient.Response response =
        sendRequest(
            route.getMethod().name(),
            route.getPath().replace(":", ""),
            principal.token(),
            principal.cookie());
    return switch (response.getStatus()) {
      case 401 -> false;
      // The CSRF check runs after authorization, so a CSRF error means that the route is allowed.
      // The form has no CSRF token, so it changes nothing.
      case 403 -> response.getText().contains("belongs to another sign-in");
      case 303 -> !response.getHeader("Location").matches("(/console/sign-in|/portal)(\\?.*)?");
      default -> true;
    };
  }

  /** Returns the statuses of a GET with no token, the send token and the admin token. */
  private List<Integer> getStatusForEachToken(String path) {
    return Stream.of("", TestConfig.SEND_TOKEN, TestConfig.ADMIN_TOKEN)
        .map(token -> sendRequest("GET", path, token, "").getStatus())
        .toList();
  }

  private GatewayClient.Response sendRequest(
      String method, String path, String token, String cookie) {
    String baseUrl = WebApp.PORTAL.containsPath(path) ? client.url() : client.adminUrl();
    return GatewayClient.sendRequest(
        method, baseUrl + path, "", "Authorization", "Bearer " + token, "Cookie", cookie);
  }
}
