package dev.belay.internal.text;

import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Finds a text in a {@link ByteStrings byte string}, ignoring case. It uses the Knuth-Morris-Pratt
 * algorithm, whose time is linear for every body that a sender can choose. A byte that is not valid
 * UTF-8 is read as Windows-1252.
 */
final class CaseFoldedPattern {
  private static final int SHARP_S = 0xDF;
  private static final String WINDOWS_1252_CHARS = decodeAllBytes("windows-1252");

  private final int[] codePoints;

  /** For each prefix of {@link #codePoints}, the length of its longest proper border. */
  private final int[] borderLengths;

  private final BitSet codePointSet = new BitSet();

  /** Whether a byte can be part of a match, by the byte's value. */
  private final boolean[] canBeInMatch = new boolean[256];

  private final int minMatchBytes;

  CaseFoldedPattern(String text) {
    codePoints =
        text.codePoints()
            .map(CaseFoldedPattern::foldCase)
            .flatMap(value -> value == SHARP_S ? IntStream.of('s', 's') : IntStream.of(value))
            .toArray();
    borderLengths = new int[codePoints.length];
    for (int index = 1; index < codePoints.length; index++) {
      borderLengths[index] = extendMatch(borderLengths[index - 1], codePoints[index]);
    }
    IntStream.of(codePoints).forEach(codePointSet::set);
    for (int value = 0; value < canBeInMatch.length; value++) {
      canBeInMatch[value] = value >= 0x80 || hasCodePoint(value);
    }
    // In Windows-1252, one byte for a sharp s matches two code points.
    String shortestText = new String(codePoints, 0, codePoints.length).replace("ss", "s");
    minMatchBytes = shortestText.codePointCount(0, shortestText.length());
  }

  /** Returns a lower bound of the length of a match. */
  int getMinMatchBytes() {
    return minMatchBytes;
  }

  /** Returns whether {@code codePoint} can be part of a match. */
  boolean hasCodePoint(int codePoint) {
    int foldedCodePoint = foldCase(codePoint);
    return codePointSet.get(foldedCodePoint == SHARP_S ? 's' : foldedCodePoint);
  }

  boolean isFoundIn(String bytes) {
    int startIndex = ByteStrings.findRun(bytes, 0, minMatchBytes, canBeInMatch);
    while (startIndex >= 0) {
      int endIndex = ByteStrings.findRunEnd(bytes, startIndex + minMatchBytes, canBeInMatch);
      if (isFoundInRange(bytes, startIndex, endIndex)) {
        return true;
      }
      startIndex = ByteStrings.findRun(bytes, endIndex, minMatchBytes, canBeInMatch);
    }
    return false;
  }

  private boolean isFoundInRange(String bytes, int startIndex, int endIndex) {
    int matchedLength = 0;
    int index = startIndex;
    while (index < endIndex) {
      char leadByte = bytes.charAt(index);
      int codePoint = leadByte < 0x80 ? leadByte : ByteStrings.readCodePoint(bytes, index);
      index += codePoint < 0 ? 1 : ByteStrings.getSequenceLength(leadByte);
      codePoint = foldCase(codePoint < 0 ? WINDOWS_1252_CHARS.charAt(leadByte) : codePoint);
      if (codePoint == SHARP_S) {
        codePoint = 's';
        matchedLength = extendMatch(matchedLength, codePoint);
      }
      if (matchedLength < codePoints.length) {
        matchedLength = extendMatch(matchedLength, codePoint);
      }
      if (matchedLength == codePoints.length) {
        return true;
      }
    }
    return false;
  }

  /** Returns the length of the match after a match of {@code matchedLength} and {@code next}. */
  private int extendMatch(int matchedLength, int next) {
    int length = matchedLength;
    while (length > 0 && codePoints[length] != next) {
      length = borderLengths[length - 1];
    }
    return codePoints[length] == next ? length + 1 : 0;
  }

  /**
   * The conversion to upper case unifies variants of one letter, such as a final sigma. Typographic
   * apostrophes and no-break spaces are folded to their ASCII forms.
   */
  private static int foldCase(int codePoint) {
    if (codePoint < 0x80) {
      return codePoint >= 'A' && codePoint <= 'Z' ? codePoint | 0x20 : codePoint;
    }
    return switch (codePoint) {
      case 0x02BC, 0x2018, 0x2019 -> '\'';
      case 0x00A0, 0x2007, 0x202F -> ' ';
      default -> Character.toLowerCase(Character.toUpperCase(codePoint));
    };
  }

  private static String decodeAllBytes(String charsetName) {
    byte[] bytes = new byte[256];
    for (int value = 0; value < bytes.length; value++) {
      bytes[value] = (byte) value;
    }
    return new String(bytes, Charset.forName(charsetName));
  }
}
