package dev.belay.internal.event;

import dev.belay.model.EventId;

/**
 * The result of storing an {@link IncomingEvent}, available once the commit is durable.
 *
 * @param eventId the ID of the new event, or of the earlier event that owns the dedupe key
 */
public record AdmissionResult(Status status, EventId eventId) {

  public enum Status {
    NEW,
    DUPLICATE,
    /** The identity key is known but the content differs. The event is stored but not delivered. */
    CONFLICT,
    /** A single-use key was reused with different content. Nothing was stored. */
    REJECTED
  }
}
