package dev.belay.internal.config.yaml;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Detects a file path that was configured instead of the secret in that file. The path would be
 * used as the secret, and is easy to guess.
 */
public final class SecretPathDetector {
  /** The length of 12 bytes in base64. A shorter text is not a generated key. */
  private static final int MIN_BASE64_LENGTH = 16;

  /**
   * Matches a {@code file:} reference or URL, a Windows path, or a path relative to the home or the
   * working directory.
   */
  private static final Pattern EXPLICIT_PATH =
      Pattern.compile(
          "(?is)(?:\\$?\\{|@)?file:.*|(?:[a-z]:[/\\\\]|\\\\\\\\|(?:~|\\.\\.?)/)[\\w ./\\\\-]+");

  private static final Pattern ABSOLUTE_PATH = Pattern.compile("/[\\p{L}\\p{N}_ ./@+~:=-]+");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");

  private static final Pattern COMMON_ROOT_DIRECTORY =
      Pattern.compile(
          "/(?:run|etc|var|mnt|opt|srv|usr|tmp|dev|app|home|root|data|proc|Users|Volumes|private|vault|config|nix|secrets?)/.*");

  /**
   * Matches two or more path segments that consist of words. Random base64 practically never
   * matches.
   */
  private static final Pattern WORD_SEGMENTS =
      Pattern.compile("(?:/(?:[a-zA-Z][a-z]*+(?:[A-Z][a-z]{2,}+)*+)\\d{0,4}+){2,}+/?");

  private SecretPathDetector() {}

  public static boolean isLikelyPath(String secret) {
    if (EXPLICIT_PATH.matcher(secret).matches()) {
      return true;
    }
    if (!ABSOLUTE_PATH.matcher(secret).matches()) {
      return COMMON_ROOT_DIRECTORY.matcher(secret).matches();
    }
    if (!BASE64.matcher(secret).matches()) {
      return true;
    }
    // One in 64 base64 strings starts with a slash, so require more evidence of a path.
    return !secret.endsWith("=")
        && (secret.length() < MIN_BASE64_LENGTH
            || COMMON_ROOT_DIRECTORY.matcher(secret).matches()
            || WORD_SEGMENTS.matcher(secret).matches()
            || Files.isRegularFile(Path.of(secret)));
  }
}
