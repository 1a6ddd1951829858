package dev.belay.model.sending;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an event type.
 *
 * @param schemas a JSON object of JSON Schemas by version, which supply example messages
 * @param featureFlags if there are any, the type is not offered to every tenant
 */
public record EventTypeSettings(
    String description,
    @Nullable String schemas,
    boolean archived,
    boolean deprecated,
    @Nullable String groupName,
    List<String> featureFlags) {
  /** Returns the settings of an active type with no schema, group or feature flag. */
  public static EventTypeSettings of(String description) {
    return new EventTypeSettings(description, null, false, false, null, List.of());
  }

  /**
   * Returns an archived copy. Lists omit an archived type unless the caller requests archived
   * types.
   */
  public EventTypeSettings asArchived() {
    return new EventTypeSettings(description, schemas, true, deprecated, groupName, featureFlags);
  }
}
