package dev.belay.server.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.belay.testing.Polling.createConditionFactory;

import com.google.gson.JsonObject;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.standardwebhooks.Webhook;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.server.web.PageUrls;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(
    value = "dev.belay.harness.Chromium#isInstalled",
    disabledReason = "There is no chromium on PATH. .ci/browser installs it.")
class BrowserTest extends BrowserTestBase {
  private static final String MARKUP =
      "</pre></title><img src=x onerror=alert(1)><script>alert(2)</script>";

  @Test
  void keyboardSignInRedirectsToRequestedPage() {
    page.navigate(client.adminUrl() + "/console/dead");
    assertThat(page.getByLabel("Admin token")).isFocused();
    page.keyboard().type("wrong\n");
    assertThat(page.getByRole(AriaRole.ALERT))
        .hasText("That is neither the admin token nor an active API key.");
    assertThat(page.getByLabel("Admin token")).isFocused();
    page.keyboard().type(TestConfig.ADMIN_TOKEN + "\n");
    assertThat(page.locator("h1")).hasText("Dead letters");
    Assertions.assertThat(page.evaluate("document.cookie")).isEqualTo("");

    findByRole(AriaRole.BUTTON, "Sign out").click();
    assertThat(page.locator("h1")).hasText("Sign in to Belay");
    page.navigate(client.adminUrl());
    assertThat(page.locator("h1")).hasText("Sign in to Belay");
  }

  @Test
  void crossSiteLinkReusesSession() {
    signIn();
    page.navigate("data:text/html,<a href='" + client.adminUrl() + "/console/refused'>alert</a>");
    page.getByText("alert").click();
    assertThat(page.locator("h1")).hasText("Rejected requests");
  }

  @Test
  void overviewRefreshesAutomatically() {
    signIn();
    assertThat(page.locator(".chart canvas")).hasCount(4);
    createDeadLetters(2);
    assertThat(
            page.locator(".summary-card", new Page.LocatorOptions().setHasText("Dead letters"))
                .locator(".value"))
        .hasText("2");
    assertThat(page.getByLabel("Firing alerts")).containsText("Dead letters");
    assertThat(page.locator("[data-chart=backlog] .u-legend")).containsText("Waiting");
  }

  @Test
  void chartsUseBrowserTimeZoneAndHaveTableWithRejections() {
    var timeZone = new JsonObject();
    timeZone.addProperty("timezoneId", "Asia/Tokyo");
    page.context().newCDPSession(page).send("Emulation.setTimezoneOverride", timeZone);
    page.addInitScript(
        "window.axisLabels = []; CanvasRenderingContext2D.prototype.fillText = text => axisLabels.push(text);");
    client.sendWebhook("stripe", "whsec_wrong", "{}");
    signIn();

    Locator chart = page.locator("[data-chart=traffic]");
    chart.locator("summary").press("Enter");
    assertThat(chart.locator("details thead")).containsText("Time (Asia/Tokyo)");
    Locator rejectionRow = chart.locator("details tr:has(td:last-child:text-is('1'))");
    assertThat(rejectionRow).hasCount(1);
    ZonedDateTime rowTime =
        Instant.ofEpochSecond(Long.parseLong(rejectionRow.getAttribute("data-key")))
            .atZone(ZoneId.of("Asia/Tokyo"));
    assertThat(rejectionRow.locator("th"))
        .hasText(DateTimeFormatter.ofPattern("MMM d, HH:mm:ss", Locale.US).format(rowTime));
    Assertions.assertThat((String) page.evaluate("axisLabels.join('|')"))
        .containsPattern("\\d\\d:\\d\\d\\|[A-Z][a-z]{2} \\d+");
  }

  @Test
  void searchFindsEventByProviderId() {
    client.ingestEvent("evt_other");
    String id = client.ingestEvent("evt_target");
    signIn();
    findByRole(AriaRole.LINK, "Events").click();
    assertThat(page.locator("tbody tr")).hasCount(2);
    page.keyboard().press("/");
    page.keyboard().type(" evt_target\n");

    assertThat(page).hasURL(client.adminUrl() + "/console/events/" + id);
    assertThat(page.locator("#timeline")).containsText("Attempt 1: HTTP 200");
    assertThat(page.locator("#body")).containsText("Zoë 🎈");
  }

