package dev.belay.model.sending;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an endpoint that its owner can change. They are validated when they are saved.
 *
 * @param uid the owner's own identifier for the endpoint, which is accepted wherever its id is
 * @param eventTypes the subscribed event types, or empty for all
 * @param channels the subscribed channels, or empty for all
 * @param rate the maximum number of attempts per second
 */
public record EndpointSettings(
    String url,
    @Nullable String uid,
    String description,
    List<String> eventTypes,
    List<String> channels,
    @Nullable Integer rate,
    Map<String, String> metadata,
    boolean disabled) {
  /**
   * Returns the settings of an enabled endpoint that subscribes to all event types and channels.
   */
  public static EndpointSettings of(String url) {
    return new EndpointSettings(url, null, "", List.of(), List.of(), null, Map.of(), false);
  }

  /** Returns a copy that delivers to {@code url}, which the address policy must allow. */
  public EndpointSettings withUrl(String url) {
    return new EndpointSettings(
        url, uid, description, eventTypes, channels, rate, metadata, disabled);
  }

  /** Returns a copy with {@code uid}, or with none if it is null. */
  public EndpointSettings withUid(@Nullable String uid) {
    return new EndpointSettings(
        url, uid, description, eventTypes, channels, rate, metadata, disabled);
  }

  /** Returns a copy with {@code description}, which may have up to 4,096 characters. */
  public EndpointSettings withDescription(String description) {
    return new EndpointSettings(
        url, uid, description, eventTypes, channels, rate, metadata, disabled);
  }

  /** Returns a copy that subscribes to {@code eventTypes}, or to all if the list is empty. */
  public EndpointSettings withEventTypes(List<String> eventTypes) {
    return new EndpointSettings(
        url, uid, description, eventTypes, channels, rate, metadata, disabled);
  }

  /** Returns a copy that subscribes to {@code channels}, or to all if the list is empty. */
  public EndpointSettings withChannels(List<String> channels) {
    return new EndpointSettings(
        url, uid, description, eventTypes, channels, rate, metadata, disabled);
  }

  /** Returns a copy that is disabled or enabled. A disabled endpoint is sent no messages. */
  public EndpointSettings withDisabled(boolean disabled) {
    return new EndpointSettings(
        url, uid, description, eventTypes, channels, rate, metadata, disabled);
  }
}
