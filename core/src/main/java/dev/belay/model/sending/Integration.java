package dev.belay.model.sending;

import java.time.Instant;
import java.util.List;

/**
 * A third party that manages one tenant's endpoints with a key of its own.
 *
 * @param featureFlags the flags of the event types that its key may see
 */
public record Integration(
    String id, String name, List<String> featureFlags, Instant createdAt, Instant updatedAt) {}
