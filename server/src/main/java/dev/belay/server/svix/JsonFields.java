package dev.belay.server.svix;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.OperationException;
import dev.belay.server.http.HttpStatusException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads typed fields from a JSON object in a request body. An absent field yields {@code
 * defaultValue}, and an explicit null clears the value. Unknown fields are ignored, because newer
 * SDKs send them.
 *
 * @param prefix the text that precedes a field's name in an error message
 */
record JsonFields(String prefix, ObjectNode json) {
  static final String TIME_SYNTAX = "a time such as 2030-01-31T12:00:00Z";

  /** Parses {@code body}. An empty body or a null is an object with no fields. */
  static JsonFields parse(String prefix, byte[] body) {
    try {
      JsonNode json =
          JsonMapper.shared()
              .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
              .readTree(body);
      if (json.isMissingNode() || json.isNull()) {
        return new JsonFields(prefix, JsonMapper.shared().createObjectNode());
      }
      if (json instanceof ObjectNode object) {
        return new JsonFields(prefix, object);
      }
      throw createNotAnObjectException();
    } catch (JacksonException exception) {
      throw createInvalidJsonException(exception);
    }
  }

  static HttpStatusException createNotAnObjectException() {
    return HttpStatusException.invalidBody("The body must be a JSON object, in UTF-8.");
  }

  /** Omits the parser's message, which would quote the body and could reveal a secret. */
  static HttpStatusException createInvalidJsonException(JacksonException exception) {
    TokenStreamLocation location = exception.getLocation();
    return HttpStatusException.invalidBody(
        location == null || location.getLineNr() < 1
            ? "The body is not valid JSON, or is nested too deeply."
            : "The body is not valid JSON, at line %d, column %d."
                .formatted(location.getLineNr(), location.getColumnNr()));
  }

