package dev.belay.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.model.operations.EventSummary;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Tests the known ways in which webhook gateways lose or corrupt an event during ingestion. */
class IngestFaultsTest extends GatewayTestBase {
  private static final String HMAC_SOURCE = "in: provider: hmac, secret: secret";

  private void postSigned(byte[] body, String header) throws Exception {
    assertThat(
            sendRequest("POST", "in", body, "X-Signature: " + computeHexHmac(body), header)
                .getStatus())
        .isEqualTo(200);
  }

  @Test
  void bodyIsDeliveredUnchangedForAnyContentType() throws Exception {
    startGateway(HMAC_SOURCE);
    List<byte[]> bodies =
        List.of(
            "{\"name\":\"Zoë 🎈\"}".getBytes(UTF_8),
            "{\"name\":\"Zoë\"}".getBytes(ISO_8859_1),
            new byte[] {(byte) 0xEB},
            "[{},\r\n{}]\r\n".getBytes(UTF_8),
            "a=%zz&b=+".getBytes(UTF_8),
            new byte[0]);
    for (byte[] body : bodies) {
      for (String contentType :
          List.of("application/json", "application/x-www-form-urlencoded", "multipart/form-data")) {
        postSigned(body, "Content-Type: " + contentType);
      }
    }
    assertThat(awaitDeliveries(3 * bodies.size()))
        .map(delivery -> HexFormat.of().formatHex(delivery.body()))
        .containsExactlyInAnyOrderElementsOf(
            bodies.stream()
                .map(HexFormat.of()::formatHex)
                .flatMap(body -> Stream.of(body, body, body))
                .toList());
  }

  @Test
  void fieldsAreReadFromCompressedJsonAndDespiteWrongContentType() throws Exception {
    startGateway(HMAC_SOURCE);
    byte[] json = "{\"type\":\"t\"}".getBytes(UTF_8);
    var compressed = new ByteArrayOutputStream();
    try (var gzipStream = new GZIPOutputStream(compressed)) {
      gzipStream.write(json);
    }
    postSigned(json, "Content-Type: text/plain");
    postSigned(compressed.toByteArray(), "Content-Encoding: gzip");
    assertThat(awaitDeliveries(2))
        .extracting(
            delivery -> delivery.getHeader("belay-type"),
            delivery -> delivery.getHeader("Content-Encoding"),
            RawHttpSocket.RawMessage::body)
        .containsExactlyInAnyOrder(
            tuple("t", null, json), tuple("t", "gzip", compressed.toByteArray()));
  }

  @Test
  void largeChunkedGitHubPushIsDelivered() throws Exception {
    startGateway("in: provider: github, secret: secret");
    String body = "{\"commits\":\"" + "x".repeat(500_000) + "\",\"repository\":{\"id\":7}}";
    try (RawHttpSocket socket = connect()) {
      socket.write(
          "POST /in/in HTTP/1.1\nHost: localhost\nTransfer-Encoding: chunked\nX-Hub-Signature-256: sha256="
              + computeHexHmac(body)
              + "\n\n");
      for (int offset = 0; offset < body.length(); offset += 10_000) {
        String chunk = body.substring(offset, Math.min(body.length(), offset + 10_000));
        socket.write(Integer.toHexString(chunk.length()) + "\n" + chunk + "\n");
      }
      assertThat(socket.write("0\n\n").readMessage().getStatus()).isEqualTo(200);
    }
    RawHttpSocket.RawMessage delivery = awaitDeliveries(1).getFirst();
    assertThat(getBodyText(delivery)).isEqualTo(body);
    assertThat(delivery.getHeader("belay-key")).isEqualTo("7");
    assertThat(engine.getIngress().bodyLimit("in")).isEqualTo(25 << 20);
  }

  @Test
  void arbitraryTextIsSupportedAsIdTypeAndKey() throws Exception {
    startGateway("in: provider: none, id: /v, type: /v, key: /v");
    List<String> values =
        List.of(
            "a\\r\\nX-Injected: 1",
            "🎈",
            "🎉",
            "a\\u0000",
            "\\ud800",
            "\\ud801",
            "k".repeat(10_000) + "1",
            "k".repeat(10_000) + "2");
    for (String value : values) {
      post("in", "{\"v\":\"" + value + "\"}");
    }
    List<RawHttpSocket.RawMessage> deliveries = awaitDeliveries(values.size());
    assertThat(deliveries).allMatch(delivery -> delivery.getHeader("X-Injected") == null);
    assertThat(deliveries)
        .map(delivery -> delivery.getHeader("belay-key"))
        .doesNotContainNull()
        .doesNotHaveDuplicates();
    assertThat(listEvents())
        .map(EventSummary::type)
        .doesNotHaveDuplicates()
        .contains("🎈", "a\r\nX-Injected: 1");
  }

