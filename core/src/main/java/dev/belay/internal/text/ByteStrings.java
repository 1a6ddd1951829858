package dev.belay.internal.text;

/** Searches, reads and writes a string that has one ISO 8859-1 character for each byte. */
final class ByteStrings {
  private ByteStrings() {}

  /**
   * Returns the first index from {@code fromIndex} at which {@code length} consecutive bytes are
   * set in {@code isMember}, or -1. It tests each position from its last byte, so it skips most
   * bytes of other text.
   */
  static int findRun(String bytes, int fromIndex, int length, boolean[] isMember) {
    int startIndex = fromIndex;
    int testedEndIndex = fromIndex;
    while (startIndex + length <= bytes.length()) {
      int index = startIndex + length - 1;
      while (index >= testedEndIndex && isMember[bytes.charAt(index) & 0xFF]) {
        index--;
      }
      if (index < testedEndIndex) {
        return startIndex;
      }
      testedEndIndex = startIndex + length;
      startIndex = index + 1;
    }
    return -1;
  }

  /** Returns the first index from {@code fromIndex} whose byte is not set in {@code isMember}. */
  static int findRunEnd(String bytes, int fromIndex, boolean[] isMember) {
    int index = fromIndex;
    while (index < bytes.length() && isMember[bytes.charAt(index) & 0xFF]) {
      index++;
    }
    return index;
  }

  /**
   * Returns the length of the UTF-8 sequence that {@code leadByte} starts, or 0 if it is invalid.
   */
  static int getSequenceLength(int leadByte) {
    if (leadByte < 0xC2) {
      return leadByte < 0x80 ? 1 : 0;
    }
    if (leadByte < 0xF0) {
      return leadByte < 0xE0 ? 2 : 3;
    }
    return leadByte < 0xF5 ? 4 : 0;
  }

  static boolean isContinuationByte(int value) {
    return (value & 0xC0) == 0x80;
  }

  /** Returns the code point of the multi-byte sequence at {@code index}, or -1 if it is invalid. */
  static int readCodePoint(String bytes, int index) {
    int length = getSequenceLength(bytes.charAt(index));
    if (length < 2 || index + length > bytes.length()) {
      return -1;
    }
    int codePoint = bytes.charAt(index) & (0x7F >> length);
    for (int offset = 1; offset < length; offset++) {
      char value = bytes.charAt(index + offset);
      if (!isContinuationByte(value)) {
        return -1;
      }
      codePoint = codePoint << 6 | (value & 0x3F);
    }
    return Character.isValidCodePoint(codePoint) ? codePoint : -1;
  }

  static void appendCodePoint(StringBuilder bytes, int codePoint) {
    if (codePoint < 0x80) {
      bytes.append((char) codePoint);
      return;
    }
    int length = codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    bytes.append((char) (((0xFF00 >> length) & 0xFF) | (codePoint >> (6 * (length - 1)))));
    for (int shift = 6 * (length - 2); shift >= 0; shift -= 6) {
      bytes.append((char) (0x80 | (codePoint >> shift & 0x3F)));
    }
  }
}