  /**
   * Parses an ISO 8601 time. A time without an offset, such as Python's naive datetime, is UTC. A
   * space may replace the T, and " UTC" the Z.
   */
  static Optional<Instant> parseTime(String text) {
    try {
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.replaceFirst(" UTC$", "Z").replaceFirst(" ", "T"),
              OffsetDateTime::from,
              LocalDateTime::from);
      OffsetDateTime time =
          parsed instanceof LocalDateTime localTime
              ? localTime.atOffset(ZoneOffset.UTC)
              : (OffsetDateTime) parsed;
      return Math.abs(time.getYear()) > 9999 ? Optional.empty() : Optional.of(time.toInstant());
    } catch (DateTimeParseException exception) {
      return Optional.empty();
    }
  }

  /**
   * Throws if {@code actualName} differs from {@code expectedName} only in case, underscores or
   * dashes, such as {@code filter_types} or {@code read_only}. Ignoring a misspelled field as
   * unknown would grant more access than intended.
   */
  static void rejectMisspelling(String prefix, String actualName, String expectedName) {
    if (!actualName.equals(expectedName)
        && actualName.replace("_", "").replace("-", "").equalsIgnoreCase(expectedName)) {
      throw OperationException.invalidField(
          prefix + expectedName, "is misspelled as " + LogSanitizer.sanitize(actualName, 60) + ".");
    }
  }

  /**
   * Throws if the field {@code name} has a value. Used for unsupported Svix fields that restrict
   * delivery or visibility, because ignoring such a field would leak messages.
   */
  void rejectUnsupported(String name, String alternative) {
    if (hasValue(name)) {
      throw createInvalidFieldException(name, "is not supported. " + alternative);
    }
  }

  /** Returns whether the field is present and not null. Rejects a misspelling of {@code name}. */
  boolean hasValue(String name) {
    if (!json.has(name)) {
      json.propertyNames().forEach(actualName -> rejectMisspelling(prefix, actualName, name));
    }
    return json.hasNonNull(name);
  }

  String requireString(String name) {
    return requireString(name, null);
  }

  String requireString(String name, @Nullable String defaultValue) {
    return requirePresent(name, getString(name, defaultValue));
  }

  @Nullable String getString(String name, @Nullable String defaultValue) {
    return getValue(name, defaultValue, JsonNode::isString, "a string", JsonNode::asString);
  }

  boolean getBoolean(String name, boolean defaultValue) {
    return Boolean.TRUE.equals(
        getValue(name, defaultValue, JsonNode::isBoolean, "true or false", JsonNode::asBoolean));
  }

  @Nullable Integer getInteger(String name, @Nullable Integer defaultValue) {
    return getValue(
        name,
        defaultValue,
        node -> node.isIntegralNumber() && node.canConvertToInt(),
        "a whole number",
        JsonNode::asInt);
  }

  @Nullable Duration getDurationFromSeconds(String name) {
    Integer seconds = getInteger(name, null);
    return seconds == null ? null : Duration.ofSeconds(seconds);
  }

  @Nullable Instant getInstant(String name) {
    String text = getString(name, null);
    return text == null
        ? null
        : parseTime(text)
            .orElseThrow(() -> createInvalidFieldException(name, "must be " + TIME_SYNTAX + "."));
  }

  Instant requireInstant(String name) {
    return requirePresent(name, getInstant(name));
  }

  long requireLong(String name) {
    return requirePresent(
        name,
        getValue(
            name,
            null,
            node -> node.isIntegralNumber() && node.canConvertToLong(),
            "a whole number",
            JsonNode::asLong));
  }

  <E extends Enum<E> & ExternallyNamed> E requireConstant(String name, Class<E> type) {
    return ExternallyNamed.findConstant(type, requireString(name))
        .orElseThrow(() -> createInvalidFieldException(name, "must be " + formatNames(type) + "."));
  }

  static <E extends Enum<E> & ExternallyNamed> String formatNames(Class<E> type) {
    return Stream.of(type.getEnumConstants())
        .map(ExternallyNamed::getExternalName)
        .collect(Collectors.joining(" or "));
  }

  <T> T requirePresent(String name, @Nullable T value) {
    if (value == null) {
      throw createInvalidFieldException(name, "is required.");
    }
    return value;
  }

  /**
   * Rejects an empty list, which the caller could intend as either none or all. The wrong
   * interpretation would leak messages.
   */
  List<String> getNonEmptyList(String name, List<String> defaultValue) {
    List<String> values = getStringList(name, defaultValue);
    if (values.isEmpty() && hasValue(name)) {
      throw createInvalidFieldException(name, "cannot be an empty list. Use null to select all.");
    }
    return values;
  }

  List<String> getStringList(String name, List<String> defaultValue) {
    return Objects.requireNonNullElse(
        getValue(
            name,
            defaultValue,
            node -> node.isArray() && node.valueStream().allMatch(JsonNode::isString),
            "a list of strings",
            node -> node.valueStream().map(JsonNode::asString).distinct().toList()),
        List.of());
  }

  Map<String, String> getStringMap(String name, Map<String, String> defaultValue) {
    var entries = new LinkedHashMap<String, String>();
    JsonFields nestedFields = getObject(name);
    if (nestedFields == null) {
      return json.has(name) ? Map.of() : defaultValue;
    }
    nestedFields.json.forEachEntry((key, value) -> {
      if (!value.isString()) {
        throw createInvalidFieldException(name, "must have only string values.");
      }
      entries.put(key, value.asString());
    });
    return entries;
  }

  @Nullable JsonFields getObject(String name) {
    return getValue(
        name,
        null,
        JsonNode::isObject,
        "an object",
        node -> new JsonFields(prefix + name + ".", (ObjectNode) node));
  }

  /**
   * Returns {@code name} or {@code alias}, whichever the request uses, such as for a field that
   * Svix's SDK 2.0 renamed. Throws if both are set to different values.
   */
  String resolveAlias(String name, String alias) {
    if (hasValue(alias) && hasValue(name) && !json.get(name).equals(json.get(alias))) {
      throw createInvalidFieldException(
          name, "and " + alias + " are the same setting, but have different values. Set only one.");
    }
    return hasValue(name) || !json.has(alias) ? name : alias;
  }

  OperationException createInvalidFieldException(String name, String problem) {
    return OperationException.invalidField(prefix + name, problem);
  }

  private <T> @Nullable T getValue(
      String name,
      @Nullable T defaultValue,
      Predicate<JsonNode> hasExpectedType,
      String expectedType,
      Function<JsonNode, T> converter) {
    if (!hasValue(name)) {
      return json.has(name) ? null : defaultValue;
    }
    if (!hasExpectedType.test(json.get(name))) {
      throw createInvalidFieldException(name, "must be " + expectedType + ".");
    }
    return converter.apply(json.get(name));
  }
}
