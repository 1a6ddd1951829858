package dev.belay.internal.alerting;

import dev.belay.internal.text.EditDistance;
import dev.belay.spi.TypeFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Distinguishes a misspelled entry in {@code types} from a type that was omitted deliberately.
 *
 * <p>Case, separators and doubled letters are ignored, and one further edit is allowed. Two edits
 * would match distinct types, such as {@code issues.locked} and {@code issues.unlocked}.
 */
final class TypeTypoDetector {
  /** In a shorter name, a single edit often produces a different valid word. */
  private static final int MIN_LENGTH_FOR_FUZZY_MATCH = 4;

  private TypeTypoDetector() {}

  static boolean isNearMatch(String pattern, String type) {
    if (new TypeFilter(List.of(pattern.toLowerCase(Locale.ROOT)))
        .accepts(type.toLowerCase(Locale.ROOT))) {
      return true;
    }
    List<String> expected = splitSegments(pattern);
    List<String> actual = splitSegments(type);
    int wildcardIndex = expected.indexOf("*");
    if (wildcardIndex >= 0) {
      int wildcardLength = actual.size() - expected.size() + 1;
      if (wildcardLength < 1) {
        return false;
      }
      expected.remove(wildcardIndex);
      actual.subList(wildcardIndex, wildcardIndex + wildcardLength).clear();
    }
    String expectedText = normalize(expected);
    String actualText = normalize(actual);
    int maxEdits =
        Math.max(expectedText.length(), actualText.length()) < MIN_LENGTH_FOR_FUZZY_MATCH ? 0 : 1;
    return Math.abs(expectedText.length() - actualText.length()) <= maxEdits
        && EditDistance.countEdits(expectedText, actualText) <= maxEdits;
  }

  private static List<String> splitSegments(String name) {
    return new ArrayList<>(List.of(name.split("[./:]", -1)));
  }

  private static String normalize(List<String> segments) {
    return String.join("", segments)
        .toLowerCase(Locale.ROOT)
        .replaceAll("[-_ ]", "")
        .replaceAll("(\\p{L})\\1++", "$1");
  }
}
