package dev.belay.model.operations;

import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A delivery that got a 2xx response, but no business outcome within {@code outcome-within}. */
public record MissingOutcome(
    DeliveryId id,
    EventId eventId,
    String destination,
    Instant deliveredAt,
    String source,
    @Nullable String type,
    @Nullable String key) {}
