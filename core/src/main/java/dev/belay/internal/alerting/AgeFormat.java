package dev.belay.internal.alerting;

import static java.time.Duration.ofMillis;

import dev.belay.internal.text.CountFormat;
import java.time.Duration;

/** Formats durations for alert summaries. */
public final class AgeFormat {
  private AgeFormat() {}

  /**
   * Formats {@code ageMillis} as a whole number of days, hours, minutes or seconds, rounded down,
   * such as "3 hours".
   */
  static String format(long ageMillis) {
    Duration age = ofMillis(ageMillis);
    if (age.toDays() > 1) {
      return age.toDays() + " days";
    }
    if (age.toHours() > 1) {
      return age.toHours() + " hours";
    }
    return age.toMinutes() > 1
        ? age.toMinutes() + " minutes"
        : CountFormat.format(age.toSeconds(), "second", "seconds");
  }

  public static String format(Duration duration) {
    return format(duration.toMillis());
  }
}
