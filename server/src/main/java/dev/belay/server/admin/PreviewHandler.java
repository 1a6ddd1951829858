package dev.belay.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.config.yaml.NameValidator;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.preview.PreviewDraft;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.text.NameSuggester;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.OperationException;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.Permission;
import dev.belay.server.http.ReadAuditor;
import dev.belay.spi.Destination;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Handles {@code POST /destinations/{name}/preview}. Blocks. */
record PreviewHandler(Engine engine) {
  static final int MAX_BODY_BYTES = 4 << 20;

  private static final int MAX_HEADER_COUNT = 200;
  private static final List<String> SAMPLE_FIELDS = List.of("body", "headers", "source", "type");
  private static final List<String> FIELDS =
      List.of("event_id", "body", "headers", "source", "type", "filter", "transform");

  PreviewResponse previewEvent(ApiRequest request) {
    Map<String, @Nullable Object> fields = readFields(request);
    var draft = new PreviewDraft(readText(fields, "filter"), readObject(fields, "transform"));
    if (!draft.equals(PreviewDraft.NONE)) {
      request.principal().requirePermission(Permission.MANAGE_DEFINITIONS);
    }
    DefinitionService definitions = engine.getDefinitions();
    definitions.refresh();
    String name = request.getPathParameter("name");
    Destination destination =
        definitions
            .findDestination(name)
            .orElseThrow(() -> OperationException.notFound("destination", name));

    String idText = readText(fields, "event_id");
    EventId eventId = null;
    Event event;
    if (idText == null) {
      event =
          readSample(fields)
              .createEvent(
                  engine.getOnDemandServices().getPreviewer(),
                  definitions.getConfig().sources(),
                  name);
    } else {
      rejectSampleFields(fields);
      eventId =
          SearchFilter.parseEventOrMessageId(idText)
              .orElseThrow(() -> OperationException.notFound("event", idText));
      event =
          engine
              .getStore()
              .getSearchRepository()
              .findEvent(eventId)
              .map(new StoredCredentialRedactor(definitions::findSource)::redactEvent)
              .orElseThrow(() -> OperationException.notFound("event", idText));
      ReadAuditor.setEventId(request.context(), eventId);
    }
    return PreviewResponse.of(
        event,
        engine
            .getOnDemandServices()
            .getPreviewer()
            .previewEvent(destination, draft, event, eventId));
  }

  private static Map<String, @Nullable Object> readFields(ApiRequest request) {
    JsonBody.rejectQueryString(request);
    Map<String, @Nullable Object> fields =
        StrictJsonParser.parseObject(request.body(), Set.of("body"));
    for (String name : fields.keySet()) {
      if (!FIELDS.contains(name)) {
        throw OperationException.invalidField(
            NameValidator.redactValueInKey(name),
            "is not a field of a preview. " + NameSuggester.formatSuggestion(name, FIELDS));
      }
    }
    return fields;
  }

  private static void rejectSampleFields(Map<String, @Nullable Object> fields) {
    for (String name : SAMPLE_FIELDS) {
      if (fields.get(name) != null) {
        throw OperationException.invalidField(
            name, "cannot be used with event_id, because a stored event has its own.");
      }
    }
  }

  private static PreviewSample readSample(Map<String, @Nullable Object> fields) {
    String body = readText(fields, "body");
    return new PreviewSample(
        body == null ? null : body.getBytes(UTF_8),
        readHeaders(fields),
        readText(fields, "source"),
        readText(fields, "type"));
  }

  /** Each header has a value, or an array of values if it repeats. */
  private static Headers readHeaders(Map<String, @Nullable Object> fields) {
    Map<String, Object> valuesByName = readObject(fields, "headers");
    if (valuesByName == null) {
      return Headers.NONE;
    }
    var headers = new ArrayList<Map.Entry<String, String>>();
    valuesByName.forEach((name, values) -> {
      String field = "headers." + NameValidator.redactValueInKey(name);
      for (Object value : values instanceof List<?> list ? list : List.of(values)) {
        String text = requireText(field, value);
        if (!ValueLocation.HEADER_NAME.matcher(name).matches()
            || text.chars().anyMatch(Character::isISOControl)) {
          throw OperationException.invalidField(
              field, "must have a valid header name, and a value of one line.");
        }
        headers.add(Map.entry(name, text));
      }
    });
    if (headers.size() > MAX_HEADER_COUNT) {
      throw OperationException.invalidField(
          "headers", "is over the limit of " + MAX_HEADER_COUNT + " headers.");
    }
    return Headers.copyOf(headers);
  }

  private static @Nullable String readText(Map<String, @Nullable Object> fields, String name) {
    Object value = fields.get(name);
    return value == null ? null : requireText(name, value);
  }

  private static String requireText(String name, @Nullable Object value) {
    if (value == null || value instanceof Map || value instanceof List) {
      throw OperationException.invalidField(name, "must be a string.");
    }
    return value.toString();
  }

  /** Returns the object without its null entries, or null if the field is absent. */
  private static @Nullable Map<String, Object> readObject(
      Map<String, @Nullable Object> fields, String name) {
    Object value = fields.get(name);
    if (value == null) {
      return null;
    }
    if (!(value instanceof Map<?, ?> object)) {
      throw OperationException.invalidField(name, "must be a JSON object.");
    }
    var entries = new LinkedHashMap<String, Object>();
    object.forEach((key, item) -> {
      if (item != null) {
        entries.put(String.valueOf(key), item);
      }
    });
    return entries;
  }
}
