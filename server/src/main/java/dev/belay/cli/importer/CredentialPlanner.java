package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiException;
import dev.belay.internal.signing.SigningKey;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Plans an endpoint's signing key and headers. */
record CredentialPlanner(ImportContext context, EndpointPlan plan) {
  private static final String PUBLIC_KEY_PREFIX = "whpk_";

  /** {@code canPatchHeaders} is false for an operational endpoint, which has only PUT. */
  void planCredentials(boolean canPatchHeaders) {
    planHeaders(canPatchHeaders);
    planSigningKey();
  }

  private void planSigningKey() {
    String svixKey = context.svix().get(plan.path + "/secret").path("key").asString("");
    if (svixKey.isEmpty()) {
      throw new SendingApiException(0, "Svix returned no signing secret");
    }
    boolean isPublicKey = isPublicKey(svixKey);
    String verificationKey = isPublicKey ? svixKey : toVerificationKey(svixKey);
    if (plan.loadCurrentSetting("secret").path("key").asString("").equals(verificationKey)) {
      return;
    }
    String key = isPublicKey ? plan.secrets.values().get(SecretsFile.SIGNING_KEY) : svixKey;
    if (key == null || !toVerificationKey(key).equals(verificationKey) || isPublicKey(key)) {
      plan.requestSecrets(
          key == null
              ? "Svix does not return its private Ed25519 key"
              : "the given key is not the private key of Svix's public key",
          List.of(SecretsFile.SIGNING_KEY));
      plan.creationFields.put("secret", "ed25519");
    } else if (plan.isNew()) {
      plan.creationFields.put("secret", key);
    } else {
      plan.addWrite("POST", "secret/rotate", JsonSettings.createObject().put("key", key));
    }
  }

  private void planHeaders(boolean canPatch) {
    JsonNode source = context.svix().get(plan.path + "/headers");
    JsonNode current = plan.loadCurrentSetting("headers");
    Map<String, String> visibleInBelay = toHeaderMap(current.path("headers"));
    Set<String> namesInBelay = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    namesInBelay.addAll(visibleInBelay.keySet());
    namesInBelay.addAll(JsonSettings.toStrings(current.path("sensitive")));

    Map<String, String> headers = toHeaderMap(source.path("headers"));
    Set<String> unknownNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : JsonSettings.toStrings(source.path("sensitive"))) {
      String value = plan.secrets.headers().getOrDefault(name, visibleInBelay.get(name));
      if (value == null) {
        unknownNames.add(name);
      } else {
        headers.put(name, value);
      }
    }
    List<String> obsoleteNames =
        namesInBelay.stream()
            .filter(name -> !headers.containsKey(name) && !unknownNames.contains(name))
            .toList();
    boolean isCurrent =
        obsoleteNames.isEmpty()
            && headers.entrySet().stream()
                .allMatch(header ->
                    visibleInBelay.containsKey(header.getKey())
                        ? header.getValue().equals(visibleInBelay.get(header.getKey()))
                        : namesInBelay.contains(header.getKey())
                            && context
                                .state()
                                .isSecretCurrent(toStateKey(header.getKey()), header.getValue()));
    if (!isCurrent) {
      addHeaderWrite(headers, obsoleteNames, canPatch);
    }
    if (isCurrent || canPatch) {
      // These were set in Belay, and keep their values. A PUT would remove them.
      unknownNames.removeIf(namesInBelay::contains);
    }
    if (!unknownNames.isEmpty()) {
      plan.missingHeaderNames.addAll(unknownNames);
      plan.addDisablingReason(
          "Svix hides the values of the headers %s, so give them in --secrets"
              .formatted(String.join(", ", unknownNames)));
    }
  }

  private void addHeaderWrite(
      Map<String, String> headers, List<String> obsoleteNames, boolean canPatch) {
    var secretsByKey = new HashMap<String, String>();
    headers.forEach((name, value) -> secretsByKey.put(toStateKey(name), value));
    ObjectNode body = JsonSettings.createObject();
    headers.forEach(body.putObject("headers")::put);
    if (canPatch) {
      obsoleteNames.forEach(body.putArray("deleteHeaders")::add);
    }
    plan.addWrite(canPatch ? "PATCH" : "PUT", "headers", body, secretsByKey);
  }

  private String toStateKey(String headerName) {
    return plan.path + "/headers/" + headerName.toLowerCase(Locale.ROOT);
  }

  private static boolean isPublicKey(String key) {
    return key.startsWith(PUBLIC_KEY_PREFIX);
  }

  /** Returns the key as Belay would return it, or {@code key} if Belay would reject it. */
  private static String toVerificationKey(String key) {
    return SigningKey.parse(key).map(SigningKey::formatVerificationKey).orElse(key);
  }

  private static Map<String, String> toHeaderMap(JsonNode headers) {
    var map = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    headers.forEachEntry((name, value) -> map.put(name, value.asString("")));
    return map;
  }
}
