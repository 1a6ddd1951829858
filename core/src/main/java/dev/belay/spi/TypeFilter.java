package dev.belay.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The event types that a destination receives.
 *
 * @param patterns in which {@code *} matches any text; an empty list accepts every event
 */
public record TypeFilter(List<String> patterns) {
  /** Accepts every event, including one with no type. */
  public static final TypeFilter ALL = new TypeFilter(List.of());

  /**
   * Returns whether {@code type} matches a pattern. A null type matches only a filter that accepts
   * every type.
   */
  public boolean accepts(@Nullable String type) {
    for (String pattern : patterns) {
      if (matches(pattern, type == null ? "" : type)) {
        return true;
      }
    }
    return patterns.isEmpty();
  }

  // Avoids regular expressions, because senders choose {@code type} and could cause excessive
  // backtracking.
  private static boolean matches(String pattern, String type) {
    String[] literals = pattern.split("\\*", -1);
    if (literals.length == 1) {
      return pattern.equals(type);
    }
    if (!type.startsWith(literals[0])) {
      return false;
    }
    int offset = literals[0].length();
    for (int i = 1; i < literals.length - 1; i++) {
      int matchIndex = type.indexOf(literals[i], offset);
      if (matchIndex < 0) {
        return false;
      }
      offset = matchIndex + literals[i].length();
    }
    String suffix = literals[literals.length - 1];
    return type.length() - suffix.length() >= offset && type.endsWith(suffix);
  }
}
