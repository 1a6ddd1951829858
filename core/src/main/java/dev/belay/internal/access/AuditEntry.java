package dev.belay.internal.access;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the audit log.
 *
 * @param actor the {@link Actor#name}
 * @param action the external name of an {@link AuditAction}
 * @param target what was changed, as {@code KIND:ID}, or the path that was read
 * @param detail such as the reason that the actor gave
 */
public record AuditEntry(
    long id,
    Instant at,
    String actor,
    @Nullable String actorId,
    String action,
    String target,
    @Nullable String detail,
    @Nullable String peer) {}
