package dev.belay.internal.access;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Selects entries of the audit log. A null component matches every entry. {@code actor}, {@code
 * action} and {@code target} match any part of the value, ignoring ASCII case.
 *
 * @param actor also matches the actor's id
 * @param until exclusive
 */
public record AuditFilter(
    @Nullable String actor,
    @Nullable String action,
    @Nullable String target,
    @Nullable Instant since,
    @Nullable Instant until) {
  public static final AuditFilter ALL = new AuditFilter(null, null, null, null, null);
}
