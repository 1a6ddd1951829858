package dev.belay.model.sending;

import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that has been published to a tenant.
 *
 * @param event the id under which Belay stores the message
 * @param eventId the publisher's own id for the message
 * @param deliverAt the time for which the message was scheduled, if it was
 * @param isTest whether it is an example or a test message, which goes to a single endpoint
 * @param sizeBytes the size of the payload, even if it was not loaded
 * @param payload empty if it was not requested, or has been erased
 */
public record TenantMessage(
    EventId event,
    String type,
    @Nullable String eventId,
    List<String> channels,
    List<String> tags,
    Instant timestamp,
    @Nullable Instant deliverAt,
    boolean isTest,
    int sizeBytes,
    byte[] payload) {
  /** The source name of tenants' messages. No configured source can have this name. */
  public static final String SOURCE = "(api)";

  /** The header that the requests of a test message have, with the value {@code true}. */
  public static final String TEST_HEADER = "webhook-test";

  /** Returns the {@code msg_} id that the tenant sees, such as in {@code webhook-id}. */
  public String id() {
    return MessageIds.format(event);
  }

  /** Returns whether the stored payload has been erased, as opposed to not loaded. */
  public boolean isErased() {
    return sizeBytes == 0;
  }

  /** Returns a copy with {@code payload}, and its length as {@code sizeBytes}. */
  public TenantMessage withPayload(byte[] payload) {
    return new TenantMessage(
        event,
        type,
        eventId,
        channels,
        tags,
        timestamp,
        deliverAt,
        isTest,
        payload.length,
        payload);
  }

  /** Returns a copy with an empty {@code payload} and the same {@code sizeBytes}. */
  public TenantMessage omitPayload() {
    return new TenantMessage(
        event, type, eventId, channels, tags, timestamp, deliverAt, isTest, sizeBytes, new byte[0]);
  }
}
