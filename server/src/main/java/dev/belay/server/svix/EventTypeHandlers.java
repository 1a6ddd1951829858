package dev.belay.server.svix;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.belay.model.OperationException;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.sending.EventTypeService;
import dev.belay.server.svix.ResponseSchemas.EventTypeOut;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Handles the routes for event types. */
final class EventTypeHandlers {
  /** A dry run has {@code to_modify}, which Svix spells so. */
  record ImportOut(
      Collection<String> modified,
      @JsonProperty("to_modify") @Nullable List<ImportedTypeOut> toModify) {}

  record ImportedTypeOut(
      String name,
      String description,
      boolean deprecated,
      @JsonRawValue @Nullable String schemas,
      @Nullable String groupName,
      List<String> featureFlags) {
    static ImportedTypeOut of(String name, EventTypeSettings settings) {
      return new ImportedTypeOut(
          name,
          settings.description(),
          settings.deprecated(),
          settings.schemas(),
          settings.groupName(),
          settings.featureFlags());
    }
  }

  private EventTypeHandlers() {}

  static SendingResponse createEventType(SendingRequest request) {
    JsonFields fields = request.parseBody();
    return SendingResponse.of(
        201,
        EventTypeOut.of(
            request
                .getEventTypeService()
                .createEventType(fields.requireString("name"), parseSettings(fields))));
  }

  static SendingResponse listEventTypes(SendingRequest request) {
    SendingQuery query = request.parseQuery();
    boolean withSchemas = query.getBoolean("with_content", false);
    return query
        .createPaginator(true)
        .respond(
            pageRequest ->
                request
                    .getEventTypeService()
                    .listEventTypes(pageRequest, query.getBoolean("include_archived", false)),
            EventType::name,
            type -> EventTypeOut.of(type, withSchemas));
  }

  static SendingResponse getEventType(SendingRequest request) {
    return SendingResponse.of(
        200,
        EventTypeOut.of(
            request.getEventTypeService().getEventType(request.getPathParameter("name"))));
  }

  static SendingResponse putEventType(SendingRequest request) {
    return SendingResponse.ofUpsert(
        request
            .getEventTypeService()
            .upsertEventType(request.getPathParameter("name"), parseSettings(request.parseBody())),
        EventTypeOut::of);
  }

  static SendingResponse patchEventType(SendingRequest request) {
    JsonFields fields = request.parseBody();
    return SendingResponse.of(
        200,
        EventTypeOut.of(
            request
                .getEventTypeService()
                .updateEventType(
                    request.getPathParameter("name"), current -> mergeSettings(fields, current))));
  }

  static SendingResponse deleteEventType(SendingRequest request) {
    EventTypeService types = request.getEventTypeService();
    if (request.parseQuery().getBoolean("expunge", false)) {
      types.deleteEventType(request.getPathParameter("name"));
    } else {
      types.updateEventType(request.getPathParameter("name"), EventTypeSettings::asArchived);
    }
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse importOpenApi(SendingRequest request) {
    JsonFields fields = request.parseBody();
    JsonFields spec = fields.getObject("spec");
    String rawSpec = fields.getString("specRaw", null);
    String document = spec == null ? rawSpec : spec.json().toString();
    if (document == null || (spec != null && rawSpec != null)) {
      throw fields.createInvalidFieldException("spec", "or specRaw is required, but not both.");
    }
    boolean isDryRun = fields.getBoolean("dryRun", false);
    Map<String, EventTypeSettings> settingsByName;
    try {
      settingsByName =
          request
              .getEventTypeService()
              .importOpenApi(document, fields.getBoolean("replaceAll", false), isDryRun);
    } catch (OperationException exception) {
      throw spec == null ? exception.renameField("spec", "specRaw") : exception;
    }
    List<ImportedTypeOut> types =
        settingsByName.entrySet().stream()
            .map(type -> ImportedTypeOut.of(type.getKey(), type.getValue()))
            .toList();
    return SendingResponse.of(
        200,
        Map.of(
            "data",
            new ImportOut(
                isDryRun ? List.of() : settingsByName.keySet(), isDryRun ? types : null)));
  }

  private static EventTypeSettings parseSettings(JsonFields fields) {
    return mergeSettings(fields, EventTypeSettings.of(fields.requireString("description")));
  }

  private static EventTypeSettings mergeSettings(JsonFields fields, EventTypeSettings current) {
    fields.rejectUnsupported("featureFlagsQuery", "Use featureFlags.");
    JsonFields schemas = fields.getObject("schemas");
    String fallbackSchemas = fields.json().has("schemas") ? null : current.schemas();
    return new EventTypeSettings(
        fields.requireString("description", current.description()),
        schemas == null ? fallbackSchemas : schemas.json().toString(),
        fields.getBoolean("archived", current.archived()),
        fields.getBoolean("deprecated", current.deprecated()),
        fields.getString("groupName", current.groupName()),
        mergeFeatureFlags(fields, current.featureFlags()));
  }

  /**
   * Reads {@code featureFlags}, or else Svix's deprecated {@code featureFlag}. A null clears the
   * flags only if the other field has no value.
   */
  private static List<String> mergeFeatureFlags(JsonFields fields, List<String> currentFlags) {
    String singleFlag = fields.getString("featureFlag", null);
    if (singleFlag != null
        && fields.hasValue("featureFlags")
        && !fields.getStringList("featureFlags", List.of()).contains(singleFlag)) {
      throw fields.createInvalidFieldException(
          "featureFlag", "is not among featureFlags. Set only featureFlags.");
    }
    if (singleFlag != null && !fields.hasValue("featureFlags")) {
      return List.of(singleFlag);
    }
    return fields.getStringList(
        "featureFlags", fields.json().has("featureFlag") ? List.of() : currentFlags);
  }
}
