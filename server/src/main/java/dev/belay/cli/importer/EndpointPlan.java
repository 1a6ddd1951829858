package dev.belay.cli.importer;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** What one endpoint should be in Belay, and the writes that make it so. Not thread-safe. */
final class EndpointPlan {
  static final String[] FIELDS = {
    "url", "uid", "description", "eventTypes", "channels", "throttleRate", "metadata", "disabled"
  };

  /**
   * A request that changes one setting.
   *
   * @param isRequired whether the endpoint is disabled if Belay rejects the request
   * @param secretsByKey what to record in {@link ImportState} after the request
   */
  record Write(
      String settingName,
      String method,
      String path,
      @Nullable JsonNode body,
      boolean isRequired,
      Map<String, String> secretsByKey) {}

  final String listPath;
  final String svixId;
  final String id;
  final String path;

  /** The endpoint in Belay, or a missing node. */
  final JsonNode current;

  final SecretsFile.Entry secrets;
  final ObjectNode settings = JsonSettings.createObject();

  /** The fields that only the request that creates the endpoint has. */
  final ObjectNode creationFields = JsonSettings.createObject();

  final List<Write> writes = new ArrayList<>();
  final List<String> disablingReasons = new ArrayList<>();
  final List<String> missingSecretKeys = new ArrayList<>();
  final List<String> missingHeaderNames = new ArrayList<>();

  private final BelayTarget belay;

  EndpointPlan(
      ImportContext context,
      String listPath,
      String svixId,
      String id,
      @Nullable JsonNode current) {
    this.belay = context.belay();
    this.listPath = listPath;
    this.svixId = svixId;
    this.id = id;
    this.path = listPath + "/" + id;
    this.current = Objects.requireNonNullElse(current, MissingNode.getInstance());
    this.secrets = context.secrets().useEntry(svixId);
  }

  boolean isNew() {
    return current.isMissingNode();
  }

  /** Copies the fields of an endpoint in Svix's list. */
  void copySettings(JsonNode endpoint) {
    settings.setAll(JsonSettings.copyFields(endpoint, FIELDS));
    JsonSettings.copyField(endpoint, settings, "eventTypes", "filterTypes");
    JsonSettings.copyField(endpoint, settings, "throttleRate", "rateLimit");
    for (String name : List.of("channelsQuery", "expiry")) {
      if (JsonSettings.hasValue(endpoint.path(name))) {
        addDisablingReason("it has the setting " + name + ", which Belay lacks");
      }
    }
    if (settings.path("throttleRate").asInt(-1) == 0) {
      settings.remove("throttleRate");
      addDisablingReason("it has a throttleRate of 0, which Belay lacks");
    }
  }

  /** Returns the setting in Belay, or a missing node if the endpoint is new. */
  JsonNode loadCurrentSetting(String subpath) {
    return isNew() ? MissingNode.getInstance() : belay.findResource(path + "/" + subpath);
  }

  void addWrite(String method, String subpath, @Nullable JsonNode body) {
    addWrite(method, subpath, body, Map.of());
  }

  void addWrite(
      String method, String subpath, @Nullable JsonNode body, Map<String, String> secretsByKey) {
    writes.add(new Write(subpath, method, path + "/" + subpath, body, true, secretsByKey));
  }

  void addDisablingReason(String reason) {
    disablingReasons.add(reason);
  }

  /** Disables the endpoint until the secrets file has {@code keys}. */
  void requestSecrets(String cause, List<String> keys) {
    missingSecretKeys.addAll(keys);
    addDisablingReason("%s, so give %s in --secrets".formatted(cause, String.join(" and ", keys)));
  }
}
