package dev.belay.cli.importer;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports an application's integrations. Belay assigns their ids, so they are matched by name. */
record IntegrationImporter(ImportContext context) {
  void importIntegrations(String listPath, boolean isNewApplication) {
    Optional<List<JsonNode>> integrations =
        context.svix().findItems(SvixFeature.INTEGRATION, listPath);
    if (integrations.isEmpty()) {
      return;
    }
    List<JsonNode> unmatched = new ArrayList<>();
    if (!isNewApplication) {
      unmatched.addAll(context.belay().loadItemsById(listPath).values());
    }
    // Exact matches come first, because several integrations can have the same name.
    var differing = new ArrayList<JsonNode>();
    for (JsonNode integration : integrations.get()) {
      if (removeMatch(unmatched, integration, "name", "featureFlags").isPresent()) {
        context.report().addResult(ImportReport.Kind.INTEGRATIONS, listPath, false, List.of());
      } else {
        differing.add(integration);
      }
    }
    for (JsonNode integration : differing) {
      saveIntegration(listPath, integration, removeMatch(unmatched, integration, "name"));
    }
    for (JsonNode integration : unmatched) {
      context
          .report()
          .addProblem(
              listPath + "/" + integration.path("id").asString(),
              "Svix has no such integration. Delete it in Belay to revoke its key");
    }
  }

  private void saveIntegration(String listPath, JsonNode integration, Optional<JsonNode> current) {
    ObjectNode settings = JsonSettings.copyFields(integration, "name", "featureFlags");
    String path = listPath + "/" + SvixReader.requireId(current.orElse(integration));
    context
        .belay()
        .write(current.isEmpty() ? "POST" : "PUT", current.isEmpty() ? listPath : path, settings);
    context
        .report()
        .addResult(
            ImportReport.Kind.INTEGRATIONS, path, current.isEmpty(), List.of("featureFlags"));
    if (current.isEmpty()) {
      context
          .report()
          .addProblem(
              path,
              "\"%s\" has a new id in Belay, and its key cannot be imported. Create one with POST …/key/rotate"
                  .formatted(settings.path("name").asString("")));
    }
  }

  private static Optional<JsonNode> removeMatch(
      List<JsonNode> candidates, JsonNode integration, String... fields) {
    Optional<JsonNode> match =
        candidates.stream()
            .filter(other -> JsonSettings.findChangedFields(integration, other, fields).isEmpty())
            .findFirst();
    match.ifPresent(candidates::remove);
    return match;
  }
}
