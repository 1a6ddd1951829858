package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.EventIndex.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * A set of event sequence numbers.
 *
 * @param ranges ascending and disjoint
 */
public record SeqSet(List<Range> ranges) {
  public static final long MAX_SEQ = Range.ALL.lastSeq();
  private static final int RADIX = Character.MAX_RADIX;

  /** Returns the set of {@code firstSeq} and all higher numbers. */
  public static SeqSet startingAt(long firstSeq) {
    return between(firstSeq, MAX_SEQ);
  }

  /** Both bounds are inclusive. */
  public static SeqSet between(long firstSeq, long lastSeq) {
    return new SeqSet(firstSeq > lastSeq ? List.of() : List.of(new Range(firstSeq, lastSeq)));
  }

  /** Parses the result of {@link #format}. Returns empty if {@code text} is malformed. */
  public static Optional<SeqSet> parse(String text) {
    long[] bounds;
    try {
      bounds =
          Stream.of(text.split("\\.", -1)).mapToLong(part -> Long.parseLong(part, RADIX)).toArray();
    } catch (NumberFormatException _) {
      return Optional.empty();
    }
    var ranges = new ArrayList<Range>();
    long nextSeq = 0;
    for (int index = 0; index < bounds.length; index += 2) {
      long lastSeq = index + 1 < bounds.length ? bounds[index + 1] : MAX_SEQ;
      if (bounds[index] < nextSeq || bounds[index] > lastSeq || lastSeq > MAX_SEQ) {
        return Optional.empty();
      }
      ranges.add(new Range(bounds[index], lastSeq));
      nextSeq = lastSeq + 1;
    }
    return bounds.length % 2 == 1 ? Optional.of(new SeqSet(ranges)) : Optional.empty();
  }

  /**
   * Returns the bounds of each range in base 36, separated by dots. The last range must be
   * unbounded, and its upper bound is omitted.
   */
  public String format() {
    var text = new StringJoiner(".");
    for (Range range : ranges) {
      text.add(Long.toString(range.firstSeq(), RADIX));
      if (range.lastSeq() < MAX_SEQ) {
        text.add(Long.toString(range.lastSeq(), RADIX));
      }
    }
    return text.toString();
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  /** Returns the first number of the last range. The set must not be empty. */
  public long getTailSeq() {
    return ranges.getLast().firstSeq();
  }

  public SeqSet intersect(SeqSet other) {
    var commonRanges = new ArrayList<Range>();
    int index = 0;
    int otherIndex = 0;
    while (index < ranges.size() && otherIndex < other.ranges.size()) {
      Range range = ranges.get(index);
      Range otherRange = other.ranges.get(otherIndex);
      range.intersect(otherRange).ifPresent(commonRanges::add);
      if (range.lastSeq() < otherRange.lastSeq()) {
        index++;
      } else {
        otherIndex++;
      }
    }
    return new SeqSet(commonRanges);
  }

  public SeqSet subtract(SeqSet other) {
    var complement = new ArrayList<Range>();
    long nextSeq = 0;
    for (Range range : other.ranges) {
      complement.addAll(between(nextSeq, range.firstSeq() - 1).ranges);
      nextSeq = range.lastSeq() + 1;
    }
    complement.addAll(startingAt(nextSeq).ranges);
    return intersect(new SeqSet(complement));
  }
}
