package dev.belay.server.portal;

import static dev.belay.server.web.WebApp.PORTAL;
import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.RecordingHttpServer.RecordedRequest;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.console.HtmlForm;
import dev.belay.server.console.PortalTestBase;
import dev.belay.server.web.PageUrls;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PortalEndpointFormTest extends PortalTestBase {
  private CookieHttpClient tenantClient;
  private String endpointPath;
  private String apiPath;

  @BeforeEach
  void setUpTenant() {
    restartWithLoopbackAllowed();
    TestTenant tenant = createTenant("acme", "{}");
    tenantClient = signInTenant(tenant);
    endpointPath = PageUrls.forEndpoint(tenant.endpointId());
    apiPath = "/app/acme/endpoint/" + tenant.endpointId();
    client.awaitDeliveries("delivered", 1);
  }

  private HtmlForm loadEditForm() {
    return HtmlForm.load(tenantClient, endpointPath + "/edit");
  }

  private RecordedRequest sendTestMessage() {
    int requestCount = receiver.getRequests().size();
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/test", "");
    return createConditionFactory()
        .until(receiver::getRequests, requests -> requests.size() > requestCount)
        .getLast();
  }

  @Test
  void headersChannelsAndRateAreSavedAndSensitiveValueIsKept() {
    loadEditForm()
        .set("channels", " eu,  us eu ")
        .set("rate", "600/min")
        .set("header_name", "Authorization:", "X-Team", "X-Old", "")
        .set("header_value", " Bearer hunter2 ", "billing", "1", "")
        .submitAndGetLocation();

    assertThat(tenantClient.readPage(endpointPath)).contains("eu, us<", "10 per second");
    assertThat(tenantClient.readPage(endpointPath + "/edit"))
        .contains("Authorization", "billing")
        .doesNotContain("hunter2");

    loadEditForm()
        .set("header_name", "Authorization", "X-Team")
        .set("header_value", "", "sales")
        .submitAndGetLocation();

    RecordedRequest request = sendTestMessage();
    assertThat(request.getHeader("Authorization")).isEqualTo("Bearer hunter2");
    assertThat(request.getHeader("X-Team")).isEqualTo("sales");
    assertThat(request.headers().containsKey("X-Old")).isFalse();
  }

  @Test
  void invalidOrOutdatedFormSavesNothing() {
    assertThat(loadEditForm().set("rate", "0.5").submitAndReadPage(400))
        .contains("whole number from 1 to 65535", "value=\"0.5\"");
    assertThat(
            loadEditForm()
                .set("description", "draft")
                .set("header_name", "Bad Name")
                .submitAndReadPage(400))
        .contains("Bad Name");
    HtmlForm outdatedForm = loadEditForm().set("description", "draft").set("header_name", "X-Mine");
    callSendingApi("PUT", apiPath + "/headers", "{\"headers\":{\"X-Theirs\":\"1\"}}");

    assertThat(outdatedForm.submitAndReadPage(409)).contains("value=\"X-Theirs\"");
    assertThat(tenantClient.readPage(endpointPath + "/edit")).doesNotContain("draft", "X-Mine");
  }

  @Test
  void immediateRotationStopsSigningWithOldSecrets() {
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/rotate", "");
    assertThat(sendTestMessage().getHeader("webhook-signature").split(" ")).hasSize(2);

    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/rotate", "immediate=true");
    assertThat(sendTestMessage().getHeader("webhook-signature").split(" ")).hasSize(1);
  }
}
