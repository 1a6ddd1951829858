package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Plans a polling endpoint, which Svix lists among an application's destinations. */
record PollingEndpointPlanner(ImportContext context, EndpointPlan plan, String appPath) {
  private static final int ID_LENGTH = 27;
  private static final Duration MAX_TOKEN_LIFETIME = Duration.ofDays(365);

  /** Returns Belay's id for Svix's, which is usually shorter and may start with {@code sink_}. */
  static String convertId(String svixId) {
    String suffix = svixId.substring(svixId.indexOf('_') + 1);
    return "poll_" + "0".repeat(Math.max(0, ID_LENGTH - suffix.length())) + suffix;
  }

  void planEndpoint(JsonNode destination) {
    plan.creationFields.put("type", "polling");
    plan.settings.setAll(
        JsonSettings.copyFields(destination, "uid", "eventTypes", "channels", "metadata"));
    plan.settings.put(
        "disabled", Set.of("disabled", "paused").contains(destination.path("status").asString("")));
    if (!plan.id.equals(plan.svixId)) {
      // A path can have a uid in place of an id, so consumers' URLs keep their paths.
      String svixUid = plan.settings.path("uid").asString("");
      plan.settings.put("uid", plan.svixId);
      if (!svixUid.isEmpty() && plan.isNew()) {
        context
            .report()
            .addProblem(
                plan.path,
                "its uid is Svix's id %s, so consumers must use that instead of %s"
                    .formatted(plan.svixId, svixUid));
      }
    }
    String svixPath = appPath + "/destination/" + plan.svixId;
    try {
      JsonNode transformation =
          context.svix().findSetting(SvixFeature.TRANSFORMATION, svixPath + "/transformation");
      if (transformation.path("enabled").asBoolean(false)
          && JsonSettings.hasValue(transformation.path("code"))) {
        plan.addDisablingReason("it has a transformation, which Belay's polling endpoints lack");
      }
    } catch (SendingApiException exception) {
      plan.addDisablingReason("it may have a transformation: " + exception.getMessage());
    }
    planToken(svixPath);
  }

  private void planToken(String svixPath) {
    ObjectNode body = JsonSettings.createObject();
    String token = plan.secrets.values().get(SecretsFile.POLLING_TOKEN);
    if (token == null) {
      JsonNode source = findToken(svixPath);
      token = source.path("token").asString("");
      // Svix may return the token with asterisks in place of most characters.
      if (token.isEmpty() || token.contains("*")) {
        if (plan.isNew() || !context.state().containsSecret(formatTokenPath())) {
          plan.requestSecrets("Svix does not return its token", List.of(SecretsFile.POLLING_TOKEN));
        }
        return;
      }
      if (JsonSettings.hasValue(source.path("expiresAt"))) {
        Instant expiresAt = Instant.parse(source.path("expiresAt").asString());
        long lifetimeSeconds = Duration.between(Instant.now(), expiresAt).toSeconds();
        if (lifetimeSeconds < 1) {
          return;
        }
        body.put("expiry", Math.min(lifetimeSeconds, MAX_TOKEN_LIFETIME.toSeconds()));
      }
    }
    if (!isTokenInBelay(token)) {
      plan.writes.add(
          new EndpointPlan.Write(
              "token",
              "POST",
              formatTokenPath() + "/rotate",
              body.put("token", token),
              true,
              Map.of(formatTokenPath(), token)));
    }
  }

  private boolean isTokenInBelay(String token) {
    if (plan.isNew()) {
      return false;
    }
    // A GET creates a token if there is none, so a dry run relies on the state file.
    return context.belay().isDryRun()
        ? context.state().isSecretCurrent(formatTokenPath(), token)
        : context.belay().findResource(formatTokenPath()).path("token").asString("").equals(token);
  }

  /** Both routes are internal to Svix, so either may be unavailable. */
  private JsonNode findToken(String svixPath) {
    for (String path :
        List.of(
            svixPath + "/polling-endpoint/token",
            "/auth" + appPath + "/poller/" + plan.svixId + "/token")) {
      try {
        return context.svix().get(path);
      } catch (SendingApiException exception) {
        if (!Set.of(403, 404, 405, 501).contains(exception.getStatus())) {
          throw exception;
        }
      }
    }
    return MissingNode.getInstance();
  }

  private String formatTokenPath() {
    return "/auth" + appPath + "/poller/" + plan.id + "/token";
  }
}
