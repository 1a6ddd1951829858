package dev.belay.model.operations;

import java.time.Instant;
import java.util.Map;

/**
 * The dead letters of one destination that have the same cause.
 *
 * @param destination {@link SearchFilter#TENANTS} for tenants' endpoints, which are grouped
 *     together
 * @param cause the dead letter reason, or {@code stale} for every delivery that an ordering rule
 *     found stale
 * @param firstAt when the first delivery of the group became a dead letter
 */
public record DeadLetterGroup(
    String destination, String cause, long count, Instant firstAt, Instant lastAt) {
  /** The maximum number of groups in a list. The smallest groups are omitted. */
  public static final int MAX_LISTED = 100;

  /** Returns a filter that matches exactly these dead letters. */
  public Map<String, String> toFilter() {
    return Map.of("state", "dead", "destination", destination, "cause", cause);
  }
}
