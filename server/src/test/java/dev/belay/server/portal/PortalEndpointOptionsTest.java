package dev.belay.server.portal;

import static dev.belay.server.web.WebApp.PORTAL;
import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestCertificates;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.console.HtmlForm;
import dev.belay.server.console.PortalTestBase;
import dev.belay.server.web.PageUrls;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Tests the portal's pages for transformations, authentication and polling. */
class PortalEndpointOptionsTest extends PortalTestBase {
  private CookieHttpClient tenantClient;
  private String endpointPath;
  private String transformationApiPath;

  @BeforeEach
  void setUpTenant() {
    restartWithLoopbackAllowed();
    TestTenant tenant = createTenant("acme", "{}");
    tenantClient = signInTenant(tenant);
    endpointPath = PageUrls.forEndpoint(tenant.endpointId());
    transformationApiPath = "/app/acme/endpoint/" + tenant.endpointId() + "/transformation";
    client.awaitDeliveries("delivered", 1);
  }

  private HtmlForm loadEditor(String handlerBody) {
    return HtmlForm.load(tenantClient, endpointPath + "/transformation")
        .set("code", "function handler(webhook) {\n" + handlerBody + "\n}");
  }

  private GatewayClient.Response saveEditor(HtmlForm form) {
    return new HtmlForm(tenantClient, endpointPath + "/transformation", form.valuesByName())
        .submit();
  }

  private GatewayClient.Response postSetting(String name, String form) {
    return tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/authentication/" + name, form);
  }

  @Test
  void testRunShowsEachOutcomeAndSavesNothing() {
    assertThat(
            HtmlForm.extractText(
                loadEditor(
                        "webhook.method = 'PUT'; webhook.url += '/v2'; webhook.headers = {'X-Id': webhook.payload.id}; return webhook;")
                    .set("payload", "{\"id\":\"in_7\"}")
                    .submitAndReadPage(200)))
        .contains("PUT " + receiver.getUrl() + "/acme/v2")
        .containsIgnoringCase("X-Idin_7");
    assertThat(loadEditor("throw new Error('<boom>');").submitAndReadPage(200))
        .contains("The script failed")
        .doesNotContain("<boom>");
    assertThat(loadEditor("webhook.cancel = true; return webhook;").submitAndReadPage(200))
        .contains("cancelled the message");
    assertThat(loadEditor("return webhook;").set("payload", "{").submitAndReadPage(400))
        .contains("The test did not run");
    assertThat(tenantClient.readPage(endpointPath + "/transformation")).contains("Not set");
  }

  @Test
  void savingRejectsInvalidOrOutdatedScriptAndKeepsMultilineVariable() {
    assertThat(saveEditor(loadEditor("return (;")).getStatus()).isEqualTo(400);
    HtmlForm outdatedForm = loadEditor("return webhook; // mine");
    callSendingApi(
        "PATCH",
        transformationApiPath,
        "{\"code\":\"function handler(theirs) { return theirs }\",\"enabled\":true,\"variables\":{\"PEM\":\"a\\nb\"}}");

    GatewayClient.Response conflict = saveEditor(outdatedForm);
    assertThat(conflict.getStatus()).isEqualTo(409);
    assertThat(conflict.getText()).contains("// mine", "return theirs");
    assertThat(saveEditor(loadEditor("return webhook; // mine").set("enabled")).getStatus())
        .isEqualTo(303);

    JsonNode stored = callSendingApi("GET", transformationApiPath, "");
    assertThat(stored.path("code").asString()).contains("// mine\n");
    assertThat(stored.path("enabled").asBoolean()).isFalse();
    assertThat(stored.at("/variables/PEM").asString()).isEqualTo("a\nb");
  }

  @Test
  void eachPageNeedsItsOwnCapability() {
    for (String capability : List.of("ManageTransformations", "ManageEndpoint")) {
      JsonNode link =
          postSendingApi(
              "/auth/app-portal-access/acme", "{\"capabilities\":[\"" + capability + "\"]}");
      CookieHttpClient limitedClient =
          CookieHttpClient.signIn(client.url(), PORTAL, link.path("token").asString());
      boolean canTransform = capability.equals("ManageTransformations");
      String allowedPath = endpointPath + (canTransform ? "/transformation" : "/authentication");
      String deniedPath = endpointPath + (canTransform ? "/authentication" : "/transformation");

      assertThat(limitedClient.readPage(allowedPath))
          .contains(allowedPath)
          .doesNotContain(deniedPath);
      assertThat(limitedClient.get(deniedPath).getStatus()).isEqualTo(403);
    }
  }

