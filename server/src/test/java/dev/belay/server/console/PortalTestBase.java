package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.server.web.WebApp;
import tools.jackson.databind.JsonNode;

/**
 * Adds helpers that create tenants through the sending API, and that sign in to the console and the
 * portal.
 */
public abstract class PortalTestBase extends ServerTestBase {

  public record TestTenant(String endpointId, String messageId, String portalUrl, String token) {}

  protected void restartWithLoopbackAllowed() {
    restartServer(
        TestConfig.createYaml(receiver) + "outbound:\n  allow-networks: [127.0.0.1/32]\n");
  }

  /**
   * Like {@link #restartWithLoopbackAllowed}, on a new PostgreSQL database that other nodes can
   * join.
   */
  void restartOnPostgres(String... destinationSettings) {
    restartServer(
        TestConfig.createYaml(receiver, destinationSettings)
            + "outbound:\n  allow-networks: [127.0.0.1/32]\n"
            + (usesPostgres() ? "" : createPostgresYaml()));
  }

  CookieHttpClient signInOperator() {
    return CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, TestConfig.ADMIN_TOKEN);
  }

  protected CookieHttpClient signInTenant(TestTenant tenant) {
    return CookieHttpClient.signIn(client.url(), WebApp.PORTAL, tenant.token());
  }

  /**
   * Creates a tenant with one endpoint, one message and a portal link. The endpoint's URL and the
   * message contain {@code name}.
   */
  protected TestTenant createTenant(String name, String portalAccessJson) {
    postSendingApi("/app", "{\"name\":\"%1$s Ltd\",\"uid\":\"%1$s\"}".formatted(name));
    JsonNode endpoint =
        postSendingApi(
            "/app/" + name + "/endpoint", "{\"url\":\"%s/%s\"}".formatted(receiver.getUrl(), name));
    JsonNode message =
        postSendingApi(
            "/app/" + name + "/msg",
            "{\"eventType\":\"%1$s.paid\",\"payload\":{\"for\":\"%1$s\"}}".formatted(name));
    JsonNode link = postSendingApi("/auth/app-portal-access/" + name, portalAccessJson);
    return new TestTenant(
        endpoint.path("id").asString(),
        message.path("id").asString(),
        link.path("url").asString(),
        link.path("token").asString());
  }

  /** Creates {@code invoice.paid}, which has a schema, and the deprecated {@code invoice.sent}. */
  protected void createInvoiceTypes() {
    postSendingApi(
        "/event-type",
        """
        {"name": "invoice.paid", "description": "An invoice was <paid> in full.", "groupName": "Billing",
         "schemas": {"1": {"type": "object", "required": ["id"],
           "properties": {"id": {"type": "string", "description": "The invoice’s ID"},
             "total": {"type": "number"},
             "lines": {"type": "array", "items": {"properties": {"amount": {"type": "integer"}}}}},
           "examples": [{"id": "in_1", "total": 42.5, "lines": [{"amount": 4250}]}]}}}
        """);
    postSendingApi(
        "/event-type",
        """
        {"name": "invoice.sent", "description": "An invoice was emailed.", "groupName": "Billing", "deprecated": true}
        """);
  }

  protected JsonNode postSendingApi(String path, String body) {
    return callSendingApi("POST", path, body);
  }

  protected JsonNode callSendingApi(String method, String path, String body) {
    GatewayClient.Response response =
        GatewayClient.sendRequest(
            method,
            client.adminUrl() + "/api/v1" + path,
            body,
            "Authorization",
            "Bearer " + TestConfig.ADMIN_TOKEN,
            "Content-Type",
            "application/json");
    assertThat(response.getStatus()).as(response.getText()).isBetween(200, 204);
    return response.parseJson();
  }
}
