package dev.belay.model.sending;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The criteria for listing messages or attempts. A null component or an empty list matches
 * everything.
 *
 * @param statusClass the class of an attempt's HTTP status, such as 200 for any 2xx, or zero for no
 *     response
 * @param withContent whether payloads are loaded
 */
public record MessageFilter(
    List<String> eventTypes,
    @Nullable String channel,
    @Nullable String tag,
    @Nullable Instant after,
    @Nullable Instant before,
    @Nullable MessageStatus status,
    @Nullable Integer statusClass,
    boolean withContent) {
  /** Matches everything, and loads no payloads. */
  public static final MessageFilter ANY =
      new MessageFilter(List.of(), null, null, null, null, null, null, false);
}
