package dev.belay.cli.importer;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Copies and compares the settings in Svix's and Belay's JSON objects. */
final class JsonSettings {
  private JsonSettings() {}

  static ObjectNode createObject() {
    return JsonMapper.shared().createObjectNode();
  }

  /** Returns those of the named fields that have a value. Belay rejects some empty lists. */
  static ObjectNode copyFields(JsonNode source, String... names) {
    ObjectNode copy = createObject();
    for (String name : names) {
      copyField(source, copy, name, name);
    }
    return copy;
  }

  /** Sets {@code name} in {@code target} from {@code source}, which may have its older name. */
  static void copyField(JsonNode source, ObjectNode target, String name, String olderName) {
    JsonNode value = hasValue(source.path(name)) ? source.path(name) : source.path(olderName);
    if (hasValue(value)) {
      target.set(name, value);
    }
  }

  /** Returns whether {@code value} differs from the default of an omitted field. */
  static boolean hasValue(JsonNode value) {
    return switch (value.getNodeType()) {
      case MISSING, NULL -> false;
      case ARRAY, OBJECT -> !value.isEmpty();
      case STRING -> !value.asString().isEmpty();
      case BOOLEAN -> value.asBoolean();
      default -> true;
    };
  }

  /** Returns those of {@code names} whose values differ. The order in a list is ignored. */
  static List<String> findChangedFields(JsonNode expected, JsonNode actual, String... names) {
    return Stream.of(names)
        .filter(name -> !isEquivalent(expected.path(name), actual.path(name)))
        .toList();
  }

  static List<String> toStrings(JsonNode array) {
    return array.valueStream().map(item -> item.asString("")).toList();
  }

  private static boolean isEquivalent(JsonNode first, JsonNode second) {
    if (!hasValue(first) || !hasValue(second)) {
      return hasValue(first) == hasValue(second);
    }
    return first.isArray()
        ? Set.copyOf(first.values()).equals(Set.copyOf(second.values()))
        : first.equals(second);
  }
}
