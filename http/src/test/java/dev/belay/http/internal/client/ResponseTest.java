package dev.belay.http.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.http.RawHttpSocket;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.AttemptResult.HttpError;
import dev.belay.spi.AttemptResult.NoResponse;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how the transport reads a receiver's response. */
class ResponseTest extends TransportTestBase {
  @Test
  void redirectIsHttpError() throws Exception {
    var attempt = sendMessage();
    acceptAndRespond("HTTP/1.1 302 Found\nLocation: /login\nContent-Length: 5\n\nlogin");
    HttpError httpError = assertResult(attempt, HttpError.class);
    assertThat(httpError.status()).isEqualTo(302);
    assertThat(httpError.responseBody()).asString().isEqualTo("Location: /login\nlogin");
  }

  @Test
  void outcomeHeaderIsRecorded() throws Exception {
    var attempt = sendMessage();
    acceptAndRespond(
        "HTTP/1.1 202 Accepted\nBelay-Outcome: refunded\nTransfer-Encoding: chunked\n\n1\n\u00ff\n1\n\0\n0\n\n");
    assertThat(assertAccepted(attempt).outcome()).isEqualTo("refunded");
    assertThat(assertAccepted(attempt).responseBody()).containsExactly(0xFF, 0);
  }

  @Test
  void onlyPrefixOfLargeResponseIsRead() throws Exception {
    var attempt = sendMessage();
    RawHttpSocket socket =
        acceptAndRespond("HTTP/1.1 200 OK\nContent-Length: 50000000\n\n" + "x".repeat(66_000));
    assertThat(assertAccepted(attempt).responseBody()).hasSize(AttemptResult.MAX_RESPONSE_BYTES);
    assertThat(socket.awaitClose()).isZero();
  }

  @Test
  void statusDeterminesResultWhenBodyStalls() throws Exception {
    var attempt = sendMessage();
    acceptAndRespond("HTTP/1.1 200 OK\nContent-Length: 100\n\nhalf");
    clock.awaitTimerAndAdvance(ofSeconds(1));
    assertThat(assertAccepted(attempt).responseBody()).asString().isEqualTo("half");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.0 200 OK\n\nuntil the end",
        "HTTP/1.1 200\nContent-Length: 100\n\ncut short",
        "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\nnot a chunk\n",
        "HTTP/1.1 200 OK\nContent-Length: many\n\n",
        "HTTP/1.1 100 Continue\n\nHTTP/1.1 102 Processing\n\nHTTP/1.1 103 Early Hints\n\nHTTP/1.1 200 OK\n\n"
      })
  void malformed200ResponseIsAccepted(String response) throws Exception {
    var attempt = sendMessage();
    acceptAndRespond(response).close();
    assertThat(assertAccepted(attempt).status()).isEqualTo(200);
  }

  @Test
  void bareLineFeedsAreAccepted() throws Exception {
    var attempt = sendMessage();
    acceptAndRespond("").write(OK_RESPONSE.getBytes(UTF_8));
    assertThat(assertAccepted(attempt).status()).isEqualTo(200);
  }

  @Test
  void responseToHeadRequestCompletesWithoutBody() throws Exception {
    Event headEvent = createEvent(null, null, new Payload("HEAD", null, Headers.NONE, new byte[0]));
    var attempt =
        transport.send(
            createDestination("shop", HttpTarget.of(getReceiverUrl())),
            new Message(DELIVERY_ID, headEvent, 1, 0, false));
    acceptAndRespond("HTTP/1.1 200 OK\nContent-Length: 100\n\n");
    assertThat(assertAccepted(attempt).responseBody()).isEmpty();
  }

  @Test
  void nonHttpResponseIsReported() throws Exception {
    var attempt = sendMessage();
    acceptAndRespond("-ERR unknown command\n");
    assertThat(assertResult(attempt, NoResponse.class).cause()).contains("not HTTP");
  }

  @Test
  void incompleteStatusLineFailsAtTimeout() throws Exception {
    var attempt = sendMessage();
    RawHttpSocket socket = acceptAndRespond("");
    clock.advance(TIMEOUT.minusMillis(1));
    socket.write("HTTP/1.1 2");
    assertThat(attempt).isNotDone();
    clock.advance(ofMillis(1));
    assertThat(assertResult(attempt, NoResponse.class).cause())
        .isEqualTo("timed out: no response within 15s");
    assertThat(socket.awaitClose()).isZero();
  }

  @Test
  void connectionIsClosedAtTimeoutWhenReceiverStopsReading() throws Exception {
    var attempt = sendMessage(new byte[40 << 20]);
    RawHttpSocket socket = acceptConnection();
    socket.readHeaders();
    clock.advance(TIMEOUT);
    assertThat(assertResult(attempt, NoResponse.class).cause()).contains("timed out");
    assertThat(socket.awaitClose()).isLessThan(40 << 20);
  }

  @Test
  void errorResponseDuringUploadIsRecorded() throws Exception {
    var attempt = sendMessage(new byte[40 << 20]);
    RawHttpSocket socket = acceptConnection();
    socket.readHeaders();
    socket.write("HTTP/1.1 413 Too Large\nContent-Length: 0\n\n").close();
    assertThat(assertResult(attempt, HttpError.class).status()).isEqualTo(413);
  }

  @Test
  void fullBodyIsSentAfterEarly200Response() throws Exception {
    var attempt = sendMessage(new byte[40 << 20]);
    RawHttpSocket socket = acceptConnection();
    RawHttpSocket.RawMessage request = socket.readHeaders();
    assertThat(socket.write(OK_RESPONSE).readBody(request).body().length).isEqualTo(40 << 20);
    assertThat(assertAccepted(attempt).status()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          120                            | PT2M
          1.5                            | PT1.5S
          99999999999999999999999        | P365D
          Wed, 21 Oct 2015 07:30:00 GMT  | PT2M
          Wednesday, 21-Oct-15 07:30:00 GMT | PT2M
          Wed, 21 Oct 2015 07:00:00 GMT  |
          0                              |
          -5                             |
          soon                           |
          """)
  void retryAfterIsParsedAsSecondsOrDateAndIgnoredIfInvalid(String header, Duration expectedDelay)
      throws Exception {
    var attempt = sendMessage();
    acceptAndRespond(
        "HTTP/1.1 429 Slow\nDate: Wed, 21 Oct 2015 07:28:00 GMT\nRetry-After: "
            + header
            + "\nContent-Length: 0\n\n");
    assertThat(assertResult(attempt, HttpError.class).retryAfter()).isEqualTo(expectedDelay);
  }
}
