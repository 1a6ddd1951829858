package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.EventExportReader;
import dev.belay.internal.event.EventExportWriter;
import dev.belay.internal.ingest.TestRequestFactory.Overrides;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import dev.belay.model.Request;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FixtureRequestFactoryTest {
  private static final Overrides NEW_ID = new Overrides(null, Headers.NONE, true);

  /** Exports {@code event}, reads it back, and sends it to {@code target}. */
  private static Request sendFixture(IngestFixture target, Event event, Overrides overrides) {
    var export = new ByteArrayOutputStream();
    try (var writer = new EventExportWriter(export)) {
      writer.writeEvent(new EventId(7, 7), event);
    }
    var reader = new EventExportReader(new ByteArrayInputStream(export.toByteArray()));
    Request request =
        FixtureRequestFactory.createRequest(
            target.source, reader.readEvent().orElseThrow(), overrides, target.now);
    target.sendRequest(request);
    assertThat(target.rejections).as(target.source.provider()).isEmpty();
    return request;
  }

  private static Event createEvent(Headers headers, byte[] body) {
    return Event.builder("other", Instant.EPOCH, new Payload("POST", null, headers, body)).build();
  }

  static Stream<SignatureTestVector> listValidVectors() {
    List<String> presets = TestRequestFactoryTest.listSharedSecretPresets().toList();
    return SignatureTestVector.loadAll().stream()
        .filter(vector ->
            presets.contains(vector.getPresetName()) && vector.getText("case").startsWith("valid"));
  }

  @ParameterizedTest
  @MethodSource("listValidVectors")
  void eventIsAcceptedWithAnotherSecretAndDeduplicated(SignatureTestVector vector) {
    IngestFixture origin = vector.createFixture();
    assertThat(origin.sendRequest(vector.toRequest()).status()).isLessThan(300);
    if (origin.storedEvents.isEmpty()) {
      // The request is a handshake.
      return;
    }
    Event original = origin.getLastEvent();
    IngestFixture target =
        IngestFixture.of(TestRequestFactoryTest.formatSettings(vector.getPresetName()));
    target.now = origin.now.plus(ofDays(10));

    Request request = sendFixture(target, original, Overrides.NONE);
    target.now = target.now.plusSeconds(5);
    sendFixture(target, original, Overrides.NONE);

    assertThat(target.getLastEvent())
        .returns(original.type(), Event::type)
        .returns(original.key(), Event::key)
        .returns(original.providerEventId(), Event::providerEventId);
    assertThat(target.conflictingEvents).isEmpty();
    assertThat(target.storedEvents)
        .hasSize(origin.storedEvents.getLast().dedupeKeys().isEmpty() ? 2 : 1);
    if (target.source.variants().stream().allMatch(variant -> !hasSignatureInBody(variant))) {
      assertThat(request.body()).isEqualTo(original.payload().body());
    }
  }

  private static boolean hasSignatureInBody(RequestVariant variant) {
    var timestampRule = variant.scheme().timestampRule();
    return variant.scheme().signatureField().getPrimaryLocation().isInBody()
        || (timestampRule != null && timestampRule.field().getPrimaryLocation().isInBody());
  }

  @ParameterizedTest
  @ValueSource(strings = {"header:Authorization", "body"})
  void claimsOfTokenAreRestored(String location) {
    String settings =
        "provider: hmac, algorithm: HS256, signature: '%s', id: 'claim:/jti', type: 'claim:/event', secret: "
            .formatted(location);
    IngestFixture origin = IngestFixture.of(settings + "first");
    origin.sendRequest(origin.createSignedRequest("{\"a\":1}"));
    Event original = origin.getLastEvent();
    IngestFixture target = IngestFixture.of(settings + "second");
    target.now = origin.now.plus(ofDays(10));

    sendFixture(target, original, Overrides.NONE);
    assertThat(target.getLastEvent())
        .returns("belay.test", Event::type)
        .returns(original.providerEventId(), Event::providerEventId);

    sendFixture(target, original, NEW_ID);
    assertThat(target.getLastEvent().providerEventId()).isNotEqualTo(original.providerEventId());
  }

  @Test
  void compressedBodyIsInflatedOnlyToChangeIt() throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var output = new GZIPOutputStream(compressed)) {
      output.write("{\"id\":\"evt_1\",\"type\":\"a\"}".getBytes(UTF_8));
    }
    Event event = createEvent(Headers.of("Content-Encoding", "gzip"), compressed.toByteArray());
    IngestFixture target = IngestFixture.of("provider: stripe, secret: s");

    sendFixture(target, event, Overrides.NONE);
    assertThat(target.getLastEvent().payload().body()).isEqualTo(compressed.toByteArray());
    assertThat(target.getLastEvent().providerEventId()).isEqualTo("evt_1");

    assertThat(sendFixture(target, event, NEW_ID).headers().getFirst("Content-Encoding")).isNull();
    assertThat(target.getLastEvent().providerEventId()).isNotEqualTo("evt_1");
  }

  @Test
  void signatureInMultipartFormIsReplacedInPlace() {
    String part = "--b\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n";
    String attachment = part.formatted("attachment", "\u0000ÿþ") + "--b--\r\n";
    String body =
        part.formatted("timestamp", "1")
            + part.formatted("token", "t")
            + part.formatted("signature", "00")
            + attachment;
    IngestFixture target = IngestFixture.of("provider: mailgun, secret: s");

    sendFixture(
        target,
        createEvent(
            Headers.of("Content-Type", "multipart/form-data; boundary=b"),
            body.getBytes(ISO_8859_1)),
        Overrides.NONE);

    assertThat(new String(target.getLastEvent().payload().body(), ISO_8859_1)).endsWith(attachment);
  }

  @Test
  void eventOfAnotherSourceGetsStableIdHeader() {
    IngestFixture target =
        IngestFixture.of(TestRequestFactoryTest.formatSettings("standard-webhooks"));
    Event event = createEvent(Headers.NONE, "{\"type\":\"a\"}".getBytes(UTF_8));

    sendFixture(target, event, Overrides.NONE);
    sendFixture(target, event, Overrides.NONE);
    assertThat(target.storedEvents).hasSize(1);

    sendFixture(target, event, NEW_ID);
    assertThat(target.storedEvents).hasSize(2);
  }
}
