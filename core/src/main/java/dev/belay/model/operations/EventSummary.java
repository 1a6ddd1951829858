package dev.belay.model.operations;

import dev.belay.model.EventId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event without its payload.
 *
 * @param size the length of the body in bytes
 * @param repeats how many duplicates were received, not counting conflicts
 * @param unrouted whether the event matched no destination
 * @param conflictOf for a conflict, the first event with the same provider event id
 * @param erasedAt when the event's content was erased, or null if it was not
 */
public record EventSummary(
    EventId id,
    String source,
    @Nullable String tenant,
    @Nullable String type,
    @Nullable String key,
    @Nullable String providerEventId,
    Instant receivedAt,
    @Nullable Instant occurredAt,
    int size,
    int repeats,
    @Nullable Instant lastRepeatAt,
    boolean unrouted,
    @Nullable EventId conflictOf,
    @Nullable Instant erasedAt) {}
