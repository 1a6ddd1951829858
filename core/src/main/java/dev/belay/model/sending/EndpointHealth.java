package dev.belay.model.sending;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How deliveries to an endpoint have fared recently.
 *
 * @param recentStats counts the endpoint's deliveries among its tenant's latest {@link
 *     #SAMPLE_SIZE} messages
 * @param failingSince the time since which every attempt has failed, or null if the last succeeded
 * @param lastFailure null if {@code failingSince} is, or if that attempt is no longer stored
 */
public record EndpointHealth(
    EndpointStats recentStats,
    @Nullable Instant failingSince,
    @Nullable EndpointAttempt lastFailure) {
  /** The number of the tenant's messages that {@link #recentStats} covers. */
  public static final int SAMPLE_SIZE = 1000;
}
