package dev.belay.internal.text;

/** Makes untrusted text safe for a log line or a terminal. */
public final class LogSanitizer {
  private LogSanitizer() {}

  /** Escapes line breaks, control codes and invisible formatting such as direction overrides. */
  public static String sanitize(String text) {
    var sanitized = new StringBuilder(text.length());
    text.codePoints()
        .forEach(codePoint -> {
          switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                Character.FORMAT,
                Character.SURROGATE,
                Character.LINE_SEPARATOR,
                Character.PARAGRAPH_SEPARATOR ->
                sanitized.append(String.format("\\u%04x", codePoint));
            default -> sanitized.appendCodePoint(codePoint);
          }
        });
    return sanitized.toString();
  }

  /**
   * As {@link #sanitize(String)}, after truncating {@code text} to {@code maxLength} characters.
   */
  public static String sanitize(String text, int maxLength) {
    return text.length() <= maxLength
        ? sanitize(text)
        : sanitize(text.substring(0, maxLength)) + "…";
  }
}