  @Test
  void anyStripeSignatureMayMatchAnyConfiguredSecret() throws Exception {
    startGateway("in: provider: stripe, secret: [newer, '${PASTED}']");
    long now = getEpochSecond();
    String validSignature = "v1=" + computeHexHmac(now + ".{}");
    String invalidSignature = "v1=" + computeHexHmac("other");
    post("in", "{}", "sTRIPE-sIGNATURE: t=" + now + "," + validSignature);
    post("in", "{}", "Stripe-Signature: t=" + now + "," + invalidSignature + ", " + validSignature);
    post(
        "in",
        "{}",
        "Stripe-Signature: t=" + (now - 1) + "," + invalidSignature,
        "Stripe-Signature: t=" + now + "," + validSignature);
    assertThat(
            post(
                    "in",
                    "{}",
                    "Stripe-Signature: t=" + now + "000,v1=" + computeHexHmac(now + "000.{}"))
                .getStatus())
        .isEqualTo(401);
    for (RawHttpSocket.RawMessage delivery : awaitDeliveries(3)) {
      assertThat(delivery.headers().getAll("Stripe-Signature")).hasSize(1);
      String signature = delivery.getHeader("Stripe-Signature");
      assertThat(signature)
          .contains(computeHexHmac(signature.substring(2, signature.indexOf(',')) + ".{}"));
      assertThat(delivery.getHeader("belay-verified")).isNull();
    }
  }

  @Test
  void signedUrlIsPublicUrlWithRawQuery() throws Exception {
    startGateway(
        "sms: provider: twilio, secret: secret, public-url: 'https://hooks.example.test/in/sms'");
    byte[] signature =
        computeHmac(
            "HmacSHA1", "https://hooks.example.test/in/sms?town=L'IsleBodyZoë +".getBytes(UTF_8));
    String header = "X-Twilio-Signature: " + Base64.getEncoder().encodeToString(signature);
    RawHttpSocket.RawMessage response = post("sms?town=L'Isle", "Body=Zo%C3%AB+%2B", header);
    assertThat(getBodyText(response)).isEqualTo("<Response/>");
    assertThat(response.getHeader("Content-Type")).isEqualTo("text/xml");
    assertThat(post("sms?town=Lille", "Body=Zo%C3%AB+%2B", header).getStatus()).isEqualTo(401);
    assertThat(awaitDeliveries(1))
        .map(GatewayTestBase::getBodyText)
        .containsExactly("Body=Zo%C3%AB+%2B");
  }

  @Test
  void distinctEventsAreNeverMerged() throws Exception {
    startGateway("a: provider: none, id: /id", "b: provider: none, id: /id");
    for (String body : List.of("{}", "{\"id\":null}", "{\"id\":\"\"}")) {
      post("a", body);
      post("a", body);
    }
    post("a", "{\"id\":1}");
    post("b", "{\"id\":1}");
    assertThat(awaitDeliveries(8))
        .map(delivery -> delivery.getHeader("belay-id"))
        .doesNotHaveDuplicates();
  }

  @Test
  void eventSentOnTwentyConnectionsIsDeliveredOnce() throws Exception {
    startGateway("in: provider: slack, secret: secret");
    String body = "{\"event_id\":\"Ev1\"}";
    long now = getEpochSecond();
    var sockets = new ArrayList<RawHttpSocket>();
    for (int i = 0; i < 20; i++) {
      // Every request is marked as a retry, as if the original had never arrived.
      sockets.add(
          writeRequest(
              connect(),
              "POST",
              "in",
              body.getBytes(UTF_8),
              "X-Slack-Retry-Num: 1",
              "X-Slack-Request-Timestamp: " + now,
              "X-Slack-Signature: v0=" + computeHexHmac("v0:" + now + ":" + body)));
    }
    var responses = new ArrayList<String>();
    for (RawHttpSocket socket : sockets) {
      try (socket) {
        responses.add(getBodyText(socket.readMessage()));
      }
    }
    String id = awaitDeliveries(1).getFirst().getHeader("belay-id");
    assertThat(responses)
        .allMatch(response -> response.contains(id))
        .filteredOn(response -> response.contains("\"duplicate\":false"))
        .hasSize(1);
  }

  @Test
  void databaseWriteFailureReturns503AndRetrySucceeds() throws Exception {
    startGateway("in: provider: none");
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("data/belay.db"));
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TRIGGER reject_insert BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'rejected'); END");
      RawHttpSocket.RawMessage response = post("in", "{\"id\":1}");
      assertThat(response.getStatus()).isEqualTo(503);
      assertThat(response.getHeader("Retry-After")).isNotNull();
      statement.execute("DROP TRIGGER reject_insert");
    }
    assertThat(getBodyText(post("in", "{\"id\":1}"))).contains("\"duplicate\":false");
    assertThat(awaitDeliveries(1)).map(GatewayTestBase::getBodyText).containsExactly("{\"id\":1}");
  }

  @Test
  void reusedMailgunTokenWithDifferentBodyIsRejected() throws Exception {
    startGateway("in: provider: mailgun, secret: secret");
    long now = getEpochSecond();
    String signature =
        "{\"signature\":{\"timestamp\":\"%d\",\"token\":\"t\",\"signature\":\"%s\"},"
            .formatted(now, computeHexHmac(now + "t"));
    assertThat(post("in", signature + "\"event-data\":{\"id\":\"a\"}}").getStatus()).isEqualTo(200);
    assertThat(post("in", signature + "\"event-data\":{\"id\":\"b\"}}").getStatus()).isEqualTo(401);
    assertThat(listEvents()).map(EventSummary::providerEventId).containsExactly("a");
  }
}
