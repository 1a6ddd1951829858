package dev.belay.server.login;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.console.BrowserTestBase;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import no.nav.security.mock.oauth2.OAuth2Config;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** The provider is on localhost and Belay on 127.0.0.1, which a browser treats as two sites. */
@EnabledIf(
    value = "dev.belay.harness.Chromium#isInstalled",
    disabledReason = "There is no chromium on PATH. .ci/browser installs it.")
class SingleSignOnBrowserTest extends BrowserTestBase {
  /** Replaces the provider's own page, which links to a font on the internet. */
  private static final String LOGIN_PAGE =
      """
      <!doctype html><form method="post">
      <input type="hidden" name="username" value="u1"><input name="claims"><button>Log in</button>
      </form>
      """;

  @Test
  void userWithRoleReachesRequestedPage() throws IOException {
    Path loginPage = Files.writeString(serverDirectory.resolve("login.html"), LOGIN_PAGE);
    var provider = new MockOAuth2Server(new OAuth2Config(true, loginPage.toString()));
    provider.start(InetAddress.ofLiteral("127.0.0.1"), 0);
    try {
      String issuer = "http://localhost:%d/default".formatted(provider.baseUrl().port());
      warmUpProvider(issuer);
      String settings =
          "admin:\n  oidc: {issuer: '%s', client-id: belay, client-secret: only-for-tests, roles: {support: viewer}}"
              .formatted(issuer);
      restartServer(TestConfig.createYaml(receiver).replace("admin:", settings));
      String requestedUrl = client.adminUrl() + "/console/events?source=stripe";

      page.navigate(requestedUrl);
      signInAsMemberOf("sales");
      assertThat(page.locator("h1")).hasText("You have no role in Belay");

      page.navigate(requestedUrl);
      var redirectedUrls = new ArrayList<String>();
      page.onResponse(response -> {
        if (response.status() == 303) {
          redirectedUrls.add(response.url());
        }
      });
      signInAsMemberOf("support");
      assertThat(page.locator("h1")).hasText("Events");
      assertThat(page).hasURL(requestedUrl);
      Assertions.assertThat(redirectedUrls).as("requests that lacked the session").isEmpty();

      findByRole(AriaRole.BUTTON, "Sign out").click();
      assertThat(page.locator("h1")).hasText("Sign in to Belay");
      Assertions.assertThat(
              client.get("/audit-log?action=session").parseJson().findValuesAsString("actor"))
          .containsExactly("user:user@example.com", "user:user@example.com");
    } finally {
      provider.shutdown();
    }
  }

  /** On a loaded machine, the provider's first responses can exceed Belay's timeout. */
  private static void warmUpProvider(String issuer) {
    for (String path : List.of(OidcConfig.DISCOVERY_PATH, "/jwks")) {
      GatewayClient.sendRequest("GET", issuer + path, "").assertOkAndParseJson();
    }
    GatewayClient.sendRequest(
            "POST",
            issuer + "/token",
            "grant_type=client_credentials&client_id=a&client_secret=b",
            "Content-Type",
            "application/x-www-form-urlencoded")
        .assertOkAndParseJson();
  }

  private void signInAsMemberOf(String group) {
    findByRole(AriaRole.BUTTON, "Continue with single sign-on").click();
    page.locator("[name=claims]")
        .fill("{\"email\": \"user@example.com\", \"groups\": [\"%s\"]}".formatted(group));
    findByRole(AriaRole.BUTTON, "Log in").click();
  }
}
