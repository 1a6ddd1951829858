package dev.belay.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jwt.SignedJWT;
import dev.belay.BelayBuilder;
import dev.belay.internal.config.source.ProviderPresets;
import dev.belay.internal.provider.signature.JwsAlgorithm;
import dev.belay.model.Message;
import dev.belay.model.Request;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.text.ParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class SignedRequestsTest {
  /** Valid as text, as hexadecimal and as base64. */
  private static final String SECRET = "0123456789abcdef".repeat(4);

  /** Nothing listens there, so a source that downloads a key rejects the request. */
  private static final String KEY_URL = "http://127.0.0.1:1/keys";

  private static final Map<String, Map<String, Object>> SETTINGS_BY_SOURCE = new HashMap<>();
  private static TestBelay belay;
  private static volatile Message lastMessage;

  @BeforeAll
  static void startBelay() throws GeneralSecurityException {
    for (String preset : ProviderPresets.getNames()) {
      var settings = new HashMap<>(createSettings(preset));
      settings.put("provider", preset);
      SETTINGS_BY_SOURCE.put(preset, settings);
    }
    SETTINGS_BY_SOURCE.put(
        "ed25519",
        Map.of("provider", "standard-webhooks", "secret", "whpk_" + createKey("Ed25519")));
    for (JwsAlgorithm algorithm : JwsAlgorithm.values()) {
      if (!algorithm.isHmac()) {
        SETTINGS_BY_SOURCE.put(
            "jwt-" + algorithm.name().toLowerCase(Locale.ROOT),
            Map.of(
                "provider", "hmac",
                "algorithm", algorithm.getExternalName(),
                "signature", "header:X-Token",
                "audience", "shop",
                "issuer", "provider",
                "jwks-url", KEY_URL));
      }
    }
    belay = TestBelay.start(SignedRequestsTest::configureBuilder);
  }

  private static void configureBuilder(BelayBuilder builder) {
    SETTINGS_BY_SOURCE.forEach((name, settings) ->
        builder.source(name, source -> settings.forEach(source.to("app")::set)));
    builder.handler(
        "app",
        message -> {
          lastMessage = message;
          return null;
        });
  }

  private static Map<String, Object> createSettings(String preset) throws GeneralSecurityException {
    Map<String, Object> certificate = Map.of("url", "header:Certificate-Url", "allow", KEY_URL);
    return switch (preset) {
      case "none" -> Map.of();
      case "discord" ->
          Map.of("secret", "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
      case "sendgrid" -> Map.of("secret", createKey("EC"));
      case "paypal" -> Map.of("secret", SECRET, "certificate", certificate);
      case "aws-sns" ->
          Map.of(
              "topics",
              List.of("arn:aws:sns:us-east-1:123456789012:*"),
              "certificate",
              certificate);
      case "apple-app-store" -> Map.of("claims", Map.of("bundleId", "com.example.app"));
      case "google-pubsub" ->
          Map.of(
              "audience", "shop", "claims", Map.of("email", "a@example.com"), "jwks-url", KEY_URL);
      case "plaid" -> Map.of("secret", SECRET, "client-id", "test", "jwks-url", KEY_URL);
      default -> Map.of("secret", SECRET);
    };
  }

  private static String createKey(String algorithm) throws GeneralSecurityException {
    return Base64.getEncoder()
        .encodeToString(
            KeyPairGenerator.getInstance(algorithm).generateKeyPair().getPublic().getEncoded());
  }

  @AfterAll
  static void closeBelay() {
    belay.close();
  }

  @BeforeEach
  void resetBelay() {
    belay.reset();
  }

  static Stream<String> listSources() {
    return SETTINGS_BY_SOURCE.keySet().stream().sorted();
  }

  @ParameterizedTest
  @MethodSource("listSources")
  void eachSampleIsVerifiedAndHandledAsNewEvent(String source) {
    belay.send(source, TestWebhook.ofSample());
    DeliverySummary first = belay.awaitDelivery("app");
    belay.send(source, TestWebhook.ofSample());
    DeliverySummary second = belay.awaitDelivery("app");

    assertThat(second.source()).isEqualTo(source);
    assertThat(second.state()).isEqualTo(DeliveryState.DELIVERED);
    assertThat(second.eventId()).isNotEqualTo(first.eventId());
  }

  @ParameterizedTest
  @ValueSource(strings = {"stripe", "sendgrid", "discord", "ed25519", "paypal", "aws-sns", "plaid"})
  void bodyThatChangesAfterSigningIsRejected(String source) {
    Request request = belay.createRequest(source, TestWebhook.ofSample());
    assertThat(belay.getBelay().receive(source, request).status()).isBetween(200, 204);
    String body =
        new String(request.body(), UTF_8).replaceFirst("(\"Message\":\")?(test|\"id\":\")", "$0x");

    assertThat(
            belay
                .getBelay()
                .receive(source, Request.post(request.headers(), body.getBytes(UTF_8)))
                .status())
        .isEqualTo(401);
  }

  @Test
  void claimsCarryAppleNotification() throws ParseException {
    belay.send(
        "apple-app-store",
        TestWebhook.ofSample()
            .claims("{\"notificationType\":\"DID_RENEW\",\"data\":{\"status\":1}}"));

    String token = JsonMapper.shared().readTree(lastMessage.text()).get("signedPayload").asString();
    assertThat(lastMessage.event().type()).isEqualTo("DID_RENEW");
    assertThat(SignedJWT.parse(token).getJWTClaimsSet().getJSONObjectClaim("data"))
        .containsEntry("status", 1L)
        .containsEntry("bundleId", "com.example.app");
  }

  @Test
  void bodyTypeAndHeaderReachHandler() {
    belay.send("github", TestWebhook.of("{ \"ref\": \"é\" }").type("push").header("X-Test", "1"));

    assertThat(lastMessage.text()).isEqualTo("{ \"ref\": \"é\" }");
    assertThat(lastMessage.event().type()).isEqualTo("push");
    assertThat(lastMessage.event().payload().headers().getFirst("X-Test")).isEqualTo("1");
  }

  @Test
  void repeatedBodyIsDuplicateUnlessItGetsNewId() {
    var webhook = TestWebhook.of("{\"id\":\"evt_1\",\"type\":\"charge.succeeded\"}");
    belay.send("stripe", webhook);
    DeliverySummary first = belay.awaitDelivery("app");

    belay.send("stripe", webhook);
    assertThat(belay.awaitDelivery("app")).isEqualTo(first);
    belay.send("stripe", webhook.newId());
    assertThat(belay.awaitDelivery("app").eventId()).isNotEqualTo(first.eventId());
  }

  @Test
  void invalidWebhookFailsWithCause() {
    assertThatThrownBy(() -> belay.send("strip", "{}")).hasMessageContaining("\"strip\"");
    assertThatThrownBy(() -> belay.send("stripe", TestWebhook.ofSample().claims("{}")))
        .hasMessageContaining("no JWT");
    assertThatThrownBy(() -> belay.send("aws-sns", "{\"Type\":\"Notification\"}"))
        .hasMessageContaining("MessageId");
    assertThatThrownBy(() -> belay.send("telegram", TestWebhook.ofSample().type("poll")))
        .hasMessageStartingWith("type(...) cannot be set");
    assertThatThrownBy(() -> belay.send("plaid", TestWebhook.ofSample().claims("{")))
        .hasMessageContaining("claims must be a JSON object");
    assertThatThrownBy(() ->
            belay.send(
                "aws-sns",
                "{\"Type\":\"Notification\",\"MessageId\":\"1\",\"Message\":\"\",\"Timestamp\":\"\",\"TopicArn\":\"other\"}"))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("403", "topic-not-allowed");
  }
}
