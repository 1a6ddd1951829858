package dev.belay.model.operations;

/**
 * The number of events or deliveries that match a filter.
 *
 * @param exact false if {@code count} is only a lower bound, because there are more than {@link
 *     #MAX_COUNT} matches or counting exceeded its time limit
 */
public record MatchCount(long count, boolean exact) {
  /** The count at which counting stops. */
  public static final int MAX_COUNT = 10_000;
}
