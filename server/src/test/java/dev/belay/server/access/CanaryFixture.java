package dev.belay.server.access;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.stripe.net.Webhook;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.model.operations.SearchFilter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A server whose payloads contain markers that start with {@code PAYLOAD_}, and whose secrets
 * contain markers that start with {@code SECRET_}.
 */
final class CanaryFixture implements AutoCloseable {
  static final String SIGNING_SECRET = "whsec_" + encodeBase64("SECRET_signing_0123456789abcdef");

  private static final String CONFIG =
      """
      alerts:
        rules: {destination-unreachable: {for: 1s}}
      sources:
        orders:
          provider: hmac
          algorithm: token
          encoding: text
          signature: header:X-Shared
          secret: SECRET_sourceToken_0123
          keep-headers: [X-Shared, Authorization]
          forward-path: true
          type: /type
          key: /key
          to: [rejecting, throwing, failing-filter, skipping, versioned, offline, queue]
        checked: {provider: none, schema: schema.json, to: [versioned]}
        timed:
          provider: hmac
          secret: SECRET_hmacKey_0123456
          signature: header:X-Signature
          timestamp: header:X-Time
          signed: "{timestamp}.{body}"
        payments:
          provider: stripe
          secret: whsec_SECRET_stripe0123456789
          reconcile: {api-key: sk_test_SECRET_apiKey, endpoint: we_1, api-url: "ORIGIN"}
      destinations:
        rejecting:
          url: ORIGIN/hook/SECRET_urlPath?token=SECRET_urlQuery
          secret: SIGNING_KEY
          headers: {X-Custom: SECRET_customHeader}
          ordered: true
          transform:
            env: {PASSWORD: SECRET_scriptEnv}
            code: |
              function handler(webhook) {
                const reversed = [...webhook.env.PASSWORD].reverse().join("");
                webhook.payload = {derived: reversed, headers: webhook.headers};
                return webhook;
              }
        throwing:
          url: ORIGIN/hook
          transform: {code: "function handler(webhook) { throw new Error(webhook.payload.error); }"}
        failing-filter: {url: ORIGIN/hook, filter: "timestamp(body.filter) > timestamp(0)"}
        skipping: {url: ORIGIN/hook, filter: "body[body.field] == 1"}
        versioned: {pull: true, ordered: {version: /version, stale: dead}}
        offline: {url: "OFFLINE_URL"}
        queue: {pull: true}
      """;

  final RecordingHttpServer receiver = new RecordingHttpServer();
  final AccessTestServer server;
  final List<String> eventIds = new ArrayList<>();
  final String messageId;
  final String endpointId;
  final String attemptId;

  /** It is bound but does not listen, so it refuses connections. */
  private final Socket offlineSocket = new Socket();

  CanaryFixture(Path directory) throws IOException, GeneralSecurityException {
    offlineSocket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    receiver.respondWith(422, "{\"error\":{\"message\":\"PAYLOAD_response\"}}");
    String origin = receiver.getUrl().replace("/hook", "");
    Files.writeString(directory.resolve("schema.json"), "{\"additionalProperties\":false}");
    server =
        new AccessTestServer(
            directory,
            CONFIG
                .replace("ORIGIN", origin)
                .replace("SIGNING_KEY", SIGNING_SECRET)
                .replace("OFFLINE_URL", "http://127.0.0.1:" + offlineSocket.getLocalPort()));
    addManagedDefinitions(origin);
    sendInboundRequests();
    consumeEvents();

    post(
        "/api/v1/app",
        "{'name':'Acme','uid':'acme','metadata':{'api_key':'SECRET_tenantMetadata'}}");
    post("/api/v1/event-type", "{'name':'paid','description':''}");
    endpointId =
        post(
                "/api/v1/app/acme/endpoint",
                "{'url':'%s/hook/SECRET_endpointPath?key=SECRET_endpointQuery','secret':'%s','headers':{'X-Custom':'SECRET_endpointHeader'},'metadata':{'token':'SECRET_endpointMetadata','team':'billing'}}"
                    .formatted(
                        origin.replace("//", "//user:SECRET_endpointPassword@"), SIGNING_SECRET))
            .path("id")
            .asString();
    messageId =
        post("/api/v1/app/acme/msg", "{'eventType':'paid','payload':{'card':'PAYLOAD_message'}}")
            .path("id")
            .asString();
    eventIds.add(SearchFilter.parseEventOrMessageId(messageId).orElseThrow().toString());
    attemptId =
        awaitJson("/api/v1/app/acme/attempt/msg/" + messageId, "PAYLOAD_response")
            .at("/data/0/id")
            .asString();

    createTransformationFailure(origin);
    replayDeadLetters();
    post("/admin/v1/sources/payments/reconcile", "{'since':'2h'}");
    awaitJson(
        "/admin/v1/alerts",
        "queue has 2 dead letters, such as: nack: PAYLOAD_nack",
        "PAYLOAD_response",
        "destination-unreachable");
    awaitJson("/admin/v1/monitoring", "PAYLOAD_nack");
  }

