package dev.belay.internal.event;

import dev.belay.internal.crypto.Sha256;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import java.time.Instant;
import java.util.List;

/**
 * Creates the events that do not come from a webhook request, such as alerts and published
 * messages.
 */
public final class InternalEventFactory {
  private static final Headers JSON_HEADERS = Headers.of("Content-Type", "application/json");

  private InternalEventFactory() {}

  /** Returns a builder of an event that starts a new trace. */
  public static Event.Builder createBuilder(String source, Instant now, Payload payload) {
    return Event.builder(source, now, payload).traceparent(Traceparent.createRoot());
  }

  public static Payload createJsonPayload(byte[] body) {
    return new Payload("POST", /* query= */ null, JSON_HEADERS, body);
  }

  public static IncomingEvent createIncomingEvent(
      Event event, List<DedupeKey> dedupeKeys, List<Route> routes) {
    return new IncomingEvent(event, Sha256.hashBytes(event.payload().body()), dedupeKeys, routes);
  }
}
