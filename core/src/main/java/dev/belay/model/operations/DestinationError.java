package dev.belay.model.operations;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The last failed attempt at a destination, on any node.
 *
 * @param destination the name in the configuration, without a partition suffix
 * @param recovered whether a later attempt succeeded
 * @param unreachableSince the time of the first of the consecutive attempts that got no response,
 *     or null if the last attempt got a response
 */
public record DestinationError(
    String destination,
    String message,
    Instant at,
    boolean recovered,
    @Nullable Instant unreachableSince) {}
