package dev.belay.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.server.http.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Calls every API route that changes something, and checks what the audit log records. */
class AuditCoverageTest extends ServerTestBase {
  private static final String ENDPOINT = "/api/v1/app/:app/endpoint/:ep";
  private static final String MESSAGE = "/api/v1/app/:app/msg/:msg";

  /**
   * Traffic, and the routes that need a provider, a consumer or a certificate, which their own
   * tests cover.
   */
  private static final String UNCHECKED_ROUTES =
      "GET .*|\\w+ /(console|portal).*|POST .*/(msg|send-example|outcome|pull|ack|nack|seek|commit|simulate|reconcile|logout)|PUT .*/mtls";

  private final Map<String, String> parameters = new HashMap<>(Map.of("app", "acme"));
  private final Set<String> calledRoutes = new HashSet<>();
  private String token;
  private String keyId;
  private long lastEntryId;

  @Test
  void everyChangeAndSensitiveReadNamesItsActor() {
    restartServer(
        TestConfig.createYaml(receiver, "retry: [1h]")
            + "\noutbound: {allow-networks: [127.0.0.1]}\ntrusted-proxies: [127.0.0.1]\n");
    String eventId = createDeadLetters(2).getFirst();
    JsonNode key = client.post("/api-keys", "{\"name\":\"ada\",\"role\":\"admin\"}").parseJson();
    token = key.path("token").asString();
    keyId = key.path("id").asString();
    readNewEntries();

    checkEventRoutes(eventId);
    checkDefinitionRoutes();
    checkTenantRoutes();
    parameters.put(
        "id",
        call("POST /admin/v1/api-keys", "{'name':'b','role':'viewer'}", "api-key.create")
            .path("id")
            .asString());
    call("DELETE /admin/v1/api-keys/:id", "", "api-key.revoke");
    call("DELETE /admin/v1/api-keys/:id", "");
    call("POST /admin/v1/master-key/rotation", "", "master-key.rotate");

    assertThat(server.listRoutes().stream().map(Route::toString))
        .filteredOn(route -> !route.matches(UNCHECKED_ROUTES))
        .isSubsetOf(calledRoutes);
    assertThat(client.get("/audit-log?limit=1000").getText()).doesNotContain("needle", token);
  }

  @Test
  void listsThatQuoteBodiesAreAuditedOncePerActor() {
    restartServer(
        TestConfig.createYaml(receiver, "filter: body.id > 1") + "trusted-proxies: [127.0.0.1]\n");
    client.ingestEvent("evt_needle");
    client.awaitDeliveries("dead", 1);
    JsonNode key = client.post("/api-keys", "{\"name\":\"ada\",\"role\":\"operator\"}").parseJson();
    token = key.path("token").asString();
    keyId = key.path("id").asString();
    readNewEntries();

    call("GET /admin/v1/deliveries?state=delivered", "");
    call("GET /admin/v1/deliveries", "", "body.read");
    call("GET /admin/v1/deliveries?state=dead", "");
    call("GET /admin/v1/dead-letter-causes", "", "body.read");
  }

  private void checkEventRoutes(String eventId) {
    parameters.putAll(Map.of("id", eventId, "name", "shop"));
    call("GET /admin/v1/events", "");
    call("GET /admin/v1/events?contains=needle", "", "body.search");
    call("GET /admin/v1/events/:id", "", "body.read");
    call("GET /admin/v1/events/:id/body", "", "body.read");
    call("GET /admin/v1/export?contains=needle&key=needle", "", "export.read", "body.search");
    call("GET /admin/v1/backup", "", "backup.read");
    call(
        "POST /admin/v1/destinations/:name/preview", "{'event_id':'" + eventId + "'}", "body.read");
    call("GET /admin/v1/export?event_id=:id", "", "export.read");
    assertThat(client.get("/audit-log?target=" + eventId).parseJson().path("data")).hasSize(4);
    call("POST /admin/v1/destinations/:name/pause", "", "destination.pause");
    call("POST /admin/v1/replays", "{'all':true,'dry_run':true}");
    call("POST /admin/v1/replays", "{'contains':'needle','dry_run':true}", "body.search");
    parameters.put(
        "id",
        call("POST /admin/v1/replays", "{'all':true,'reason':'r','rate':'1/h'}", "replay.start")
            .path("id")
            .asString());
    call("POST /admin/v1/actions/:id/cancel", "", "action.cancel");
    call("POST /admin/v1/discards", "{'all':true,'reason':'r'}", "discard.start");
    call("POST /admin/v1/destinations/:name/resume", "", "destination.resume");
    call("POST /admin/v1/destinations/:name/retry", "", "destination.retry");
    call("POST /admin/v1/erasures", "{'source':'stripe','reason':'r'}", "erasure.start");
    parameters.put("name", "stripe");
    call("POST /admin/v1/sources/:name/listen", "{'since':'1h'}", "body.read");
  }

