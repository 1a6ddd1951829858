package dev.belay.http.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.signing.HmacSigningKey;
import dev.belay.model.Headers;
import dev.belay.model.QueueId;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredResponseTest extends TransportTestBase {
  private static final String SIGNING_SECRET = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0";
  private static final Headers HEADERS =
      Headers.of(
          "Authorization", "Bearer tok/en+42", "X-Team", "ours", "Cookie", "sid=abcdefgh; a=1");

  private CompletableFuture<AttemptResult> sendWithSecrets() {
    var target =
        new HttpTarget(
            HttpUrl.parse(getReceiverUrl() + "/catch/1234567/3bq9xzk/?code=q%2Fsecret&v=2"),
            HEADERS,
            List.of(HmacSigningKey.parse(SIGNING_SECRET).orElseThrow()));
    return transport.send(createDestination("shop", target), createMessage(new byte[0]));
  }

  private String respondAndGetStoredText(
      CompletableFuture<AttemptResult> attempt, String statusAndHeaders, String body)
      throws Exception {
    acceptAndRespond(
        "HTTP/1.1 %s\nContent-Length: %d\n\n%s".formatted(statusAndHeaders, body.length(), body));
    return new String(assertResult(attempt, AttemptResult.HttpError.class).responseBody(), UTF_8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "got Bearer tok/en+42. | got [redacted].",
        "bad token tok\\/en+42 | bad token [redacted]",
        "?t=tok%2Fen%2B42 | ?t=[redacted]",
        "Cannot POST /hook/catch/1234567/3bq9xzk/ | Cannot POST /hook[redacted]",
        "no hook 3bq9xzk | no hook [redacted]",
        "code q/secret, v 2, team ours | code [redacted], v 2, team ours",
        "session abcdefgh | session [redacted]",
        SIGNING_SECRET + " | whsec_[redacted]"
      })
  void echoedSecretIsRedacted(String body, String expected) throws Exception {
    assertThat(respondAndGetStoredText(sendWithSecrets(), "401 No", body)).isEqualTo(expected);
  }

  @Test
  void secretAtTruncationLimitIsRedacted() throws Exception {
    String padding = "x".repeat(AttemptResult.MAX_RESPONSE_BYTES - 7);

    assertThat(respondAndGetStoredText(sendWithSecrets(), "500 No", padding + "tok/en+42"))
        .isEqualTo(padding + "[redact");
  }

  @Test
  void compressedResponseIsNotStoredWhenItMayContainSecret() throws Exception {
    assertThat(
            respondAndGetStoredText(sendWithSecrets(), "500 No\nContent-Encoding: gzip", "bytes"))
        .isEmpty();
  }

  @Test
  void urlPasswordIsRedactedAsPlainTextAndAsBase64() throws Exception {
    var attempt = sendMessage(getReceiverUrl().replace("//", "//ann:pw12345@"));

    assertThat(respondAndGetStoredText(attempt, "401 No", "Basic YW5uOnB3MTIzNDU= is ann:pw12345"))
        .isEqualTo("[redacted] is ann:[redacted]");
  }

  @Test
  void acceptedResponseAndItsOutcomeAreRedacted() throws Exception {
    var attempt = sendWithSecrets();
    acceptAndRespond(
        "HTTP/1.1 200 OK\nbelay-outcome: for tok/en+42\nContent-Length: 9\n\ntok/en+42");

    assertThat(assertAccepted(attempt).responseBody()).asString(UTF_8).isEqualTo("[redacted]");
    assertThat(assertAccepted(attempt).outcome()).isEqualTo("for [redacted]");
  }

  @Test
  void tenantEndpointSecretsAreRedacted() throws Exception {
    OutboundConfig outbound = createOutboundConfig("", "127.0.0.1");
    Destination endpoint =
        outbound.createDestination(
            QueueId.ofEndpoint("acme", "ep"),
            new EndpointTarget(
                HttpUrl.parse(getReceiverUrl() + "?key=k3y"),
                HEADERS,
                List.of(),
                outbound.createOperatorSettings()),
            null);

    assertThat(
            respondAndGetStoredText(
                transport.send(endpoint, createMessage(new byte[0])), "401 No", "tok/en+42 k3y"))
        .isEqualTo("[redacted] [redacted]");
  }

  @Test
  void redirectLocationIsStoredWithoutSecrets() throws Exception {
    assertThat(
            respondAndGetStoredText(
                sendWithSecrets(), "301 Moved\nLocation: /login-page?code=q%2Fsecret", "moved"))
        .isEqualTo("Location: /login-page?code=[redacted]\nmoved");
  }

  @Test
  void storedUrlWithAmbiguousHostIsNeverResolved() throws Exception {
    var resolvedHosts = new CopyOnWriteArrayList<String>();
    transport =
        createTransport(host -> {
          resolvedHosts.add(host);
          return CompletableFuture.completedFuture(List.of());
        });
    var target =
        new HttpTarget(HttpUrl.parseStored("http://fußball.test/"), Headers.NONE, List.of());

    var attempt = transport.send(createDestination("shop", target), createMessage(new byte[0]));

    assertThat(assertResult(attempt, AttemptResult.Unreachable.class).cause())
        .contains("different domains");
    assertThat(resolvedHosts).isEmpty();
  }
}
