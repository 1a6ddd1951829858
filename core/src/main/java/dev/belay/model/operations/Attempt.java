package dev.belay.model.operations;

import dev.belay.model.DeliveryId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a delivery.
 *
 * @param number starts at 1 and continues across replays
 * @param status the HTTP status, or null if there was no response
 * @param error the cause of the failure, if there is no status
 * @param reply the beginning of the response body
 */
public record Attempt(
    DeliveryId deliveryId,
    int number,
    Instant startedAt,
    long durationMs,
    @Nullable Integer status,
    @Nullable String error,
    @Nullable String reply) {}
