package dev.belay.model.operations;

/**
 * An ordering key whose deliveries are blocked at an ordered destination.
 *
 * @param held how many deliveries are blocked
 * @param first the delivery at the head of the key's queue, which blocks the others
 */
public record HeldKey(long held, DeliverySummary first) {}
