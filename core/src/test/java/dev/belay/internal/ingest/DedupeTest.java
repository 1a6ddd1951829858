package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.getBodyText;
import static dev.belay.internal.ingest.IngestFixture.withBody;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.event.DedupeKey;
import dev.belay.model.Request;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DedupeTest {
  @Test
  void duplicateResponseHasOriginalEventId() {
    IngestFixture fixture = IngestFixture.of("provider: stripe, secret: s");
    String firstResponseBody =
        getBodyText(fixture.sendRequest(fixture.createSignedRequest("{\"id\":\"evt_1\"}")));
    fixture.now = fixture.now.plusSeconds(3600);
    assertThat(getBodyText(fixture.sendRequest(fixture.createSignedRequest("{\"id\":\"evt_1\"}"))))
        .isEqualTo(firstResponseBody.replace("\"duplicate\":false", "\"duplicate\":true"))
        .isNotEqualTo(firstResponseBody);
    assertThat(fixture.storedEvents).hasSize(1);
  }

  @Test
  void fieldThatChangesBetweenRetriesIsNotConflict() {
    IngestFixture fixture = IngestFixture.of("provider: stripe, secret: s");
    String event = "{\"id\":\"evt_1\",\"pending_webhooks\": %d,\"type\":\"%s\"}";
    fixture.sendRequest(fixture.createSignedRequest(event.formatted(12, "a")));
    fixture.sendRequest(fixture.createSignedRequest(event.formatted(1, "a")));
    assertThat(fixture.conflictingEvents).isEmpty();
    fixture.sendRequest(fixture.createSignedRequest(event.formatted(1, "b")));
    assertThat(fixture.conflictingEvents).hasSize(1);
    assertThat(fixture.storedEvents).hasSize(1);
  }

  @Test
  void absentNullBlankOrStructuredIdIsNotDeduplicated() {
    IngestFixture fixture = IngestFixture.of("provider: none, id: /event/id");
    for (String id :
        List.of(
            "\"x\":1",
            "\"id\":null",
            "\"id\":\"\"",
            "\"id\":\" \"",
            "\"id\":{}",
            "\"id\":[1]",
            "\"id\":NaN")) {
      fixture.sendRequest(createPost("{\"id\":7,\"event\":{" + id + "}}"));
      fixture.sendRequest(createPost("{\"id\":7,\"event\":{" + id + "}}"));
    }
    assertThat(fixture.storedEvents).hasSize(14);
  }

  @Test
  void distinctCompositeIdsNeverCollide() {
    IngestFixture fixture = IngestFixture.of("provider: none, id: '{/a}:{/b}'");
    Stream.of(
            "{\"a\":\"1:2\",\"b\":\"3\"}",
            "{\"a\":\"1\",\"b\":\"2:3\"}",
            "{\"a\":1,\"b\":9007199254740992}",
            "{\"a\":1,\"b\":9007199254740993}")
        .forEach(body -> fixture.sendRequest(createPost(body)));
    assertThat(fixture.storedEvents).hasSize(4);
  }

  @Test
  void identicalBodyWithNewUnsignedIdIsStoredAsSuspectedDuplicate() {
    IngestFixture fixture = IngestFixture.of("provider: github, secret: s");
    Request request = fixture.createSignedRequest(null);
    fixture.sendRequest(request);
    fixture.sendRequest(withHeader(request, "X-GitHub-Delivery", "another"));
    assertThat(fixture.storedEvents).hasSize(2);
    assertThat(fixture.suspectedDuplicateEvents).containsExactly(fixture.storedEvents.get(1));
  }

  @Test
  void signedIdHasOnlyIdentityKey() {
    IngestFixture fixture = IngestFixture.of("provider: svix, secret: whsec_c2VjcmV0");
    fixture.sendRequest(fixture.createSignedRequest("{}"));
    assertThat(fixture.storedEvents.get(0).dedupeKeys())
        .extracting(DedupeKey::role)
        .containsExactly(DedupeKey.Role.IDENTITY);
  }

  @Test
  void wooCommerceDuplicateRequiresSameDeliveryIdAndBody() {
    IngestFixture fixture = IngestFixture.of("provider: woocommerce, secret: s");
    for (String event : List.of("a {\"id\":1}", "a {\"id\":2}", "b {\"id\":1}", "a {\"id\":1}")) {
      fixture.sendRequest(
          withHeader(
              fixture.createSignedRequest(event.substring(2)),
              "X-WC-Webhook-Delivery-ID",
              event.substring(0, 1)));
    }
    assertThat(fixture.getStoredBodies()).containsExactly("{\"id\":1}", "{\"id\":2}", "{\"id\":1}");
  }

  @Test
  void zendeskBodyIdIsNotUsedAsEventId() {
    IngestFixture fixture = IngestFixture.of("provider: zendesk, secret: s");
    fixture.sendRequest(fixture.createSignedRequest("{\"id\":35,\"status\":\"open\"}"));
    fixture.sendRequest(fixture.createSignedRequest("{\"id\":35,\"status\":\"solved\"}"));
    assertThat(fixture.storedEvents).hasSize(2);
  }

  @Test
  void mailgunTokenReusedWithDifferentBodyIsRejected() {
    IngestFixture fixture = IngestFixture.of("provider: mailgun, secret: s");
    Request validRequest = fixture.createSignedRequest(null);
    fixture.sendRequest(validRequest);
    assertThat(getBodyText(fixture.sendRequest(validRequest))).contains("\"duplicate\":true");
    String forgedBody = new String(validRequest.body(), UTF_8).replace("delivered", "failed");
    assertThat(fixture.sendRequest(withBody(validRequest, forgedBody.getBytes(UTF_8))).status())
        .isEqualTo(401);
    assertThat(fixture.getLastRejection().cause()).isEqualTo("token-reused");
    assertThat(fixture.storedEvents).hasSize(1);
  }

  @Test
  void mailgunRetryWithNewTokenIsDuplicate() {
    IngestFixture fixture = IngestFixture.of("provider: mailgun, secret: s");
    fixture.sendRequest(fixture.createSignedRequest("{\"event-data\":{\"id\":\"a\"}}"));
    assertThat(
            getBodyText(
                fixture.sendRequest(
                    fixture.createSignedRequest("{\"event-data\":{\"id\":\"a\"}}"))))
        .contains("\"duplicate\":true");
  }

  @Test
  void tokenIsRetainedWhileItsTimestampIsWithinTolerance() {
    IngestFixture fixture =
        new IngestFixture()
            .configure("dedupe-window: 1m\nsources: {in: {provider: mailgun, secret: s}}");
    fixture.sendRequest(fixture.createSignedRequest(null));
    assertThat(fixture.storedEvents.get(0).dedupeKeys())
        .extracting(DedupeKey::role, DedupeKey::expiresAt)
        .containsExactly(
            tuple(DedupeKey.Role.SINGLE_USE, fixture.now.plus(ofDays(4))),
            tuple(DedupeKey.Role.NON_UNIQUE_ID, fixture.now.plusSeconds(60)),
            tuple(DedupeKey.Role.IDENTITY, fixture.now.plusSeconds(60)));
  }
}
