package dev.belay.internal.store.monitoring;

import org.jspecify.annotations.Nullable;

/**
 * The most recent activity of a source or a destination.
 *
 * @param knownSince when {@code subject} was first recorded
 * @param lastSuccessAt when the source last accepted a request, or the destination a delivery
 * @param unauthorizedCount how many requests have been rejected with 401 since {@code
 *     lastSuccessAt}
 */
public record LastActivity(
    String subject,
    long knownSince,
    @Nullable Long lastSuccessAt,
    long unauthorizedCount,
    long updatedAt) {

  public long getIdleSince() {
    return lastSuccessAt == null ? knownSince : lastSuccessAt;
  }
}
