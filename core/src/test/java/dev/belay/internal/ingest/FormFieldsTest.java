package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.model.Event;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class FormFieldsTest {
  private static final String MULTIPART_CONTENT_TYPE = "multipart/form-data; boundary=\"b1\"";
  private static final String URL_WITH_QUERY = "https://shop.example.test/p?x=1&id=42&y=2";

  private static String formatMultipart(String... namesAndValues) {
    var body = new StringBuilder();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      body.append(
          "--b1\r\nContent-Disposition: form-data; filename=\"a; name=id\"; name=\"%s\"\r\n\r\n%s\r\n"
              .formatted(namesAndValues[i], namesAndValues[i + 1]));
    }
    return body + "--b1--\r\n";
  }

  @ParameterizedTest
  @ValueSource(strings = {MULTIPART_CONTENT_TYPE, "application/json"})
  void idIsReadOnlyFromItsMultipartPart(String contentType) {
    IngestFixture fixture = IngestFixture.of("provider: none, id: 'form:id'");
    for (String id : List.of("m1", "m2")) {
      fixture.sendRequest(
          createPost(
              formatMultipart("text", URL_WITH_QUERY + "\r\n--b1x\r\n", "id", id),
              "Content-Type",
              contentType));
    }
    assertThat(fixture.storedEvents)
        .extracting(incomingEvent -> incomingEvent.event().providerEventId())
        .containsExactly("m1", "m2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        URL_WITH_QUERY,
        "See " + URL_WITH_QUERY,
        "<a>" + URL_WITH_QUERY + "</a>",
        "--b1\r\nContent-Disposition: form-data; name=\"id\"\r\n\r\ntruncated",
        "--b1\r\n--b1\r\n\r\n--b1--",
        "--b1"
      })
  void nonFormBodyHasNoFields(String body) {
    IngestFixture fixture = IngestFixture.of("provider: none, id: 'form:id'");
    fixture.sendRequest(createPost(body, "Content-Type", MULTIPART_CONTENT_TYPE));
    assertThat(fixture.getLastEvent().providerEventId()).isNull();
    assertThat(fixture.getStoredBodies()).containsExactly(body);
  }

  @ParameterizedTest
  @CsvSource({"a=1&k=Zo%C3%AB+x, Zoë x", "%6B=50%, 50%", "k=a%2, a%2", "&&k=a=b&k=c, a=b", "k,"})
  void urlEncodedValuesAreDecoded(String body, String expected) {
    IngestFixture fixture = IngestFixture.of("provider: none, key: 'form:k'");
    fixture.sendRequest(createPost(body));
    assertThat(fixture.getLastEvent().key()).isEqualTo(expected);
  }

  @Test
  void mailgunMultipartRequestVerifies() {
    IngestFixture fixture = IngestFixture.of("provider: mailgun, secret: s");
    var signatureFields =
        new JsonMapper().readTree(fixture.createSignedRequest(null).body()).path("signature");
    String signature = signatureFields.path("signature").asString();
    String body =
        formatMultipart(
            "attachment-1",
            "\0\r\n",
            "timestamp",
            signatureFields.path("timestamp").asString(),
            "token",
            signatureFields.path("token").asString(),
            "signature",
            signature);
    assertThat(
            fixture
                .sendRequest(
                    createPost(
                        body.replace(signature, "00"), "Content-Type", MULTIPART_CONTENT_TYPE))
                .status())
        .isEqualTo(401);
    assertThat(
            fixture.sendRequest(createPost(body, "Content-Type", MULTIPART_CONTENT_TYPE)).status())
        .isEqualTo(200);
    assertThat(fixture.getStoredBodies()).containsExactly(body);
  }

  @Test
  void jsonFieldIsReadFromMultipartPart() {
    IngestFixture fixture = IngestFixture.of("provider: none, json-field: payload, type: /event");
    fixture.sendRequest(
        createPost(
            formatMultipart("payload", "{\"event\":\"media.play\"}", "thumb", "x"),
            "Content-Type",
            MULTIPART_CONTENT_TYPE));
    assertThat(fixture.getLastEvent().type()).isEqualTo("media.play");
  }

  @Test
  void batchInJsonFieldIsSplitIntoForms() {
    IngestFixture fixture =
        IngestFixture.of(
            "provider: none, json-field: mandrill_events, batch: /, id: /_id, type: /event, key: 'form:account'");
    String firstItem = "{\"_id\":\"1\",\"event\":\"send\",\"text\":\"ë & +\"}";
    String secondItem = "{\"_id\":\"2\",\"event\":\"open\"}";
    fixture.sendRequest(
        createPost(
            "account=a&mandrill_events="
                + URLEncoder.encode("[" + firstItem + "," + secondItem + "]", UTF_8)
                + "&z=1"));
    assertThat(fixture.getStoredBodies())
        .containsExactlyElementsOf(
            Stream.of(firstItem, secondItem)
                .map(item ->
                    "account=a&mandrill_events="
                        + URLEncoder.encode("[" + item + "]", UTF_8)
                        + "&z=1")
                .toList());
    assertThat(fixture.storedEvents)
        .extracting(IncomingEvent::event)
        .extracting(Event::providerEventId, Event::type, Event::key)
        .containsExactly(tuple("1", "send", "a"), tuple("2", "open", "a"));
    assertThat(fixture.ingestService.reroute(fixture.getLastEvent()).event().type())
        .isEqualTo("open");
  }
}
