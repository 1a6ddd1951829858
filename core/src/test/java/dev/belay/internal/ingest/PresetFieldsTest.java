package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.request.JsonPointerTrie;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import dev.belay.model.Request;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PresetFieldsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shopify | 1001 | {"id":1001}
          shopify | 1001 | {"order_edit":{"id":5,"order_id":1001}}
          shopify | 1001 | {"id":9,"order_id":1001}
          shopify | 1001 | {"id":9,"order":{"id":1001}}
          shopify | 7 | {"inventory_item_id":7,"location_id":8}
          shopify | gid://shopify/AppSubscription/1 | {"app_subscription":{"admin_graphql_api_id":"gid://shopify/AppSubscription/1"}}
          slack | C1 | {"event":{"type":"reaction_added","item":{"channel":"C1"}}}
          slack | C1 | {"event":{"type":"channel_rename","channel":{"id":"C1"}}}
          slack | C1 | {"event":{"type":"pin_added","channel_id":"C1"}}
          slack | C1 | payload={"type":"block_actions","channel":{"id":"C1"}}
          bitbucket | 84 | {"pullRequest":{"toRef":{"repository":{"id":84}}}}
          paypal | PP-D-1 | {"resource":{"dispute_id":"PP-D-1"}}
          adyen | M5 | {"data":{"storedPaymentMethodId":"M5"}}
          adyen | PI1 | {"data":{"paymentInstrument":{"id":"PI1"}}}
          twilio | CH1 | EventType=onMessageAdded&ConversationSid=CH1&MessageSid=IM1
          """)
  void presetSelectsOrderingKey(String provider, String expected, String body) {
    IngestFixture fixture = IngestFixture.of("secret: ABCD, provider: " + provider);
    byte[] bytes = body.getBytes(UTF_8);
    var event =
        new Event(
            "in",
            null,
            null,
            null,
            null,
            fixture.now,
            null,
            null,
            new Payload(
                "POST",
                null,
                provider.equals("adyen") ? Headers.of("HmacSignature", "x") : Headers.NONE,
                bytes));
    assertThat(fixture.ingestService.reroute(event).event().key()).isEqualTo(expected);
  }

  @Test
  void shopifyKeyIsScopedToShopUnlessConfigured() {
    IngestFixture fixture = IngestFixture.of("provider: shopify, secret: s");
    String body = "{\"id\":9,\"order_id\":1001}";
    fixture.sendRequest(fixture.createSignedRequest(body));
    fixture.sendRequest(
        withHeader(fixture.createSignedRequest(body), "X-Shopify-Topic", "draft_orders/update"));
    fixture
        .configureSource("provider: shopify, secret: s, key: /id")
        .sendRequest(fixture.createSignedRequest(body));
    assertThat(fixture.storedEvents)
        .extracting(incomingEvent -> incomingEvent.event().key())
        .containsExactly("example.myshopify.com:1001", "example.myshopify.com:9", "9");
  }

  @ParameterizedTest
  @CsvSource({"SmsStatus=received, received", "EventType=onMessageAdded, onMessageAdded"})
  void twilioPresetSelectsEventType(String body, String expected) {
    IngestFixture fixture = IngestFixture.of("provider: twilio, secret: s");
    fixture.sendRequest(fixture.createSignedRequest(body));
    assertThat(fixture.getLastEvent().type()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"linear, 8", "slack, 25", "hubspot, 25", "twitch, 25"})
  void retryWithOriginalTimestampIsAcceptedWithinTolerance(String provider, int toleranceHours) {
    IngestFixture fixture = IngestFixture.of("secret: s, provider: " + provider);
    Request request = fixture.createSignedRequest(null);
    fixture.now = fixture.now.plus(Duration.ofHours(toleranceHours));
    assertThat(fixture.sendRequest(request).status()).isEqualTo(200);
    assertThat(IngestFixture.getBodyText(fixture.sendRequest(request)))
        .contains("\"duplicate\":true");
    fixture.now = fixture.now.plusSeconds(1);
    assertThat(fixture.sendRequest(request).status()).isEqualTo(401);
  }

  @Test
  void slackInteractionHasFiveMinuteTolerance() {
    IngestFixture fixture = IngestFixture.of("provider: slack, secret: s");
    Request request = fixture.createSignedRequest("payload={\"type\":\"view_closed\"}");
    fixture.now = fixture.now.plusSeconds(301);
    assertThat(fixture.sendRequest(request).status()).isEqualTo(401);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cloudevents", "azure-event-grid"})
  void cloudEventsHandshakeNeedsNoToken(String provider) {
    IngestFixture fixture = IngestFixture.of("secret: s, provider: " + provider);
    Headers originHeaders = Headers.of("WebHook-Request-Origin", "sender.test");
    assertThat(
            fixture
                .sendRequest(new Request("OPTIONS", null, originHeaders, new byte[0], null))
                .headers()
                .getFirst("WebHook-Allowed-Origin"))
        .isEqualTo("sender.test");
    assertThat(fixture.sendRequest(Request.post(originHeaders, new byte[0])).status())
        .isEqualTo(401);
    assertThat(fixture.storedEvents).isEmpty();
  }

  @Test
  void sendGridEventWithoutIdIsDeduplicatedByContent() {
    IngestFixture fixture = IngestFixture.of("provider: sendgrid, algorithm: none, timestamp: off");
    fixture.sendRequest(createPost("[{\"email\":\"a\"},{\"email\":\"b\"},{\"email\":\"a\"}]"));
    assertThat(fixture.getStoredBodies())
        .containsExactly("[{\"email\":\"a\"}]", "[{\"email\":\"b\"}]");
  }

  @ParameterizedTest
  @CsvSource({
    "sns.eusc-de-east-1.amazonaws.eu, true",
    "sns.eu-west-1.amazonaws.com, true",
    "sns.eu-west-1.amazonaws.eu, false",
    "sns.eusc-de-east-1.amazonaws.eu.example.test, false"
  })
  void snsCertificateUrlMayBeInEuropeanSovereignCloud(String host, boolean expected) {
    SourceDefinition source = IngestFixture.of("provider: aws-sns, topics: [a]").source;
    String url = "https://" + host + "/SimpleNotificationService-a1.pem";
    Request request = createPost("{\"SigningCertURL\":\"" + url + "\"}");
    var parsedRequest =
        new ParsedRequest(
            request, request.body(), new JsonPointerTrie(source.streamLocations()), null);
    assertThat(source.certificateUrlSelector().findAllowedUrl(parsedRequest))
        .isEqualTo(expected ? url : null);
  }

  @ParameterizedTest
  @CsvSource({
    "github, 10, false, false",
    "slack, 3, true, false",
    "twilio, 15, false, true",
    "meta, 3, true, true"
  })
  void presetDefinesSenderBehavior(
      String provider, int timeoutSeconds, boolean retries, boolean personalKey) {
    SourceDefinition source = IngestFixture.of("secret: s, provider: " + provider).source;
    assertThat(source.sender())
        .isEqualTo(new SourceDefinition.Sender(Duration.ofSeconds(timeoutSeconds), retries));
    assertThat(source.personalKey()).isEqualTo(personalKey);
  }
}
