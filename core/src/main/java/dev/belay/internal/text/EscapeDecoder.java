package dev.belay.internal.text;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the escape sequences in a {@link ByteStrings byte string}. Unlike a parser, it accepts
 * any fragment of a document, and leaves an invalid sequence unchanged. Each decode method returns
 * null if no sequence can contribute to a match, which saves most of the work on typical bodies.
 */
final class EscapeDecoder {
  /** The HTML entities of the code points from U+00A0 to U+00FF, in order. */
  private static final String LATIN_1_ENTITY_NAMES =
      """
      nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn
      sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave
      Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc
      Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute
      THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml
      igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave
      uacute ucirc uuml yacute thorn yuml
      """;

  private static final Map<String, Integer> CODE_POINTS_BY_ENTITY_NAME = createEntityTable();

  /** Covers every name, and a numeric reference with eight digits. */
  private static final int MAX_ENTITY_LENGTH = 12;

  private static final String JSON_ESCAPE_LETTERS = "\"\\/'bfnrt";
  private static final String JSON_ESCAPED_CHARS = "\"\\/'\b\f\n\r\t";

  /** A decoded character from this list can be part of a sequence of another encoding. */
  private static final String SYNTAX_CHARS = "\\%&#;+";

  /** A sequence beside this many Base64 digits can continue or delimit a run of them. */
  private static final int MIN_ADJACENT_DIGIT_COUNT = 8;

  private interface SequenceReader {
    /**
     * Appends the value of the sequence at {@code index} to {@code output} and returns the length
     * of the sequence, or returns 0 if it is invalid.
     */
    int readSequence(String bytes, int index, StringBuilder output);
  }

  private final IntPredicate isInText;

  /** {@code isInText} tests whether a code point can be part of a match. */
  EscapeDecoder(IntPredicate isInText) {
    this.isInText = isInText;
  }

  @Nullable String decodeJson(String bytes) {
    return replaceSequences(bytes, '\\', EscapeDecoder::readJsonEscape);
  }

  @Nullable String decodePercent(String bytes) {
    return replaceSequences(bytes, '%', EscapeDecoder::readPercentEscape);
  }

  @Nullable String decodeEntities(String bytes) {
    return replaceSequences(bytes, '&', EscapeDecoder::readEntity);
  }

  private @Nullable String replaceSequences(String bytes, char firstChar, SequenceReader reader) {
    int index = bytes.indexOf(firstChar);
    if (index < 0 || !hasSignificantSequence(bytes, index, reader)) {
      return null;
    }
    var output = new StringBuilder(bytes.length());
    int copiedLength = 0;
    while (index >= 0) {
      output.append(bytes, copiedLength, index);
      int sequenceLength = reader.readSequence(bytes, index, output);
      copiedLength = index + sequenceLength;
      index = bytes.indexOf(firstChar, index + Math.max(1, sequenceLength));
    }
    return output.append(bytes, copiedLength, bytes.length()).toString();
  }

  private boolean hasSignificantSequence(String bytes, int firstIndex, SequenceReader reader) {
    char firstChar = bytes.charAt(firstIndex);
    var value = new StringBuilder();
    int index = firstIndex;
    while (index >= 0) {
      value.setLength(0);
      int sequenceLength = reader.readSequence(bytes, index, value);
      if (sequenceLength > 0
          && (isSignificantValue(value) || isBesideBase64(bytes, index, index + sequenceLength))) {
        return true;
      }
      index = bytes.indexOf(firstChar, index + Math.max(1, sequenceLength));
    }
    return false;
  }

  private boolean isSignificantValue(StringBuilder value) {
    char leadByte = value.charAt(0);
    if (leadByte < 0x80) {
      return Character.isLetterOrDigit(leadByte)
          || SYNTAX_CHARS.indexOf(leadByte) >= 0
          || isInText.test(leadByte);
    }
    // A percent escape is only one byte of a character.
    int codePoint = ByteStrings.readCodePoint(value.toString(), 0);
    return codePoint < 0 || isInText.test(codePoint);
  }

