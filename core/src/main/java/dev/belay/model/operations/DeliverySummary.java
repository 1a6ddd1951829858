package dev.belay.model.operations;

import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The current state of one event at one destination.
 *
 * @param outcome the business result that the receiver reported
 */
public record DeliverySummary(
    DeliveryId id,
    EventId eventId,
    String destination,
    DeliveryState state,
    int attempts,
    int replays,
    @Nullable Instant nextAttemptAt,
    @Nullable String deadLetterReason,
    @Nullable String outcome,
    Instant updatedAt,
    String source,
    @Nullable String type,
    @Nullable String key) {}
