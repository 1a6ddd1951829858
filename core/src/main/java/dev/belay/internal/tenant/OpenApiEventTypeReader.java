package dev.belay.internal.tenant;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import dev.belay.model.sending.EventTypeSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads event types from the {@code webhooks} or {@code x-webhooks} of an OpenAPI document. */
public final class OpenApiEventTypeReader {
  private static final int MAX_EVENT_TYPES = 2000;

  /** Bounds the expansion of YAML aliases, and the copies of shared schemas. */
  private static final int MAX_NODE_COUNT = 2_000_000;

  private static final int MAX_TOTAL_SCHEMA_LENGTH = 32 << 20;
  private static final int MAX_DEPTH = 200;
  private static final int MAX_REFERENCE_CHAIN = 20;
  private static final List<String> METHODS = List.of("post", "put", "patch");

  /** The values of these keywords are data, in which {@code $ref} is no reference. */
  private static final Set<String> DATA_KEYWORDS =
      Set.of("example", "examples", "default", "const", "enum");

  /** The keys under these keywords are names, not keywords. */
  private static final Set<String> SCHEMA_MAP_KEYWORDS =
      Set.of("properties", "patternProperties", "definitions", "$defs");

  private final JsonNode root;
  private int nodeCount;
  private long totalSchemaLength;

  private OpenApiEventTypeReader(String document) {
    root = parseDocument(document);
  }

  /** Returns the settings by name, in the document's order. */
  public static Map<String, EventTypeSettings> readEventTypes(String document) {
    var reader = new OpenApiEventTypeReader(document);
    JsonNode webhooks =
        reader.root.has("webhooks") ? reader.root.path("webhooks") : reader.root.path("x-webhooks");
    if (!webhooks.isObject() || webhooks.isEmpty()) {
      throw createException("has no webhooks or x-webhooks.");
    }
    FieldValidator.validateCount("spec", webhooks.size(), MAX_EVENT_TYPES);
    var settingsByName = new LinkedHashMap<String, EventTypeSettings>();
    webhooks
        .properties()
        .forEach(webhook ->
            settingsByName.put(
                webhook.getKey(),
                reader.readEventType(
                    webhook.getKey(), reader.resolveReference(webhook.getValue()))));
    return settingsByName;
  }

  private JsonNode parseDocument(String document) {
    String text = document.replaceFirst("^\uFEFF", "");
    try {
      if (text.stripLeading().startsWith("{")) {
        return JsonMapper.shared()
            .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .readTree(text);
      }
      LoadSettings settings =
          LoadSettings.builder()
              .setSchema(new CoreSchema())
              .setMaxAliasesForCollections(10_000)
              .setCodePointLimit(Integer.MAX_VALUE)
              .build();
      return convertYaml(new Load(settings).loadFromString(text), 0);
    } catch (JacksonException exception) {
      throw createException(
          "is not valid JSON%s."
              .formatted(
                  Optional.ofNullable(exception.getLocation())
                      .map(location -> ", at " + location.offsetDescription())
                      .orElse("")));
    } catch (YamlEngineException exception) {
      throw createException(
          "is not valid JSON or YAML: "
              + LogSanitizer.sanitize(String.valueOf(exception.getMessage()), 300));
    } catch (StackOverflowError _) {
      throw createException("is nested too deeply.");
    }
  }

  private JsonNode convertYaml(@Nullable Object value, int depth) {
    countNode(depth);
    return switch (value) {
      case Map<?, ?> map -> {
        ObjectNode object = JsonMapper.shared().createObjectNode();
        map.forEach((key, item) -> object.set(String.valueOf(key), convertYaml(item, depth + 1)));
        yield object;
      }
      case Collection<?> items ->
          JsonMapper.shared()
              .createArrayNode()
              .addAll(items.stream().map(item -> convertYaml(item, depth + 1)).toList());
      case null, default -> JsonMapper.shared().valueToTree(value);
    };
  }

  private EventTypeSettings readEventType(String name, JsonNode pathItem) {
    JsonNode operation =
        METHODS.stream()
            .map(pathItem::path)
            .filter(JsonNode::isObject)
            .findFirst()
            .orElseThrow(() ->
                createException(
                    "has no post operation for the webhook \""
                        + LogSanitizer.sanitize(name, 100)
                        + "\"."));
    JsonNode requestBody = resolveReference(operation.path("requestBody"));
    String description =
        Stream.of(
                operation.path("description"),
                operation.path("summary"),
                requestBody.path("description"),
                pathItem.path("description"))
            .flatMap(node -> node.stringValueOpt().stream())
            .findFirst()
            .orElse("");
    JsonNode media =
        requestBody
            .path("content")
            .propertyStream()
            .filter(entry -> entry.getKey().matches("(?i)application/(.*\\+)?json.*"))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElseGet(JsonMapper.shared()::missingNode);
    return new EventTypeSettings(
        description,
        readSchemas(media),
        false,
        operation.path("deprecated").asBoolean(false),
        findExtension(operation, pathItem, "x-svix-group-name").stringValueOpt().orElse(null),
        readFeatureFlags(
            findExtension(operation, pathItem, "x-svix-feature-flags"),
            findExtension(operation, pathItem, "x-svix-feature-flag")));
  }

