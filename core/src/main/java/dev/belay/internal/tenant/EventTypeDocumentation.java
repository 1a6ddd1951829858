package dev.belay.internal.tenant;

import dev.belay.model.sending.EventType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * The fields and the examples of an event type's newest schema.
 *
 * @param isTruncated whether the schema has more fields than {@code fields}
 */
public record EventTypeDocumentation(
    List<Field> fields, boolean isTruncated, List<String> examples) {
  /** Bounds the work, because references can expand a small schema exponentially. */
  private static final int MAX_VISITED_NODES = 2000;

  private static final int MAX_DEPTH = 40;
  private static final int MAX_TEXT_LENGTH = 1000;
  private static final List<String> COMBINATORS = List.of("allOf", "oneOf", "anyOf");

  /** A property, whose {@code path} is such as {@code data.items[].id}. */
  public record Field(String path, String type, boolean isRequired, String description) {}

  public static EventTypeDocumentation of(EventType type) {
    JsonNode schema =
        EventTypeSchemas.findNewestSchema(
            Objects.requireNonNullElse(type.settings().schemas(), "{}"));
    var collector = new FieldCollector(schema);
    collector.collectFields(schema, "", true);
    return new EventTypeDocumentation(
        collector.fields.stream().distinct().toList(), collector.isTruncated, listExamples(schema));
  }

  /** Returns the example payloads of {@code schema}, as JSON. */
  static List<String> listExamples(JsonNode schema) {
    return Stream.concat(schema.path("examples").valueStream(), Stream.of(schema.path("example")))
        .filter(JsonNode::isContainer)
        .map(JsonNode::toString)
        .toList();
  }

  private static final class FieldCollector {
    private final JsonNode root;
    private final List<Field> fields = new ArrayList<>();
    private final Set<JsonNode> ancestors = Collections.newSetFromMap(new IdentityHashMap<>());
    private int visitedCount;
    private boolean isTruncated;

    FieldCollector(JsonNode root) {
      this.root = root;
    }

    /** {@code isCertain} is false in one of several alternatives, whose fields may be absent. */
    void collectFields(JsonNode schema, String path, boolean isCertain) {
      // A recursive schema is expanded once.
      if (!schema.isObject() || ancestors.contains(schema) || !reserveVisit()) {
        return;
      }
      ancestors.add(schema);
      Set<String> requiredNames =
          schema
              .path("required")
              .valueStream()
              .map(name -> name.asString(""))
              .collect(Collectors.toSet());
      for (var property : schema.path("properties").properties()) {
        if (!reserveVisit()) {
          break;
        }
        String name = property.getKey();
        String propertyPath = truncateText(path.isEmpty() ? name : path + "." + name);
        fields.add(
            new Field(
                propertyPath,
                truncateText(formatType(property.getValue())),
                isCertain && requiredNames.contains(name),
                truncateText(readKeyword(property.getValue(), "description").asString(""))));
        collectFields(property.getValue(), propertyPath, true);
      }
      collectFields(resolveReference(schema), path, isCertain);
      collectFields(schema.path("items"), path + "[]", true);
      for (String combinator : COMBINATORS) {
        for (JsonNode subschema : schema.path(combinator)) {
          collectFields(subschema, path, isCertain && combinator.equals("allOf"));
        }
      }
      ancestors.remove(schema);
    }

    private boolean reserveVisit() {
      boolean isAllowed = ++visitedCount <= MAX_VISITED_NODES && ancestors.size() < MAX_DEPTH;
      isTruncated |= !isAllowed;
      return isAllowed;
    }

    private String formatType(JsonNode schema) {
      if (!readKeyword(schema, "const").isMissingNode()) {
        return readKeyword(schema, "const").toString();
      }
      if (readKeyword(schema, "enum").isArray()) {
        return readKeyword(schema, "enum")
            .valueStream()
            .map(JsonNode::toString)
            .collect(Collectors.joining(" | "));
      }
      String typeNames =
          Stream.concat(
                  Stream.of(schema),
                  COMBINATORS.stream().flatMap(name -> readKeyword(schema, name).valueStream()))
              .map(subschema -> readKeyword(subschema, "type"))
              .flatMap(type -> type.isArray() ? type.valueStream() : Stream.of(type))
              .filter(JsonNode::isString)
              .map(JsonNode::asString)
              .distinct()
              .collect(Collectors.joining(" | "));
      String format = readKeyword(schema, "format").asString("");
      return (typeNames.isEmpty() ? "any" : typeNames)
          + (format.isEmpty() ? "" : " (" + format + ")");
    }

    private JsonNode readKeyword(JsonNode schema, String keyword) {
      return (schema.has(keyword) ? schema : resolveReference(schema)).path(keyword);
    }

    /** Returns a missing node unless {@code schema} refers to a part of the same document. */
    private JsonNode resolveReference(JsonNode schema) {
      String reference = schema.path("$ref").asString("");
      return reference.startsWith("#/")
          ? root.at(reference.substring(1))
          : MissingNode.getInstance();
    }

    private static String truncateText(String text) {
      return text.length() <= MAX_TEXT_LENGTH ? text : text.substring(0, MAX_TEXT_LENGTH) + "…";
    }
  }
}
