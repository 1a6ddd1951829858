package dev.belay.internal.event;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.event.EventExportReader.Match;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class EventExportReaderTest {
  private static final EventId ID = new EventId(7, 7);
  private static final Payload PAYLOAD =
      new Payload(
          "PATCH", "/a%20b", "q=|", Headers.of("b", "é", "A", "1", "b", ""), new byte[] {0, -1});
  private static final String LINE = formatLine();

  private static String formatLine() {
    var output = new ByteArrayOutputStream();
    try (var writer = new EventExportWriter(output)) {
      writer.writeEvent(ID, Event.builder("shop", Instant.EPOCH, PAYLOAD).type("t").build());
    }
    return output.toString(UTF_8);
  }

  private static InputStream toStream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  @Test
  void eachLayoutOfEventsGivesSameRequests() {
    String indented = JsonMapper.shared().readTree(LINE).toPrettyString();
    for (byte[] content :
        List.of(
            (LINE + LINE).getBytes(UTF_8),
            ("\uFEFF\r\n" + LINE.strip() + "\r\n\r\n" + LINE.strip()).getBytes(UTF_8),
            (indented + "\n" + indented).getBytes(UTF_8),
            ("[" + LINE + "," + LINE + "]").getBytes(UTF_8),
            (LINE + LINE).getBytes(UTF_16))) {
      assertThat(EventExportReader.matchFormat(new ByteArrayInputStream(content)))
          .isEqualTo(Match.FULL);
      var reader = new EventExportReader(new ByteArrayInputStream(content));
      for (int index = 0; index < 2; index++) {
        ExportedEvent event = reader.readEvent().orElseThrow();
        assertThat(event.type()).isEqualTo("t");
        assertThat(event.request()).usingRecursiveComparison().isEqualTo(PAYLOAD.toRequest());
      }
      assertThat(reader.readEvent()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "a=1&b=2",
        "[]",
        "[[1]]",
        "{\"id\":\"evt_1\",\"source\":\"s\",\"method\":\"POST\",\"headers\":[],\"body\":\"x\",\"body_base64\":null}",
        "{\"id\":\"$ID\",\"source\":\"shop\"}",
        "{\"data\":$LINE}"
      })
  void ordinaryBodyDoesNotMatch(String body) {
    String content = body.replace("$ID", ID.toString()).replace("$LINE", LINE);
    assertThat(EventExportReader.matchFormat(toStream(content))).isEqualTo(Match.NONE);
  }

  @Test
  void editedExportMatchesPartially() {
    assertThat(EventExportReader.matchFormat(toStream(LINE.replace(ID.toString(), "first"))))
        .isEqualTo(Match.PARTIAL);
    assertThat(EventExportReader.matchFormat(toStream(LINE.replace("\"tenant\":null,", ""))))
        .isEqualTo(Match.PARTIAL);
  }

  @Test
  void truncatedExportIsNotTakenForBody() {
    String truncated = LINE.substring(0, LINE.length() / 2);
    assertThat(EventExportReader.matchFormat(toStream(truncated))).isEqualTo(Match.FULL);
    assertThatThrownBy(new EventExportReader(toStream(truncated))::readEvent)
        .hasMessage("line 1: the JSON is invalid or truncated.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          {}                                                        => exactly one of body
          7                                                         => exactly one of body
          {"body":"a","body_base64":"YQ=="}                         => exactly one of body
          {"body":{"a":1}}                                          => body must be a string
          {"body_base64":"!"}                                       => body_base64 is not standard
          {"body":"","method":"GET / HTTP/1.1"}                     => method has a character
          {"body":"","path":"a"}                                    => path has a character
          {"body":"","query":"a b"}                                 => query has a character
          {"body":"","headers":{"a":"b"}}                           => headers must be an array
          {"body":"","headers":[{"name":"a"}]}                      => each item of headers
          {"body":"","headers":[{"name":"a","value":"b\\r\\nc: d"}]} => value has a character
          """)
  void invalidEventIsReportedWithItsLine(String line, String expectedProblem) {
    var reader = new EventExportReader(toStream(LINE + line));
    assertThat(reader.readEvent()).isPresent();
    assertThatThrownBy(reader::readEvent)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("line 2: " + expectedProblem);
  }
}
