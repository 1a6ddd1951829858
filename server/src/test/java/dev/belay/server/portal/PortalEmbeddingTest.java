package dev.belay.server.portal;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Dialog;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.FrameLocator;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.MouseButton;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestCertificates;
import dev.belay.harness.TestConfig;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.server.console.BrowserTestBase;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Embeds the portal in a page of another site, in a browser that blocks third-party cookies. */
@EnabledIf(
    value = "dev.belay.harness.Chromium#isInstalled",
    disabledReason = "No chromium on PATH.")
class PortalEmbeddingTest extends BrowserTestBase {
  private static final String LIGHT_BACKGROUND = "rgb(247, 247, 249)";
  private static final String DARK_BACKGROUND = "rgb(14, 15, 19)";

  @AutoClose private final FakePlatform platform = new FakePlatform();

  private void restartWithEmbedding(String extraYaml) {
    restartServer(
        TestConfig.createYaml(receiver)
            + """
            outbound:
              allow-networks: [127.0.0.1/32]
              portal: {name: Shopline, logo: "%1$s/logo.svg", color: "#ffd400", embed-origins: ["%1$s"]}
            """
                .formatted(platform.getOrigin())
            + extraYaml);
  }

  private FrameLocator findFrame(int index) {
    return page.locator("iframe").nth(index).contentFrame();
  }

  private static Locator findInFrame(FrameLocator frame, AriaRole role, String name) {
    return frame.getByRole(role, new FrameLocator.GetByRoleOptions().setName(name).setExact(true));
  }

  @Test
  void twoTenantsWorkInTwoFramesOverHttpsOnPostgres() throws IOException, GeneralSecurityException {
    TlsFiles tls = TestCertificates.createSelfSigned(serverDirectory, "EC");
    restartWithEmbedding(
        "tls: {certificate: %s, key: %s}\n".formatted(tls.certificate(), tls.key())
            + (usesPostgres() ? "" : createPostgresYaml()));
    TestTenant acme = createTenant("acme", "{}");
    TestTenant globex = createTenant("globex", "{}");
    Assertions.assertThat(acme.portalUrl()).startsWith("https://127.0.0.1");
    var requestUrls = new ArrayList<String>();
    page.onRequest(request -> requestUrls.add(request.url()));
    page.onDialog(Dialog::accept);
    page.navigate(platform.embedLinks(acme.portalUrl(), globex.portalUrl()));
    FrameLocator acmeFrame = findFrame(0);
    FrameLocator globexFrame = findFrame(1);
    assertThat(acmeFrame.locator("tbody")).containsText("/acme");
    assertThat(globexFrame.locator("tbody")).containsText("/globex");
    Frame frame = page.mainFrame().childFrames().getFirst();
    Assertions.assertThat(
            frame.evaluate("document.cookie = 'probe=1; SameSite=None; Secure', document.cookie"))
        .as("third-party cookies are blocked")
        .isEqualTo("");

    findInFrame(acmeFrame, AriaRole.LINK, "Add an endpoint").click();
    acmeFrame.locator("[name=url]").fill(receiver.getUrl() + "/second");
    acmeFrame
        .locator("main form")
        .evaluate("form => { form.requestSubmit(); form.requestSubmit(); }");
    assertThat(acmeFrame.locator("#flash-message")).containsText("Endpoint added");
    Assertions.assertThat(callSendingApi("GET", "/app/acme/endpoint", "").path("data")).hasSize(2);
    findInFrame(acmeFrame, AriaRole.BUTTON, "Send a test").click();
    assertThat(acmeFrame.locator("#attempts")).containsText("HTTP 200");

    frame.evaluate("document.body.id = 'before-reload'; location.reload()");
    assertThat(acmeFrame.locator("body:not(#before-reload) #attempts")).isVisible();
    frame.evaluate("history.back()");
    findInFrame(acmeFrame, AriaRole.BUTTON, "Delete").click();
    assertThat(acmeFrame.locator("#flash-message")).containsText("deleted");
    findInFrame(globexFrame, AriaRole.LINK, "Messages").click();
    findInFrame(globexFrame, AriaRole.LINK, "Delivered").click();
    assertThat(globexFrame.locator("#messages [aria-current]")).hasText("Delivered");
    assertThat(globexFrame.locator("tbody .primary-link")).hasText("globex.paid");

    Assertions.assertThat(page.context().cookies()).isEmpty();
    Assertions.assertThat(platform.getReferers()).isEmpty();
    page.frames().forEach(openFrame -> requestUrls.add(openFrame.url()));
    Assertions.assertThat(requestUrls).noneMatch(url -> url.contains("portal_"));

    page.navigate(acme.portalUrl());
    assertThat(page.locator("#tenant-name")).hasText("acme Ltd");
    Assertions.assertThat(page.context().cookies())
        .singleElement()
        .matches(cookie -> cookie.secure);
  }