  static String encodeBase64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  @Override
  public void close() throws IOException {
    try (receiver;
        offlineSocket) {
      server.close();
    }
  }

  private void addManagedDefinitions(String origin) {
    server.sendAndParse(
        "admin",
        "PUT",
        "/admin/v1/destinations/managed",
        """
        {'url':'%s/hook/SECRET_managedPath?key=SECRET_managedQuery','secret':'%s',
         'headers':{'X-Custom':'SECRET_managedHeader'},
         'transform':{'code':'function handler(webhook) { return webhook; }','env':{'A':'SECRET_managedEnv'}}}
        """
            .formatted(origin.replace("//", "//user:SECRET_managedPassword@"), SIGNING_SECRET));
    server.sendAndParse(
        "admin",
        "PUT",
        "/admin/v1/destinations/oauth",
        """
        {'url':'%1$s/hook','proxy':'%2$s',
         'oauth2':{'token-url':'%1$s/token?key=SECRET_tokenUrl','client-id':'belay','client-secret':'SECRET_client'}}
        """
            .formatted(origin, origin.replace("//", "//user:SECRET_proxyPassword@")));
    server.sendAndParse(
        "admin",
        "PUT",
        "/admin/v1/sources/meta",
        "{'provider':'meta','secret':'SECRET_managedSource','verify-token':'SECRET_verifyToken','to':['managed']}");
    server.sendAndParse("admin", "PUT", "/admin/v1/sources/asana", "{'provider':'asana'}");
  }

  private void sendInboundRequests() throws GeneralSecurityException {
    for (String version : List.of("77002", "77001", "\"PAYLOAD_version\"")) {
      String body =
          """
          {"type":"paid","key":"k","version":%s,"card":"PAYLOAD_body","error":"PAYLOAD_scriptError %d",
           "filter":"PAYLOAD_filterError","field":"PAYLOAD_fieldName"}
          """
              .formatted(version, eventIds.size());
      ingest(
          "orders/PAYLOAD_path?note=PAYLOAD_query",
          body,
          "X-Shared",
          "SECRET_sourceToken_0123",
          "Authorization",
          "Bearer SECRET_keptHeader",
          "X-PAYLOAD_headerName",
          "PAYLOAD_header");
    }
    ingest("checked", "{\"PAYLOAD_schemaViolation\":1}");
    String ingressUrl = server.client.url() + "/in/";
    GatewayClient.sendRequest(
        "POST",
        ingressUrl + "timed",
        "{}",
        "X-Signature",
        Webhook.Util.computeHmacSha256("SECRET_hmacKey_0123456", "PAYLOAD_timestamp.{}"),
        "X-Time",
        "PAYLOAD_timestamp");
    GatewayClient.sendRequest("POST", ingressUrl + "timed", "{}");
    GatewayClient.sendRequest("POST", ingressUrl + "asana", "", "X-Hook-Secret", "SECRET_offered");
    awaitJson("/admin/v1/rejections", "PAYLOAD_timestamp", "SECRET_offered", "missing-signature");
  }

