package dev.belay.internal.store.jdbc;

import java.util.HexFormat;

/**
 * Escapes strings so that any Java string is stored losslessly in either database. NUL and unpaired
 * surrogates, which JSON can express but a text column cannot hold, are stored as a marker and four
 * hex digits.
 */
public final class TextCodec {
  /** A Unicode noncharacter, so that ordinary text needs no escaping. */
  private static final char ESCAPE_MARKER = 0xFDD0;

  private TextCodec() {}

  public static String encode(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == 0 || c >= Character.MIN_SURROGATE) {
        return escape(text);
      }
    }
    return text;
  }

  static String decode(String encodedText) {
    if (encodedText.indexOf(ESCAPE_MARKER) < 0) {
      return encodedText;
    }
    var text = new StringBuilder();
    for (int i = 0; i < encodedText.length(); i += encodedText.charAt(i) == ESCAPE_MARKER ? 5 : 1) {
      char c = encodedText.charAt(i);
      text.append(
          c == ESCAPE_MARKER ? (char) HexFormat.fromHexDigits(encodedText, i + 1, i + 5) : c);
    }
    return text.toString();
  }

  private static String escape(String text) {
    var encodedText = new StringBuilder();
    text.codePoints()
        .forEach(codePoint -> {
          if (codePoint == 0
              || codePoint == ESCAPE_MARKER
              || Character.getType(codePoint) == Character.SURROGATE) {
            encodedText.append(ESCAPE_MARKER).append(HexFormat.of().toHexDigits((char) codePoint));
          } else {
            encodedText.appendCodePoint(codePoint);
          }
        });
    return encodedText.toString();
  }
}
