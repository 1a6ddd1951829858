package dev.belay.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads what {@link EventExportWriter} writes, one event at a time. The events may also be indented
 * or in an array, as jq prints them. Not thread-safe.
 */
public final class EventExportReader {
  /** The limit on the JSON of one body. It fits 64 MB in base64. */
  public static final int MAX_BODY_CHARS = 86 << 20;

  private static final Set<String> FIELD_NAMES =
      Set.of(
          "id",
          "source",
          "tenant",
          "type",
          "key",
          "provider_event_id",
          "received_at",
          "occurred_at",
          "method",
          "path",
          "query",
          "headers",
          "body",
          "body_base64");

  private static final Pattern HTTP_TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Pattern HEADER_VALUE = Pattern.compile("[^\\r\\n\\x00]*");
  private static final Pattern PATH = Pattern.compile("(?:/[^\\x00-\\x20?]*)?");
  private static final Pattern QUERY = Pattern.compile("[^\\x00-\\x20]*");

  private static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(MAX_BODY_CHARS).build())
                  .build())
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** How closely some content resembles an export. */
  public enum Match {
    /** It starts with an object that has every field, and one of Belay's event ids. */
    FULL,
    /** It has every field but another id, or one of Belay's event ids and only some fields. */
    PARTIAL,
    NONE
  }

  private final JsonParser parser;

  /** Creates a reader that does not close {@code input}. */
  public EventExportReader(InputStream input) {
    parser = JSON.createParser(input);
  }

  /** Reads the first JSON object of {@code input}, and tells whether it is an exported event. */
  public static Match matchFormat(InputStream input) {
    var names = new HashSet<String>();
    boolean hasEventId = false;
    try (JsonParser parser = JSON.createParser(input)) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        parser.nextToken();
      }
      for (String name;
          parser.streamReadContext().inObject() && (name = parser.nextName()) != null; ) {
        if (FIELD_NAMES.contains(name)) {
          names.add(name);
        }
        if (parser.nextToken() == JsonToken.VALUE_STRING && name.equals("id")) {
          hasEventId = EventId.parse(parser.getString()).isPresent();
        }
        parser.skipChildren();
      }
    } catch (JacksonException _) {
      // A truncated export is reported when it is read, and is never taken for a body.
      return hasEventId ? Match.FULL : Match.NONE;
    }
    boolean hasAllFields = names.equals(FIELD_NAMES);
    if (hasEventId && hasAllFields) {
      return Match.FULL;
    }
    boolean hasBody = names.contains("body") || names.contains("body_base64");
    return hasAllFields || (hasEventId && hasBody) ? Match.PARTIAL : Match.NONE;
  }

  /**
   * Returns the next event, or empty at the end. Only {@code body} or {@code body_base64} is
   * required.
   *
   * @throws IllegalArgumentException with a message that starts with the line number, and quotes no
   *     content
   */
  public Optional<ExportedEvent> readEvent() {
    try {
      JsonToken token;
      do {
        token = parser.nextToken();
      } while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY);
      if (token == null) {
        return Optional.empty();
      }
      int lineNumber = parser.currentTokenLocation().getLineNr();
      return Optional.of(new Fields(lineNumber, JSON.readTree(parser)).toEvent());
    } catch (JacksonException exception) {
      throw new IllegalArgumentException(
          "line %d: %s"
              .formatted(
                  parser.currentLocation().getLineNr(),
                  exception instanceof StreamConstraintsException
                      ? "the event is too large. The limit of a body is 64 MB."
                      : "the JSON is invalid or truncated."),
          exception);
    }
  }

  private record Fields(int lineNumber, JsonNode object) {
    ExportedEvent toEvent() {
      return new ExportedEvent(
          lineNumber,
          readText(object, "id"),
          readText(object, "type"),
          readText(object, "key"),
          readText(object, "provider_event_id"),
          new Request(
              Objects.requireNonNullElse(readMatchingText(object, "method", HTTP_TOKEN), "POST"),
              Objects.requireNonNullElse(readMatchingText(object, "path", PATH), ""),
              readMatchingText(object, "query", QUERY),
              readHeaders(),
              readBody(),
              null));
    }

    private Headers readHeaders() {
      var entries = new ArrayList<Map.Entry<String, String>>();
      if (object.hasNonNull("headers") && !object.path("headers").isArray()) {
        throw createException("headers must be an array of objects with name and value.");
      }
      for (JsonNode header : object.path("headers")) {
        String name = readMatchingText(header, "name", HTTP_TOKEN);
        String value = readMatchingText(header, "value", HEADER_VALUE);
        if (name == null || value == null) {
          throw createException("each item of headers must have name and value.");
        }
        entries.add(Map.entry(name, value));
      }
      return Headers.copyOf(entries);
    }

    private byte[] readBody() {
      String text = readText(object, "body");
      String base64 = readText(object, "body_base64");
      if (text != null && base64 == null) {
        return text.getBytes(UTF_8);
      } else if (text != null || base64 == null) {
        throw createException("exactly one of body and body_base64 must be set.");
      }
      try {
        return Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
      } catch (IllegalArgumentException _) {
        throw createException("body_base64 is not standard base64.");
      }
    }

    private @Nullable String readMatchingText(JsonNode parent, String name, Pattern pattern) {
      String text = readText(parent, name);
      if (text != null && !pattern.matcher(text).matches()) {
        throw createException(name + " has a character that HTTP does not allow there.");
      }
      return text;
    }

    private @Nullable String readText(JsonNode parent, String name) {
      if (parent.hasNonNull(name) && !parent.path(name).isString()) {
        throw createException(name + " must be a string or null.");
      }
      return parent.path(name).stringValue(null);
    }

    private IllegalArgumentException createException(String problem) {
      return new IllegalArgumentException("line %d: %s".formatted(lineNumber, problem));
    }
  }
}
