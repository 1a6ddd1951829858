package dev.belay.model.sending;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The request that a transformation would produce. If it is cancelled or has failed, the request is
 * the script's input.
 *
 * @param headers the headers that the script set, and the Content-Type
 * @param error why the script failed, or null
 * @param logLines the script's console output
 */
public record TransformationResult(
    String method,
    String url,
    Map<String, String> headers,
    String body,
    boolean cancelled,
    @Nullable String error,
    List<String> logLines) {}