  private static JsonNode findExtension(JsonNode operation, JsonNode pathItem, String name) {
    return operation.has(name) ? operation.path(name) : pathItem.path(name);
  }

  /** Ignoring a flag in an unexpected form would show its type to every tenant. */
  private static List<String> readFeatureFlags(JsonNode flags, JsonNode singleFlag) {
    return Stream.of(flags, singleFlag)
        .filter(node -> !node.isMissingNode() && !node.isNull())
        .flatMap(node -> node.isArray() ? node.valueStream() : Stream.of(node))
        .map(flag ->
            flag.stringValueOpt()
                .orElseThrow(
                    () -> createException("has x-svix-feature-flags that are not strings.")))
        .distinct()
        .toList();
  }

  /**
   * Returns version 1 of the type's schemas, with the components that it uses under {@code
   * definitions}.
   */
  private @Nullable String readSchemas(JsonNode media) {
    var definitions = new LinkedHashMap<String, JsonNode>();
    var pendingReferences = new ArrayList<String>();
    if (!(copySchema(resolveReference(media.path("schema")), pendingReferences, 0)
        instanceof ObjectNode schema)) {
      return null;
    }
    for (int i = 0; i < pendingReferences.size(); i++) {
      String reference = pendingReferences.get(i);
      definitions.put(
          toDefinitionName(reference), copySchema(findTarget(reference), pendingReferences, 0));
    }
    if (!definitions.isEmpty()) {
      schema.withObjectProperty("definitions").setAll(definitions);
    }
    List<JsonNode> examples =
        Stream.concat(
                Stream.of(media.path("example")),
                media
                    .path("examples")
                    .valueStream()
                    .map(example -> resolveReference(example).path("value")))
            .filter(JsonNode::isContainer)
            .toList();
    if (!examples.isEmpty()) {
      schema.putArray("examples").addAll(examples);
    }
    String schemas = JsonMapper.shared().createObjectNode().set("1", schema).toString();
    totalSchemaLength += schemas.length();
    if (totalSchemaLength > MAX_TOTAL_SCHEMA_LENGTH) {
      throw createException("has over 32 MB of schemas, with each webhook's $ref expanded.");
    }
    return schemas;
  }

  /** Rewrites each {@code $ref}, and adds new ones to {@code references}. */
  private JsonNode copySchema(JsonNode node, List<String> references, int depth) {
    countNode(depth);
    if (node.isArray()) {
      return JsonMapper.shared()
          .createArrayNode()
          .addAll(node.valueStream().map(item -> copySchema(item, references, depth + 1)).toList());
    }
    if (!node.isObject()) {
      return node;
    }
    ObjectNode copy = JsonMapper.shared().createObjectNode();
    node.forEachEntry((key, value) -> {
      if (DATA_KEYWORDS.contains(key)) {
        copy.set(key, value);
      } else if (SCHEMA_MAP_KEYWORDS.contains(key) && value.isObject()) {
        ObjectNode schemasByName = copy.putObject(key);
        value.forEachEntry(
            (name, schema) -> schemasByName.set(name, copySchema(schema, references, depth + 2)));
      } else {
        copy.set(key, copySchema(value, references, depth + 1));
      }
    });
    node.path("$ref")
        .stringValueOpt()
        .ifPresent(reference -> {
          if (!references.contains(reference)) {
            references.add(reference);
          }
          copy.put("$ref", "#/definitions/" + toDefinitionName(reference));
        });
    convertExclusiveBound(copy, "exclusiveMinimum", "minimum");
    convertExclusiveBound(copy, "exclusiveMaximum", "maximum");
    return copy;
  }

  /** OpenAPI 3.0 has a flag where JSON Schema draft 7 has the bound itself. */
  private static void convertExclusiveBound(
      ObjectNode schema, String exclusiveKey, String boundKey) {
    if (schema.path(exclusiveKey).isBoolean()
        && schema.remove(exclusiveKey).asBoolean()
        && schema.has(boundKey)) {
      schema.set(exclusiveKey, schema.remove(boundKey));
    }
  }

  private static String toDefinitionName(String reference) {
    return reference.replaceFirst("^#/(components/schemas/)?", "").replaceAll("[^\\w.-]", "_");
  }

  private JsonNode resolveReference(JsonNode node) {
    JsonNode target = node;
    for (int chainLength = 0; target.path("$ref").isString(); chainLength++) {
      if (chainLength == MAX_REFERENCE_CHAIN) {
        throw createException("has a $ref that refers to itself.");
      }
      target = findTarget(target.path("$ref").asString());
    }
    return target;
  }

  private JsonNode findTarget(String reference) {
    JsonNode target =
        reference.startsWith("#/")
            ? root.at(reference.substring(1))
            : JsonMapper.shared().missingNode();
    if (target.isMissingNode()) {
      throw createException(
          "has the $ref \""
              + LogSanitizer.sanitize(reference, 200)
              + "\", which is not in the document.");
    }
    return target;
  }

  private void countNode(int depth) {
    if (++nodeCount > MAX_NODE_COUNT || depth > MAX_DEPTH) {
      throw createException(
          "has over %d values, or is nested over %d deep, once its references are expanded."
              .formatted(MAX_NODE_COUNT, MAX_DEPTH));
    }
  }

  private static OperationException createException(String problem) {
    return OperationException.invalidField("spec", problem);
  }
}