  @Test
  void frameNeverLeadsToAnotherTenantOfTheSameBrowser() {
    restartWithEmbedding("");
    TestTenant acme = createTenant("acme", "{}");
    TestTenant globex = createTenant("globex", "{}");
    page.navigate(globex.portalUrl());
    assertThat(page.locator("#tenant-name")).hasText("globex Ltd");
    page.navigate(platform.embedLinks(acme.portalUrl()));
    Locator link = findInFrame(findFrame(0), AriaRole.LINK, "Add an endpoint");

    Page tab =
        page.context()
            .waitForPage(
                () -> link.click(new Locator.ClickOptions().setButton(MouseButton.MIDDLE)));
    assertThat(tab.locator("main")).containsText("opens from a short-lived link");
    Assertions.assertThat(
            tab.locator("form")
                .evaluate(
                    "form => fetch(form.dataset.sessionCheckUrl).then(response => response.text())"))
        .as("whether the browser has a session for this tab")
        .isEqualTo("false");
    tab.close();

    page.locator("iframe")
        .evaluate(
            "(frame, link) => frame.src = link",
            globex.portalUrl().replace("#", "?next=/messages#"));
    assertThat(findFrame(0).locator("tbody .primary-link")).hasText("globex.paid");
    page.evaluate("history.back()");
    assertThat(findFrame(0).locator("h1")).hasText("Endpoints");
    assertThat(findFrame(0).locator("tbody")).containsText("/globex");
  }

  @Test
  void frameFollowsLinkParametersAndParentMessages() {
    restartWithEmbedding("");
    TestTenant tenant = createTenant("acme", "{}");
    page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
    String query = "?darkMode=false&primaryColor=005544&hideNavigation=true&next=/messages#";
    String iconQuery = "?icon=" + platform.getOrigin() + "/logo-acme.svg#";
    page.navigate(
        platform.embedLinks(
            tenant.portalUrl().replace("#", iconQuery), tenant.portalUrl().replace("#", query)));

    assertThat(findFrame(0).locator(".brand")).hasText("Shopline");
    assertThat(findFrame(0).locator(".brand img"))
        .hasAttribute("src", Pattern.compile("logo-acme"));
    assertThat(findFrame(0).locator("body")).hasCSS("background-color", DARK_BACKGROUND);
    assertThat(findFrame(0).locator(".primary")).hasCSS("background-color", "rgb(255, 212, 0)");
    assertThat(findFrame(0).locator(".primary")).hasCSS("color", "rgb(0, 0, 0)");
    assertThat(findFrame(1).locator("h1")).hasText("Messages");
    assertThat(findFrame(1).locator(".sidebar")).isHidden();
    assertThat(findFrame(1).locator("body")).hasCSS("background-color", LIGHT_BACKGROUND);
    assertThat(findFrame(1).locator(".primary")).hasCSS("background-color", "rgb(0, 85, 68)");
    Frame frame = page.mainFrame().childFrames().getFirst();
    page.waitForCondition(() ->
        Boolean.TRUE.equals(
            frame.evaluate(
                "innerHeight > 150 && innerHeight === Math.ceil(document.body.getBoundingClientRect().height)")));

    page.evaluate("frames[1].postMessage({type: 'belay.theme', darkMode: true}, '*')");
    assertThat(findFrame(1).locator("body")).hasCSS("background-color", DARK_BACKGROUND);

    page.navigate(tenant.portalUrl().replace("#", query));
    assertThat(page.locator("h1")).hasText("Messages");
    assertThat(page.locator("body")).hasCSS("background-color", LIGHT_BACKGROUND);
  }

