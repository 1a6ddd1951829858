package dev.belay.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.belay.cli.client.SendingApiException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Applies endpoints' plans. An endpoint is enabled only by its last request, so an interrupted run
 * leaves no new endpoint enabled without one of its settings.
 *
 * @param writeListener is called before an endpoint is written, with the event types that it gains
 */
record EndpointWriter(
    ImportContext context, ImportReport.Kind kind, Consumer<List<String>> writeListener) {
  /** Runs {@code planner}, which fills {@code plan}, and applies it. A failure is reported. */
  void importEndpoint(EndpointPlan plan, Runnable planner) {
    try {
      planner.run();
      applyPlan(plan);
    } catch (SendingApiException exception) {
      context.report().addProblem(plan.path, "was not imported: " + exception.getMessage());
      if (!plan.isNew()) {
        disableEndpoint(plan.listPath, plan.current, "its settings could not be updated");
      }
    }
  }

  /** Disables {@code current}, an endpoint in Belay, unless it is disabled already. */
  void disableEndpoint(String listPath, JsonNode current, String reason) {
    if (!current.path("disabled").asBoolean(false)) {
      String path = listPath + "/" + current.path("id").asString();
      writeListener.accept(List.of());
      context
          .belay()
          .write(
              "PUT",
              path,
              JsonSettings.copyFields(current, EndpointPlan.FIELDS).put("disabled", true));
      context.report().addDisabledEndpoint(path, reason);
    }
  }

  private void applyPlan(EndpointPlan plan) {
    JsonNode stored = plan.isNew() ? createEndpoint(plan) : plan.current;
    var changedSettings = new ArrayList<String>();
    for (EndpointPlan.Write write : plan.writes) {
      if (applyWrite(plan, write)) {
        changedSettings.add(write.settingName());
      }
    }
    ObjectNode settings = plan.settings.deepCopy();
    if (!plan.disablingReasons.isEmpty()) {
      settings.put("disabled", true);
    }
    var changedFields =
        new ArrayList<>(JsonSettings.findChangedFields(settings, stored, EndpointPlan.FIELDS));
    if (!settings.has("url")) {
      // Belay derives a polling endpoint's URL.
      changedFields.remove("url");
    }
    if (!changedFields.isEmpty()) {
      writeListener.accept(listAddedTypes(settings, stored));
      context.belay().write("PUT", plan.path, settings);
    }
    changedSettings.addAll(changedFields);
    reportResult(plan, changedSettings);
  }

  /** Returns the settings with which the endpoint was created. */
  private JsonNode createEndpoint(EndpointPlan plan) {
    ObjectNode body = plan.settings.deepCopy().put("id", plan.id).setAll(plan.creationFields);
    if (!plan.writes.isEmpty() || !plan.disablingReasons.isEmpty()) {
      body.put("disabled", true);
    }
    writeListener.accept(listAddedTypes(body, plan.current));
    context.belay().write("POST", plan.listPath, body);
    return body;
  }

  private boolean applyWrite(EndpointPlan plan, EndpointPlan.Write write) {
    try {
      writeListener.accept(List.of());
      context.belay().write(write.method(), write.path(), write.body());
      write.secretsByKey().forEach(context.state()::recordSecret);
      return true;
    } catch (SendingApiException exception) {
      if (write.isRequired()) {
        plan.addDisablingReason(requireNonNull(exception.getMessage()));
      } else {
        context.report().addProblem(write.path(), "was not imported: " + exception.getMessage());
      }
      return false;
    }
  }

  private void reportResult(EndpointPlan plan, List<String> changedSettings) {
    ImportReport report = context.report();
    report.addResult(kind, plan.path, plan.isNew(), changedSettings);
    if (!plan.disablingReasons.isEmpty()) {
      report.addDisabledEndpoint(plan.path, String.join("; ", plan.disablingReasons));
    }
    if (!plan.missingSecretKeys.isEmpty() || !plan.missingHeaderNames.isEmpty()) {
      // The rest of the URL may contain a secret.
      String host =
          plan.settings
              .path("url")
              .asString("")
              .replaceFirst("(?s).*?//([^/?#]*@)?([^/?#]*).*", "$2");
      report.addTemplateLines(
          SecretsFile.formatTemplate(
              plan.svixId,
              (plan.listPath + " " + host).strip(),
              plan.missingSecretKeys,
              plan.missingHeaderNames));
    }
  }

  private static List<String> listAddedTypes(JsonNode settings, JsonNode stored) {
    var types = new ArrayList<>(JsonSettings.toStrings(settings.path("eventTypes")));
    types.removeAll(JsonSettings.toStrings(stored.path("eventTypes")));
    return types;
  }
}