  private static boolean isBesideBase64(String bytes, int startIndex, int endIndex) {
    int count = MIN_ADJACENT_DIGIT_COUNT;
    return Base64TextExtractor.hasDigitsAt(bytes, endIndex, count)
        || Base64TextExtractor.hasDigitsAt(bytes, startIndex - count, count);
  }

  private static int readJsonEscape(String bytes, int index, StringBuilder output) {
    int codeUnit = parseUnicodeEscape(bytes, index);
    if (codeUnit >= 0) {
      int nextCodeUnit = parseUnicodeEscape(bytes, index + 6);
      boolean isPair = Character.isSurrogatePair((char) codeUnit, (char) nextCodeUnit);
      ByteStrings.appendCodePoint(
          output, isPair ? Character.toCodePoint((char) codeUnit, (char) nextCodeUnit) : codeUnit);
      return isPair ? 12 : 6;
    }
    int letterIndex =
        index + 1 < bytes.length() ? JSON_ESCAPE_LETTERS.indexOf(bytes.charAt(index + 1)) : -1;
    if (letterIndex < 0) {
      return 0;
    }
    output.append(JSON_ESCAPED_CHARS.charAt(letterIndex));
    return 2;
  }

  private static int parseUnicodeEscape(String bytes, int index) {
    return bytes.startsWith("\\u", index) ? parseNumber(bytes, index + 2, index + 6, 16) : -1;
  }

  private static int readPercentEscape(String bytes, int index, StringBuilder output) {
    int value = parseNumber(bytes, index + 1, index + 3, 16);
    if (value < 0) {
      return 0;
    }
    output.append((char) value);
    return 3;
  }

  private static int readEntity(String bytes, int index, StringBuilder output) {
    int endIndex = bytes.indexOf(';', index, Math.min(bytes.length(), index + MAX_ENTITY_LENGTH));
    if (endIndex < 0) {
      return 0;
    }
    int codePoint;
    if (bytes.regionMatches(true, index, "&#x", 0, 3)) {
      codePoint = parseNumber(bytes, index + 3, endIndex, 16);
    } else if (bytes.startsWith("&#", index)) {
      codePoint = parseNumber(bytes, index + 2, endIndex, 10);
    } else {
      codePoint = CODE_POINTS_BY_ENTITY_NAME.getOrDefault(bytes.substring(index + 1, endIndex), -1);
    }
    if (codePoint < 0) {
      return 0;
    }
    ByteStrings.appendCodePoint(output, codePoint);
    return endIndex + 1 - index;
  }

  /** Returns -1 if the range is empty, is not a number, or exceeds the highest code point. */
  private static int parseNumber(String bytes, int startIndex, int endIndex, int radix) {
    if (startIndex >= endIndex || endIndex > bytes.length()) {
      return -1;
    }
    int value = 0;
    for (int index = startIndex; index < endIndex; index++) {
      int digit = Character.digit(bytes.charAt(index), radix);
      value = value * radix + digit;
      if (digit < 0 || value > Character.MAX_CODE_POINT) {
        return -1;
      }
    }
    return value;
  }

  private static Map<String, Integer> createEntityTable() {
    var codePointsByName = new HashMap<String, Integer>();
    Map.of("amp", '&', "lt", '<', "gt", '>', "quot", '"', "apos", '\'')
        .forEach((name, value) -> codePointsByName.put(name, (int) value));
    codePointsByName.putAll(Map.of("lsquo", 0x2018, "rsquo", 0x2019));
    int codePoint = 0xA0;
    for (String name : LATIN_1_ENTITY_NAMES.strip().split("\\s+", -1)) {
      codePointsByName.put(name, codePoint++);
    }
    return codePointsByName;
  }
}
