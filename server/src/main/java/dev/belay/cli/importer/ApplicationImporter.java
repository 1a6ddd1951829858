package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiException;
import dev.belay.server.http.UrlEncoding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Imports an application with its endpoints, polling endpoints and integrations. */
record ApplicationImporter(ImportContext context, EndpointWriter writer) {
  private static final String[] FIELDS = {"name", "uid", "throttleRate", "metadata"};

  void importApplication(JsonNode application) {
    String id = SvixReader.requireId(application);
    String path = "/app/" + id;
    try {
      ObjectNode settings = JsonSettings.copyFields(application, FIELDS);
      JsonSettings.copyField(application, settings, "throttleRate", "rateLimit");
      List<String> disablingReasons = List.of();
      if (settings.path("throttleRate").asInt(-1) == 0) {
        settings.remove("throttleRate");
        disablingReasons = List.of("its application has a throttleRate of 0, which Belay lacks");
      }
      boolean isNew = saveApplication(id, settings);
      importEndpoints(path, isNew, disablingReasons);
      new IntegrationImporter(context).importIntegrations(path + "/integration", isNew);
    } catch (SendingApiException exception) {
      context.report().addProblem(path, "was not imported completely: " + exception.getMessage());
    }
  }

  void disableDeletedApplication(String id) {
    String listPath = "/app/" + id + "/endpoint";
    for (JsonNode endpoint : context.belay().loadItemsById(listPath).values()) {
      writer.disableEndpoint(listPath, endpoint, "its application was deleted in Svix");
    }
  }

  /** Returns whether the application is new. */
  private boolean saveApplication(String id, ObjectNode settings) {
    String path = "/app/" + id;
    JsonNode current = context.belay().findResource(path);
    boolean isNew = current.isMissingNode();
    if (!isNew && !current.path("id").asString().equals(id)) {
      throw new SendingApiException(0, "another application in Belay has this id as its uid");
    }
    List<String> changedFields = JsonSettings.findChangedFields(settings, current, FIELDS);
    if (context.belay().isDryRun() && changedFields.contains("uid") && settings.has("uid")) {
      requireUnusedUid(settings.path("uid").asString(""));
    }
    context.state().addId(id);
    if (isNew) {
      context.belay().write("POST", "/app", settings.put("id", id));
    } else if (!changedFields.isEmpty()) {
      context.belay().write("PUT", path, settings);
    }
    context.report().addResult(ImportReport.Kind.APPLICATIONS, path, isNew, changedFields);
    return isNew;
  }

  /** Predicts the 409 with which Belay would respond. */
  private void requireUnusedUid(String uid) {
    JsonNode owner = context.belay().findResource("/app/" + UrlEncoding.encodePathSegment(uid));
    if (!owner.isMissingNode()) {
      throw new SendingApiException(
          409, "the application %s in Belay has its uid".formatted(owner.path("id").asString()));
    }
  }

  private void importEndpoints(String appPath, boolean isNew, List<String> disablingReasons) {
    String listPath = appPath + "/endpoint";
    Map<String, JsonNode> remainingById =
        isNew ? new HashMap<>() : context.belay().loadItemsById(listPath);
    for (JsonNode endpoint : context.svix().listItems(listPath, Map.of())) {
      String id = SvixReader.requireId(endpoint);
      var plan = new EndpointPlan(context, listPath, id, id, remainingById.remove(id));
      disablingReasons.forEach(plan::addDisablingReason);
      writer.importEndpoint(
          plan,
          () -> {
            plan.copySettings(endpoint);
            // The secret is read last. Its 404 shows that the options' 404s meant a deletion.
            new OptionPlanner(context, plan).planOptions();
            new CredentialPlanner(context, plan).planCredentials(true);
          });
    }
    Optional<List<JsonNode>> destinations =
        context.svix().findItems(SvixFeature.DESTINATION, appPath + "/destination");
    for (JsonNode destination : destinations.orElse(List.of())) {
      String svixId = SvixReader.requireId(destination);
      String type = destination.path("type").asString("");
      if (type.equals("pollingEndpoint")) {
        String id = PollingEndpointPlanner.convertId(svixId);
        var plan = new EndpointPlan(context, listPath, svixId, id, remainingById.remove(id));
        disablingReasons.forEach(plan::addDisablingReason);
        writer.importEndpoint(
            plan,
            () -> new PollingEndpointPlanner(context, plan, appPath).planEndpoint(destination));
      } else {
        context
            .report()
            .addProblem(
                appPath + "/destination/" + svixId,
                "was not imported: Belay's tenants have no destinations of the type " + type);
      }
    }
    for (JsonNode endpoint : remainingById.values()) {
      if (destinations.isPresent() || !endpoint.path("type").asString().equals("polling")) {
        writer.disableEndpoint(
            listPath, endpoint, "it was deleted in Svix, or never existed there");
      }
    }
  }
}
