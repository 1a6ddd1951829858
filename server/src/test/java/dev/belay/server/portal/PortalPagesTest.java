package dev.belay.server.portal;

import static dev.belay.server.web.WebApp.PORTAL;
import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.console.HtmlForm;
import dev.belay.server.console.PortalTestBase;
import dev.belay.server.web.PageUrls;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PortalPagesTest extends PortalTestBase {
  private TestTenant tenant;
  private CookieHttpClient tenantClient;
  private String endpointPath;

  @BeforeEach
  void setUpTenant() {
    restartServer(
        TestConfig.createYaml(receiver)
            + "outbound:\n  allow-networks: [127.0.0.1/32]\n  retry: [1h]\n");
    tenant = createTenant("acme", "{}");
    tenantClient = signInTenant(tenant);
    endpointPath = PageUrls.forEndpoint(tenant.endpointId());
    client.awaitDeliveries("delivered", 1);
  }

  private String publishMessage(String type, String extraFields) {
    String body = "{\"eventType\":\"%s\",\"payload\":{\"ssn\":\"078-05-1120\"}%s}";
    return postSendingApi("/app/acme/msg", body.formatted(type, extraFields)).path("id").asString();
  }

  private void patchEndpoint(String json) {
    callSendingApi("PATCH", "/app/acme/endpoint/" + tenant.endpointId(), json);
  }

  private String submitRecovery() {
    return tenantClient.readPage(
        tenantClient
            .postWithCsrfToken(PORTAL, endpointPath + "/recover", "")
            .getHeader("Location"));
  }

  @Test
  void recoveryResendsMessagesAwaitingRetryButNotTestMessages() {
    assertThat(submitRecovery()).contains("no undelivered message");
    receiver.respondWith(500, "");
    publishMessage("first", "");
    publishMessage("second", "");
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/test", "");
    createConditionFactory()
        .until(() ->
            client.get("/status").assertOkAndParseJson().at("/tenants/retrying").asInt() == 3);
    receiver.respondWith(200, "");

    assertThat(submitRecovery()).contains("Resending 2 messages now.");

    client.awaitDeliveries("delivered", 3);
    assertThat(receiver.getAcceptedRequests())
        .noneMatch(request -> request.getText().contains("test"));
    assertThat(tenantClient.readPage("/portal/messages")).containsOnlyOnce(">Test</span>");
  }

  @Test
  void listsShowAndFilterStatesWithFailureReasons() {
    receiver.respondWith(503, "");
    String retryingId = publishMessage("retrying", "");
    createConditionFactory()
        .untilAsserted(() ->
            assertThat(HtmlForm.extractText(tenantClient.readPage(endpointPath)))
                .contains("Delivered1", "Retrying1", "Last error: HTTP 503"));
    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/disable", "");
    String missedId = publishMessage("missed", "");

    for (String path : List.of("/portal/messages", endpointPath)) {
      assertThat(tenantClient.readPage(path)).contains(tenant.messageId(), retryingId, missedId);
      assertThat(tenantClient.readPage(path + "?state=failed"))
          .contains(missedId, "The endpoint was disabled when the message came")
          .doesNotContain(tenant.messageId());
      assertThat(tenantClient.readPage(path + "?state=delivered"))
          .contains(tenant.messageId())
          .doesNotContain(missedId);
      assertThat(tenantClient.get(path + "?state=unknown").getStatus()).isEqualTo(400);
    }
  }

  @Test
  void attemptsRetainUrlAfterEndpointIsEditedOrDeleted() {
    String messagePath = PageUrls.forMessage(tenant.messageId());
    String attemptText = "To " + receiver.getUrl() + "/acme,";

    patchEndpoint("{\"url\":\"%s/moved\"}".formatted(receiver.getUrl()));
    assertThat(tenantClient.readPage(messagePath)).contains(attemptText);

    tenantClient.postWithCsrfToken(PORTAL, endpointPath + "/delete", "");
    assertThat(tenantClient.readPage(messagePath))
        .contains(attemptText, "A deleted endpoint")
        .doesNotContain("None yet", ">Resend<");
  }

  @Test
  void outdatedEditFormConflictsAndShowsCurrentSettings() {
    String editPath = endpointPath + "/edit";
    String form = tenantClient.readHiddenFields(editPath, editPath);
    String movedUrl = receiver.getUrl() + "/moved";
    patchEndpoint("{\"url\":\"%s\"}".formatted(movedUrl));

    GatewayClient.Response response =
        tenantClient.post(
            editPath, form + "&description=my+note&url=" + receiver.getUrl() + "/acme");

    assertThat(response.getStatus()).isEqualTo(409);
    assertThat(response.getText())
        .contains("has changed since", "name=\"url\" value=\"" + movedUrl + "\"", "my note");
    assertThat(tenantClient.readPage(endpointPath)).contains(movedUrl).doesNotContain("my note");
  }

  @Test
  void uneditedDescriptionKeepsItsLineBreaks() {
    patchEndpoint("{\"description\":\"first\\nsecond\"}");
    String editPath = endpointPath + "/edit";
    String form = tenantClient.readHiddenFields(editPath, editPath);

    tenantClient.post(
        editPath, form + "&description=firstsecond&url=" + receiver.getUrl() + "/moved");

    var endpoint = callSendingApi("PATCH", "/app/acme/endpoint/" + tenant.endpointId(), "{}");
    assertThat(endpoint.path("url").asString()).isEqualTo(receiver.getUrl() + "/moved");
    assertThat(endpoint.path("description").asString()).isEqualTo("first\nsecond");
  }

  @Test
  void deadLetterThatBlocksOrderingKeyIsShown() {
    restartServer(
        TestConfig.createYaml(receiver)
            + "outbound:\n  allow-networks: [127.0.0.1/32]\n  retry: [1ms]\n");
    tenantClient = signInTenant(tenant);
    receiver.respondWith(500, "");
    String deadId = publishMessage("created", ",\"orderingKey\":\"order-1\"");
    client.awaitDeliveries("dead", 1);
    String heldId = publishMessage("cancelled", ",\"orderingKey\":\"order-1\"");
    client.awaitDeliveries("held", 1);

    assertThat(tenantClient.readPage(endpointPath))
        .contains("A failed message blocks its ordering key");
    assertThat(tenantClient.readPage(PageUrls.forMessage(deadId)))
        .contains("Blocks later messages");
    assertThat(tenantClient.readPage(PageUrls.forMessage(heldId)))
        .contains("Waits for <a href=\"" + PageUrls.forMessage(deadId));
  }

  @Test
  void readOnlyLinkHidesUrlQueryAndUnsentMessageOfFeatureFlaggedType() {
    postSendingApi("/event-type", "{\"name\":\"open\",\"description\":\"\"}");
    postSendingApi(
        "/event-type", "{\"name\":\"beta\",\"description\":\"\",\"featureFlags\":[\"beta\"]}");
    patchEndpoint(
        "{\"url\":\"%s?token=hunter2\",\"filterTypes\":[\"open\"]}".formatted(receiver.getUrl()));
    receiver.respondWith(200, "Accepted /hook?token=hunter2");
    String sentId = publishMessage("open", "");
    String flaggedId = publishMessage("beta", "");
    client.awaitDeliveries("delivered", 2);
    String token =
        postSendingApi("/auth/app-portal-access/acme", "{\"readOnly\":true}")
            .path("token")
            .asString();
    CookieHttpClient readOnlyClient = CookieHttpClient.signIn(client.url(), PORTAL, token);

    assertThat(List.of(PORTAL.getHomePath(), endpointPath, PageUrls.forMessage(sentId)))
        .allSatisfy(path ->
            assertThat(readOnlyClient.readPage(path))
                .contains("/hook?…")
                .doesNotContain("hunter2"));
    assertThat(readOnlyClient.get(PageUrls.forMessage(flaggedId)).getStatus()).isEqualTo(404);
    assertThat(readOnlyClient.get("/portal/messages?q=" + flaggedId).getStatus()).isEqualTo(404);
    assertThat(readOnlyClient.readPage("/portal/messages"))
        .contains(sentId)
        .doesNotContain(flaggedId);
  }
}
