package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.withBody;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.ingest.verification.ProviderHttpClient;
import dev.belay.model.Answer;
import dev.belay.model.Request;
import dev.belay.model.operations.Rejection;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CertificateCacheTest {
  private static FakeCertificateProvider certificateProvider;
  private IngestFixture fixture;

  @BeforeAll
  static void startProvider(@TempDir Path directory) throws Exception {
    certificateProvider = new FakeCertificateProvider(directory);
  }

  @AfterAll
  static void stopProvider() {
    certificateProvider.close();
  }

  @BeforeEach
  void setUp() {
    certificateProvider.requestedPaths.clear();
    fixture = IngestFixture.of(certificateProvider.formatSnsSettings());
  }

  @Test
  void bothSignatureVersionsVerifyWithOneDownload() throws Exception {
    fixture.sendRequest(certificateProvider.createSnsRequest(1, "/ok/cert"));
    fixture
        .configureSource(certificateProvider.formatSnsSettings())
        .sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert", "Subject", "Hello"));
    assertThat(fixture.storedEvents).hasSize(2);
    assertThat(certificateProvider.requestedPaths).containsExactly("/ok/cert");
  }

  @Test
  void changedOrDuplicateFieldIsRejected() throws Exception {
    String body = new String(certificateProvider.createSnsRequest(2, "/ok/cert").body(), UTF_8);
    for (String forgedBody :
        List.of(
            body.replace("Zoë", "Zoe"),
            body.replaceFirst("}$", ",\"Message\":\"x\"}"),
            body.replaceFirst("}$", ",\"Subject\":[\"x\"]}"))) {
      assertThat(fixture.sendRequest(createPost(forgedBody)).status()).isEqualTo(401);
    }
  }

  @Test
  void disallowedTopicOrUrlTriggersNoDownload() throws Exception {
    assertThat(
            fixture
                .sendRequest(
                    certificateProvider.createSnsRequest(
                        2, "/ok/cert", "TopicArn", "arn:aws:sns:eu-west-1:2:orders"))
                .status())
        .isEqualTo(403);
    assertThat(fixture.sendRequest(certificateProvider.createSnsRequest(2, "/other/cert")).status())
        .isEqualTo(401);
    assertThat(
            IngestFixture.of("provider: aws-sns, topics: '*'")
                .sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert"))
                .status())
        .isEqualTo(401);
    assertThat(certificateProvider.requestedPaths).isEmpty();
  }

  @Test
  void subscriptionIsConfirmedAndNotDelivered() throws Exception {
    for (String path : List.of("/ok/confirm", "/other/confirm")) {
      Answer response =
          fixture.sendRequest(
              certificateProvider.createSnsRequest(
                  1,
                  "/ok/cert",
                  "Type",
                  "SubscriptionConfirmation",
                  "Token",
                  "t",
                  "SubscribeURL",
                  certificateProvider.baseUrl + path));
      assertThat(response.status()).isEqualTo(path.startsWith("/ok") ? 200 : 403);
    }
    assertThat(certificateProvider.requestedPaths).containsExactly("/ok/cert", "/ok/confirm");
    assertThat(fixture.storedEvents).isEmpty();
  }

  @Test
  void failedDownloadReturns503AndIsNotCached() throws Exception {
    for (String path : List.of("/ok/moved", "/ok/page", "/ok/page")) {
      assertThat(fixture.sendRequest(certificateProvider.createSnsRequest(2, path)).status())
          .isEqualTo(503);
    }
    assertThat(fixture.getLastRejection().detail()).contains("not a certificate");
    assertThat(certificateProvider.requestedPaths)
        .containsExactly("/ok/moved", "/ok/page", "/ok/page");
  }

  @Test
  void certificateIsDownloadedAgainAfterOneDay() throws Exception {
    for (int hours : List.of(0, 23, 2)) {
      fixture.now = fixture.now.plus(ofHours(hours));
      assertThat(fixture.sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert")).status())
          .isEqualTo(200);
    }
    assertThat(certificateProvider.requestedPaths).containsExactly("/ok/cert", "/ok/cert");
  }

  @Test
  void requestsOfNonRetryingSenderAllWaitForOneDownload(@TempDir Path directory) throws Exception {
    try (var slowProvider = new FakeCertificateProvider(directory)) {
      fixture.configureSource(slowProvider.formatSnsSettings() + ", sender-retries: false");
      Request request = slowProvider.createSnsRequest(2, "/ok/slow");
      var responses =
          Stream.generate(() -> fixture.ingestService.receive("in", request))
              .limit(SourceBulkhead.MAX_PENDING + 1)
              .toList();
      slowProvider.slowResponseLatch.countDown();
      assertThat(responses).allMatch(response -> response.join().status() == 200);
      assertThat(slowProvider.requestedPaths).hasSize(1);
    }
  }

  @Test
  void disallowedTopicNameIsInRejectionDetailButNotInLog() throws Exception {
    fixture.sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert", "TopicArn", "private"));
    assertThat(fixture.getLastRejection().detail())
        .isEqualTo("the topic \"private\" is not in topics.");
    assertThat(fixture.loggedDetails)
        .containsExactly("the topic (shown by belay rejected) is not in topics.");
  }

  @Test
  void expiredCertificateIsRejected() throws Exception {
    fixture.now = Instant.parse("2032-01-01T00:00:00Z");
    assertThat(fixture.sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert")).status())
        .isEqualTo(401);
    assertThat(fixture.getLastRejection().detail()).contains("expired");
  }

  @Test
  void slowDownloadsAreLimitedAndDoNotBlockCachedCertificates() throws Exception {
    fixture.sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert"));
    var slowResponses = new ArrayList<CompletableFuture<Answer>>();
    for (int i = 0; i < ProviderHttpClient.MAX_CONCURRENT_DOWNLOADS; i++) {
      slowResponses.add(
          fixture.ingestService.receive(
              "in", certificateProvider.createSnsRequest(2, "/ok/slow" + i)));
    }
    waitUntilAsserted(() ->
        assertThat(certificateProvider.requestedPaths)
            .hasSize(1 + ProviderHttpClient.MAX_CONCURRENT_DOWNLOADS));
    assertThat(
            fixture.sendRequest(certificateProvider.createSnsRequest(2, "/ok/slow-too")).status())
        .isEqualTo(503);
    assertThat(fixture.sendRequest(certificateProvider.createSnsRequest(2, "/ok/cert")).status())
        .isEqualTo(200);
    certificateProvider.slowResponseLatch.countDown();
    slowResponses.forEach(CompletableFuture::join);
    assertThat(certificateProvider.requestedPaths)
        .hasSize(1 + ProviderHttpClient.MAX_CONCURRENT_DOWNLOADS)
        .doesNotContain("/ok/slow-too");
  }

  @Test
  void payPalSignatureIsValidForOnlyOneWebhookAndBody() throws Exception {
    fixture.configureSource(certificateProvider.formatPayPalSettings());
    // These two bodies have the same CRC-32.
    Request validRequest = certificateProvider.createPayPalRequest("WH1", "plumless", fixture.now);
    assertThat(fixture.sendRequest(validRequest).status()).isEqualTo(200);
    fixture.sendRequest(withBody(validRequest, "buckeroo".getBytes(UTF_8)));
    fixture.sendRequest(withBody(validRequest, "other".getBytes(UTF_8)));
    fixture.sendRequest(certificateProvider.createPayPalRequest("WH2", "{}", fixture.now));
    assertThat(fixture.rejections)
        .extracting(Rejection::cause)
        .containsExactly("token-reused", "bad-signature", "bad-signature");
  }

  /** Tests only the URL pattern; nothing is fetched. */
  @ParameterizedTest
  @CsvSource({
    "aws-sns, https://sns.us-east-1.amazonaws.com/SimpleNotificationService-9c64.pem, true",
    "aws-sns, https://sns.us-gov-west-1.amazonaws.com/SimpleNotificationService-9c64.pem, true",
    "aws-sns, https://sns.cn-north-1.amazonaws.com.cn/SimpleNotificationService-9c64.pem, true",
    "aws-sns, http://sns.us-east-1.amazonaws.com/SimpleNotificationService-9c64.pem, false",
    "aws-sns, https://sns.s3-us-west-2.amazonaws.com/SimpleNotificationService-9c64.pem, false",
    "aws-sns, https://sns.us-east-1.amazonaws.com.example.test/SimpleNotificationService-9c64.pem, false",
    "aws-sns, https://sns.us-east-1.amazonaws.com/?Action=x.pem, false",
    "paypal, https://api.sandbox.paypal.com/v1/notifications/certs/CERT-360caa42-fca2a594, true",
    "paypal, https://api.paypal.com@example.test/v1/notifications/certs/CERT-1, false",
    "paypal, https://api.paypal.com/v1/notifications/certs/../../x, false"
  })
  void presetsAllowOnlyProviderCertificateUrls(String preset, String url, boolean expectedAllowed) {
    fixture.configureSource(
        "provider: " + preset + (preset.equals("paypal") ? ", secret: WH1" : ", topics: t"));
    assertThat(fixture.source.certificateUrlSelector().allowedPattern().matcher(url).matches())
        .isEqualTo(expectedAllowed);
  }
}
