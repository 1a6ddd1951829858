package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import dev.belay.model.Request;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceResignerTest {
  private static final String SECRET = "whsec_c2VjcmV0c2VjcmV0";

  private static Request createResignedRequest(IngestFixture fixture, Event event) {
    Payload payload = event.payload();
    return new Request(
        payload.method(),
        payload.query(),
        fixture.ingestService.resign(event, fixture.now),
        payload.body(),
        null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stripe",
        "slack",
        "standard-webhooks",
        "svix",
        "clerk",
        "resend",
        "gitlab",
        "paddle",
        "zoom",
        "hubspot",
        "twitch",
        "zendesk"
      })
  void lateDeliveryIsSignedWithCurrentTimestamp(String preset) {
    IngestFixture fixture =
        IngestFixture.of(
            "provider: %s, secret: %s, public-url: 'https://example.test/x'"
                .formatted(preset, SECRET));
    Request originalRequest = fixture.createSignedRequest(null);
    fixture.sendRequest(originalRequest);
    fixture.now = fixture.now.plus(ofDays(10));

    Request resignedRequest = createResignedRequest(fixture, fixture.getLastEvent());
    assertThat(fixture.sendRequest(originalRequest).status()).isEqualTo(401);
    assertThat(fixture.sendRequest(resignedRequest).status()).isEqualTo(200);
    assertThat(resignedRequest.headers().toString()).doesNotContain("belay-");
  }

  @Test
  void stripeSdkAcceptsEitherSecretDuringRotation() throws Exception {
    IngestFixture fixture = IngestFixture.of("provider: stripe, secret: retired");
    fixture.sendRequest(fixture.createSignedRequest(null));
    fixture.configureSource("provider: stripe, secret: [new, old]").now =
        fixture.now.plus(ofDays(1));
    String header =
        createResignedRequest(fixture, fixture.getLastEvent())
            .headers()
            .getFirst("Stripe-Signature");
    for (String secret : List.of("new", "old")) {
      assertThat(
              com.stripe.net.Webhook.Signature.verifyHeader(
                  fixture.getStoredBodies().getFirst(),
                  header,
                  secret,
                  300,
                  Clock.fixed(fixture.now, ZoneOffset.UTC)))
          .isTrue();
    }
  }

  @Test
  void signatureMatchesStandardWebhooksLibrary() throws Exception {
    IngestFixture fixture = IngestFixture.of("provider: standard-webhooks, secret: " + SECRET);
    fixture.sendRequest(fixture.createSignedRequest(null));
    fixture.now = fixture.now.plus(ofDays(1));
    assertThat(
            createResignedRequest(fixture, fixture.getLastEvent())
                .headers()
                .getFirst("webhook-signature"))
        .isEqualTo(
            new Webhook(SECRET)
                .sign(
                    fixture.getLastEvent().providerEventId(),
                    fixture.now.getEpochSecond(),
                    fixture.getStoredBodies().getFirst()));
  }

  @Test
  void forgedVerificationMarkerGainsNoSignature() {
    IngestFixture stripeFixture = IngestFixture.of("provider: stripe, secret: s");
    stripeFixture.sendRequest(stripeFixture.createSignedRequest(null));
    String marker = stripeFixture.getLastEvent().payload().headers().getFirst("belay-verified");

    IngestFixture fixture = IngestFixture.of("provider: none");
    fixture.sendRequest(
        createPost("{}", "Stripe-Signature", "t=1,v1=00", "belay-verified", marker));
    fixture.configureSource("provider: stripe, secret: s");
    assertThat(createResignedRequest(fixture, fixture.getLastEvent()).headers())
        .isEqualTo(Headers.of("Stripe-Signature", "t=1,v1=00"));
  }

  @Test
  void schemeWithUnsignedBodyIsNotResigned() {
    IngestFixture fixture =
        IngestFixture.of("provider: hmac, secret: s, timestamp: 'header:T', signed: '{timestamp}'");
    Request request = fixture.createSignedRequest(null);
    fixture.sendRequest(request);
    fixture.now = fixture.now.plusSeconds(100);
    assertThat(createResignedRequest(fixture, fixture.getLastEvent()).headers())
        .isEqualTo(request.headers());
  }

  @Test
  void eventVerifiedByGitLabTokenIsNotResigned() {
    IngestFixture fixture = IngestFixture.of("provider: gitlab, secret: " + SECRET);
    fixture.sendRequest(
        createPost(
            "{}",
            "X-Gitlab-Token",
            SECRET,
            "webhook-signature",
            "v1,AAAA",
            "webhook-timestamp",
            "1"));
    assertThat(createResignedRequest(fixture, fixture.getLastEvent()).headers())
        .isEqualTo(Headers.of("webhook-signature", "v1,AAAA", "webhook-timestamp", "1"));
  }

  @Test
  void customSchemeKeepsItsTimestampUnit() {
    String settings =
        "provider: hmac, secret: s, timestamp: 'header:T', signed: '{timestamp}.{body}'";
    Request request =
        IngestFixture.of(settings + ", timestamp-format: milliseconds").createSignedRequest(null);
    IngestFixture fixture = IngestFixture.of(settings);
    fixture.sendRequest(withHeader(request, "X-Other", "unchanged"));
    fixture.now = fixture.now.plusSeconds(1000);
    Headers headers = createResignedRequest(fixture, fixture.getLastEvent()).headers();
    assertThat(headers.getFirst("T")).isEqualTo(Long.toString(fixture.now.toEpochMilli()));
    assertThat(headers.getFirst("X-Other")).isEqualTo("unchanged");
  }
}
