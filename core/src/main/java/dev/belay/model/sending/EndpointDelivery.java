package dev.belay.model.sending;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The delivery of one message to one endpoint.
 *
 * @param heldBy the id of the earlier message whose dead letter blocks this delivery's ordering
 *     key, or null
 * @param holdsKey whether this delivery is a dead letter that blocks the later messages with its
 *     ordering key
 */
public record EndpointDelivery(
    TenantMessage message,
    String endpointId,
    MessageStatus status,
    @Nullable Instant nextAttemptAt,
    @Nullable String heldBy,
    boolean holdsKey) {
  /** Returns a copy with another form of the message, such as one with its payload loaded. */
  public EndpointDelivery withMessage(TenantMessage message) {
    return new EndpointDelivery(message, endpointId, status, nextAttemptAt, heldBy, holdsKey);
  }
}
