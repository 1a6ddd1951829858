package dev.belay.internal.text;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses and formats durations such as {@code 250ms}, {@code 5s}, {@code 1m}, {@code 2h} and {@code
 * 30d}.
 */
public final class DurationFormat {
  private static final Pattern SYNTAX = Pattern.compile("(\\d{1,9})\\s*(ms|s|m|h|d)");
  private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms");
  private static final List<Long> UNIT_MILLIS =
      List.of(86_400_000L, 3_600_000L, 60_000L, 1_000L, 1L);

  private DurationFormat() {}

  public static Optional<Duration> parse(String text) {
    Matcher matcher = SYNTAX.matcher(text.strip());
    return matcher.matches()
        ? Optional.of(
            Duration.ofMillis(
                Long.parseLong(matcher.group(1))
                    * UNIT_MILLIS.get(UNITS.indexOf(matcher.group(2)))))
        : Optional.empty();
  }

  /** Formats {@code duration} in the largest unit that represents it exactly. */
  public static String format(Duration duration) {
    int unitIndex = 0;
    while (duration.toMillis() % UNIT_MILLIS.get(unitIndex) != 0) {
      unitIndex++;
    }
    return duration.toMillis() / UNIT_MILLIS.get(unitIndex) + UNITS.get(unitIndex);
  }
}
