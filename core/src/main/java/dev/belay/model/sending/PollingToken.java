package dev.belay.model.sending;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The bearer token with which consumers read one polling endpoint.
 *
 * @param expiresAt null if it does not expire
 */
public record PollingToken(String token, Instant createdAt, @Nullable Instant expiresAt) {
  @Override
  public String toString() {
    return "(secret)";
  }
}
