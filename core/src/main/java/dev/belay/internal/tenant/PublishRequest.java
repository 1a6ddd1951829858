package dev.belay.internal.tenant;

import dev.belay.internal.event.DedupeKey;
import dev.belay.model.sending.NewMessage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message to publish.
 *
 * @param tenantReference the tenant's ID or uid
 * @param targetQueueName if set, the only queue to route to, regardless of its subscriptions
 * @param erasePayloadAt when to erase the payload, or null to keep it until retention deletes the
 *     message
 * @param holdsOrderingKey whether the message blocks its ordering key at a disabled endpoint
 * @param allowsIdenticalRepeat whether an identical message with the same eventId is a duplicate,
 *     not a conflict
 */
public record PublishRequest(
    String tenantReference,
    NewMessage message,
    byte[] payloadSha256,
    DedupeKeyProvider dedupeKeyProvider,
    @Nullable String targetQueueName,
    Instant publishedAt,
    String traceparent,
    @Nullable Instant erasePayloadAt,
    int backlogLimit,
    boolean holdsOrderingKey,
    boolean allowsIdenticalRepeat) {
  /** Returns when the message gets its deliveries, or null if that is now. */
  @Nullable Instant findRouteTime() {
    return message.deliverAt() != null && message.deliverAt().isAfter(publishedAt)
        ? message.deliverAt()
        : null;
  }

  PublishRequest withTenant(String tenantId) {
    return new PublishRequest(
        tenantId,
        message,
        payloadSha256,
        dedupeKeyProvider,
        targetQueueName,
        publishedAt,
        traceparent,
        erasePayloadAt,
        backlogLimit,
        holdsOrderingKey,
        allowsIdenticalRepeat);
  }

  /**
   * Creates a message's dedupe keys, which are scoped by its tenant's ID. Called inside the
   * transaction.
   */
  public interface DedupeKeyProvider {
    List<DedupeKey> createKeys(String tenantId);
  }
}
