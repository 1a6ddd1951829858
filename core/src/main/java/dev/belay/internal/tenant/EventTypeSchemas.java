package dev.belay.internal.tenant;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads and validates an event type's {@code schemas}, which is either a map from version to JSON
 * Schema or a single JSON Schema.
 */
public final class EventTypeSchemas {
  /**
   * A top-level object with any of these keywords is a single schema, not a map from version to
   * schema.
   */
  private static final List<String> SCHEMA_KEYWORDS =
      List.of("$schema", "$ref", "type", "properties", "examples", "example");

  private static final Pattern META_SCHEMA_IRI =
      Pattern.compile("(classpath:|https?://json-schema\\.org/)draft[-/][\\w/-]+#?");

  /** A {@code $schema} value that names no particular draft. Schema generators emit this value. */
  private static final Pattern UNVERSIONED_DIALECT_IRI =
      Pattern.compile("https?://json-schema\\.org/schema#?");

  private static final int MAX_ERROR_LENGTH = 300;

  private static final Comparator<String> VERSION_ORDER =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  /** No payload is validated, and Java would reject some patterns that are valid in ECMAScript. */
  private static final SchemaRegistryConfig IGNORE_PATTERNS =
      SchemaRegistryConfig.builder().regularExpressionFactory(_ -> _ -> true).build();

  private EventTypeSchemas() {}

  /** Returns the schema with the highest version, or a missing node if there is none. */
  static JsonNode findNewestSchema(String schemas) {
    return parseSchemas(schemas).entrySet().stream()
        .max(Map.Entry.comparingByKey(VERSION_ORDER))
        .map(Map.Entry::getValue)
        .orElseGet(JsonMapper.shared()::missingNode);
  }

  /** Returns {@code schemas} with the newest of {@code newSchemas} as its highest version. */
  public static String replaceNewestSchema(String schemas, String newSchemas) {
    Map<String, JsonNode> schemasByVersion = parseSchemas(schemas);
    String version = schemasByVersion.keySet().stream().max(VERSION_ORDER).orElse("");
    return version.isEmpty()
        ? newSchemas
        : JsonMapper.shared()
            .createObjectNode()
            .setAll(schemasByVersion)
            .set(version, findNewestSchema(newSchemas))
            .toString();
  }

  /**
   * Validates each schema against the meta-schema that its {@code $schema} names, by default draft
   * 7. Only the bundled meta-schemas can be referenced, so validation reads no file and no URL.
   */
  public static void validateSchemas(String schemas) {
    parseSchemas(schemas)
        .forEach((version, document) -> {
          String error = findValidationError(document);
          if (error != null) {
            throw OperationException.invalidField(
                "schemas",
                "has an invalid JSON Schema%s: %s"
                    .formatted(
                        version.isEmpty()
                            ? ""
                            : " in version \"" + LogSanitizer.sanitize(version, 60) + "\"",
                        LogSanitizer.sanitize(error, MAX_ERROR_LENGTH)));
          }
        });
  }

  private static Map<String, JsonNode> parseSchemas(String schemas) {
    JsonNode root;
    try {
      root =
          JsonMapper.shared()
              .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
              .readTree(schemas);
    } catch (JacksonException exception) {
      throw OperationException.invalidField("schemas", "is not valid JSON.");
    }
    if (!root.isObject()) {
      throw OperationException.invalidField(
          "schemas", "must be a JSON object that maps versions to JSON Schemas.");
    }
    if (SCHEMA_KEYWORDS.stream().anyMatch(root::has)) {
      return Map.of("", root);
    }
    var schemasByVersion = new LinkedHashMap<String, JsonNode>();
    root.forEachEntry(schemasByVersion::put);
    return Collections.unmodifiableMap(schemasByVersion);
  }

  private static @Nullable String findValidationError(JsonNode document) {
    if (!(document instanceof ObjectNode object)) {
      return "it must be an object";
    }
    if (UNVERSIONED_DIALECT_IRI.matcher(object.path("$schema").asString("")).matches()) {
      object.remove("$schema");
    }
    try {
      var registry =
          SchemaRegistry.withDefaultDialect(
              SpecificationVersion.DRAFT_7,
              builder ->
                  builder
                      .schemaRegistryConfig(IGNORE_PATTERNS)
                      .schemaLoader(loader ->
                          loader.allow(iri -> META_SCHEMA_IRI.matcher(iri.toString()).matches())));
      Schema schema = registry.getSchema(document);
      String dialect = schema.getSchemaContext().getDialect().getId();
      var errors = registry.getSchema(SchemaLocation.of(dialect)).validate(document);
      if (!errors.isEmpty()) {
        return errors.getFirst().toString();
      }
      schema.initializeValidators();
      return null;
    } catch (RuntimeException exception) {
      return String.valueOf(exception.getMessage());
    } catch (StackOverflowError stackOverflow) {
      return "it is nested too deeply";
    }
  }
}
