package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.model.operations.AuditNote;
import dev.belay.model.operations.EventDetails;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredRequestTest extends DatabaseIngestTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST", "PUT", "PATCH", "DELETE"})
  void storedQueryOmitsTokenAndMethodOverride(String method) {
    configureSource("provider: token, secret: s, methods: [GET, POST, PUT, PATCH, DELETE]");
    EventDetails details =
        getEventDetails(
            ingestRequest(
                createRequest(
                    method, "url=git%40h%3Aa&token=s&_method=DELETE&z;_method=PUT;y", "")));
    assertThat(details.method()).isEqualTo(method);
    assertThat(details.query()).isEqualTo("url=git%40h%3Aa&z;y");
  }

  @Test
  void missingConfiguredIdAddsNote() {
    configureSource("provider: none, id: /id");
    for (String body : List.of("{}", "{\"id\":null}", "{\"id\":\"\"}")) {
      assertThat(getEventDetails(ingestRequest(createPost(body))).notes())
          .extracting(AuditNote::text)
          .containsExactly(
              "not deduplicated: id (/id) has no value in the request. Check the source's id.");
    }
    assertThat(getEventDetails(ingestRequest(createPost("{\"id\":1}"))).notes()).isEmpty();
    configureSource("provider: none");
    assertThat(getEventDetails(ingestRequest(createPost("{}"))).notes()).isEmpty();
  }

  @Test
  void typeThatNeedsSynchronousResponseAddsNote() {
    configureSource("provider: stripe, secret: s");
    AdmissionResult result =
        ingestRequest(
            createSignedRequest("{\"id\":\"e\",\"type\":\"issuing_authorization.request\"}"));
    assertThat(getEventDetails(result).notes().getFirst().text())
        .startsWith("needs a synchronous response");
  }

  @Test
  void batchItemsShareHeadersInMemoryAndEachStoresThem() {
    configureSource("provider: none, batch: /");
    String headerValue = "x".repeat(30_000);
    String body =
        IntStream.range(0, 200)
            .mapToObj("{\"id\":%d}"::formatted)
            .collect(Collectors.joining(",", "[", "]"));
    List<IncomingEvent> incomingEvents =
        createIncomingEvents(createPost(body, "X-Large", headerValue));
    assertThat(incomingEvents.getLast().event().payload().headers())
        .isSameAs(incomingEvents.getFirst().event().payload().headers());
    assertThat(commitEvents(incomingEvents))
        .hasSize(200)
        .allSatisfy(result ->
            assertThat(getEventDetails(result).headers().getFirst("X-Large"))
                .isEqualTo(headerValue));
  }
}
