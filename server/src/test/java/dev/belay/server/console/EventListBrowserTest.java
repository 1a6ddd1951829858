package dev.belay.server.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.belay.server.console.EventListFixture.sendEvent;
import static dev.belay.server.console.EventListFixture.sendEvents;

import com.google.gson.JsonObject;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledIf(
    value = "dev.belay.harness.Chromium#isInstalled",
    disabledReason = "No chromium on PATH.")
@ParameterizedClass
@ValueSource(booleans = {false, true})
class EventListBrowserTest extends BrowserTestBase {
  private static final Pattern CURSOR_URL = Pattern.compile("cursor=");

  @Parameter boolean onPostgres;

  @Override
  protected boolean usesPostgres() {
    return onPostgres;
  }

  @BeforeEach
  void restartAndSignIn() {
    restartServer(EventListFixture.createYaml(receiver));
    signIn();
  }

  @Test
  void timesAreShownAndTypedInTheBrowsersZone() {
    var override = new JsonObject();
    override.addProperty("timezoneId", "Europe/Berlin");
    page.context().newCDPSession(page).send("Emulation.setTimezoneOverride", override);
    // The second 02:30 of the night in which daylight saving time ends.
    page.navigate(client.adminUrl() + "/console/events?since=2026-10-25T01:30:00Z");
    assertThat(page.getByLabel("Active filters")).containsText("2026-10-25 02:30:00 UTC+01:00");

    page.getByText("Filters and body search").click();
    assertThat(page.locator("#filter-since")).hasValue("2026-10-25 02:30");
    page.locator("#filter-until ~ [type=datetime-local]").fill("2027-07-06T13:30");
    assertThat(page.locator("#filter-until")).hasValue("2027-07-06 13:30");
    page.locator("#filter-source").fill("ORD");
    assertThat(page.locator("#source-names option")).hasCount(1);
    page.locator("#filter-source").fill("orders");
    findByRole(AriaRole.BUTTON, "Apply filters").click();

    assertThat(page)
        .hasURL(
            client.adminUrl()
                + "/console/events?since=2026-10-25T01%3A30%3A00Z&source=orders&until=2027-07-06T11%3A30%3A00Z");
  }

  @Test
  void bodySearchCanBeStoppedAndContinued() {
    sendEvents(client, "ord_", 53, "zoe@example.com");
    page.setViewportSize(375, 700);
    page.navigate(client.adminUrl() + "/console/events");
    page.getByText("Filters and body search").click();
    page.getByLabel("Body contains").fill("zoe@example.com");
    page.keyboard().press("Enter");
    Locator rows = page.locator("tbody tr");
    assertThat(rows).hasCount(50);
    assertThat(rows.first().getByText("ord_52").first()).isVisible();
    Assertions.assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(375);

    page.route(CURSOR_URL, _ -> {});
    findByRole(AriaRole.BUTTON, "Continue").click();
    assertThat(page.locator("#search-progress")).containsText("Searching…");
    page.keyboard().press("Enter");
    assertThat(page.locator("#search-progress")).containsText("Stopped.");

    page.route(CURSOR_URL, Route::resume);
    page.keyboard().press("Enter");
    assertThat(rows).hasCount(53);
    assertThat(page.locator("#search-heading")).hasText("53 matches");
    assertThat(page.locator("#search-heading")).isFocused();
    assertThat(page.locator("#search-progress")).containsText("The search is complete");
  }

  @Test
  void liveTailReportsBurstsFailuresAndTheEndOfTheSession() {
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    sendEvent(client, "first", "order.paid", "a", "");
    page.navigate(client.adminUrl() + "/console/events?source=orders");
    findByRole(AriaRole.LINK, "Live tail").click();
    Locator rows = page.locator("tbody tr");
    Locator status = page.locator("#tail-status");
    assertThat(rows).containsText("Held");
    Locator firstLink = page.locator("tr:has-text('first') a");
    firstLink.focus();

    client.ingestEvent("evt_other_source");
    sendEvent(client, "second", "order.paid", "b", "");
    client.post("/destinations/shop/resume", "").assertOkAndParseJson();
    assertThat(page.locator("tbody .cell-id")).hasText(new String[] {"second", "first"});
    assertThat(rows.last()).containsText("Delivered");
    assertThat(firstLink).isFocused();

    findByRole(AriaRole.BUTTON, "Pause").click();
    assertThat(status).hasText("Paused");
    sendEvents(client, "burst_", TailBatch.MAX_EVENTS + 3, "");
    assertThat(rows).hasCount(2);
    findByRole(AriaRole.BUTTON, "Resume").click();
    assertThat(page.locator("#tail-skipped")).containsText("3 events skipped.");
    assertThat(page.locator("#tail-count")).hasText("54 events arrived");
    assertThat(rows).hasCount(TailBatch.MAX_EVENTS);

    page.route(CURSOR_URL, Route::abort);
    assertThat(status).hasText("Reconnecting");
    assertThat(page.locator("#stale-warning")).containsText("The server is not responding");
    sendEvent(client, "during_outage", "order.paid", "c", "");
    page.unroute(CURSOR_URL);
    assertThat(rows.first()).containsText("during_outage");
    assertThat(page.locator("#stale-warning")).isHidden();

    page.context().clearCookies();
    assertThat(status).hasText("Signed out");
    assertThat(findByRole(AriaRole.LINK, "Sign in again")).isVisible();
  }

  @Test
  void eventPageIsAuditedOnlyWhenItShowsNewPayloads() {
    page.clock().install();
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    receiver.respondWith(200, "thanks for the order");
    page.navigate(
        client.adminUrl() + "/console/events/" + sendEvent(client, "a", "order.paid", "a", "zoe"));
    String awaitRefresh = "new Promise((resolve) => addEventListener('pagerefresh', resolve))";

    client.post("/destinations/shop/resume", "").assertOkAndParseJson();
    client.awaitDeliveries("delivered", 1);
    assertThat(page.locator("#timeline")).containsText("thanks for the order");
    page.evaluate("() => { window.refreshed = " + awaitRefresh + " }");
    page.clock().fastForward(5_000);
    page.evaluate("window.refreshed.then(() => true)");

    assertThat(page.locator("#body")).containsText("zoe");
    assertThat(page.locator("#timeline")).containsText("thanks for the order");
    Assertions.assertThat(
            client.get("/audit-log?action=body.read").assertOkAndParseJson().path("data"))
        .hasSize(2);
  }
}
