package dev.belay.model.operations;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A record of a decision about an event, made by an ordering rule or an operator.
 *
 * @param destination null if the note applies to the whole event
 * @param text such as {@code skipped: version 3 is below 5}
 */
public record AuditNote(Instant at, @Nullable String destination, String text) {}
