package dev.belay.server.portal;

import static dev.belay.server.web.WebApp.PORTAL;
import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.console.PortalTestBase;
import dev.belay.server.web.PageUrls;
import dev.belay.server.web.WebApp;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PortalTest extends PortalTestBase {

  @BeforeEach
  void allowLoopbackEndpoints() {
    restartWithLoopbackAllowed();
  }

  private CookieHttpClient signInToPortal(TestTenant tenant) {
    return CookieHttpClient.signIn(client.url(), PORTAL, tenant.token());
  }

  private static List<String> listFormPaths(TestTenant tenant) {
    return Stream.concat(
            Stream.of(
                    "edit",
                    "enable",
                    "disable",
                    "rotate",
                    "test",
                    "recover",
                    "transformation",
                    "transformation/simulate",
                    "authentication/oauth",
                    "authentication/client-certificate",
                    "authentication/certificate-authority",
                    "delete")
                .map(action -> PageUrls.forEndpoint(tenant.endpointId()) + "/" + action),
            Stream.of(PageUrls.forMessage(tenant.messageId()) + "/resend"))
        .toList();
  }

  private static String readVersionField(CookieHttpClient tenantClient, String endpointPath) {
    String editPath = endpointPath + "/edit";
    return tenantClient.readHiddenFields(editPath, editPath).replaceFirst("csrf=\\w+&", "") + "&";
  }

  private String createFormBody(TestTenant tenant) {
    return "type=test&url=" + receiver.getUrl() + "&endpoint=" + tenant.endpointId();
  }

  @Test
  void formsCannotAccessAnotherTenant() {
    TestTenant tenant = createTenant("acme", "{}");
    TestTenant otherTenant = createTenant("globex", "{}");
    CookieHttpClient tenantClient = signInToPortal(tenant);

    assertThat(listFormPaths(otherTenant))
        .allSatisfy(path ->
            assertThat(
                    tenantClient
                        .postWithCsrfToken(PORTAL, path, createFormBody(otherTenant))
                        .getStatus())
                .as(path)
                .isEqualTo(404));
    assertThat(
            tenantClient
                .postWithCsrfToken(
                    PORTAL,
                    PageUrls.forMessage(tenant.messageId()) + "/resend",
                    createFormBody(otherTenant))
                .getStatus())
        .isEqualTo(404);
    assertThat(tenantClient.get("/portal/messages?q=" + otherTenant.messageId()).getText())
        .doesNotContain("globex");
    assertThat(signInToPortal(otherTenant).readPage(PORTAL.getHomePath()))
        .contains("/globex", "Enabled");
  }

  @Test
  void frameTokenOverridesCookieAndStillNeedsCsrfToken() {
    TestTenant tenant = createTenant("acme", "{}");
    CookieHttpClient otherClient = signInToPortal(createTenant("globex", "{}"));
    String disablePath = PageUrls.forEndpoint(tenant.endpointId()) + "/disable";

    GatewayClient.Response page =
        GatewayClient.sendRequest(
            "GET",
            client.url() + PORTAL.getHomePath(),
            "",
            "Cookie",
            otherClient.cookie(),
            "Authorization",
            "Portal " + tenant.token());

    assertThat(page.getText()).contains("acme Ltd").doesNotContain("globex", tenant.token());
    assertThat(page.getHeader("Cache-Control")).isEqualTo("no-store");
    assertThat(
            otherClient
                .post(disablePath, "", "Authorization", "Portal " + tenant.token())
                .getStatus())
        .isEqualTo(403);
    assertThat(
            otherClient.post(disablePath, "", "Authorization", "Portal portal_wrong").getStatus())
        .isEqualTo(401);
  }

  @Test
  void readOnlyLinkChangesNothingAndShowsNoSecret() {
    TestTenant tenant = createTenant("acme", "{\"readOnly\":true}");
    CookieHttpClient tenantClient = signInToPortal(tenant);

    assertThat(tenantClient.readPage(PageUrls.forEndpoint(tenant.endpointId())))
        .doesNotContain("whsec_", "Reveal", "Rotate", "Delete");
    assertThat(tenantClient.get(PageUrls.forEndpoint(tenant.endpointId()) + "/secret").getStatus())
        .isEqualTo(403);
    assertThat(
            tenantClient
                .postWithCsrfToken(PORTAL, "/portal/endpoints/new", createFormBody(tenant))
                .getStatus())
        .isEqualTo(403);
    assertThat(listFormPaths(tenant))
        .allSatisfy(path ->
            assertThat(
                    tenantClient
                        .postWithCsrfToken(PORTAL, path, createFormBody(tenant))
                        .getStatus())
                .as(path)
                .isEqualTo(403));
  }

  @Test
  void urlPasswordIsRedactedOutsideEditForm() {
    TestTenant tenant = createTenant("acme", "{}");
    String url = receiver.getUrl().replace("//", "//joe:hunter2@");
    String endpointId =
        postSendingApi("/app/acme/endpoint", "{\"url\":\"%s\"}".formatted(url))
            .path("id")
            .asString();
    String messageId =
        postSendingApi("/app/acme/msg", "{\"eventType\":\"t\",\"payload\":{}}")
            .path("id")
            .asString();
    client.awaitDeliveries("delivered", 3);
    CookieHttpClient tenantClient = signInToPortal(tenant);
    assertThat(
            List.of(
                PORTAL.getHomePath(),
                PageUrls.forEndpoint(endpointId),
                PageUrls.forMessage(messageId)))
        .allSatisfy(path ->
            assertThat(tenantClient.readPage(path)).contains("//…@").doesNotContain("hunter2"));
  }

  @Test
  void manageEndpointPermissionAllowsReadingSecrets() {
    TestTenant tenant = createTenant("acme", "{\"capabilities\":[\"ManageEndpoint\"]}");
    assertThat(
            signInToPortal(tenant).readPage(PageUrls.forEndpoint(tenant.endpointId()) + "/secret"))
        .contains("whsec_");
  }

  @Test
  void featureFlaggedTypeCannotBeViewedSelectedOrTested() {
    postSendingApi("/event-type", "{\"name\":\"open.type\",\"description\":\"\"}");
    postSendingApi(
        "/event-type", "{\"name\":\"beta.type\",\"description\":\"\",\"featureFlags\":[\"beta\"]}");
    TestTenant tenant = createTenant("acme", "{}");
    CookieHttpClient tenantClient = signInToPortal(tenant);
    String endpointPath = PageUrls.forEndpoint(tenant.endpointId());
    assertThat(tenantClient.readPage(endpointPath + "/edit"))
        .contains("open.type")
        .doesNotContain("beta.type");

    String versionField = readVersionField(tenantClient, endpointPath);
    String form = "url=" + receiver.getUrl() + "&type=%1$s&types=%1$s";
    for (String path :
        List.of("/portal/endpoints/new", endpointPath + "/edit", endpointPath + "/test")) {
      assertThat(
              tenantClient
                  .postWithCsrfToken(PORTAL, path, versionField + form.formatted("beta.type"))
                  .getText())
          .as(path)
          .contains("no such event type");
      assertThat(
              tenantClient
                  .postWithCsrfToken(PORTAL, path, versionField + form.formatted("open.type"))
                  .getStatus())
          .as(path)
          .isEqualTo(303);
    }
  }

  @Test
  void tenantCanManageItsOwnEndpoint() {
    TestTenant tenant = createTenant("acme", "{}");
    CookieHttpClient tenantClient = signInToPortal(tenant);
    String endpointPath = PageUrls.forEndpoint(tenant.endpointId());
    String oldSecret =
        tenantClient.readPage(endpointPath + "/secret").replaceAll("(?s).*(whsec_[^<]+).*", "$1");

    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/rotate", "");
    assertThat(tenantClient.readPage(endpointPath + "/secret"))
        .contains("whsec_")
        .doesNotContain(oldSecret);
    assertThat(
            tenantClient
                .postWithCsrfToken(
                    PORTAL,
                    endpointPath + "/edit",
                    readVersionField(tenantClient, endpointPath)
                        + "description=draft&url=ftp://127.0.0.1/")
                .getText())
        .contains("role=\"alert\">url", "value=\"draft\"");
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/disable", "");
    assertThat(tenantClient.readPage(endpointPath))
        .contains("This endpoint is disabled", "disabled manually at <time");
    postSendingApi("/app/acme/msg", "{\"eventType\":\"missed\",\"payload\":{\"missed\":true}}");
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/enable", "");
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/recover", "");
    createConditionFactory()
        .until(() ->
            receiver.getAcceptedRequests().stream()
                .anyMatch(request -> request.getText().contains("missed")));
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/delete", "");
    assertThat(tenantClient.readPage(PORTAL.getHomePath())).contains("No endpoints yet");
  }

  @Test
  void tokenIsValidOnlyForItsWebAppAndSignOutRevokesPortalLink() {
    TestTenant tenant = createTenant("acme", "{}");
    assertThat(
            new CookieHttpClient(client.adminUrl(), "")
                .post(WebApp.CONSOLE.getSignInPath(), "token=" + tenant.token())
                .getStatus())
        .isEqualTo(401);
    assertThat(
            new CookieHttpClient(client.url(), "")
                .post(PORTAL.getSignInPath(), "token=" + TestConfig.ADMIN_TOKEN)
                .getStatus())
        .isEqualTo(401);

    CookieHttpClient tenantClient = signInToPortal(tenant);
    tenantClient.postWithCsrfToken(PORTAL, "/portal/sign-out", "");
    assertThat(tenantClient.get(PORTAL.getHomePath()).getHeader("Location")).isEqualTo("/portal");
    assertThat(tenantClient.post(PORTAL.getSignInPath(), "token=" + tenant.token()).getText())
        .contains("expired");
  }

  @Test
  void tenantsAreAggregatedInStatusAndDeadLetterGroups() {
    receiver.respondWith(410, "");
    createTenant("acme", "{}");
    createTenant("globex", "{}");
    client.awaitDeliveries("dead", 2);

    var status = client.get("/status").assertOkAndParseJson();
    assertThat(status.path("destinations").findValuesAsString("name")).containsExactly("shop");
    assertThat(status.at("/tenants/dead").asInt()).isEqualTo(2);
    assertThat(
            client
                .get("/dead-letter-causes")
                .assertOkAndParseJson()
                .path("data")
                .findValuesAsString("destination"))
        .containsExactly("(tenants)");
    assertThat(client.get("/deliveries?destination=(tenants)").assertOkAndParseJson().path("data"))
        .hasSize(2);
    assertThat(
            client
                .get("/events?tenant=acme")
                .assertOkAndParseJson()
                .path("data")
                .findValuesAsString("type"))
        .containsExactly("acme.paid");
  }
}
