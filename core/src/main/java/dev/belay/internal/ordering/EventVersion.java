package dev.belay.internal.ordering;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number or a timestamp that determines which of two events with the same ordering key is newer.
 */
record EventVersion(boolean isTime, BigDecimal value) {
  private static final int MAX_LENGTH = 100;
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d+)?([eE][-+]?\\d{1,3})?");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[Tt ]([\\d:.]+) ?(?:[Zz]|UTC|([-+]\\d\\d:?(?:\\d\\d)?))?)?");

  /**
   * Parses {@code text}, or returns empty if it is neither. A timestamp with no offset is read as
   * UTC, which keeps one sender's timestamps in order.
   */
  static Optional<EventVersion> parse(@Nullable String text) {
    if (text == null || text.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    if (NUMBER.matcher(text.strip()).matches()) {
      return Optional.of(new EventVersion(false, new BigDecimal(text.strip())));
    }
    Matcher timeMatcher = TIME.matcher(text.strip());
    if (!timeMatcher.matches()) {
      return Optional.empty();
    }
    try {
      Instant time =
          LocalDate.parse(timeMatcher.group(1))
              .atTime(
                  timeMatcher.group(2) == null
                      ? LocalTime.MIDNIGHT
                      : LocalTime.parse(timeMatcher.group(2)))
              .toInstant(
                  timeMatcher.group(3) == null
                      ? ZoneOffset.UTC
                      : ZoneOffset.of(timeMatcher.group(3)));
      return Optional.of(
          new EventVersion(
              true,
              BigDecimal.valueOf(time.getEpochSecond())
                  .add(BigDecimal.valueOf(time.getNano(), 9))));
    } catch (DateTimeException exception) {
      return Optional.empty();
    }
  }

  /**
   * Returns whether this version is lower than {@code other}. A number and a timestamp are not
   * comparable, so that is false.
   */
  boolean isBefore(EventVersion other) {
    return isTime == other.isTime && value.compareTo(other.value) < 0;
  }
}
