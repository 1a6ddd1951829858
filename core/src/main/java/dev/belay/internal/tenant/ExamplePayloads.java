package dev.belay.internal.tenant;

import dev.belay.model.OperationException;
import dev.belay.model.sending.EventType;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** Extracts the payloads of example messages from an event type's schemas. */
public final class ExamplePayloads {
  private ExamplePayloads() {}

  /**
   * Returns the example at {@code index} in the newest schema. A type without examples gets a
   * placeholder at index 0, so that any endpoint can be tested.
   */
  public static String createPayload(EventType type, int index) {
    JsonNode schema =
        EventTypeSchemas.findNewestSchema(
            Objects.requireNonNullElse(type.settings().schemas(), "{}"));

    List<String> examples = EventTypeDocumentation.listExamples(schema);
    if (examples.isEmpty() && index == 0) {
      return "{\"type\":\"%s\",\"example\":true}".formatted(type.name());
    }
    if (index < 0 || index >= examples.size()) {
      throw OperationException.invalidField(
          "exampleIndex",
          "is " + index + ", but the event type's example count is " + examples.size() + ".");
    }
    return examples.get(index);
  }
}
