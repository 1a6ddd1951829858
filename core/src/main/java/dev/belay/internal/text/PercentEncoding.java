package dev.belay.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.function.IntPredicate;

/** Percent-encodes text as ASCII, without loss. */
public final class PercentEncoding {
  private static final HexFormat HEX = HexFormat.of().withUpperCase().withPrefix("%");

  private PercentEncoding() {}

  /** Replaces each character that {@code isAllowed} rejects with its UTF-8 bytes, each as %XX. */
  public static String encode(String text, IntPredicate isAllowed) {
    int allowedPrefixLength = 0;
    while (allowedPrefixLength < text.length()
        && isAllowed.test(text.charAt(allowedPrefixLength))) {
      allowedPrefixLength++;
    }
    if (allowedPrefixLength == text.length()) {
      return text;
    }
    var encoded = new StringBuilder();
    text.codePoints()
        .forEach(codePoint -> {
          if (isAllowed.test(codePoint)) {
            encoded.appendCodePoint(codePoint);
          } else {
            HEX.formatHex(encoded, encodeUtf8(codePoint));
          }
        });
    return encoded.toString();
  }

  // Returns the UTF-8 bytes of {@code codePoint}, including for an unpaired surrogate. The JDK
  // would replace that with "?", which would make different texts equal.
  private static byte[] encodeUtf8(int codePoint) {
    return Character.getType(codePoint) == Character.SURROGATE
        ? new byte[] {
          (byte) 0xED, (byte) (0x80 | (codePoint >> 6 & 0x3F)), (byte) (0x80 | (codePoint & 0x3F))
        }
        : Character.toString(codePoint).getBytes(UTF_8);
  }
}
