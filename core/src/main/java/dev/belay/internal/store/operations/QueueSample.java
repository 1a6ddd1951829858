package dev.belay.internal.store.operations;

import org.jspecify.annotations.Nullable;

/**
 * The counts of a queue's open deliveries, each of which is capped.
 *
 * @param waitingCount the deliveries that have a due time, which excludes those held behind their
 *     key
 * @param oldestQueuedAt the earliest queue time among the counted deliveries, which are the first
 *     to be due
 * @param deadReason the reason of one dead letter, without text from its body
 */
public record QueueSample(
    String queueName,
    long waitingCount,
    long oldestQueuedAt,
    long retryingCount,
    long deadCount,
    @Nullable String deadReason) {}
