package dev.belay.internal.text;

import java.util.Objects;

/** Finds and describes the innermost cause of an exception, which libraries often wrap. */
public final class RootCause {
  private RootCause() {}

  public static Throwable find(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; depth < 10 && cause.getCause() != null; depth++) {
      cause = cause.getCause();
    }
    return cause;
  }

  /** Returns the root cause's message, sanitized and truncated for a log line. */
  public static String describe(Throwable failure) {
    Throwable cause = find(failure);
    return LogSanitizer.sanitize(
        Objects.requireNonNullElse(cause.getMessage(), cause.toString()), 300);
  }
}
