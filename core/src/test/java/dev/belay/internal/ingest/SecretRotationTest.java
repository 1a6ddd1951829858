package dev.belay.internal.ingest;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import dev.belay.model.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which secret signs an attempt after a secret is rotated or a source is renamed. */
class SecretRotationTest {
  private static final String OLD_SECRET = "0123456789abcdef";
  private static final String NEW_SECRET = "fedcba9876543210";

  private static String formatSettings(String provider, String... secrets) {
    return "provider: %s, public-url: 'https://example.test/x', secret: ['%s']"
        .formatted(provider, String.join("', '", secrets));
  }

  private static IngestFixture createFixtureWithEvent(String settings) {
    IngestFixture fixture = IngestFixture.of(settings);
    assertThat(fixture.sendRequest(fixture.createSignedRequest(null)).status()).isEqualTo(200);
    return fixture;
  }

  private static void renameSource(IngestFixture fixture, String settings) {
    fixture.configure("sources: {renamed: {" + settings + "}}");
  }

  /** Returns the status from an application that verifies the attempt with {@code settings}. */
  private static int deliverAndGetStatus(String settings, IngestFixture fixture, Event event) {
    Payload payload = event.payload();
    Headers headers = fixture.ingestService.resign(event, fixture.now);
    assertThat(headers.getFirst("belay-verified")).isNull();
    IngestFixture application = IngestFixture.of(settings);
    application.now = fixture.now;
    return application
        .sendRequest(new Request(payload.method(), payload.query(), headers, payload.body(), null))
        .status();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "github", "shopify", "slack", "stripe", "twilio", "square", "linear", "mollie", "meta",
        "hubspot", "hmac"
      })
  void attemptIsSignedWithVerifyingSecretOrElseNewest(String provider) {
    IngestFixture fixture = createFixtureWithEvent(formatSettings(provider, OLD_SECRET));

    fixture.configureSource(formatSettings(provider, NEW_SECRET, OLD_SECRET));
    assertThat(
            deliverAndGetStatus(
                formatSettings(provider, OLD_SECRET), fixture, fixture.getLastEvent()))
        .isEqualTo(200);

    fixture.configureSource(formatSettings(provider, NEW_SECRET, "00000000000000aa"));
    assertThat(
            deliverAndGetStatus(
                formatSettings(provider, NEW_SECRET), fixture, fixture.getLastEvent()))
        .isEqualTo(200);
    assertThat(
            deliverAndGetStatus(
                formatSettings(provider, OLD_SECRET), fixture, fixture.getLastEvent()))
        .isEqualTo(401);
  }

  @ParameterizedTest
  @ValueSource(strings = {"github", "meta"})
  void sha1SignatureIsRecomputedAlongWithSha256(String provider) {
    IngestFixture fixture = IngestFixture.of(formatSettings(provider, OLD_SECRET));
    fixture.sendRequest(
        IngestFixture.withHeader(
            fixture.createSignedRequest("what do ya want for nothing?"),
            "X-Hub-Signature",
            "sha1=00"));
    fixture.configureSource(formatSettings(provider, "Jefe"));

    // Test case 2 of RFC 2202.
    assertThat(
            fixture
                .ingestService
                .resign(fixture.getLastEvent(), fixture.now)
                .getFirst("X-Hub-Signature"))
        .isEqualTo("sha1=effcdf6ae5eb2fa2d27416d5f184df9c259a7c79");
  }

  @Test
  void renamedSourceSignsAfterRestart() {
    Event event = createFixtureWithEvent(formatSettings("stripe", OLD_SECRET)).getLastEvent();
    IngestFixture restartedFixture = new IngestFixture();
    renameSource(restartedFixture, formatSettings("stripe", OLD_SECRET));
    restartedFixture.now = restartedFixture.now.plus(ofDays(10));

    assertThat(deliverAndGetStatus(formatSettings("stripe", OLD_SECRET), restartedFixture, event))
        .isEqualTo(200);
  }

  @Test
  void renamedSourceSignsAfterLaterRotation() {
    IngestFixture fixture = createFixtureWithEvent(formatSettings("github", OLD_SECRET));
    renameSource(fixture, formatSettings("github", OLD_SECRET));
    renameSource(fixture, formatSettings("github", NEW_SECRET));

    assertThat(
            deliverAndGetStatus(
                formatSettings("github", NEW_SECRET), fixture, fixture.getLastEvent()))
        .isEqualTo(200);
  }

  @Test
  void unrelatedSourceNeverSigns() {
    IngestFixture fixture = createFixtureWithEvent(formatSettings("github", OLD_SECRET));
    renameSource(fixture, formatSettings("github", NEW_SECRET));

    assertThat(
            deliverAndGetStatus(
                formatSettings("github", NEW_SECRET), fixture, fixture.getLastEvent()))
        .isEqualTo(401);
  }

  @Test
  void unverifiedEventGainsNoSignature() {
    IngestFixture fixture = IngestFixture.of("provider: none");
    fixture.sendRequest(IngestFixture.createPost("{}", "X-Signature", "00"));
    fixture.configureSource(formatSettings("hmac", NEW_SECRET));

    assertThat(fixture.ingestService.resign(fixture.getLastEvent(), fixture.now))
        .isEqualTo(Headers.of("X-Signature", "00"));
  }

  @Test
  void eventWithFormat6MarkerIsSignedAfterRenameOrRotation() {
    IngestFixture fixture = createFixtureWithEvent(formatSettings("stripe", OLD_SECRET));
    Event event =
        fixture
            .getLastEvent()
            .withHeaders(
                fixture.getLastEvent().payload().headers().with("belay-verified", "5dc524be"));
    IngestFixture restartedFixture = new IngestFixture();
    restartedFixture.now = restartedFixture.now.plus(ofDays(10));

    renameSource(restartedFixture, formatSettings("stripe", OLD_SECRET));
    assertThat(deliverAndGetStatus(formatSettings("stripe", OLD_SECRET), restartedFixture, event))
        .isEqualTo(200);

    restartedFixture.configureSource(formatSettings("stripe", NEW_SECRET));
    assertThat(deliverAndGetStatus(formatSettings("stripe", NEW_SECRET), restartedFixture, event))
        .isEqualTo(200);
  }

  @Test
  void newSignatureKeepsOriginalPrefix() {
    IngestFixture fixture = IngestFixture.of(formatSettings("hmac", OLD_SECRET));
    Request request = fixture.createSignedRequest("{}");
    fixture.sendRequest(
        IngestFixture.withHeader(
            request, "X-Signature", "sha256=" + request.headers().getFirst("X-Signature")));
    fixture.configureSource(formatSettings("hmac", NEW_SECRET));

    assertThat(
            fixture
                .ingestService
                .resign(fixture.getLastEvent(), fixture.now)
                .getFirst("X-Signature"))
        .isEqualTo("sha256=" + fixture.createSignedRequest("{}").headers().getFirst("X-Signature"));
  }
}
