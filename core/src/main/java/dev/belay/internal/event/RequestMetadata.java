package dev.belay.internal.event;

import dev.belay.internal.memory.MemoryReservation;
import org.jspecify.annotations.Nullable;

/**
 * The properties of an ingress request other than its events.
 *
 * @param receivedAtNanos the {@link System#nanoTime} at which the body was fully received
 * @param verified whether a signature or a token authenticated the request
 * @param senderTimeoutMillis for a sender that never retries, the time until it stops waiting; null
 *     for a sender that retries
 * @param reservation the request's memory, which is retained until the commit ends
 */
public record RequestMetadata(
    long receivedAtNanos,
    boolean verified,
    @Nullable Long senderTimeoutMillis,
    @Nullable MemoryReservation reservation) {}