  private void ingest(String path, String body, String... headers) {
    eventIds.add(
        GatewayClient.sendRequest("POST", server.client.url() + "/in/" + path, body, headers)
            .assertOkAndParseJson()
            .path("id")
            .asString());
  }

  private void consumeEvents() {
    for (int index = 0; index < 3; index++) {
      releaseNextDelivery(
          "queue", "nack", ",'permanent':true,'reason':'PAYLOAD_nack %d'".formatted(index));
    }
    // The event between these two is stale.
    releaseNextDelivery("versioned", "ack", "");
    releaseNextDelivery("versioned", "ack", "");
    JsonNode deliveries =
        server.getJson("admin", "/admin/v1/deliveries?state=delivered").path("data");
    for (int index = 0; index < 2; index++) {
      post(
          "/admin/v1/deliveries/" + deliveries.get(index).path("id").asString() + "/outcome",
          "{'outcome':'PAYLOAD_outcome %d'}".formatted(index));
    }
  }

  private void releaseNextDelivery(String destination, String verb, String otherFields) {
    String path = "/admin/v1/destinations/" + destination;
    String receipt =
        post(path + "/pull", "{'limit':1,'wait':'20s'}").at("/data/0/receipt").asString();
    post(path + "/" + verb, "{'receipts':['%s']%s}".formatted(receipt, otherFields));
  }

  /** Copies dead-letter reasons and an outcome into notes and into the filters of actions. */
  private void replayDeadLetters() {
    awaitJson(
        "/admin/v1/deliveries?state=dead",
        "PAYLOAD_scriptError 0",
        "PAYLOAD_scriptError 1",
        "PAYLOAD_scriptError 2");
    post("/admin/v1/replays", "{'destination':'throwing','state':'dead','reason':'try again'}");
    post(
        "/admin/v1/discards",
        "{'state':'dead','cause':'nack: PAYLOAD_nack 0, which is not retried','reason':'obsolete'}");
    post(
        "/admin/v1/replays",
        "{'state':'delivered','outcome':'PAYLOAD_outcome 0','reason':'send again'}");
    awaitJson(
        "/admin/v1/deliveries?state=dead",
        "PAYLOAD_scriptError 0",
        "PAYLOAD_scriptError 1",
        "PAYLOAD_scriptError 2");
  }

  /** The script's error quotes the payload and a variable, and becomes an attempt's error. */
  private void createTransformationFailure(String origin) {
    post("/api/v1/app", "{'name':'Scripted','uid':'scripted'}");
    post("/api/v1/app/scripted/endpoint", "{'uid':'main','url':'%s/hook'}".formatted(origin));
    server.send(
        "admin",
        "PATCH",
        "/api/v1/app/scripted/endpoint/main/transformation",
        "{'enabled':true,'variables':{'key':'SECRET_variable'},'code':'function handler(w) { throw w.payload.card + w.env.key; }'}");
    String id =
        post(
                "/api/v1/app/scripted/msg",
                "{'eventType':'paid','payload':{'card':'PAYLOAD_message'}}")
            .path("id")
            .asString();
    eventIds.add(SearchFilter.parseEventOrMessageId(id).orElseThrow().toString());
    awaitJson("/api/v1/app/scripted/attempt/msg/" + id, "transform:");
  }

  private JsonNode post(String path, String json) {
    return server.sendAndParse("admin", "POST", path, json);
  }

  private JsonNode awaitJson(String path, String... expectedTexts) {
    createConditionFactory()
        .untilAsserted(
            () -> assertThat(server.getJson("admin", path).toString()).contains(expectedTexts));
    return server.getJson("admin", path);
  }
}
