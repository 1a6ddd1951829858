package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Plans an endpoint's transformation, CA, OAuth settings and client certificate. */
record OptionPlanner(ImportContext context, EndpointPlan plan) {
  private static final String[] TRANSFORMATION_FIELDS = {"code", "enabled", "variables"};
  private static final String[] OAUTH_FIELDS = {
    "grantType", "authMethod", "clientId", "tokenUrl", "scopes", "extraParams", "extraHeaders"
  };

  void planOptions() {
    planOption(SvixFeature.TRANSFORMATION, this::planTransformation);
    planOption(SvixFeature.CA, this::planCertificateAuthority);
    planOption(SvixFeature.OAUTH, this::planOAuth);
    planOption(SvixFeature.MTLS, this::planClientCertificate);
  }

  /** A setting that cannot be read counts as one that is in use. */
  private void planOption(SvixFeature feature, Consumer<JsonNode> planner) {
    String name = feature.getExternalName();
    try {
      planner.accept(context.svix().findSetting(feature, plan.path + "/" + name));
    } catch (SendingApiException exception) {
      plan.addDisablingReason("it may have the setting " + name + ": " + exception.getMessage());
    }
  }

  private void planTransformation(JsonNode source) {
    String path = plan.path + "/transformation";
    boolean isEnabled = source.path("enabled").asBoolean(false);
    String code = source.path("code").asString("");
    if (code.contains("transformationsParams")) {
      String reason = "its transformation reads transformationsParams, which Belay lacks";
      if (isEnabled) {
        plan.addDisablingReason(reason);
      } else {
        context.report().addProblem(plan.path, reason + ", so keep the transformation disabled");
      }
    }
    JsonNode current = plan.loadCurrentSetting("transformation");
    if (!JsonSettings.findChangedFields(source, current, TRANSFORMATION_FIELDS).isEmpty()) {
      ObjectNode body = JsonSettings.createObject().putNull("code").put("enabled", false);
      body.putObject("variables");
      body.setAll(JsonSettings.copyFields(source, TRANSFORMATION_FIELDS));
      boolean affectsDeliveries = isEnabled || current.path("enabled").asBoolean(false);
      plan.writes.add(
          new EndpointPlan.Write(
              "transformation", "PATCH", path, body, affectsDeliveries, Map.of()));
    }
  }

  private void planCertificateAuthority(JsonNode source) {
    if (!JsonSettings.findChangedFields(source, plan.loadCurrentSetting("ca"), "cert").isEmpty()) {
      plan.addWrite("PUT", "ca", JsonSettings.copyFields(source, "cert"));
    }
  }

  private void planOAuth(JsonNode source) {
    JsonNode current = plan.loadCurrentSetting("oauth");
    if (!isEnabled(source)) {
      removeIfEnabled("oauth", current);
      return;
    }
    // Older versions of Svix return the configuration itself.
    ObjectNode body =
        JsonSettings.copyFields(
            source.has("config") ? source.path("config") : source, OAUTH_FIELDS);
    List<String> changedFields =
        JsonSettings.findChangedFields(body, current.path("config"), OAUTH_FIELDS);
    boolean isInBelay = isEnabled(current) && changedFields.isEmpty();
    boolean usesJwt = body.path("authMethod").asString("").equals("clientSecretJwt");
    Map<String, String> secrets = plan.secrets.values();
    var requiredKeys =
        new ArrayList<>(List.of(usesJwt ? SecretsFile.JWT_KEY : SecretsFile.CLIENT_SECRET));
    if (body.path("grantType").asString("").equals("refreshToken")) {
      requiredKeys.add(SecretsFile.REFRESH_TOKEN);
      body.put("refreshToken", secrets.get(SecretsFile.REFRESH_TOKEN));
    }
    if (!secrets.keySet().containsAll(requiredKeys)) {
      if (!isInBelay) {
        plan.requestSecrets(
            isEnabled(current)
                ? "its OAuth settings in Belay differ in " + String.join(", ", changedFields)
                : "it uses OAuth",
            requiredKeys);
        if (usesJwt) {
          plan.missingSecretKeys.add(SecretsFile.JWT_KEY_ID);
        }
      }
      return;
    }
    if (usesJwt) {
      body.putObject("jwtParams")
          .put("signingAlgorithm", "RS256")
          .put("secretBase64", secrets.get(SecretsFile.JWT_KEY))
          .put("secretId", secrets.get(SecretsFile.JWT_KEY_ID));
    } else {
      body.put("clientSecret", secrets.get(SecretsFile.CLIENT_SECRET));
    }
    putUnlessCurrent("oauth", body, isInBelay, "clientSecret", "refreshToken", "jwtParams");
  }

  private void planClientCertificate(JsonNode source) {
    JsonNode current = plan.loadCurrentSetting("mtls");
    String identity = plan.secrets.values().get(SecretsFile.MTLS_IDENTITY);
    if (!isEnabled(source)) {
      removeIfEnabled("mtls", current);
    } else if (identity != null) {
      ObjectNode body = JsonSettings.createObject().put("identity", identity);
      putUnlessCurrent("mtls", body, isEnabled(current), "identity");
    } else if (!isEnabled(current)) {
      plan.requestSecrets("it uses mTLS", List.of(SecretsFile.MTLS_IDENTITY));
    }
  }

  /** Belay does not return {@code secretFields}, so the state file tells whether they changed. */
  private void putUnlessCurrent(
      String subpath, ObjectNode body, boolean isInBelay, String... secretFields) {
    String key = plan.path + "/" + subpath;
    String secrets = JsonSettings.copyFields(body, secretFields).toString();
    if (!isInBelay || !context.state().isSecretCurrent(key, secrets)) {
      plan.addWrite("PUT", subpath, body, Map.of(key, secrets));
    }
  }

  private void removeIfEnabled(String subpath, JsonNode current) {
    if (isEnabled(current)) {
      plan.addWrite("DELETE", subpath, null);
    }
  }

  /** Older versions of Svix have no {@code enabled}, and respond 404 if the setting is off. */
  private static boolean isEnabled(JsonNode setting) {
    return !setting.isMissingNode() && setting.path("enabled").asBoolean(true);
  }
}
