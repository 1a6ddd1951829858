package dev.belay.server.portal;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.belay.server.console.BrowserTestBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(
    value = "dev.belay.harness.Chromium#isInstalled",
    disabledReason = "No chromium on PATH.")
class PortalTabsTest extends BrowserTestBase {

  @Test
  void expiredLinkDoesNotEndCurrentSession() {
    restartWithLoopbackAllowed();
    page.navigate(createTenant("acme", "{}").portalUrl());
    assertThat(page.locator(".brand")).hasText("acme Ltd");

    Page otherTab = page.context().newPage();
    otherTab.navigate(client.url() + "/portal#token=portal_expired");
    assertThat(otherTab.locator("h1")).hasText("This link has expired");

    findByRole(AriaRole.LINK, "Messages").click();
    assertThat(page.locator("tbody .primary-link")).hasText("acme.paid");
  }

  @Test
  void eachTabKeepsItsOwnTenant() {
    restartWithLoopbackAllowed();
    page.navigate(createTenant("acme", "{}").portalUrl());
    page.locator("tbody .primary-link").click();
    assertThat(page.locator("h1")).hasText("Endpoint");
    Page otherTab = page.context().newPage();
    otherTab.navigate(createTenant("globex", "{}").portalUrl());
    assertThat(otherTab.locator(".brand")).hasText("globex Ltd");

    postSendingApi("/app/acme/msg", "{\"eventType\":\"acme.refunded\",\"payload\":{}}");
    assertThat(page.locator("tbody")).containsText("acme.refunded");
    assertThat(page.locator("#stale-warning")).isHidden();
    findByRole(AriaRole.BUTTON, "Send a test").click();
    assertThat(page.locator("#attempts")).containsText("HTTP 200");
    page.reload();
    assertThat(page.locator(".brand")).hasText("acme Ltd");

    findByRole(AriaRole.BUTTON, "Sign out").click();
    assertThat(page.locator("h1")).hasText("Your webhooks");
    otherTab.reload();
    assertThat(otherTab.locator(".brand")).hasText("globex Ltd");
  }
}
