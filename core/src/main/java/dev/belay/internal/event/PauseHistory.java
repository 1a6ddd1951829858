package dev.belay.internal.event;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pauses of a destination, newest first. Paused time does not count toward max-age. */
public record PauseHistory(List<Interval> intervals) {
  public static final PauseHistory NONE = new PauseHistory(List.of());

  /** One pause. {@code endMillis} is null until the pause ends. */
  public record Interval(long startMillis, @Nullable Long endMillis) {
    public long getEndMillisOrElse(long nowMillis) {
      return endMillis == null ? nowMillis : endMillis;
    }
  }

  public boolean isPaused() {
    return !intervals.isEmpty() && intervals.getFirst().endMillis() == null;
  }

  /** Returns these intervals and those of {@code other}. They may overlap. */
  public PauseHistory merge(PauseHistory other) {
    return intervals.isEmpty()
        ? other
        : new PauseHistory(
            Stream.concat(intervals.stream(), other.intervals.stream())
                .sorted(
                    Comparator.comparingLong(
                            (Interval interval) -> interval.getEndMillisOrElse(Long.MAX_VALUE))
                        .reversed())
                .toList());
  }

  /** Returns the time that is {@code age} before {@code nowMillis}, not counting paused time. */
  public long computeCutoff(long nowMillis, Duration age) {
    long cutoffMillis = nowMillis - age.toMillis();
    long countedFromMillis = nowMillis;
    for (Interval interval : intervals) {
      long endMillis = Math.min(interval.getEndMillisOrElse(nowMillis), countedFromMillis);
      if (endMillis <= cutoffMillis) {
        break;
      }
      if (interval.startMillis() < endMillis) {
        cutoffMillis -= endMillis - interval.startMillis();
        countedFromMillis = interval.startMillis();
      }
    }
    return cutoffMillis;
  }

  /**
   * Returns the milliseconds from {@code sinceMillis} to {@code nowMillis} that are outside every
   * pause.
   */
  public long computeUnpausedMillis(long sinceMillis, long nowMillis) {
    long unpausedMillis = Math.max(0, nowMillis - sinceMillis);
    long countedFromMillis = nowMillis;
    for (Interval interval : intervals) {
      long startMillis = Math.max(interval.startMillis(), sinceMillis);
      long endMillis = Math.min(interval.getEndMillisOrElse(nowMillis), countedFromMillis);
      if (startMillis < endMillis) {
        unpausedMillis -= endMillis - startMillis;
        countedFromMillis = startMillis;
      }
    }
    return unpausedMillis;
  }
}
