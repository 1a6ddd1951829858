package dev.belay.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.BodyPrefix;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class HighlightedBodyTest {

  private static String renderText(HighlightedBody body) {
    return body.segments().stream()
        .map(HighlightedBody.Segment::text)
        .collect(Collectors.joining());
  }

  private static String renderText(String body) {
    return renderText(HighlightedBody.ofResponseBody(body));
  }

  @Test
  void formattingJsonChangesOnlyWhitespace() {
    assertThat(
            renderText(
                "{\"n\":12345678901234567890123,\"n\":[1.10,1E400,-0],\"s\":\"a, \\\"b\\\": {\\u0041\\\\\",\"e\":{ }}"))
        .isEqualTo(
            """
            {
              "n": 12345678901234567890123,
              "n": [
                1.10,
                1E400,
                -0
              ],
              "s": "a, \\"b\\": {\\u0041\\\\",
              "e": {}
            }\
            """);
  }

  @Test
  void invalidJsonIsUnchanged() {
    for (String text : List.of("{a b}", "[1,2", "{} {}", "a=1&b=2", "one\n  two", "")) {
      assertThat(renderText(text)).isEqualTo(text);
    }
  }

  @Test
  void invisibleCharactersAreEscaped() {
    String rightToLeftOverride = Character.toString(0x202e);
    assertThat(renderText("[\"" + rightToLeftOverride + "\"]")).contains("\\u202e");
    assertThat(renderText("a\0" + rightToLeftOverride)).isEqualTo("a\\u0000\\u202e");
    assertThat(HighlightedBody.of(new BodyPrefix(new byte[] {(byte) 0xEB}, 1)).note())
        .contains("not UTF-8");
  }

  @Test
  void truncatedJsonIsFormattedWithoutLoss() {
    byte[] json = "{\"a\":[false,\"x\\\"y\\u0041\",-1.5e3],\"b\":null}".getBytes(UTF_8);
    for (int length = 1; length < json.length; length++) {
      byte[] prefix = Arrays.copyOf(json, length);
      String text = renderText(HighlightedBody.of(new BodyPrefix(prefix, json.length)));
      assertThat(text).startsWith("{\n");
      assertThat(text.replaceAll("\\s", "")).isEqualTo(new String(prefix, UTF_8));
    }
  }

  @Test
  void outputSizeIsBoundedForDeepNesting() {
    String nestedJson = "[".repeat(400) + "1,".repeat(10_000) + "1" + "]".repeat(400);
    assertThat(renderText(nestedJson)).hasSizeLessThan(nestedJson.length() * 20);
  }
}
