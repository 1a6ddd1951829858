package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiException;
import dev.belay.internal.tenant.EventTypeSchemas;
import dev.belay.model.OperationException;
import dev.belay.server.http.UrlEncoding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports event types, and unarchives one while endpoints are subscribed to it. */
final class EventTypeImporter {
  private static final String[] FIELDS = {
    "description", "schemas", "archived", "deprecated", "groupName", "featureFlags"
  };

  private final ImportContext context;
  private final Set<String> archivedNames = new HashSet<>();
  private final List<String> unarchivedNames = new ArrayList<>();

  EventTypeImporter(ImportContext context) {
    this.context = context;
  }

  void importEventTypes() {
    Map<String, String> query = Map.of("include_archived", "true", "with_content", "true");
    for (JsonNode type : context.svix().listItems("/event-type", query)) {
      try {
        importEventType(type);
      } catch (SendingApiException exception) {
        context
            .report()
            .addProblem(
                formatPath(type.path("name").asString("")),
                "was not imported: " + exception.getMessage());
      }
    }
  }

  /**
   * Belay rejects a new subscription to an archived type, which Svix's endpoints can still have.
   */
  synchronized void unarchiveTypes(List<String> names) {
    for (String name : names) {
      if (archivedNames.contains(name)) {
        setArchived(name, false);
        archivedNames.remove(name);
        unarchivedNames.add(name);
      }
    }
  }

  synchronized void restoreArchivedTypes() {
    unarchivedNames.forEach(name -> setArchived(name, true));
  }

  private synchronized void importEventType(JsonNode type) {
    String name = type.path("name").asString("");
    String path = formatPath(name);
    ObjectNode settings =
        JsonSettings.copyFields(type, FIELDS)
            .put("description", type.path("description").asString(""));
    if (JsonSettings.hasValue(type.path("featureFlagsQuery"))) {
      settings.putArray("featureFlags").add("feature-flags-query");
      context
          .report()
          .addProblem(
              path,
              "Belay has no featureFlagsQuery, so the flag feature-flags-query hides the type");
    } else if (!settings.has("featureFlags") && JsonSettings.hasValue(type.path("featureFlag"))) {
      settings.putArray("featureFlags").add(type.path("featureFlag"));
    }
    JsonNode current = context.belay().findResource(path);
    List<String> changedFields = JsonSettings.findChangedFields(settings, current, FIELDS);
    if (changedFields.contains("schemas") && settings.has("schemas")) {
      removeInvalidSchemas(path, settings);
      changedFields = JsonSettings.findChangedFields(settings, current, FIELDS);
    }
    if (current.isMissingNode() || !changedFields.isEmpty()) {
      putEventType(path, settings);
    }
    if (settings.has("archived")) {
      archivedNames.add(name);
    }
    context
        .report()
        .addResult(ImportReport.Kind.EVENT_TYPES, path, current.isMissingNode(), changedFields);
  }

  /** Validates in this process, so that a dry run reports the schemas too. */
  private void removeInvalidSchemas(String path, ObjectNode settings) {
    try {
      EventTypeSchemas.validateSchemas(settings.path("schemas").toString());
    } catch (OperationException exception) {
      removeSchemas(path, settings, exception);
    }
  }

  private void putEventType(String path, ObjectNode settings) {
    try {
      context.belay().write("PUT", path, settings);
    } catch (SendingApiException exception) {
      if (!settings.has("schemas") || !Set.of(413, 422).contains(exception.getStatus())) {
        throw exception;
      }
      removeSchemas(path, settings, exception);
      context.belay().write("PUT", path, settings);
    }
  }

  private void removeSchemas(String path, ObjectNode settings, RuntimeException cause) {
    settings.remove("schemas");
    context.report().addProblem(path, "its schemas are omitted: " + cause.getMessage());
  }

  private void setArchived(String name, boolean isArchived) {
    context
        .belay()
        .write("PATCH", formatPath(name), JsonSettings.createObject().put("archived", isArchived));
  }

  private static String formatPath(String name) {
    return "/event-type/" + UrlEncoding.encodePathSegment(name);
  }
}
