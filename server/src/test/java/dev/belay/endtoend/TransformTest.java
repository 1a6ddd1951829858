package dev.belay.endtoend;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import dev.belay.testing.FakeProxy;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransformTest extends ServerTestBase {
  private static final String SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

  /** Sends an event whose type is a URL to that URL. */
  private static final String REDIRECTING_TRANSFORM =
      "transform: {code: \"function handler(w) { if (w.eventType.startsWith('http')) w.url = w.eventType; return w; }\"}";

  private void sendEvent(String id, String type) {
    client.sendWebhook(GatewayClient.createStripeEvent(id, type)).assertOkAndParseJson();
  }

  @Test
  void changedBodyHasOnlyBelaysSignatureAndScriptFileIsReloaded() throws Exception {
    Path script =
        Files.writeString(
            serverDirectory.resolve("a.js"),
            "function handler(w) { w.headers['X-Team'] = 'two'; return w; }");
    restartServer(
        TestConfig.createYaml(
            receiver,
            "secret: " + SECRET,
            "headers: {X-Team: one}",
            "transform: {remove: [/data/object/name], file: a.js}"));
    String eventId = client.ingestEvent("evt_1");
    client.sendWebhook("{\"id\":\"evt_2\"}").assertOkAndParseJson();
    client.awaitDeliveries("delivered", 2);

    for (RecordingHttpServer.RecordedRequest request : receiver.getRequests()) {
      new Webhook(SECRET)
          .verify(request.getText(), HttpHeaders.of(request.headers(), (_, _) -> true));
      assertThat(request.getText()).doesNotContain("Zoë");
      assertThat(request.headers().get("X-Team")).containsExactly("two");
      assertThat(request.headers().containsKey("Stripe-Signature"))
          .isEqualTo(!request.getBelayId().equals(eventId));
      assertThat(request.headers().containsKey("belay-verified")).isFalse();
    }
    assertThat(client.get("/events/" + eventId + "/body").getText()).contains("Zoë");

    Files.writeString(script, "function handler(w) { w.payload = {reloaded: true}; return w; }");
    waitUntilAsserted(() -> {
      client.ingestEvent("evt_" + UUID.randomUUID());
      assertThat(receiver.getRequests().getLast().getText()).isEqualTo("{\"reloaded\":true}");
    });
  }

  @Test
  void storedResponseHasNoSecretThatScriptPutInTheBody() {
    restartServer(
        TestConfig.createYaml(
            receiver,
            "transform: {env: {KEY: sk_live_4242}, code: \"function handler(w) { w.payload = {key: w.env.KEY}; return w; }\"}"));
    receiver.respondWith(422, "unknown key sk_live_4242");
    String eventId = client.ingestEvent("evt_1");
    client.awaitDeliveries("dead", 1);

    assertThat(receiver.getRequests().getFirst().getText()).contains("sk_live_4242");
    assertThat(client.get("/events/" + eventId).parseJson().at("/attempts/0/reply").asString())
        .isEqualTo("unknown key [redacted]");
  }

  @Test
  void otherOriginNeedsAllowedAddressAndGetsNoCredentials() {
    try (var otherReceiver = new RecordingHttpServer()) {
      String yaml =
          TestConfig.createYaml(
              receiver,
              "secret: " + SECRET,
              "headers: {Authorization: Bearer abc}",
              REDIRECTING_TRANSFORM);
      restartServer(yaml);
      sendEvent("evt_1", otherReceiver.getUrl());
      assertThat(client.awaitDeliveries("dead", 1).toString())
          .contains("outbound.allow-networks does not list");
      assertThat(otherReceiver.getRequests()).isEmpty();

      restartServer(yaml + "outbound: {allow-networks: [127.0.0.1/32]}\n");
      sendEvent("evt_2", otherReceiver.getUrl());
      sendEvent("evt_3", receiver.getUrl() + "/same-origin");
      client.awaitDeliveries("delivered", 2);
      List<String> credentialNames =
          List.of("Authorization", "webhook-signature", "Stripe-Signature");
      assertThat(credentialNames)
          .noneMatch(otherReceiver.getRequests().getFirst().headers()::containsKey)
          .allMatch(receiver.getRequests().getFirst().headers()::containsKey);
    }
  }

  @Test
  void failuresOfOtherOriginDoNotOpenTheBreaker() {
    try (var otherReceiver = new RecordingHttpServer()) {
      otherReceiver.respondWith(503, "");
      restartServer(
          TestConfig.createYaml(receiver, "retry: []", REDIRECTING_TRANSFORM)
              + "outbound: {allow-networks: [127.0.0.1/32]}\n");
      IntStream.range(0, 30).forEach(index -> sendEvent("evt_" + index, otherReceiver.getUrl()));

      // An open breaker would keep the deliveries after the 20th pending.
      client.awaitDeliveries("dead", 30);
      sendEvent("evt_own", "charge.succeeded");
      client.awaitDeliveries("delivered", 1);
    }
  }

  @Test
  void proxyOutageConsumesNoRetryOfOtherOrigin() throws IOException {
    try (var otherReceiver = new RecordingHttpServer();
        var proxy = new FakeProxy("user", "password")) {
      proxy.rejectWith(407);
      restartServer(
          TestConfig.createYaml(
                  receiver, "retry: []", "proxy: " + proxy.getUrl(), REDIRECTING_TRANSFORM)
              + "outbound: {allow-networks: [127.0.0.1/32]}\n");
      sendEvent("evt_1", otherReceiver.getUrl());

      Polling.waitUntilAsserted(() ->
          assertThat(client.listDeliveries("pending").findPath("attempts").asInt(0))
              .isGreaterThan(1));
    }
  }
}
