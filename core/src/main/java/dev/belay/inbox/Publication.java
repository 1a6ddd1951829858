package dev.belay.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.text.LabelTruncator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event that the application publishes. Each method that sets a component returns a copy.
 *
 * @param key the ordering key, such as the id of the aggregate that the event concerns
 * @param id makes publishing idempotent within the dedupe window
 * @param destinations the names of the destinations to deliver to
 */
public record Publication(
    String type,
    byte[] body,
    String contentType,
    @Nullable String key,
    @Nullable String id,
    List<String> destinations) {

  /** The maximum size of the body: 25 MiB. */
  public static final int MAX_BODY_BYTES = 25 << 20;

  /** The maximum length of the type, the key and the id, which are sent in headers. */
  public static final int MAX_LABEL_LENGTH = LabelTruncator.MAX_LENGTH;

  /**
   * Converts a blank key or id to null. Otherwise, unrelated events would block or deduplicate each
   * other.
   *
   * @throws IllegalArgumentException if {@code type} is blank, {@code contentType} is not printable
   *     ASCII, or a component exceeds {@link #MAX_BODY_BYTES} or {@link #MAX_LABEL_LENGTH}
   */
  public Publication {
    if (type.isBlank()) {
      throw new IllegalArgumentException("A publication needs a type, such as order.paid.");
    }
    if (body.length > MAX_BODY_BYTES) {
      throw new IllegalArgumentException(
          "The publication's body is over the limit of " + (MAX_BODY_BYTES >> 20) + " MB.");
    }
    if (!contentType.matches("\\p{Print}+")) {
      throw new IllegalArgumentException(
          "The publication's content type is not one line of ASCII.");
    }
    validateAndNormalizeLabel("type", type);
    key = validateAndNormalizeLabel("key", key);
    id = validateAndNormalizeLabel("id", id);
    destinations = List.copyOf(destinations);
  }

  /**
   * Returns a publication of {@code json} as UTF-8, which is not validated. Set its destinations
   * with {@link #to}.
   */
  public static Publication json(String type, String json) {
    return of(type, json.getBytes(UTF_8), "application/json");
  }

  /** Returns a publication with no key, id or destination. {@code body} is not copied. */
  public static Publication of(String type, byte[] body, String contentType) {
    return new Publication(type, body, contentType, null, null, List.of());
  }

  /** Returns a copy with an ordering key. Null or blank means none. */
  public Publication key(@Nullable String key) {
    return new Publication(type, body, contentType, key, id, destinations);
  }

  /**
   * Returns a copy with an idempotency id, which is scoped to the type. Null or blank means none.
   */
  public Publication id(@Nullable String id) {
    return new Publication(type, body, contentType, key, id, destinations);
  }

  /**
   * Returns a copy that is delivered to {@code destinations} instead of any that were set before.
   */
  public Publication to(String... destinations) {
    return new Publication(type, body, contentType, key, id, List.of(destinations));
  }

  private static @Nullable String validateAndNormalizeLabel(
      String fieldName, @Nullable String text) {
    if (text != null && text.length() > MAX_LABEL_LENGTH) {
      throw new IllegalArgumentException(
          "The publication's %s is over the limit of %d characters."
              .formatted(fieldName, MAX_LABEL_LENGTH));
    }
    return text == null || text.isBlank() ? null : text;
  }
}
