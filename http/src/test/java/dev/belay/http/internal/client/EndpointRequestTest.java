package dev.belay.http.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.belay.http.RawHttpSocket;
import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.StandardWebhooksSigner.ExpiringKey;
import dev.belay.internal.signing.SigningKey;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.MessageIds;
import dev.belay.model.Payload;
import dev.belay.model.QueueId;
import dev.belay.spi.Destination;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the requests that a tenant's endpoint receives. */
class EndpointRequestTest extends TransportTestBase {
  private static final String BODY = "{\"total\":1.10,\"name\":\"Zoë\"}";

  private final String currentSecret = SigningKey.generateKeyText(SigningKey.Kind.HMAC);
  private final String previousSecret = SigningKey.generateKeyText(SigningKey.Kind.HMAC);

  private RawHttpSocket.RawMessage deliver(
      String headerStyle, Headers customHeaders, Instant previousSecretExpiry) throws Exception {
    var keys =
        List.of(
            new ExpiringKey(SigningKey.parse(currentSecret).orElseThrow(), null),
            new ExpiringKey(SigningKey.parse(previousSecret).orElseThrow(), previousSecretExpiry));
    OutboundConfig outbound = createOutboundConfig(", headers: " + headerStyle, "127.0.0.1");
    Destination destination =
        outbound.createDestination(
            QueueId.ofEndpoint("acme", "a"),
            new EndpointTarget(
                HttpUrl.parse(getReceiverUrl()),
                customHeaders,
                keys,
                outbound.createOperatorSettings()),
            null);
    byte[] body = BODY.getBytes(UTF_8);

    var message =
        new Message(
            DELIVERY_ID,
            createEvent(
                "order.paid",
                "o1",
                new Payload(
                    "POST",
                    null,
                    Headers.of("X-Stored", "internal", "Content-Type", "application/json"),
                    body)),
            2,
            1,
            false);
    var attempt = transport.send(destination, signMessage(destination, message));
    RawHttpSocket socket = acceptConnection();
    RawHttpSocket.RawMessage request = socket.readMessage();
    socket.write("HTTP/1.1 204 No Content\nConnection: close\n\n");
    assertAccepted(attempt);
    return request;
  }

  private static void verifySignature(String secret, RawHttpSocket.RawMessage request)
      throws Exception {
    var headers = new HashMap<String, List<String>>();
    request.headers().forEach((name, value) -> headers.put(name, List.of(value)));
    new Webhook(secret).verify(new String(request.body(), UTF_8), headers);
  }

  private static List<String> listHeaderNames(RawHttpSocket.RawMessage request) {
    var names = new ArrayList<String>();
    request.headers().forEach((name, _) -> names.add(name));
    return names;
  }

  @Test
  void referenceLibraryAcceptsBothKeysUntilPreviousKeyExpires() throws Exception {
    RawHttpSocket.RawMessage requestBeforeExpiry =
        deliver("standard", Headers.NONE, clock.instant().plusSeconds(1));
    verifySignature(currentSecret, requestBeforeExpiry);
    verifySignature(previousSecret, requestBeforeExpiry);
    assertThat(requestBeforeExpiry.getHeader("webhook-id"))
        .isEqualTo(MessageIds.format(DELIVERY_ID.event()))
        .matches("msg_\\w{27}");

    RawHttpSocket.RawMessage requestAfterExpiry =
        deliver("standard", Headers.NONE, clock.instant());
    verifySignature(currentSecret, requestAfterExpiry);
    assertThatThrownBy(() -> verifySignature(previousSecret, requestAfterExpiry))
        .isInstanceOf(WebhookVerificationException.class);
  }

  @Test
  void signatureHeadersUseConfiguredNames() throws Exception {
    assertThat(listHeaderNames(deliver("svix", Headers.NONE, Instant.EPOCH)))
        .contains("svix-id", "svix-timestamp", "svix-signature")
        .noneMatch(name -> name.startsWith("webhook-"));
    RawHttpSocket.RawMessage request = deliver("both", Headers.NONE, Instant.EPOCH);
    verifySignature(currentSecret, request);
    for (String suffix : List.of("id", "timestamp", "signature")) {
      assertThat(request.getHeader("svix-" + suffix))
          .isEqualTo(request.getHeader("webhook-" + suffix));
    }
  }

  @Test
  void customHeadersCannotOverrideReservedOnesAndInternalHeadersAreOmitted() throws Exception {
    Headers customHeaders = Headers.of("X-Token", "a\r\nwebhook-id: forged", "bad name", "x");
    for (String name :
        List.of(
            "Host",
            "Content-Length",
            "Transfer-Encoding",
            "Webhook-Id",
            "webhook_signature",
            "svix-id",
            "belay-id")) {
      assertThat(EndpointTarget.findHeaderError(name, "7")).isPresent();
      customHeaders = customHeaders.with(name, "7");
    }
    // These two reach a request only from a script.
    assertThat(List.of("Content-Type", "User-Agent"))
        .allMatch(name -> EndpointTarget.findHeaderError(name, "7").isPresent());
    RawHttpSocket.RawMessage request = deliver("standard", customHeaders, Instant.EPOCH);
    verifySignature(currentSecret, request);
    assertThat(listHeaderNames(request))
        .containsExactlyInAnyOrder(
            "Host",
            "X-Token",
            "User-Agent",
            "Content-Type",
            "Content-Length",
            "webhook-id",
            "webhook-timestamp",
            "webhook-signature");
    request.headers().forEach((_, value) -> assertThat(value).isNotEqualTo("7"));
  }
}
