package dev.belay.internal.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

class BodyMatcherTest {
  private static final String TEXT = "Zoë O'Brien <a+b@example.com> 50% & \"李\" \\ /😀";

  private static final JsonMapper ESCAPING_MAPPER =
      JsonMapper.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII, JsonWriteFeature.ESCAPE_FORWARD_SLASHES)
          .build();

  private static final List<UnaryOperator<String>> ENCODERS =
      List.of(
          text -> "{\"a\":" + ESCAPING_MAPPER.writeValueAsString(text) + "}",
          text -> "a=" + URLEncoder.encode(text, UTF_8),
          text -> "/" + PercentEncoding.encode(text, value -> value == '+' || value == 'a'),
          text ->
              text.codePoints()
                  .mapToObj(value -> (value > 'z' || value < '0' ? "&#%d;" : "%c").formatted(value))
                  .collect(Collectors.joining("", "<a>", "</a>")),
          text -> "data: " + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          alice@example.com     | {"email":"Alice@EXAMPLE.com"}
          alice@example.com     | {"email":"alice\\u0040example.com"}
          alice@example.com     | From=alice%40example.com
          alice@example.com     | <a>&#97;lice&#X40;example.com</a>
          alice%40example.com   | From=alice%40example.com
          alice+tag@example.com | /u/alice+tag%40example.com
          +49 30 123            | From=%2B49+30+123
          Alice Smith           | name=Alice+Smith
          RENÉ                  | {"name":"Ren\\u00e9"}
          René                  | {"name":"Rene\\u0301"}
          Rene\u0301            | {"name":"René"}
          René                  | first_name=Ren%E9&charset=windows-1252
          Šimon                 | first_name=%8Aimon
          Müller & Söhne        | <p>M&uuml;ller &amp; S&ouml;hne</p>
          O'Brien               | <name>O&apos;Brien</name>
          Hauptstraße           | HAUPTSTRASSE 1
          HAUPTSTRASSE          | Hauptstraße 1
          ΟΔΥΣΣΕΥΣ              | οδυσσευς
          ИВАНОВ                | {"name":"\\u0418\\u0432\\u0430\\u043d\\u043e\\u0432"}
          https://a.test/b%20c  | {"url":"https:\\/\\/a.test\\/b%20c"}
          Strauss               | name=Strau%DF
          alice@example.com     | d=%22YWxpY2VAZXhhbXBsZS5jb20%22
          alice@example.com     | {"d":"Pz8\\/YWxpY2VAZXhhbXBsZS5jb20="}
          aab                   | aaab
          O'Neil                | O’Neil
          O’Neil                | O'Neil
          O'Toole               | O&rsquo;Toole
          Ann Lee               | {"name":"Ann\\u00a0Lee"}
          Ann\u00a0Lee          | name=Ann+Lee
          \u202a+49 30\u202c    | +49 30
          url@ex.com            | https://x.test/u/eyJlbWFpbCI6InVybEBleC5jb20ifQ/edit
          alice@example.com     | {"jwt":"eyJhbGciOiJub25lIn0.eyJlbWFpbCI6ImFsaWNlQGV4YW1wbGUuY29tIn0."}
          """)
  void findsTextAsProvidersWriteIt(String text, String body) {
    assertThat(isMatch(text, body.getBytes(UTF_8))).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          alice@example.com     | {"email":"alice@example.org"}
          alice+tag@example.com | alice tag@example.com
          alice%40example.com   | alice@example.com
          Rene                  | René
          a.c                   | abc
          a%c                   | abc
          a*                    | abc
          q                     | \\u12 \\ud83d % %4 & &#; &#99999999; &#xFFFFFFFF; &nosuch; \\
          """)
  void doesNotFindOtherText(String text, String body) {
    assertThat(isMatch(text, body.getBytes(UTF_8))).isFalse();
  }

  @Test
  void findsTextInEveryNestingOfThreeEncodings() {
    for (UnaryOperator<String> inner : ENCODERS) {
      for (UnaryOperator<String> middle : ENCODERS) {
        for (UnaryOperator<String> outer : ENCODERS) {
          String body = outer.apply(middle.apply(inner.apply(TEXT)));

          assertThat(isMatch(TEXT, body.getBytes(UTF_8))).as(body).isTrue();
          assertThat(isMatch(TEXT.replace("50", "51"), body.getBytes(UTF_8))).as(body).isFalse();
        }
      }
    }
  }

  @Test
  void findsTextAcrossWindowBoundary() {
    for (UnaryOperator<String> encoder : List.of(ENCODERS.getFirst(), ENCODERS.getLast())) {
      for (int offset = 0; offset < 12; offset++) {
        // The Base64 run starts before the overlap, so the second window starts inside it.
        String encodedText = encoder.apply("李".repeat(3000) + TEXT);
        String padding = " ".repeat(BodyMatcher.WINDOW_BYTES - encodedText.length() + 20 + offset);

        assertThat(isMatch(TEXT, (padding + encodedText + "   ").getBytes(UTF_8))).isTrue();
      }
    }
  }

  @Test
  void findsTextInGzipBodyUpToItsFirstError() throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var output = new GZIPOutputStream(compressed)) {
      output.write(new byte[3 * BodyMatcher.WINDOW_BYTES]);
      output.write("alice%40example.com".getBytes(UTF_8));
    }
    byte[] body = compressed.toByteArray();

    assertThat(isMatch("alice@example.com", body)).isTrue();
    assertThat(isMatch("alice@example.com", Arrays.copyOf(body, body.length - 6))).isTrue();
    assertThat(isMatch("alice@example.com", Arrays.copyOf(body, 5))).isFalse();
    assertThat(new BodyMatcher("bob").match(body))
        .isEqualTo(new BodyMatcher.Result(false, 3L * BodyMatcher.WINDOW_BYTES + 19));
  }

  @Test
  void acceptsArbitraryBytes() {
    var random = new Random(1);
    byte[] alphabet = "\\u%&#x;+dD80fF/\u00c3\u00a9\u00ed\u00f4\u00bf\u00df".getBytes(ISO_8859_1);
    for (int count = 0; count < 5000; count++) {
      byte[] body = new byte[random.nextInt(40)];
      for (int index = 0; index < body.length; index++) {
        body[index] = alphabet[random.nextInt(alphabet.length)];
      }

      assertThat(isMatch("no such text", body)).isFalse();
    }
  }

  private static boolean isMatch(String text, byte[] body) {
    return new BodyMatcher(text).match(body).isMatch();
  }
}
