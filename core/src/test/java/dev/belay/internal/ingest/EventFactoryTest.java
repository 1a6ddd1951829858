package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.withBody;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.Route;
import dev.belay.internal.text.LabelTruncator;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventFactoryTest {
  private static byte[] compressWithGzip(byte[] plainBody) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var output = new GZIPOutputStream(bytes)) {
      output.write(plainBody);
    }
    return bytes.toByteArray();
  }

  @Test
  void credentialsAndHopByHopHeadersAreNotStored() {
    IngestFixture fixture = IngestFixture.of("provider: token, secret: 'a+b'");
    Headers headers =
        Headers.of(
            "HOST",
            "h",
            "Content-Length",
            "0",
            "Expect",
            "100-continue",
            "Cookie",
            "c",
            "Authorization",
            "x",
            "x-api-key",
            "k",
            "Connection",
            "close, X-Hop",
            "X-Hop",
            "1",
            "Belay-Id",
            "forged",
            "X-Custom",
            "1",
            "X-Custom",
            "2");
    fixture.sendRequest(new Request("POST", "a=%27&t%6Fken=a+b&z", headers, new byte[0], null));
    assertThat(fixture.getLastEvent().payload().headers())
        .isEqualTo(Headers.of("X-Custom", "1", "X-Custom", "2"));
    assertThat(fixture.getLastEvent().payload().query()).isEqualTo("a=%27&z");
  }

  @Test
  void tokenIsAcceptedAsBearerOrBasic() {
    IngestFixture fixture = IngestFixture.of("provider: token, secret: 'me:pw'");
    assertThat(
            Stream.of(
                    "Bearer me:pw",
                    "bearer me:pw",
                    "me:pw",
                    "Basic bWU6cHc=",
                    "Bearer me:p",
                    "Bearer ")
                .map(value -> fixture.sendRequest(createPost("", "Authorization", value)).status()))
        .containsExactly(200, 200, 200, 200, 401, 401);
  }

  @Test
  void onlyValidTraceparentIsPropagated() {
    IngestFixture fixture = IngestFixture.of("provider: none");
    String validTraceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-00";
    fixture.sendRequest(createPost("", "traceparent", validTraceparent));
    assertThat(fixture.getLastEvent().traceparent()).isEqualTo(validTraceparent);
    for (String invalidTraceparent :
        List.of(
            "",
            validTraceparent.toUpperCase(Locale.ROOT),
            validTraceparent.replace("00f067aa0ba902b7", "0".repeat(16)))) {
      fixture.sendRequest(createPost("", "traceparent", invalidTraceparent));
      assertThat(fixture.getLastEvent().traceparent()).matches("00-[0-9a-f]{32}-[0-9a-f]{16}-01");
    }
  }

  @Test
  void storedBodyIsTheSignedBytes() throws IOException {
    IngestFixture fixture = IngestFixture.of("provider: hmac, secret: s");
    byte[] plainBody = "{\"type\":\"t\"}".getBytes(UTF_8);
    byte[] compressedBody = compressWithGzip(plainBody);
    fixture.sendRequest(
        withHeader(
            TestRequestFactory.createRequest(fixture.source, compressedBody, fixture.now),
            "Content-Encoding",
            "gzip"));
    fixture.sendRequest(
        withHeader(
            withBody(
                TestRequestFactory.createRequest(fixture.source, plainBody, fixture.now),
                compressedBody),
            "Content-Encoding",
            "GZIP"));
    fixture.sendRequest(
        withHeader(
            TestRequestFactory.createRequest(fixture.source, plainBody, fixture.now),
            "Content-Encoding",
            "gzip"));
    assertThat(fixture.storedEvents)
        .extracting(IncomingEvent::event)
        .extracting(
            Event::type,
            event -> event.payload().body(),
            event -> event.payload().headers().getFirst("Content-Encoding"))
        .containsExactly(
            tuple("t", compressedBody, "gzip"),
            tuple("t", plainBody, null),
            tuple("t", plainBody, null));
    assertThat(
            fixture.ingestService.reroute(fixture.storedEvents.getFirst().event()).event().type())
        .isEqualTo("t");
  }

  @Test
  void inflatedBodyOverLimitIsRejectedWith413() throws IOException {
    IngestFixture fixture = IngestFixture.of("provider: none, max-body: 4KB");
    Headers headers = Headers.of("Content-Encoding", "gzip");
    assertThat(
            fixture.sendRequest(Request.post(headers, compressWithGzip(new byte[4096]))).status())
        .isEqualTo(200);
    assertThat(
            fixture.sendRequest(Request.post(headers, compressWithGzip(new byte[4097]))).status())
        .isEqualTo(413);
  }

  @Test
  void longOrUnprintableKeysFitLimitAndStayDistinct() {
    IngestFixture fixture = IngestFixture.of("provider: none, key: /k");
    List<String> keys =
        List.of(
            "a\\n🎈",
            "x".repeat(10_000) + "1",
            "x".repeat(10_000) + "2",
            "a\\u0000",
            "a\\\\u0000",
            "\\ud800",
            "\\ud801");
    keys.forEach(key -> fixture.sendRequest(createPost("{\"k\":\"" + key + "\"}")));
    assertThat(fixture.storedEvents)
        .extracting(incomingEvent -> incomingEvent.event().key())
        .doesNotHaveDuplicates()
        .startsWith("a\n🎈")
        .allSatisfy(key -> assertThat(key).hasSizeLessThanOrEqualTo(LabelTruncator.MAX_LENGTH));
  }

  @Test
  void keyIsReadFromJsonInFormAndTimeIsParsedInAnyFormat() {
    SignatureTestVector vector = SignatureTestVector.loadByName("github valid_form_encoded");
    IngestFixture fixture = vector.createFixture();
    fixture.sendRequest(vector.toRequest());
    assertThat(fixture.getLastEvent().key()).isEqualTo("4480101");

    fixture.configureSource("provider: none, time: /t");
    for (String time :
        List.of(
            "1800000000.5",
            "1800000000500",
            "\"2027-01-15 09:30:00.5+0130\"",
            "\"2027-01-15T09:00:00.5+01\"",
            "\"2027-01-15T09:00:00.5+01:00\"")) {
      fixture.sendRequest(createPost("{\"n\":NaN,\"t\":" + time + "}"));
      assertThat(fixture.getLastEvent().occurredAt()).isEqualTo("2027-01-15T08:00:00.500Z");
    }
  }

  @Test
  void routesFilterByTypeAndPreserveVersionText() {
    String yaml =
        """
        sources: {in: {provider: none, key: /a~1b/0, type: %s, to: [all, ordered]}}
        destinations:
          all: {url: 'http://localhost:1/'}
          ordered: {url: 'http://localhost:1/', types: [order.*], ordered: {version: /v, stale: skip}}
        """;
    IngestFixture fixture = new IngestFixture().configure(yaml.formatted("/wrong"));
    fixture.sendRequest(createPost("{\"v\":1.10,\"a/b\":[\"k\"],\"name\":\"order.paid\"}"));
    assertThat(fixture.storedEvents.getFirst().routes())
        .containsExactly(new Route("all", null, null, null));
    assertThat(
            fixture
                .configure(yaml.formatted("/name"))
                .ingestService
                .reroute(fixture.getLastEvent())
                .routes())
        .containsExactly(
            new Route("all", null, null, null), new Route("ordered", "k", "1.10", null));
  }

  @Test
  void eventThatViolatesSchemaIsStoredAsDeadLetter(@TempDir Path directory) throws IOException {
    Files.writeString(directory.resolve("amount.json"), "{\"type\":\"integer\"}");
    Path schemaFile =
        Files.writeString(
            directory.resolve("order.json"),
            "\uFEFF{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"properties\":{\"amount\":{\"$ref\":\"amount.json\"}}}");
    IngestFixture fixture =
        IngestFixture.of("provider: none, batch: /, schema: '" + schemaFile + "'");
    assertThat(fixture.sendRequest(createPost("[{\"amount\":1},{\"amount\":\"1\"}]")).status())
        .isEqualTo(200);
    fixture.sendRequest(createPost("amount=1"));
    List<String> reasons =
        fixture.storedEvents.stream()
            .map(incomingEvent -> incomingEvent.routes().getFirst().deadReason())
            .toList();
    assertThat(reasons.get(0)).isNull();
    assertThat(reasons.get(1)).contains("/amount", "integer");
    assertThat(reasons.get(2)).contains("not JSON");
  }
}
