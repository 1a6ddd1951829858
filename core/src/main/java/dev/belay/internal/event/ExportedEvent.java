package dev.belay.internal.event;

import dev.belay.model.Request;
import org.jspecify.annotations.Nullable;

/**
 * What {@link EventExportReader} reads of one exported event.
 *
 * @param lineNumber the line on which the event starts, from 1
 */
public record ExportedEvent(
    int lineNumber,
    @Nullable String id,
    @Nullable String type,
    @Nullable String key,
    @Nullable String providerEventId,
    Request request) {}
