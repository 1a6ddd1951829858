package dev.belay.model.operations;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An alert rule that is firing.
 *
 * @param subject the source or the destination that the alert is about
 * @param action the suggested remedy
 * @param since when the rule started to fire
 */
public record Alert(
    String rule, @Nullable String subject, String summary, String action, Instant since) {

  /** Returns the key that identifies the alert of {@code rule} about {@code subject}. */
  public static String formatKey(String rule, @Nullable String subject) {
    return subject == null || subject.isEmpty() ? rule : rule + " " + subject;
  }

  /** Returns the key that identifies this alert for as long as it fires. */
  public String formatKey() {
    return formatKey(rule, subject);
  }
}
