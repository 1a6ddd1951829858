package dev.belay.model;

import dev.belay.internal.text.DurationFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A count per period, such as {@code 50/s}. */
public record Rate(long count, Duration period) {
  /** Describes what {@link #parse} accepts. It completes "must be" in an error message. */
  public static final String SYNTAX =
      "a rate above zero, as a number and a unit of time, such as 50/s, 0.5/sec, 10/min or 100/2h";

  private static final long MAX_COUNT = 999_999_999;
  private static final Pattern RATE_PATTERN =
      Pattern.compile(
          """
          (?<count> \\d{1,9} (?:\\.\\d{1,18})? | \\.\\d{1,18} ) \\s*
          (?: (?:/|per) \\s* (?<multiplier> \\d{0,9} ) \\s*
              (?<unit> ms | s(?:ec(?:ond)?s?)? | m(?:in(?:ute)?s?)? | h(?:(?:ou)?rs?)? | d(?:ays?)? ) )?
          """,
          Pattern.COMMENTS);

  /**
   * Parses a rate. A number without a unit is per second. A fractional count is rounded up and the
   * period is extended to match, so {@code 0.5/s} is {@code 1/2s}.
   *
   * @return empty if {@code text} does not match {@link #SYNTAX}
   */
  public static Optional<Rate> parse(String text) {
    Matcher matcher = RATE_PATTERN.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      return Optional.empty();
    }
    var count = new BigDecimal(matcher.group("count"));
    return parsePeriod(matcher)
        .filter(period -> count.signum() > 0 && period.isPositive())
        .flatMap(period -> roundCountUp(count, period));
  }

  private static Optional<Duration> parsePeriod(Matcher matcher) {
    String unit = matcher.group("unit");
    if (unit == null) {
      return Optional.of(Duration.ofSeconds(1));
    }
    String multiplier = matcher.group("multiplier");
    return DurationFormat.parse(
        (multiplier.isEmpty() ? "1" : multiplier)
            + (unit.equals("ms") ? unit : unit.substring(0, 1)));
  }

  /**
   * Rounds {@code count} up to an integer, and extends {@code period} by the same factor. Returns
   * empty if the result is so large that {@link #parse} would reject its text form.
   */
  private static Optional<Rate> roundCountUp(BigDecimal count, Duration period) {
    BigDecimal roundedCount = count.setScale(0, RoundingMode.CEILING);
    BigDecimal periodMillis =
        BigDecimal.valueOf(period.toMillis())
            .multiply(roundedCount)
            .divide(count, 0, RoundingMode.CEILING);
    if (roundedCount.longValue() > MAX_COUNT
        || periodMillis.toBigInteger().bitLength() >= Long.SIZE) {
      return Optional.empty();
    }
    return DurationFormat.parse(DurationFormat.format(Duration.ofMillis(periodMillis.longValue())))
        .map(extendedPeriod -> new Rate(roundedCount.longValue(), extendedPeriod));
  }

  /** Returns the time between two evenly spaced occurrences, which may be under a millisecond. */
  public double getIntervalMillis() {
    return (double) period.toMillis() / count;
  }

  @Override
  public String toString() {
    return count + "/" + DurationFormat.format(period).replaceFirst("^1(?=\\D)", "");
  }
}