  @Test
  void deadLettersAreReplayedByCauseOnPhoneViewport() {
    List<String> replayedIds = createDeadLetters(2);
    receiver.respondWith(410, "");
    client.ingestEvent("evt_still_broken");
    client.awaitDeliveries("dead", 3);
    receiver.respondWith(200, "");
    page.setViewportSize(375, 700);
    signIn();

    findByRole(AriaRole.BUTTON, "Menu").click();
    findByRole(AriaRole.LINK, "Dead letters").click();
    page.locator("tr", new Page.LocatorOptions().setHasText("returned HTTP 422"))
        .getByText("Replay")
        .click();
    page.getByLabel("Reason").fill("the shop is fixed");
    findByRole(AriaRole.BUTTON, "Replay 2 dead letters").click();

    assertThat(page.locator("tbody")).containsText("2 of 2");
    client.awaitDeliveries("delivered", 2);
    Assertions.assertThat(receiver.getAcceptedBelayIds())
        .containsExactlyInAnyOrderElementsOf(replayedIds);
  }

  @Test
  void markupIsEscapedAndLargeNumbersArePreserved() {
    restartServer(
        TestConfig.createYaml(receiver)
            .replace("provider: stripe", "provider: none\n    type: /type\n    key: /type")
            .replace("secret: ${STRIPE_SECRET}", ""));
    receiver.respondWith(422, MARKUP);
    String body =
        "{\"type\":\"%s\",\"amount\":9007199254740993123,\"price\":1.10}".formatted(MARKUP);
    String id =
        GatewayClient.sendRequest(
                "POST",
                client.url() + "/in/stripe",
                body,
                "X-Note",
                MARKUP,
                "Content-Type",
                "text/html")
            .assertOkAndParseJson()
            .path("id")
            .asString();
    client.awaitDeliveries("dead", 1);
    signIn();

    for (String path : List.of("/events", "/deliveries", "/events/" + id)) {
      page.navigate(client.adminUrl() + "/console" + path);
      assertThat(page.locator("main")).containsText(MARKUP);
      assertThat(page.locator("main img, main script:not([src*=assets])")).hasCount(0);
    }
    for (String selector : List.of("h1", "#body", "#headers", "#timeline")) {
      assertThat(page.locator(selector)).containsText(MARKUP);
    }
    assertThat(page.locator("#body .literal"))
        .hasText(new String[] {"9007199254740993123", "1.10"});
  }

  @Test
  void tenantAddsEndpointSendsTestAndResends() throws Exception {
    restartWithLoopbackAllowed();
    postSendingApi("/app", "{\"name\":\"Acme\",\"uid\":\"acme\"}");
    page.navigate(postSendingApi("/auth/app-portal-access/acme", "{}").path("url").asString());

    findByRole(AriaRole.LINK, "Add an endpoint").click();
    page.getByLabel("URL").fill(receiver.getUrl());
    findByRole(AriaRole.BUTTON, "Save").click();
    findByRole(AriaRole.LINK, "Reveal").click();
    String secret = page.locator("#secret code").textContent();
    findByRole(AriaRole.BUTTON, "Send a test").click();
    assertThat(page.locator("#attempts")).containsText("HTTP 200");
    findByRole(AriaRole.BUTTON, "Resend").click();

    createConditionFactory().until(() -> receiver.getAcceptedRequests().size() == 2);
    for (RecordingHttpServer.RecordedRequest request : receiver.getAcceptedRequests()) {
      var headers = new HashMap<String, List<String>>();
      request
          .headers()
          .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
      new Webhook(secret).verify(request.getText(), headers);
    }
  }

  @Test
  void portalShowsOnlyItsOwnTenant() {
    restartWithLoopbackAllowed();
    TestTenant tenant = createTenant("acme", "{}");
    TestTenant otherTenant = createTenant("globex", "{}");
    String inboundEventId = client.ingestEvent("evt_1");

    page.navigate(otherTenant.portalUrl());
    assertThat(page.locator(".brand")).hasText("globex Ltd");
    page.navigate(tenant.portalUrl());
    assertThat(page.locator(".brand")).hasText("acme Ltd");
    Assertions.assertThat(page.url()).doesNotContain(tenant.token());
    assertThat(page.locator("tbody tr")).hasCount(1);
    findByRole(AriaRole.LINK, "Messages").click();
    assertThat(page.locator("tbody .primary-link")).hasText("acme.paid");

    for (String path :
        List.of(
            PageUrls.forEndpoint(otherTenant.endpointId()),
            PageUrls.forEndpoint(otherTenant.endpointId()) + "/secret",
            PageUrls.forMessage(otherTenant.messageId()),
            PageUrls.forMessage(inboundEventId.replace("evt_", "msg_")),
            "/console",
            "/admin/v1/events")) {
      Assertions.assertThat(page.navigate(client.url() + path).status()).as(path).isEqualTo(404);
    }
    Assertions.assertThat(page.navigate(client.url() + "/api/v1/app/acme").status()).isEqualTo(401);
    page.navigate(client.adminUrl() + "/console/tenants");
    assertThat(page.locator("h1")).hasText("Sign in to Belay");
  }
}
