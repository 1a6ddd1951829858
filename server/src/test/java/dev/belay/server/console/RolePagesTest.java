package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.internal.access.Role;
import dev.belay.server.http.Principal;
import dev.belay.server.http.Route;
import dev.belay.server.web.WebApp;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RolePagesTest extends PortalTestBase {
  /** The groups are the attribute's name, with a form's method if it posts, and the path. */
  private static final Pattern TARGET_PATTERN =
      Pattern.compile("(href|formaction|method=\"post\" action|action)=\"(/console[^\"?#]*)");

  @Test
  void pagesOfferOnlyWhatTheRoleMayUse() {
    restartServer(PageFixture.createYaml(receiver));
    try (var fixture = new PageFixture(this, server, client, receiver)) {
      CookieHttpClient viewer = signInWithRole(Role.VIEWER);
      CookieHttpClient operator = signInWithRole(Role.OPERATOR);
      List<String> paths = fixture.listPagePaths(WebApp.CONSOLE);

      assertThat(listForbiddenTargets(viewer, Role.VIEWER, paths)).isEmpty();
      assertThat(listForbiddenTargets(operator, Role.OPERATOR, paths)).isEmpty();
      assertThat(viewer.readPage("/console"))
          .containsSubsequence("Signed in as", ">key:support<", "with the role", ">viewer<");
      assertThat(operator.readPage("/console/destinations/shop")).contains("/shop/pause");

      assertThat(viewer.readPage("/console/tenants/acme"))
          .contains("the receiver returned HTTP 503")
          .doesNotContain(PageFixture.RESPONSE_TEXT, receiver.getUrl() + "/acme");
      assertThat(operator.readPage("/console/tenants/acme")).contains(PageFixture.RESPONSE_TEXT);
      assertThat(client.get("/audit-log?action=body.read&actor=key:support-lead").getText())
          .contains("/console/tenants/app_");
    }
  }

  private CookieHttpClient signInWithRole(Role role) {
    String token =
        client
            .post(
                "/api-keys",
                "{\"name\":\"%s\",\"role\":\"%s\"}"
                    .formatted(role == Role.VIEWER ? "support" : "support-lead", role))
            .parseJson()
            .path("token")
            .asString();
    return CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, token);
  }

  /** Lists the links and forms, on the pages that {@code role} may open, that it may not use. */
  private List<String> listForbiddenTargets(CookieHttpClient user, Role role, List<String> paths) {
    Principal principal = Principal.ofRole("test", null, role);
    var forbiddenTargets = new ArrayList<String>();
    for (String path : paths) {
      GatewayClient.Response response = user.get(path);
      assertThat(response.getStatus()).as(path).isIn(200, 303, 403);
      for (MatchResult target : TARGET_PATTERN.matcher(response.getText()).results().toList()) {
        boolean isPost = target.group(1).contains("post") || target.group(1).equals("formaction");
        if (findRoute(isPost ? HttpMethod.POST : HttpMethod.GET, target.group(2))
            .filter(route -> principal.hasPermission(route.getPermission()))
            .isEmpty()) {
          forbiddenTargets.add(path + ": " + target.group());
        }
      }
    }
    return forbiddenTargets;
  }

  private Optional<Route<?>> findRoute(HttpMethod method, String path) {
    return server.listRoutes().stream()
        .filter(route -> route.getMethod().equals(method))
        .filter(route -> path.matches(route.getPath().replaceAll(":\\w+", "[^/]+")))
        .findFirst();
  }
}
