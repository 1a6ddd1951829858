package dev.belay.internal.config.yaml;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses scalar configuration values. Each method returns empty for invalid text. */
public final class ScalarParser {
  private static final Pattern SIZE_PATTERN =
      Pattern.compile("(?i)(\\d{1,10}(?:\\.\\d{1,3})?)\\s*(?:([kmg])i?)?b?");

  private ScalarParser() {}

  /** Parses a size such as 10MB. A KB is 1,024 bytes. */
  public static Optional<Long> parseSizeBytes(String text) {
    Matcher matcher = SIZE_PATTERN.matcher(text);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    int power =
        matcher.group(2) == null ? 0 : "kmg".indexOf(matcher.group(2).toLowerCase(Locale.ROOT)) + 1;
    return Optional.of((long) (Double.parseDouble(matcher.group(1)) * (1L << (10 * power))));
  }

  static Optional<Integer> parseInteger(String text) {
    return text.matches("-?\\d{1,9}") ? Optional.of(Integer.parseInt(text)) : Optional.empty();
  }

  public static Optional<Boolean> parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> Optional.of(true);
      case "false", "no", "off" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  static Optional<Path> parsePath(String text, Path baseDirectory) {
    try {
      return Optional.of(
          text.startsWith("~/")
              ? Path.of(System.getProperty("user.home"), text.substring(2))
              : baseDirectory.resolve(text).normalize());
    } catch (InvalidPathException exception) {
      return Optional.empty();
    }
  }
}
