package dev.belay.server.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.belay.harness.TestConfig;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Opens a Chromium page for each test, and fails the test if a script throws or violates the
 * Content Security Policy. With the system property {@code belay.browser.database=postgres}, every
 * subclass runs on PostgreSQL.
 */
public abstract class BrowserTestBase extends PortalTestBase {
  private static final int TIMEOUT_MILLIS = 60_000;

  @RegisterExtension static final SharedChromium CHROMIUM = new SharedChromium();

  private final List<String> scriptErrors = new ArrayList<>();
  protected Page page;

  @BeforeAll
  static void setAssertionTimeout() {
    PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
  }

  @Override
  protected boolean usesPostgres() {
    return "postgres".equals(System.getProperty("belay.browser.database"));
  }

  @BeforeEach
  void openPage() {
    page =
        CHROMIUM
            .getBrowser()
            .newContext(
                new Browser.NewContextOptions()
                    .setViewportSize(1280, 800)
                    .setIgnoreHTTPSErrors(true))
            .newPage();
    page.setDefaultTimeout(TIMEOUT_MILLIS);
    page.onPageError(scriptErrors::add);
    page.onConsoleMessage(message -> {
      if (message.text().contains("Content Security Policy")) {
        scriptErrors.add(message.text());
      }
    });
  }

  /**
   * The page's context stays open until the browser closes. Chromium can hang while it closes one
   * context, and Playwright has no timeout for that call. Its pages are closed in the way that does
   * not wait.
   */
  @AfterEach
  void closePagesAndAssertNoScriptErrors() {
    List.copyOf(page.context().pages())
        .forEach(openPage -> openPage.close(new Page.CloseOptions().setRunBeforeUnload(true)));
    Assertions.assertThat(scriptErrors).isEmpty();
  }

  void signIn() {
    page.navigate(client.adminUrl() + "/console/sign-in#token=" + TestConfig.ADMIN_TOKEN);
    assertThat(page.locator("h1")).hasText("Overview");
  }

  protected Locator findByRole(AriaRole role, String name) {
    return page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true));
  }
}
