package dev.belay.internal.access;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An API key, without its token.
 *
 * @param destinations the destinations that a consumer key may pull from. Empty for other roles.
 * @param expiresAt null if the key never expires
 */
public record ApiKey(
    String id,
    String name,
    Role role,
    List<String> destinations,
    Instant createdAt,
    @Nullable Instant expiresAt,
    @Nullable Instant revokedAt) {
  public boolean isActiveAt(Instant time) {
    return revokedAt == null && (expiresAt == null || expiresAt.isAfter(time));
  }
}
