package dev.belay.internal.event;

import dev.belay.model.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event to store, with everything that is committed in the same transaction.
 *
 * @param dedupeKeys empty if nothing identifies the event
 * @param routes empty if the event is unrouted
 * @param note a warning to add to the event's history
 */
public record IncomingEvent(
    Event event,
    byte[] bodySha256,
    List<DedupeKey> dedupeKeys,
    List<Route> routes,
    @Nullable String note) {
  public IncomingEvent(
      Event event, byte[] bodySha256, List<DedupeKey> dedupeKeys, List<Route> routes) {
    this(event, bodySha256, dedupeKeys, routes, null);
  }
}
