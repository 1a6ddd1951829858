package dev.belay.server.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Response;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.belay.server.web.WebApp;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens every page of the console and the portal, on both databases, and checks it with {@link
 * PageChecker}. The system property {@code belay.screenshots} names a directory in which to save
 * screenshots.
 */
@EnabledIf(
    value = "dev.belay.harness.Chromium#isInstalled",
    disabledReason = "There is no chromium on PATH. .ci/browser installs it.")
@ParameterizedClass
@ValueSource(booleans = {false, true})
class AccessibilityTest extends BrowserTestBase {
  private static final String SCREENSHOT_DIRECTORY = System.getProperty("belay.screenshots");

  private final List<String> faults = new ArrayList<>();
  private PageChecker checker;
  @Parameter boolean onPostgres;

  @Override
  protected boolean usesPostgres() {
    return onPostgres;
  }

  @Test
  void everyPageMeetsWcagAndFitsPhoneWidth() {
    restartServer(PageFixture.createYaml(receiver));
    checker = new PageChecker(page);
    try (var fixture = new PageFixture(this, server, client, receiver)) {
      checkPage(client.adminUrl(), WebApp.CONSOLE.getSignInPath(), 200);
      checkPage(client.url(), WebApp.PORTAL.getSignInPath(), 200);
      signIn();
      checkPages(fixture, WebApp.CONSOLE, client.adminUrl());
      checkPage(client.adminUrl(), "/console/not-found", 404);
      checkPhoneMenu();
      page.navigate(fixture.getPortalUrl());
      assertThat(page.locator("h1")).hasText("Endpoints");
      checkPages(fixture, WebApp.PORTAL, client.url());
      checkPortalFormResults(fixture);
      checkFramedLayout(fixture);
    }
    faults.forEach(System.out::println);
    Assertions.assertThat(faults).isEmpty();
  }

  private void checkPortalFormResults(PageFixture fixture) {
    page.navigate(client.url() + fixture.getEndpointPath() + "/transformation");
    page.locator("[name=code]")
        .fill(
            "function handler(webhook) {\n  console.log(webhook.eventType);\n  return webhook;\n}");
    findByRole(AriaRole.BUTTON, "Run a test").click();
    assertThat(page.locator("#request")).isVisible();
    checkCurrentPage("/portal/transformation-test");

    page.navigate(client.url() + "/portal/endpoints/new?polling=true");
    findByRole(AriaRole.BUTTON, "Save").click();
    findByRole(AriaRole.LINK, "Reveal").click();
    assertThat(page.locator("#secret")).isVisible();
    checkCurrentPage("/portal/polling-endpoint");
  }

  /** Selects the layout by its attribute, because {@link PageChecker} checks only the top frame. */
  private void checkFramedLayout(PageFixture fixture) {
    page.navigate(fixture.getPortalUrl());
    assertThat(page.locator("h1")).hasText("Endpoints");
    page.evaluate("document.documentElement.dataset.framed = ''");
    checkCurrentPage("/portal/framed");
  }

  private void checkPhoneMenu() {
    page.navigate(client.adminUrl() + "/console/refused");
    page.setViewportSize(320, 568);
    findByRole(AriaRole.BUTTON, "Menu").press("Enter");
    for (WebApp.Tab tab : WebApp.CONSOLE.getTabs()) {
      assertThat(findByRole(AriaRole.LINK, tab.label()))
          .isInViewport(new LocatorAssertions.IsInViewportOptions().setRatio(1));
    }
    page.setViewportSize(1280, 800);
    checkCurrentPage("/console/menu");
  }

  private void checkPages(PageFixture fixture, WebApp webApp, String baseUrl) {
    for (String path : fixture.listPagePaths(webApp)) {
      if (!path.equals(webApp.getSignInPath())) {
        checkPage(baseUrl, path, 200);
      }
    }
  }

  private void checkPage(String baseUrl, String path, int expectedStatus) {
    Response response = page.navigate(baseUrl + path);
    if (response.status() != expectedStatus) {
      faults.add(path + " returned HTTP " + response.status());
      return;
    }
    // A preview that takes long shows its progress until the count is ready.
    assertThat(page.getByText("Counting the matching")).hasCount(0);
    checkCurrentPage(path);
  }

  private void checkCurrentPage(String path) {
    if (onPostgres) {
      return; // The markup is the same on both databases.
    }
    if (SCREENSHOT_DIRECTORY != null) {
      String name =
          path.substring(1).replaceAll("[a-z]+_\\w{20,}", "id").replaceAll("[\\W_]+", "-");
      checker.saveScreenshots(Path.of(SCREENSHOT_DIRECTORY), name);
    }
    // Axe skips the content of a closed element.
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)");
    checker.listFaults().forEach(fault -> faults.add(path + " " + fault));
  }
}
