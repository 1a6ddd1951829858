package dev.belay.server.svix;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.tenant.JsonPayloadScanner;
import dev.belay.model.OperationException;
import dev.belay.model.sending.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Parses a publish request in one pass. The payload is copied as bytes and never decoded. */
final class PublishRequestParser {
  private static final String RAW_PAYLOAD_FIELD = "transformationsParams.rawPayload";
  private static final List<String> SPELL_CHECKED_FIELDS =
      List.of(
          "eventType",
          "eventId",
          "orderingKey",
          "payloadRetentionPeriod",
          "payloadRetentionHours",
          "transformationsParams",
          "rawPayload",
          "deliverAt",
          "appIds");

  private final byte[] body;
  private final JsonParser json;
  private @Nullable String type;
  private @Nullable String eventId;
  private @Nullable String orderingKey;
  private byte @Nullable [] payload;
  private byte @Nullable [] rawPayload;
  private List<String> channels = List.of();
  private List<String> tags = List.of();
  private @Nullable Duration retentionFromDays;
  private @Nullable Duration retentionFromHours;
  private @Nullable Instant deliverAt;
  private @Nullable List<String> appIds;
  private @Nullable JsonFields application;

  private PublishRequestParser(byte[] body, JsonParser json) {
    this.body = body;
    this.json = json;
  }

  static PublishRequestParser parse(byte[] body) {
    try (JsonParser json = JsonPayloadScanner.createParser(body)) {
      // The parser reports byte offsets only for UTF-8 input.
      if (json.nextToken() != JsonToken.START_OBJECT
          || json.currentTokenLocation().getByteOffset() < 0) {
        throw JsonFields.createNotAnObjectException();
      }
      var parser = new PublishRequestParser(body, json);
      parser.forEachField(parser::readField);
      if (json.nextToken() != null) {
        throw JsonFields.createNotAnObjectException();
      }
      return parser;
    } catch (JacksonException exception) {
      throw JsonFields.createInvalidJsonException(exception);
    }
  }

  /**
   * Returns {@code rawPayload} if it is set, and otherwise {@code payload}. Svix's Java SDK sends
   * an empty {@code payload}, and the actual payload as {@code rawPayload}.
   */
  byte @Nullable [] getPayload() {
    return rawPayload == null ? payload : rawPayload;
  }

  NewMessage toMessage() {
    byte[] bytes = getPayload();
    if (type == null || bytes == null) {
      throw OperationException.invalidField(type == null ? "eventType" : "payload", "is required.");
    }
    return new NewMessage(
        type,
        bytes,
        eventId,
        orderingKey,
        channels,
        tags,
        retentionFromHours == null ? retentionFromDays : retentionFromHours,
        deliverAt);
  }

  /** Returns the only recipients of a broadcast, or an empty list for all tenants. */
  List<String> getAppIds() {
    requireValidField(
        appIds == null || !appIds.isEmpty(), "appIds", "null, or a list that is not empty");
    return Objects.requireNonNullElse(appIds, List.of());
  }

  /** Returns the fields of the tenant to create if it does not exist, or null. */
  @Nullable JsonFields getApplication() {
    return application;
  }

  private void forEachField(Consumer<String> fieldReader) {
    for (String name; (name = json.nextName()) != null; ) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        fieldReader.accept(name);
      }
    }
  }

  private void readField(String name) {
    switch (name) {
      case "eventType" -> type = readString(name);
      case "eventId" -> eventId = readString(name);
      case "orderingKey" -> orderingKey = readString(name);
      case "channels" -> channels = readStringList(name);
      case "tags" -> tags = readStringList(name);
      case "payloadRetentionPeriod" -> retentionFromDays = Duration.ofDays(readPositiveInt(name));
      case "payloadRetentionHours" -> retentionFromHours = Duration.ofHours(readPositiveInt(name));
      case "payload" -> {
        requireValidField(json.currentToken().isStructStart(), name, "a JSON object or array");
        payload = JsonPayloadScanner.sliceCurrentValue(json, body);
      }
      case "application" -> application = readObject(name);
      case "transformationsParams" -> {
        requireValidField(json.hasToken(JsonToken.START_OBJECT), name, "an object");
        forEachField(this::readTransformationParameter);
      }
      case "deliverAt" ->
          deliverAt =
              JsonFields.parseTime(readString(name))
                  .orElseThrow(() ->
                      OperationException.invalidField(
                          name, "must be " + JsonFields.TIME_SYNTAX + "."));
      case "appIds" -> appIds = readStringList(name);
      default -> skipUnknownField("", name);
    }
  }

  private void readTransformationParameter(String name) {
    switch (name) {
      case "orderingKey" -> orderingKey = readString("transformationsParams.orderingKey");
      case "rawPayload" -> {
        String text = readString(RAW_PAYLOAD_FIELD);
        byte[] bytes = text.getBytes(UTF_8);
        // Encoding replaces an unpaired surrogate with a question mark, which the round trip
        // detects.
        requireValidField(
            JsonPayloadScanner.isValidPayload(bytes) && text.equals(new String(bytes, UTF_8)),
            RAW_PAYLOAD_FIELD,
            "a JSON object or array");
        rawPayload = bytes;
      }
      case "headers" ->
          readObject("transformationsParams.headers")
              .json()
              .forEachEntry((header, value) -> {
                if (!header.equalsIgnoreCase("content-type")
                    || !value.asString("").matches("(?i)application/json\\s*(;.*)?")) {
                  throw OperationException.invalidField(
                      "transformationsParams.headers",
                      "is not supported: every message is sent as application/json, with its endpoint's headers.");
                }
              });
      default -> skipUnknownField("transformationsParams.", name);
    }
  }

  private void skipUnknownField(String prefix, String unknownName) {
    SPELL_CHECKED_FIELDS.forEach(name -> JsonFields.rejectMisspelling(prefix, unknownName, name));
    json.skipChildren();
  }

  private String readString(String field) {
    requireValidField(json.hasToken(JsonToken.VALUE_STRING), field, "a string");
    return json.getString();
  }

  private List<String> readStringList(String field) {
    requireValidField(json.hasToken(JsonToken.START_ARRAY), field, "a list of strings");
    var values = new LinkedHashSet<String>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      requireValidField(json.hasToken(JsonToken.VALUE_STRING), field, "a list of strings");
      values.add(json.getString());
    }
    return List.copyOf(values);
  }

  private int readPositiveInt(String field) {
    requireValidField(
        json.hasToken(JsonToken.VALUE_NUMBER_INT)
            && json.getStringLength() < 7
            && json.getIntValue() > 0,
        field,
        "a whole number from 1 to 999999");
    return json.getIntValue();
  }

  private JsonFields readObject(String field) {
    requireValidField(json.hasToken(JsonToken.START_OBJECT), field, "an object");
    return JsonFields.parse(field + ".", JsonPayloadScanner.sliceCurrentValue(json, body));
  }

  private static void requireValidField(boolean isValid, String field, String expectedType) {
    if (!isValid) {
      throw OperationException.invalidField(field, "must be " + expectedType + ".");
    }
  }
}
