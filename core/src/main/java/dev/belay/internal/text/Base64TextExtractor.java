package dev.belay.internal.text;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the text that a {@link ByteStrings byte string} holds in Base64 or Base64url, such as
 * the data of a Pub/Sub message or the claims of a JWT. A run of Base64 digits counts only if all
 * of it decodes to UTF-8 text, which excludes nearly every id, hash and word.
 */
final class Base64TextExtractor {
  private static final int MIN_RUN_LENGTH = 16;

  /** A window can start inside a group of four digits, and inside a UTF-8 sequence. */
  private static final int MAX_SKIPPED_DIGITS = 16;

  /** The value of each digit, or -1 for any other byte. */
  private static final byte[] DIGIT_VALUES = createDigitTable();

  private static final boolean[] IS_DIGIT = new boolean[DIGIT_VALUES.length];

  static {
    for (int value = 0; value < IS_DIGIT.length; value++) {
      IS_DIGIT[value] = DIGIT_VALUES[value] >= 0;
    }
  }

  private Base64TextExtractor() {}

  /**
   * Returns the decoded runs, each followed by a NUL byte, or null if there are none. It omits the
   * runs that decode to fewer than {@code minTextBytes}.
   */
  static @Nullable String extractText(String bytes, int minTextBytes) {
    int minLength = Math.max(MIN_RUN_LENGTH, minTextBytes * 4 / 3);
    var output = new StringBuilder();
    int startIndex = ByteStrings.findRun(bytes, 0, minLength, IS_DIGIT);
    while (startIndex >= 0) {
      int endIndex = ByteStrings.findRunEnd(bytes, startIndex + minLength, IS_DIGIT);
      if (!appendRun(bytes, startIndex, endIndex, output)) {
        appendPathSegments(bytes, startIndex, endIndex, minLength, output);
      }
      startIndex = ByteStrings.findRun(bytes, endIndex, minLength, IS_DIGIT);
    }
    return output.isEmpty() ? null : output.toString();
  }

  /** Returns whether {@code count} digits start at {@code index}, which may be out of range. */
  static boolean hasDigitsAt(String bytes, int index, int count) {
    if (index < 0 || index + count > bytes.length()) {
      return false;
    }
    for (int offset = 0; offset < count; offset++) {
      if (!IS_DIGIT[bytes.charAt(index + offset) & 0xFF]) {
        return false;
      }
    }
    return true;
  }

  /** A slash is a digit, so a token in a URL's path is in one run with the other segments. */
  private static void appendPathSegments(
      String bytes, int startIndex, int endIndex, int minLength, StringBuilder output) {
    int segmentStartIndex = startIndex;
    while (endIndex - segmentStartIndex >= minLength) {
      int slashIndex = bytes.indexOf('/', segmentStartIndex, endIndex);
      int segmentEndIndex = slashIndex < 0 ? endIndex : slashIndex;
      if (segmentEndIndex - segmentStartIndex >= minLength) {
        appendRun(bytes, segmentStartIndex, segmentEndIndex, output);
      }
      segmentStartIndex = segmentEndIndex + 1;
    }
  }

  /** Returns false, and appends nothing, if the run is not text. */
  private static boolean appendRun(
      String bytes, int startIndex, int endIndex, StringBuilder output) {
    int originalLength = output.length();
    int lastStartIndex =
        startIndex > 0 ? startIndex : Math.min(MAX_SKIPPED_DIGITS, endIndex - MIN_RUN_LENGTH);
    for (int index = startIndex; index <= lastStartIndex; index++) {
      if (appendText(bytes, index, endIndex, output)) {
        output.append('\0');
        return true;
      }
      output.setLength(originalLength);
    }
    return false;
  }

  /** Returns false at the first byte that is a control character or is not valid UTF-8. */
  private static boolean appendText(
      String bytes, int startIndex, int endIndex, StringBuilder output) {
    int bits = 0;
    int bitCount = 0;
    int missingByteCount = 0;
    for (int index = startIndex; index < endIndex; index++) {
      bits = bits << 6 | DIGIT_VALUES[bytes.charAt(index) & 0xFF];
      bitCount += 6;
      if (bitCount < 8) {
        continue;
      }
      bitCount -= 8;
      int value = bits >> bitCount & 0xFF;
      if (missingByteCount > 0) {
        missingByteCount = ByteStrings.isContinuationByte(value) ? missingByteCount - 1 : -1;
      } else {
        boolean isControl = value < ' ' && !Character.isWhitespace(value);
        missingByteCount = isControl ? -1 : ByteStrings.getSequenceLength(value) - 1;
      }
      if (missingByteCount < 0) {
        return false;
      }
      output.append((char) value);
    }
    return true;
  }

  private static byte[] createDigitTable() {
    byte[] values = new byte[256];
    Arrays.fill(values, (byte) -1);
    String digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (int value = 0; value < digits.length(); value++) {
      values[digits.charAt(value)] = (byte) value;
    }
    values['-'] = values['+'];
    values['_'] = values['/'];
    return values;
  }
}