  @Test
  void oauthSettingsAreUsedAndSecretIsNotShown() {
    receiver.respondWith(200, "{\"access_token\":\"granted\",\"token_type\":\"Bearer\"}");
    String form =
        "grant_type=clientCredentials&auth_method=clientSecretPost&client_id=shop&token_url="
            + receiver.getUrl();
    assertThat(postSetting("oauth", form).getText()).contains("role=\"alert\"", "value=\"shop\"");
    assertThat(postSetting("oauth", form + "&client_secret=hunter2").getStatus()).isEqualTo(303);
    assertThat(tenantClient.readPage(endpointPath + "/authentication"))
        .contains("value=\"shop\"")
        .doesNotContain("hunter2");

    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/test", "");
    client.awaitDeliveries("delivered", 2);
    assertThat(receiver.getRequests().getLast().getHeader("Authorization"))
        .isEqualTo("Bearer granted");

    postSetting("oauth", "remove=true");
    assertThat(tenantClient.readPage(endpointPath + "/authentication"))
        .doesNotContain("value=\"shop\"");
  }

  @Test
  void certificatesAreValidatedSavedAndRemoved() throws IOException, GeneralSecurityException {
    TlsFiles files = TestCertificates.createSelfSigned(serverDirectory, "EC");
    String certificate = readUrlEncoded(files.certificate());
    callSendingApi(
        "PATCH",
        transformationApiPath.replace("/transformation", ""),
        "{\"url\":\"https://127.0.0.1:1/\"}");
    assertThat(postSetting("client-certificate", "certificate=" + certificate).getStatus())
        .isEqualTo(400);
    assertThat(postSetting("certificate-authority", "authority=text").getStatus()).isEqualTo(400);

    postSetting(
        "client-certificate", "certificate=" + certificate + "&key=" + readUrlEncoded(files.key()));
    postSetting("certificate-authority", "authority=" + certificate);
    String html = tenantClient.readPage(endpointPath + "/authentication");
    assertThat(HtmlForm.extractText(html))
        .contains("Mutual TLSSet", "Certificate authoritySet")
        .doesNotContain("PRIVATE KEY");

    postSetting("client-certificate", "remove=true");
    assertThat(HtmlForm.extractText(tenantClient.readPage(endpointPath + "/authentication")))
        .contains("Mutual TLSNot set", "Certificate authoritySet");
  }

  @Test
  void pollingEndpointIsReadWithItsUrlUntilTokenIsRevoked() {
    String path =
        HtmlForm.load(tenantClient, "/portal/endpoints/new?polling=true")
            .submitAndGetLocation()
            .replaceFirst("\\?.*", "");
    HtmlForm.load(tenantClient, path + "/edit")
        .set("description", "Nightly")
        .submitAndGetLocation();
    String html = tenantClient.readPage(path + "/secret");
    String url = html.replaceFirst("(?s).*?data-copy-source>([^<]+).*", "$1");
    String token = html.replaceFirst("(?s).*data-copy-source>([^<]+).*", "$1");
    String messageId =
        postSendingApi("/app/acme/msg", "{\"eventType\":\"t\",\"payload\":{}}")
            .path("id")
            .asString();

    createConditionFactory().until(() -> pollMessages(url, token).getText().contains(messageId));
    String readOnlyToken =
        postSendingApi("/auth/app-portal-access/acme", "{\"readOnly\":true}")
            .path("token")
            .asString();
    CookieHttpClient readOnlyClient = CookieHttpClient.signIn(client.url(), PORTAL, readOnlyToken);
    assertThat(readOnlyClient.readPage(path)).contains("Nightly", url).doesNotContain(token);
    assertThat(readOnlyClient.readPage(PageUrls.forMessage(messageId)))
        .contains("Available for polling");

    tenantClient.postWithCsrfToken(PORTAL, path + "/rotate", "");
    assertThat(pollMessages(url, token).getStatus()).isEqualTo(200);
    tenantClient.postWithCsrfToken(PORTAL, path + "/rotate", "immediate=true");
    assertThat(pollMessages(url, token).getStatus()).isEqualTo(401);
  }

  private static GatewayClient.Response pollMessages(String url, String token) {
    return GatewayClient.sendRequest("GET", url, "", "Authorization", "Bearer " + token);
  }

  private static String readUrlEncoded(Path file) throws IOException {
    return URLEncoder.encode(Files.readString(file), UTF_8);
  }
}
