package dev.belay.server.console;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.belay.internal.text.DurationFormat;
import java.time.Duration;
import java.util.stream.Stream;

/** The time range of the overview charts, and the interval between their points. */
public enum ChartRange {
  TEN_MINUTES(ofMinutes(10), ofSeconds(10)),
  ONE_HOUR(ofHours(1), ofMinutes(1)),
  ONE_DAY(ofHours(24), ofMinutes(15)),
  THREE_DAYS(ofDays(3), ofHours(1));

  final Duration length;
  final Duration step;

  ChartRange(Duration length, Duration step) {
    this.length = length;
    this.step = step;
  }

  static ChartRange parseOrDefault(String name) {
    return Stream.of(values())
        .filter(range -> range.toString().equals(name))
        .findFirst()
        .orElse(ONE_HOUR);
  }

  public long getStepMillis() {
    return step.toMillis();
  }

  @Override
  public String toString() {
    return DurationFormat.format(length);
  }
}
