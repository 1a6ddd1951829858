package dev.belay.cli.importer;

import dev.belay.internal.store.tenant.OperationalEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Imports the operational webhook endpoints, after everything else, so that they get no events
 * about the import. Those from an earlier run are unsubscribed from {@code endpoint.*} while
 * tenants' endpoints are written. Those that were created in Belay are never changed.
 */
final class OperationalEndpointImporter {
  private static final String LIST_PATH = "/operational-webhook/endpoint";
  private static final List<String> SUPPORTED_TYPES =
      Stream.of(OperationalEvent.Type.values())
          .map(OperationalEvent.Type::getExternalName)
          .toList();

  private final ImportContext context;
  private final EndpointWriter writer;
  private final Map<String, JsonNode> suppressedSettingsByPath = new HashMap<>();
  private Optional<List<JsonNode>> svixEndpoints = Optional.empty();
  private boolean isSuppressing;

  OperationalEndpointImporter(ImportContext context) {
    this.context = context;
    this.writer = new EndpointWriter(context, ImportReport.Kind.OPERATIONAL_ENDPOINTS, _ -> {});
  }

  synchronized void readEndpoints() {
    svixEndpoints = context.svix().findItems(SvixFeature.OPERATIONAL_WEBHOOK, LIST_PATH);
    for (JsonNode endpoint : svixEndpoints.orElse(List.of())) {
      context.state().addId(SvixReader.requireId(endpoint));
    }
  }

  /**
   * Is called before each write to a tenant's endpoint, so a run that changes none writes nothing
   * here. After an interruption, the next run restores the subscriptions from Svix.
   */
  synchronized void suppressEndpointEvents() {
    if (!isSuppressing) {
      loadImportedEndpoints().forEach(this::unsubscribeFromEndpointEvents);
      isSuppressing = true;
    }
  }

  synchronized void importEndpoints() {
    suppressedSettingsByPath.forEach(
        (path, settings) -> context.belay().write("PUT", path, settings));
    if (svixEndpoints.isPresent()) {
      Map<String, JsonNode> remainingById = loadImportedEndpoints();
      for (JsonNode endpoint : svixEndpoints.get()) {
        String id = SvixReader.requireId(endpoint);
        var plan = new EndpointPlan(context, LIST_PATH, id, id, remainingById.remove(id));
        writer.importEndpoint(
            plan,
            () -> {
              plan.copySettings(endpoint);
              removeUnsupportedTypes(plan);
              new CredentialPlanner(context, plan).planCredentials(false);
            });
      }
      for (JsonNode endpoint : remainingById.values()) {
        writer.disableEndpoint(LIST_PATH, endpoint, "it was deleted in Svix");
      }
    }
    context.report().setSuppressingEvents(false);
  }

  private Map<String, JsonNode> loadImportedEndpoints() {
    Map<String, JsonNode> endpointsById = context.belay().loadItemsById(LIST_PATH);
    endpointsById.keySet().removeIf(id -> !context.state().containsId(id));
    return endpointsById;
  }

  private void unsubscribeFromEndpointEvents(String id, JsonNode endpoint) {
    List<String> types =
        JsonSettings.hasValue(endpoint.path("eventTypes"))
            ? JsonSettings.toStrings(endpoint.path("eventTypes"))
            : SUPPORTED_TYPES;
    List<String> otherTypes = types.stream().filter(type -> !type.startsWith("endpoint.")).toList();
    if (endpoint.path("disabled").asBoolean(false) || otherTypes.equals(types)) {
      return;
    }
    String path = LIST_PATH + "/" + id;
    ObjectNode settings = JsonSettings.copyFields(endpoint, EndpointPlan.FIELDS);
    suppressedSettingsByPath.putIfAbsent(path, settings.deepCopy());
    if (otherTypes.isEmpty()) {
      settings.put("disabled", true);
    } else {
      otherTypes.forEach(settings.putArray("eventTypes")::add);
    }
    context.report().setSuppressingEvents(true);
    context.belay().write("PUT", path, settings);
  }

  private void removeUnsupportedTypes(EndpointPlan plan) {
    List<String> types = JsonSettings.toStrings(plan.settings.path("eventTypes"));
    List<String> supportedTypes = types.stream().filter(SUPPORTED_TYPES::contains).toList();
    if (supportedTypes.equals(types)) {
      return;
    }
    String problem =
        "Belay does not emit "
            + types.stream()
                .filter(type -> !SUPPORTED_TYPES.contains(type))
                .collect(Collectors.joining(", "));
    if (supportedTypes.isEmpty()) {
      // With no types, an enabled endpoint would get every event.
      plan.settings.remove("eventTypes");
      plan.addDisablingReason(problem);
    } else {
      supportedTypes.forEach(plan.settings.putArray("eventTypes")::add);
      context.report().addProblem(plan.path, problem + ", so it gets only its other types");
    }
  }
}
