package dev.belay.model.sending;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message to publish to a tenant. It is validated when it is published.
 *
 * @param payload a JSON object or array, which is sent byte for byte
 * @param eventId the publisher's own id for the message, which must be unique within the tenant
 * @param orderingKey messages with the same key reach each endpoint in order
 * @param channels the channels that endpoints can subscribe to
 * @param tags labels by which messages can be listed
 * @param payloadRetention how long the payload is retained, at most the configured {@code
 *     retention}
 * @param deliverAt when to send the message, or null for now
 */
public record NewMessage(
    String type,
    byte[] payload,
    @Nullable String eventId,
    @Nullable String orderingKey,
    List<String> channels,
    List<String> tags,
    @Nullable Duration payloadRetention,
    @Nullable Instant deliverAt) {
  /** Creates a message that is sent at once. */
  public NewMessage(
      String type,
      byte[] payload,
      @Nullable String eventId,
      @Nullable String orderingKey,
      List<String> channels,
      List<String> tags,
      @Nullable Duration payloadRetention) {
    this(type, payload, eventId, orderingKey, channels, tags, payloadRetention, null);
  }

  /**
   * Returns a message with {@code payload} as UTF-8, and no event id, ordering key, channel or tag.
   */
  public static NewMessage json(String type, String payload) {
    return new NewMessage(type, payload.getBytes(UTF_8), null, null, List.of(), List.of(), null);
  }

  /**
   * Returns a copy with the publisher's own id, which makes it safe to publish the same message
   * again.
   */
  public NewMessage eventId(String eventId) {
    return new NewMessage(
        type, payload, eventId, orderingKey, channels, tags, payloadRetention, deliverAt);
  }

  /** Returns a copy with an ordering key, which must have from 1 to 1,024 characters. */
  public NewMessage orderingKey(String orderingKey) {
    return new NewMessage(
        type, payload, eventId, orderingKey, channels, tags, payloadRetention, deliverAt);
  }

  /** Returns a copy with {@code channels} instead of any that were set before. */
  public NewMessage withChannels(String... channels) {
    return new NewMessage(
        type, payload, eventId, orderingKey, List.of(channels), tags, payloadRetention, deliverAt);
  }

  /**
   * Returns a copy that is stored now, and is sent at {@code time} to the endpoints that subscribe
   * to it then. The time may be up to 30 days ahead, and the message can have no ordering key.
   */
  public NewMessage deliverAt(Instant time) {
    return new NewMessage(
        type, payload, eventId, orderingKey, channels, tags, payloadRetention, time);
  }
}
