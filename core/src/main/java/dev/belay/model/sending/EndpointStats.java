package dev.belay.model.sending;

/** The number of an endpoint's messages in each {@link MessageStatus}. */
public record EndpointStats(
    long successCount, long pendingCount, long sendingCount, long failCount, long canceledCount) {}
