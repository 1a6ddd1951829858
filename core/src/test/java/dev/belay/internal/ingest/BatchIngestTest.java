package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.getBodyText;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.provider.request.JsonBatch;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchIngestTest {
  private static final String ADYEN_SETTINGS = "provider: adyen, secret: ABCD";

  private static String formatAdyenBatch(String... references) {
    return Stream.of(references)
        .map(
            "{\"NotificationRequestItem\":{\"amount\":{\"value\":5},\"eventCode\":\"CAPTURE\",\"pspReference\":\"%s\",\"success\":\"true\"}}"
                ::formatted)
        .collect(Collectors.joining(",", "{\"live\":\"false\",\"notificationItems\":[", "]}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\uFEFF", " \r\n"})
  void eachItemKeepsItsBytesAndEnvelope(String prefix) {
    IngestFixture fixture = IngestFixture.of("provider: none, batch: /");
    fixture.sendRequest(
        createPost(
            prefix + "[ { \"id\" : \"Zoë\\u0021\", \"n\":1.50 } ,\r\n\"a]\",12 ,[true],null]\r\n"));
    assertThat(fixture.getStoredBodies())
        .containsExactlyElementsOf(
            Stream.of("{ \"id\" : \"Zoë\\u0021\", \"n\":1.50 }", "\"a]\"", "12", "[true]", "null")
                .map(item -> prefix + "[" + item + "]\r\n")
                .toList());
    assertThat(fixture.storedEvents.getFirst().event().providerEventId()).isEqualTo("Zoë!");
    assertThat(fixture.storedEvents)
        .allSatisfy(incomingEvent ->
            assertThat(incomingEvent.bodySha256())
                .isEqualTo(Sha256.hashBytes(incomingEvent.event().payload().body())));
  }

  @Test
  void retryInDifferentBatchIsDeduplicated() {
    IngestFixture fixture = IngestFixture.of("provider: hubspot, secret: s");
    String item = "{\"eventId\":1,\"objectId\":%d,\"attemptNumber\":%d}";
    fixture.sendRequest(
        fixture.createSignedRequest("[" + item.formatted(1, 0) + "," + item.formatted(2, 0) + "]"));
    assertThat(
            getBodyText(
                fixture.sendRequest(
                    fixture.createSignedRequest("[ " + item.formatted(2, 1) + " ]\n"))))
        .contains("\"duplicate\":true");
    assertThat(
            getBodyText(
                fixture.sendRequest(
                    fixture.createSignedRequest(
                        "[" + item.formatted(1, 10) + "," + item.formatted(3, 0) + "]"))))
        .contains("\"duplicate\":false");
    assertThat(fixture.storedEvents).hasSize(3);
    assertThat(fixture.conflictingEvents).isEmpty();
  }

  @Test
  void unsplittableBodyIsStoredAsOneEvent() {
    IngestFixture fixture = IngestFixture.of("provider: none, batch: /");
    List<String> bodies =
        List.of(
            "[]",
            "[{\"id\":1},",
            "{\"id\":1}",
            "",
            "[" + "1,".repeat(JsonBatch.MAX_ITEMS) + "1]",
            "[1,2]" + " ".repeat(2000));
    bodies.forEach(body -> fixture.sendRequest(createPost(body)));
    assertThat(fixture.getStoredBodies()).isEqualTo(bodies);
  }

  @Test
  void batchOverExpansionLimitIsStoredAsOneEventWithNote() {
    List<String> destinationNames = IntStream.range(0, 20).mapToObj(index -> "d" + index).toList();
    IngestFixture fixture =
        new IngestFixture()
            .configure(
                "sources: {in: {provider: none, batch: /, to: %s}}\ndestinations: {%s}"
                    .formatted(
                        destinationNames,
                        destinationNames.stream()
                            .map("%s: {url: 'http://localhost:1/'}"::formatted)
                            .collect(Collectors.joining(","))));
    String body = "[" + "1,".repeat(JsonBatch.MAX_ITEMS - 1) + "1]";
    fixture.sendRequest(createPost(body));
    assertThat(fixture.getStoredBodies()).containsExactly(body);
    assertThat(fixture.storedEvents.getFirst().note())
        .startsWith("not split: 10000 items for 20 destinations");
  }

  @Test
  void splitAdyenItemStillVerifies() {
    IngestFixture fixture = IngestFixture.of(ADYEN_SETTINGS);
    assertThat(
            getBodyText(
                fixture.sendRequest(fixture.createSignedRequest(formatAdyenBatch("a", "b")))))
        .isEqualTo("[accepted]");
    assertThat(fixture.getStoredBodies())
        .hasSize(2)
        .allSatisfy(body -> {
          assertThat(body).startsWith("{\"live\":\"false\",\"notificationItems\":[{");
          assertThat(IngestFixture.of(ADYEN_SETTINGS).sendRequest(createPost(body)).status())
              .isEqualTo(200);
        });
  }

  @Test
  void unsignedContentAddedToAdyenBatchIsRejected() {
    IngestFixture fixture = IngestFixture.of(ADYEN_SETTINGS);
    String body = new String(fixture.createSignedRequest(formatAdyenBatch("a")).body(), UTF_8);
    String item = body.substring(body.indexOf('[') + 1, body.lastIndexOf(']'));
    for (String forgedBody :
        List.of(
            body.replace("\"value\":5", "\"value\":5,\"value\":5000"),
            body.replace("\"success\"", "\"originalReference\":[\"x\"],\"success\""),
            body.replace("]}", "],\"notificationItems\":[{}]}"),
            body + formatAdyenBatch("b"),
            item.replaceFirst(
                "}$", ",\"notificationItems\":[" + "{},".repeat(JsonBatch.MAX_ITEMS) + "{}]}"))) {
      assertThat(fixture.sendRequest(createPost(forgedBody)).status()).isEqualTo(401);
    }
    assertThat(fixture.sendRequest(createPost(body)).status()).isEqualTo(200);
  }

  @Test
  void cloudEventsAreIdentifiedBySourceAndIdInEveryMode() {
    IngestFixture fixture = IngestFixture.of("provider: cloudevents, secret: s");
    fixture.sendRequest(
        fixture.createSignedRequest(
            "[{\"id\":\"1\",\"source\":\"a\"},{\"id\":\"1\",\"source\":\"b\"}]"));
    fixture.sendRequest(fixture.createSignedRequest("{\"id\":\"1\",\"source\":\"a\"}"));
    fixture.sendRequest(
        withHeader(
            withHeader(
                withHeader(fixture.createSignedRequest("[1,2]"), "ce-id", "1"), "ce-source", "c"),
            "ce-type",
            "t"));
    assertThat(fixture.getStoredBodies())
        .containsExactly(
            "[{\"id\":\"1\",\"source\":\"a\"}]", "[{\"id\":\"1\",\"source\":\"b\"}]", "[1,2]");
    assertThat(fixture.getLastEvent().type()).isEqualTo("t");
    assertThat(fixture.conflictingEvents).isEmpty();
  }
}
