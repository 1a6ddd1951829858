package dev.belay.internal.admission;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.IncomingEvent;

/**
 * A committed event, new or duplicate, with its ingestion timings.
 *
 * @param verified whether a signature or a token authenticated the event
 * @param ingressNanos the time from when the whole request had been received until the commit
 *     completed
 * @param commitNanos the part of {@code ingressNanos} spent waiting for the database
 */
public record IngestRecord(
    IncomingEvent incomingEvent,
    AdmissionResult result,
    boolean verified,
    long ingressNanos,
    long commitNanos) {}
