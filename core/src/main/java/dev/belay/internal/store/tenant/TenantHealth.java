package dev.belay.internal.store.tenant;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The counts of a tenant's endpoints, by state.
 *
 * @param failingCount the enabled endpoints whose last attempt failed
 * @param autoDisabledCount the endpoints that Belay has disabled
 * @param failingSince the start of the longest current failure period, or null if {@code
 *     failingCount} is zero
 */
public record TenantHealth(
    int endpointCount,
    int enabledCount,
    int failingCount,
    int autoDisabledCount,
    @Nullable Instant failingSince) {
  public static final TenantHealth NO_ENDPOINTS = new TenantHealth(0, 0, 0, 0, null);
}
