package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import dev.belay.harness.RecordingHttpServer.RecordedRequest;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EndpointTransformationTest extends SendingApiTestBase {
  private static final String TRANSFORMATION = "/app/acme/endpoint/main/transformation";

  @Test
  void scriptRewritesTheSignedRequestWithinTheAddressPolicy() throws Exception {
    startServer();
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(
        204, "PUT", "/app/acme/endpoint/main/headers", "{'headers':{'X-Api-Key':'canary'}}");
    String code =
        """
        function handler(webhook) {
          console.log("saw", webhook.eventType);
          webhook.cancel = webhook.payload.cancel === true;
          webhook.url = webhook.payload.url ?? webhook.url + "/" + webhook.env.team;
          webhook.method = "PUT";
          webhook.headers = {"Content-Type": "text/xml"};
          webhook.payload = `<n>${webhook.payload.n}</n>`;
          return webhook;
        }
        """;
    sendAndAssertStatus(
        204, "PATCH", TRANSFORMATION, toJson("code", code, "variables", Map.of("team", "red")));
    publishMessage("acme", "{'n':0}");
    assertThat(awaitAcceptedRequests(1).getFirst().getText())
        .as("before it is enabled")
        .isEqualTo("{\"n\":0}");
    sendAndAssertStatus(204, "PATCH", TRANSFORMATION, "{'enabled':true}");

    publishMessage("acme", "{'n':1}");
    RecordedRequest request = awaitAcceptedRequests(2).getLast();
    assertThat(
            List.of(
                request.method(),
                request.uri().getPath(),
                request.getText(),
                request.getHeader("X-Api-Key")))
        .containsExactly("PUT", "/hook/red", "<n>1</n>", "canary");
    assertThat(request.headers().get("Content-Type")).containsExactly("text/xml");
    var verifier = new Webhook(getJson("/app/acme/endpoint/main/secret").path("key").asString());
    verifier.verify(request.getText(), HttpHeaders.of(request.headers(), (_, _) -> true));

    String redirectedId =
        publishMessage("acme", toJson("n", 2, "url", operationalEventReceiver.getUrl()));
    assertThat(awaitListOfSize("/app/acme/attempt/msg/" + redirectedId, 1).at("/0/url").asString())
        .isEqualTo(operationalEventReceiver.getUrl());
    RecordedRequest redirected = operationalEventReceiver.getRequests().getFirst();
    assertThat(redirected.getHeader("X-Api-Key")).isNull();
    verifier.verify(redirected.getText(), HttpHeaders.of(redirected.headers(), (_, _) -> true));

    String cancelledId = publishMessage("acme", "{'cancel':true}");
    assertThat(getId(awaitListOfSize("/app/acme/endpoint/main/msg?status=4", 1).get(0)))
        .isEqualTo(cancelledId);
    String blockedId = publishMessage("acme", "{'url':'http://127.0.0.2:9/'}");
    assertThat(
            awaitListOfSize("/app/acme/attempt/msg/" + blockedId, 1).at("/0/response").asString())
        .contains("outbound.allow-networks");
    assertThat(receiver.getRequests()).hasSize(2);

    assertThat(
            sendAndAssertStatus(
                200,
                "POST",
                TRANSFORMATION + "/simulate",
                toJson("code", code, "eventType", "t", "payload", Map.of("n", 5))))
        .hasToString(
            toJson(
                "url",
                receiver.getUrl() + "/red",
                "method",
                "PUT",
                "headers",
                Map.of("Content-Type", "text/xml"),
                "payload",
                "<n>5</n>",
                "cancel",
                false,
                "console",
                List.of("saw t")));
    assertInvalidField(
        "code",
        "POST",
        TRANSFORMATION + "/simulate",
        toJson("code", "function handler(w) { throw 1; }", "eventType", "t", "payload", Map.of()));
    assertInvalidField("code", "PATCH", TRANSFORMATION, toJson("code", "function other() {}"));
    assertInvalidField("code", "PATCH", TRANSFORMATION, toJson("code", " ".repeat(51_200) + code));
    assertThat(getJson(TRANSFORMATION).path("code").asString()).isEqualTo(code);
    sendAndAssertStatus(204, "PATCH", TRANSFORMATION, "{'code':null}");
    publishMessage("acme", "{'n':3}");
    assertThat(awaitAcceptedRequests(3).getLast().getText()).isEqualTo("{\"n\":3}");
  }

  @Test
  void tenantsShareNoStateAndEndlessScriptEndsAsDeadLetter() {
    startServer("concurrency: 128");
    String code =
        """
        function handler(webhook) {
          while (webhook.payload.loops) {}
          const earlier = globalThis.saved ?? Object.prototype.saved ?? "nothing";
          globalThis.saved = Object.prototype.saved = webhook.env.name;
          webhook.payload = [webhook.env.name, earlier];
          return webhook;
        }
        """;
    for (String tenant : List.of("acme", "other")) {
      createTenantWithEndpoint(tenant);
      sendAndAssertStatus(
          204,
          "PATCH",
          "/app/" + tenant + "/endpoint/main/transformation",
          toJson("code", code, "enabled", true, "variables", Map.of("name", tenant)));
    }

    String endlessId = publishMessage("acme", "{'loops':true}");
    // More than may wait for one tenant's scripts, so some are deferred.
    for (int index = 0; index < 70; index++) {
      publishMessage("acme", "{}");
    }
    publishMessage("other", "{}");

    assertThat(awaitAcceptedRequests(71))
        .extracting(RecordedRequest::getText)
        .containsOnly("[\"acme\",\"nothing\"]", "[\"other\",\"nothing\"]");
    assertThat(
            awaitListOfSize("/app/acme/attempt/msg/" + endlessId, 1).at("/0/response").asString())
        .contains("CPU time limit");
  }

  @Test
  void httpsOnlyAppliesToEveryNewUrlOfTenant() {
    startServer();
    createTenantWithEndpoint("acme");
    startServer("https-only: true");

    assertInvalidField(
        "url", "POST", "/app/acme/endpoint", "{'url':'%s'}".formatted(receiver.getUrl()));
    assertInvalidField(
        "tokenUrl",
        "PUT",
        "/app/acme/endpoint/main/oauth",
        toJson(
            "grantType",
            "clientCredentials",
            "authMethod",
            "clientSecretBasic",
            "clientId",
            "c",
            "clientSecret",
            "s",
            "tokenUrl",
            receiver.getUrl()));
    sendAndAssertStatus(
        204,
        "PATCH",
        TRANSFORMATION,
        toJson(
            "enabled",
            true,
            "code",
            "function handler(w) { w.url = w.payload.url ?? w.url; return w; }"));
    String messageId = publishMessage("acme", toJson("url", operationalEventReceiver.getUrl()));
    assertThat(
            awaitListOfSize("/app/acme/attempt/msg/" + messageId, 1).at("/0/response").asString())
        .contains("must use https");
    publishMessage("acme", "{}");
    assertThat(awaitAcceptedRequests(1).getFirst().getText()).isEqualTo("{}");
  }
}