  @Test
  void transformationIsTestedAndSavedInFrame() {
    restartWithEmbedding("");
    TestTenant tenant = createTenant("acme", "{}");
    createInvoiceTypes();
    page.navigate(
        platform.embedLinks(
            tenant.portalUrl().replace("#", "?next=/endpoints/" + tenant.endpointId() + "#")));
    FrameLocator frame = findFrame(0);
    findInFrame(frame, AriaRole.LINK, "Transformation").click();
    assertThat(frame.locator("[name=payload]")).hasValue(Pattern.compile("in_1"));
    frame.locator("[name=type]").selectOption("invoice.sent");
    assertThat(frame.locator("[name=payload]")).hasValue(Pattern.compile("invoice.sent"));
    frame
        .locator("[name=code]")
        .fill(
            "function handler(w) { console.log(w.eventType); w.payload = {team: w.env.TEAM}; return w; }");
    findInFrame(frame, AriaRole.BUTTON, "Add a variable").click();
    frame.locator("[name=variable_name]").last().fill("TEAM");
    frame.locator("[name=variable_value]").last().fill("billing");

    findInFrame(frame, AriaRole.BUTTON, "Run a test").click();
    assertThat(frame.locator("#request")).containsText("\"team\": \"billing\"");
    assertThat(frame.locator("#console-output")).containsText("invoice.sent");
    findInFrame(frame, AriaRole.BUTTON, "Save").click();
    assertThat(frame.locator("#flash-message")).hasText("Saved.");

    findInFrame(frame, AriaRole.LINK, "Overview").click();
    findInFrame(frame, AriaRole.LINK, "Reveal").click();
    findInFrame(frame, AriaRole.BUTTON, "Copy the signing secret").click();
    assertThat(frame.locator("#secret button")).hasText("Copied");
    findInFrame(frame, AriaRole.BUTTON, "Send a test").click();
    assertThat(frame.locator("#attempts")).containsText("HTTP 200");
    Assertions.assertThat(receiver.getRequests().getLast().getText())
        .isEqualTo("{\"team\":\"billing\"}");
  }

  @Test
  void expireAllReplacesOpenLivePage() {
    restartWithEmbedding("");
    TestTenant tenant = createTenant("acme", "{}");
    page.clock().install();
    page.navigate(
        platform.embedLinks(
            tenant.portalUrl().replace("#", "?next=/messages/" + tenant.messageId() + "#")));
    assertThat(findFrame(0).locator("h1")).hasText("acme.paid");

    postSendingApi("/auth/app/acme/expire-all", "{}");
    page.clock().fastForward(5000);

    assertThat(findFrame(0).locator("h1")).hasText("This link has expired");
  }

  @Test
  void logoutEndsFrameSessionAndNewLinkResumesIt() {
    restartWithEmbedding("");
    TestTenant tenant = createTenant("acme", "{}");
    page.navigate(platform.embedLinks(tenant.portalUrl()));
    findInFrame(findFrame(0), AriaRole.LINK, "Add an endpoint").click();
    findFrame(0).locator("[name=url]").fill(receiver.getUrl());

    GatewayClient.sendRequest(
        "POST",
        client.adminUrl() + "/api/v1/auth/logout",
        "",
        "Authorization",
        "Bearer " + tenant.token());
    findInFrame(findFrame(0), AriaRole.BUTTON, "Save").click();

    assertThat(findFrame(0).locator("main")).containsText("the form was not submitted");
    page.waitForFunction("messageTypes.includes('belay.session-ended')");
    page.locator("iframe")
        .evaluate(
            "(frame, link) => frame.src = link",
            postSendingApi("/auth/app-portal-access/acme", "{}").path("url").asString());
    assertThat(findFrame(0).locator("tbody tr")).hasCount(1);
  }

  @Test
  void unlistedOriginCannotFramePortalAndNoOriginCanFrameConsole() {
    Assertions.assertThat(
            GatewayClient.sendRequest("GET", client.url() + "/portal", "")
                .getHeader("Content-Security-Policy"))
        .endsWith("frame-ancestors 'none'");
    restartWithEmbedding("");
    // This page's violations are expected, so it is not the page that fails the test on one.
    Page otherPage = page.context().newPage();
    var failures = new ArrayList<String>();
    otherPage.onRequestFailed(request -> failures.add(request.failure()));

    try (var unlistedPlatform = new FakePlatform()) {
      otherPage.navigate(unlistedPlatform.embedLinks(createTenant("acme", "{}").portalUrl()));
    }
    otherPage.navigate(platform.embedLinks(client.adminUrl() + "/console/sign-in"));

    otherPage.waitForCondition(() -> failures.size() == 2);
    Assertions.assertThat(failures).containsOnly("net::ERR_BLOCKED_BY_RESPONSE");
  }
}
