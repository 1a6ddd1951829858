package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.getBodyText;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.ingest.MemoryBoundedIngress.EarlyRejection;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.model.operations.Rejection;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectionTest {
  @ParameterizedTest
  @CsvSource({"412, 412 s old", "-301, 301 s in the future"})
  void clockSkewIsReportedOnlyToOperator(int skewSeconds, String expectedDetail) {
    IngestFixture fixture = IngestFixture.of("provider: stripe, secret: s");
    Request request = fixture.createSignedRequest(null);
    fixture.now = fixture.now.plusSeconds(skewSeconds);
    assertThat(getBodyText(fixture.sendRequest(request)))
        .isEqualTo(getBodyText(fixture.sendRequest(createPost("{}"))));
    assertThat(fixture.rejections.getFirst().detail()).contains(expectedDetail, "300 s", "clock");
    assertThat(
            fixture
                .configureSource("provider: stripe, secret: s, tolerance: off")
                .sendRequest(request)
                .status())
        .isEqualTo(200);
  }

  @Test
  void rejectionDetailNamesLikelyCause() {
    IngestFixture stripeFixture = IngestFixture.of("provider: stripe, secret: s");
    stripeFixture.sendRequest(
        IngestFixture.of("provider: github, secret: s").createSignedRequest(null));
    assertThat(stripeFixture.getLastRejection().detail())
        .contains("header:Stripe-Signature", "from github");
    stripeFixture.sendRequest(
        IngestFixture.of("provider: stripe, secret: s, timestamp-format: milliseconds")
            .createSignedRequest(null));
    assertThat(stripeFixture.getLastRejection().detail()).contains("another unit");

    IngestFixture twilioFixture = IngestFixture.of("provider: twilio, secret: s");
    Request proxiedRequest =
        IngestFixture.of("provider: twilio, secret: s, public-url: 'https://example.test/sms'")
            .createSignedRequest(null);
    twilioFixture.sendRequest(withHeader(proxiedRequest, "Host", "localhost:8080"));
    assertThat(twilioFixture.getLastRejection().detail()).contains("public-url is not set");

    IngestFixture hexFixture = IngestFixture.of("provider: hmac, secret: s");
    hexFixture.sendRequest(
        IngestFixture.of("provider: hmac, secret: s, encoding: base64").createSignedRequest(null));
    assertThat(hexFixture.getLastRejection().detail()).contains("not encoded in hex");
  }

  @Test
  void signedUrlUsesFirstForwardedHost() {
    IngestFixture twilioFixture = IngestFixture.of("provider: twilio, secret: s");
    Request proxiedRequest =
        withHeader(
            twilioFixture.createSignedRequest(null), "X-Forwarded-Host", "localhost, inner.test");
    assertThat(twilioFixture.sendRequest(proxiedRequest).status()).isEqualTo(200);
  }

  @Test
  void rateLimitIgnoresForgedRequestsAndSurvivesReload() {
    String settings = "provider: hmac, secret: s, rate: 2/m";
    IngestFixture fixture = IngestFixture.of(settings);
    IntStream.range(0, 10).forEach(_ -> fixture.sendRequest(createPost("{}", "X-Signature", "00")));
    assertThat(fixture.sendRequest(fixture.createSignedRequest(null)).status()).isEqualTo(200);
    assertThat(fixture.sendRequest(fixture.createSignedRequest(null)).status()).isEqualTo(200);
    Answer thirdResponse =
        fixture.configureSource(settings).sendRequest(fixture.createSignedRequest(null));
    assertThat(thirdResponse.status()).isEqualTo(429);
    assertThat(thirdResponse.headers().getFirst("Retry-After")).isEqualTo("30");
    fixture.now = fixture.now.plusSeconds(30);
    assertThat(fixture.sendRequest(fixture.createSignedRequest(null)).status()).isEqualTo(200);
  }

  @Test
  void failedCommitReturns503WithRetryAfter() {
    IngestFixture fixture = IngestFixture.of("provider: twilio, secret: s");
    fixture.databaseUnavailable = true;
    Answer response = fixture.sendRequest(fixture.createSignedRequest(null));
    assertThat(response.status()).isEqualTo(503);
    assertThat(response.headers().getFirst("Retry-After")).isNotNull();
    assertThat(fixture.getLastRejection().cause()).isEqualTo("not-stored");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          192.0.2.7        |                            | 200
          ::ffff:192.0.2.7 |                            | 200
          2001:db8::1      |                            | 200
          198.51.100.1     | 192.0.2.7                  | 403
          10.0.0.1         |                            | 403
          10.0.0.1         | 192.0.2.7:4711, 10.0.0.2   | 200
          10.0.0.1         | [2001:db8::1]:443          | 200
          10.0.0.1         | 192.0.2.7, 198.51.100.1    | 403
          10.0.0.1         | 192.0.2.7, unknown         | 403
          10.0.0.1         | 192.0.2.*                  | 403
          """)
  void forwardedAddressIsUsedOnlyFromTrustedProxy(
      String peer, String forwardedFor, int expectedStatus) {
    IngestFixture fixture =
        new IngestFixture()
            .configure(
                "trusted-proxies: [10.0.0.0/8]\nsources: {in: {provider: none, allow-ips: [192.0.2.1/24, '2001:db8::/32']}}");
    Headers headers =
        forwardedFor == null ? Headers.NONE : Headers.of("X-Forwarded-For", forwardedFor);
    assertThat(fixture.sendRequest(new Request("POST", null, headers, new byte[0], peer)).status())
        .isEqualTo(expectedStatus);
  }

  @ParameterizedTest
  @CsvSource({
    "MALFORMED, 400, bad request",
    "URL_TOO_LONG, 414, url too long",
    "HEADERS_TOO_LARGE, 431, headers too large"
  })
  void clientErrorIsNotReportedAsUnavailable(
      EarlyRejection reason, int expectedStatus, String expectedError) {
    Answer response =
        IngestFixture.of("provider: none").ingestService.rejectRequest("in", null, reason);
    assertThat(response.status()).isEqualTo(expectedStatus);
    assertThat(getBodyText(response)).contains("\"error\":\"" + expectedError + "\"");
  }

  @ParameterizedTest
  @CsvSource({
    "true, The sender was asked to retry, does not retry",
    "false, does not retry, asked to retry"
  })
  void detailSaysWhetherSenderRetries(boolean retries, String expectedText, String unexpectedText) {
    IngestFixture fixture =
        IngestFixture.of("provider: none, rate: 1/m, sender-retries: " + retries);
    fixture.databaseUnavailable = true;
    fixture.sendRequest(createPost("1"));
    fixture.sendRequest(createPost("2"));
    fixture.ingestService.rejectRequest("in", null, EarlyRejection.OVERLOADED);
    assertThat(fixture.rejections)
        .extracting(Rejection::cause)
        .containsExactly("not-stored", "over-rate", "overloaded");
    assertThat(fixture.rejections).extracting(Rejection::detail).isEqualTo(fixture.loggedDetails);
    assertThat(fixture.loggedDetails)
        .allSatisfy(
            detail -> assertThat(detail).contains(expectedText).doesNotContain(unexpectedText));
  }

  @Test
  void getRequestIsRejectedWith405() {
    IngestFixture fixture = IngestFixture.of("provider: none");
    Answer response =
        fixture.sendRequest(new Request("GET", null, Headers.NONE, new byte[0], null));
    assertThat(response.status()).isEqualTo(405);
    assertThat(response.headers().getFirst("Allow")).isEqualTo("PATCH, POST, PUT");
  }

  @Test
  void unknownSourceNameIsSanitizedInDetail() {
    IngestFixture fixture = IngestFixture.of("provider: none");
    assertThat(fixture.ingestService.receive("a\n\u001b[2J", createPost("")).join().status())
        .isEqualTo(404);
    assertThat(fixture.getLastRejection().source()).isNull();
    assertThat(fixture.getLastRejection().detail()).doesNotContain("\n", "\u001b");
  }

  @Test
  void publicKeyIsNeverUsedAsHmacSecret() {
    SignatureTestVector vector =
        SignatureTestVector.loadByName("standard-webhooks-v1a valid_plain");
    IngestFixture forgerFixture =
        IngestFixture.of(
            "provider: standard-webhooks, secret: '" + vector.getText("secret").substring(5) + "'");
    IngestFixture fixture = vector.createFixture();
    forgerFixture.now = fixture.now;
    assertThat(fixture.sendRequest(forgerFixture.createSignedRequest(null)).status())
        .isEqualTo(401);
  }
}
