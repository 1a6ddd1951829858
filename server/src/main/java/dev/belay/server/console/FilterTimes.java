package dev.belay.server.console;

import static java.util.Objects.requireNonNull;

import dev.belay.model.OperationException;
import dev.belay.model.operations.SearchFilter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;

/** Resolves the values of the filters {@code since} and {@code until}. */
public final class FilterTimes {
  private FilterTimes() {}

  /** Like {@link #findFixedTime(String, String, ZoneId)}, for the filter of a link. */
  public static Optional<Instant> findFixedTime(String name, String text) {
    return findFixedTime(name, text, ZoneOffset.UTC);
  }

  /**
   * Returns the time that {@code text} specifies for the filter {@code name}. Returns empty if it
   * is invalid, an age such as {@code 2h}, or not the value of a time filter.
   *
   * @param timeZone the zone of a date or a time that has no offset
   */
  static Optional<Instant> findFixedTime(String name, String text, ZoneId timeZone) {
    if (!name.equals("since") && !name.equals("until")) {
      return Optional.empty();
    }
    Instant now = Instant.now();
    try {
      // An age is the only kind of value that changes from one nanosecond to the next.
      Instant time = parseTime(name, text, now, timeZone);
      return time.equals(parseTime(name, text, now.plusNanos(1), timeZone))
          ? Optional.of(time)
          : Optional.empty();
    } catch (OperationException exception) {
      return Optional.empty();
    }
  }

  private static Instant parseTime(String name, String text, Instant now, ZoneId timeZone) {
    SearchFilter filter = SearchFilter.parse(Map.of(name, text), now, timeZone);
    return requireNonNull(name.equals("since") ? filter.since() : filter.until());
  }
}