  private void checkDefinitionRoutes() {
    parameters.put("name", "managed");
    String url = "{'url':'" + receiver.getUrl();
    call("PUT /admin/v1/destinations/:name", url + "'}", "destination.create");
    call("PUT /admin/v1/destinations/:name", url + "/needle'}", "destination.update");
    assertThat(
            client
                .get("/audit-log?action=destination.update")
                .parseJson()
                .at("/data/0/detail")
                .asString())
        .isEqualTo("settings: url");
    call("DELETE /admin/v1/destinations/:name", "", "destination.delete");
    call(
        "PUT /admin/v1/sources/:name",
        "{'provider':'stripe','secret':'whsec_needle'}",
        "source.create");
    call("DELETE /admin/v1/sources/:name", "", "source.delete");
  }

  private void checkTenantRoutes() {
    call("POST /api/v1/event-type", "{'name':'managed','description':''}", "event-type.create");
    call("PUT /api/v1/event-type/:name", "{'description':'a'}", "event-type.update");
    call("PATCH /api/v1/event-type/:name", "{'description':'b'}", "event-type.update");
    call("DELETE /api/v1/event-type/:name?expunge=true", "", "event-type.delete");
    call("POST /api/v1/app", "{'name':'a','uid':'acme'}", "tenant.create");
    call("PUT /api/v1/app/:app", "{'name':'b','uid':'acme'}", "tenant.update");
    call("PATCH /api/v1/app/:app", "{'name':'c'}", "tenant.update");
    call("POST /api/v1/auth/app-portal-access/:app", "{}", "portal-link.create");
    String url = "{'url':'" + receiver.getUrl() + "/needle'}";
    parameters.put(
        "ep", call("POST /api/v1/app/:app/endpoint", url, "endpoint.create").path("id").asString());
    call("PUT " + ENDPOINT, url, "endpoint.update");
    call("PATCH " + ENDPOINT, "{'description':'d'}", "endpoint.update");
    call("GET " + ENDPOINT + "/secret", "", "secret.read");
    call("POST " + ENDPOINT + "/secret/rotate", "{}", "endpoint.rotate-secret");
    call("PUT " + ENDPOINT + "/headers", "{'headers':{'a':'needle'}}", "endpoint.update-headers");
    call("PATCH " + ENDPOINT + "/headers", "{'headers':{'b':'c'}}", "endpoint.update-headers");
    parameters.put(
        "msg",
        call("POST /api/v1/app/:app/msg", "{'eventType':'a','eventId':'needle','payload':{}}")
            .path("id")
            .asString());
    client.awaitDeliveries("delivered", 1);
    parameters.put(
        "attempt",
        call("GET /api/v1/app/:app/attempt/msg/:msg", "", "body.read").at("/data/0/id").asString());
    call("GET /api/v1/app/:app/msg/needle", "", "body.read");
    call("GET /api/v1/app/:app/attempt/msg/needle", "", "body.read");
    call("POST " + MESSAGE + "/endpoint/:ep/resend", "", "message.resend");
    call("POST " + ENDPOINT + "/recover", "{'since':'2020-01-01T00:00:00Z'}", "endpoint.recover");
    call(
        "POST " + ENDPOINT + "/replay-missing",
        "{'since':'2020-01-01T00:00:00Z'}",
        "endpoint.replay");
    call(
        "POST " + ENDPOINT + "/bulk-replay", "{'since':'2020-01-01T00:00:00Z'}", "endpoint.replay");
    call("DELETE " + MESSAGE + "/attempt/:attempt/content", "", "response.erase");
    call("DELETE " + MESSAGE + "/content", "", "message.erase");
    call("POST /api/v1/app/:app/msg", "{'eventType':'a','eventId':'second','payload':{}}");
    call("POST /api/v1/app/:app/msg/bulk-expunge", "{'ids':['second']}", "message.erase");
    checkEndpointOptionRoutes();
    call("DELETE " + ENDPOINT, "", "endpoint.delete");
    checkTokenRoutes();
    call("DELETE /api/v1/app/:app", "", "tenant.delete");
    call(
        "POST /api/v1/msg/broadcast",
        "{'eventType':'a','payload':{'a':'needle'}}",
        "message.broadcast");
    call(
        "POST /api/v1/event-type/import/openapi",
        "{'spec':{'webhooks':{'a':{'post':{}}}}}",
        "event-type.create");
    String operationalEndpoint = "/api/v1/operational-webhook/endpoint/:ep";
    parameters.put(
        "ep",
        call("POST /api/v1/operational-webhook/endpoint", url, "endpoint.create")
            .path("id")
            .asString());
    call("PUT " + operationalEndpoint, url, "endpoint.update");
    call("PUT " + operationalEndpoint + "/headers", "{'headers':{}}", "endpoint.update-headers");
    call("POST " + operationalEndpoint + "/secret/rotate", "{}", "endpoint.rotate-secret");
    call("DELETE " + operationalEndpoint, "", "endpoint.delete");
  }

