package dev.belay.model.sending;

import java.time.Instant;

/** A type of message that endpoints can subscribe to. */
public record EventType(
    String name, EventTypeSettings settings, Instant createdAt, Instant updatedAt) {}
