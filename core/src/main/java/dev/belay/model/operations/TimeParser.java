package dev.belay.model.operations;

import dev.belay.internal.text.DurationFormat;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.TextStyle;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses the values of {@code since} and {@code until}.
 *
 * @param defaultZone the zone of a value that has no zone or offset of its own
 * @param isUpperBound whether a value with several meanings takes the latest, not the earliest: a
 *     date without a time, or a time that occurs twice because daylight saving time ends
 */
record TimeParser(Instant now, ZoneId defaultZone, boolean isUpperBound) {
  private static final int MAX_LENGTH = 100;

  /** The last millisecond of a day, since {@code until} is inclusive. */
  private static final LocalTime END_OF_DAY = LocalTime.of(23, 59, 59, 999_000_000);

  /** A single letter must be in lowercase, because M often means months. */
  private static final Pattern AGE =
      Pattern.compile(
          "(?<count>\\d{1,9}) ?(?<unit>ms|[smhdw]|(?i:sec|second|min|minute|hr|hour|day|week)s?)(?i: ago)?");

  /** A date such as 01/06/2030 is not among these, because its meaning depends on the country. */
  private static final String DATE =
      """
      (?<year>\\d{4}) [-/.] (?<month>\\d\\d?) [-/.] (?<day>\\d\\d?)
      | (?:[a-z]{3,9},?\\ )?
        (?: (?<dayBefore>\\d\\d?) \\ (?<monthAfter>[a-z]{3,9}) | (?<monthBefore>[a-z]{3,9}) \\ (?<dayAfter>\\d\\d?) )
        ,?\\ (?<lastYear>\\d{4})
      | (?<relativeDay>today|yesterday)
      """;

  private static final Pattern DATE_TIME =
      Pattern.compile(
          """
          (?:%s)?
          (?: (?:^|T|,?\\ (?:at\\ )?) (?<hour>\\d\\d?) : (?<minute>\\d\\d)
              (?: : (?<second>\\d\\d) (?:[.,](?<fraction>\\d{0,9}))? )? (?:\\ ?(?<halfDay>[ap])m\\b)? )?
          (?<zone> \\ ?[-+a-z].* | (?<=:\\d\\d|[.,]\\d{1,9})\\ \\d\\d(?::?\\d\\d)? )?
          """
              .formatted(DATE),
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

  /** Returns empty if {@code text} is malformed or names a date that does not exist. */
  Optional<Instant> parse(String text) {
    if (text.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    // Browsers format times with no-break spaces.
    String value = text.replaceAll("[\\s\\h]+", " ").strip();
    if (value.equalsIgnoreCase("now")) {
      return Optional.of(now);
    }
    if (value.matches("\\d{10}")) {
      return Optional.of(Instant.ofEpochSecond(Long.parseLong(value)));
    }
    if (value.matches("\\d{13}")) {
      return Optional.of(Instant.ofEpochMilli(Long.parseLong(value)));
    }
    return parseAge(value).map(now::minus).or(() -> parseDateTime(value));
  }

  private static Optional<Duration> parseAge(String text) {
    Matcher matcher = AGE.matcher(text);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    String unit = matcher.group("unit").toLowerCase(Locale.ROOT);
    return unit.startsWith("w")
        ? DurationFormat.parse(matcher.group("count") + "d").map(days -> days.multipliedBy(7))
        : DurationFormat.parse(
            matcher.group("count") + (unit.equals("ms") ? unit : unit.charAt(0)));
  }

  private Optional<Instant> parseDateTime(String text) {
    Matcher matcher = DATE_TIME.matcher(text);
    if (!matcher.matches() || text.isEmpty() || matcher.start("zone") == 0) {
      return Optional.empty();
    }
    try {
      ZoneId zone = parseZone(matcher.group("zone"));
      var time = ZonedDateTime.of(parseDate(matcher, zone), parseTimeOfDay(matcher), zone);
      return Optional.of((isUpperBound ? time.withLaterOffsetAtOverlap() : time).toInstant());
    } catch (DateTimeException _) {
      return Optional.empty();
    }
  }

  private ZoneId parseZone(@Nullable String text) {
    if (text == null) {
      return defaultZone;
    }
    // An unescaped plus in a URL's query arrives as a space. Where both an offset and a region are
    // present, as in "+01:00[Europe/Berlin]", the offset decides.
    String name = text.strip().replaceFirst("^(?=\\d)", "+").replaceFirst("\\[.*]$", "");
    return ZoneId.of(
        ZoneId.getAvailableZoneIds().stream()
            .filter(name::equalsIgnoreCase)
            .findAny()
            .orElse(name.toUpperCase(Locale.ROOT)));
  }

  private LocalDate parseDate(Matcher matcher, ZoneId zone) {
    if (matcher.group("year") != null) {
      return LocalDate.of(
          parseGroup(matcher, "year"), parseGroup(matcher, "month"), parseGroup(matcher, "day"));
    }
    if (matcher.group("lastYear") != null) {
      boolean isDayFirst = matcher.group("dayBefore") != null;
      return LocalDate.of(
          parseGroup(matcher, "lastYear"),
          parseMonthName(matcher.group(isDayFirst ? "monthAfter" : "monthBefore")),
          parseGroup(matcher, isDayFirst ? "dayBefore" : "dayAfter"));
    }
    LocalDate today = LocalDate.ofInstant(now, zone);
    return "yesterday".equalsIgnoreCase(matcher.group("relativeDay")) ? today.minusDays(1) : today;
  }

  private static Month parseMonthName(String name) {
    return Stream.of(Month.values())
        .filter(month ->
            month
                .getDisplayName(TextStyle.FULL, Locale.ENGLISH)
                .regionMatches(true, 0, name, 0, name.length()))
        .findFirst()
        .orElseThrow(() -> new DateTimeException("Unknown month: " + name));
  }

  private LocalTime parseTimeOfDay(Matcher matcher) {
    if (matcher.group("hour") == null) {
      return isUpperBound ? END_OF_DAY : LocalTime.MIN;
    }
    int hour = parseGroup(matcher, "hour");
    String halfDay = matcher.group("halfDay");
    if (halfDay != null) {
      if (hour > 12) {
        throw new DateTimeException("The hour of a 12-hour time is " + hour);
      }
      hour = hour % 12 + (halfDay.equalsIgnoreCase("p") ? 12 : 0);
    }
    String fraction = matcher.group("fraction");
    return LocalTime.of(
        hour,
        parseGroup(matcher, "minute"),
        parseGroup(matcher, "second"),
        fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
  }

  /** Returns 0 if the group {@code name} is absent. */
  private static int parseGroup(Matcher matcher, String name) {
    String digits = matcher.group(name);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