  private void checkEndpointOptionRoutes() {
    call(
        "PATCH " + ENDPOINT + "/transformation",
        "{'variables':{'a':'needle'}}",
        "endpoint.update-transformation");
    call("GET " + ENDPOINT + "/transformation", "", "secret.read");
    call(
        "PUT " + ENDPOINT + "/oauth",
        "{'grantType':'clientCredentials','authMethod':'clientSecretPost','clientId':'a','clientSecret':'needle','tokenUrl':'%s'}"
            .formatted(receiver.getUrl()),
        "endpoint.update-oauth");
    call("DELETE " + ENDPOINT + "/oauth", "", "endpoint.update-oauth");
    call("DELETE " + ENDPOINT + "/mtls", "", "endpoint.update-tls");
    call("PUT " + ENDPOINT + "/ca", "{'cert':null}", "endpoint.update-tls");
  }

  private void checkTokenRoutes() {
    call("POST /api/v1/auth/dashboard-access/:app", "", "portal-link.create");
    call("POST /api/v1/auth/app/:app/expire-all", "{}", "portal-link.revoke");
    String integration = "/api/v1/app/:app/integration/:integ";
    parameters.put(
        "integ",
        call("POST /api/v1/app/:app/integration", "{'name':'a'}", "integration.create")
            .path("id")
            .asString());
    call("PUT " + integration, "{'name':'b'}", "integration.update");
    call("POST " + integration + "/key/rotate", "", "integration.rotate-key");
    call("DELETE " + integration, "", "integration.delete");
    parameters.put(
        "ep",
        call("POST /api/v1/app/:app/endpoint", "{'type':'polling'}", "endpoint.create")
            .path("id")
            .asString());
    call("POST /api/v1/auth/app/:app/poller/:ep/token/rotate", "{}", "endpoint.rotate-token");
    call("GET /api/v1/app/:app/poller/:ep", "", "body.read");
  }

  /** Calls {@code route} through a trusted proxy, and returns its JSON object, if it has one. */
  private JsonNode call(String route, String body, String... expectedActions) {
    calledRoutes.add(route.replaceFirst("\\?.*", ""));
    String[] methodAndPath = route.split(" ", 2);
    String path =
        Pattern.compile(":(\\w+)")
            .matcher(methodAndPath[1])
            .replaceAll(match -> parameters.get(match.group(1)));
    GatewayClient.Response response =
        GatewayClient.sendRequest(
            methodAndPath[0],
            client.adminUrl() + path,
            body.replace('\'', '"'),
            "Authorization",
            "Bearer " + token,
            "X-Forwarded-For",
            "203.0.113.9, 192.0.2.7");
    assertThat(response.getStatus()).as(route + ": " + response.getText()).isBetween(200, 204);
    List<JsonNode> entries = readNewEntries();
    assertThat(entries)
        .as(route)
        .extracting(entry -> entry.path("action").asString())
        .containsExactly(expectedActions);
    assertThat(entries)
        .as(route)
        .allSatisfy(entry ->
            assertThat(List.of("actor", "actor_id", "peer"))
                .map(name -> entry.path(name).asString())
                .containsExactly("key:ada", keyId, "192.0.2.7"));
    return response.getText().startsWith("{") ? response.parseJson() : null;
  }

  private List<JsonNode> readNewEntries() {
    var entries = new ArrayList<JsonNode>();
    for (JsonNode entry : client.get("/audit-log").assertOkAndParseJson().path("data")) {
      // The end of a rotation is recorded in the background.
      if (entry.path("id").asLong() > lastEntryId
          && !entry.path("actor").asString().equals("system")) {
        entries.addFirst(entry);
      }
    }
    lastEntryId = entries.isEmpty() ? lastEntryId : entries.getLast().path("id").asLong();
    return entries;
  }
}
