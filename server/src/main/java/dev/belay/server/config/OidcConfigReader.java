package dev.belay.server.config;

import dev.belay.internal.access.Role;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.spi.ProxySetting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code admin.oidc}. */
final class OidcConfigReader {
  private OidcConfigReader() {}

  /** Returns null if a required setting of {@code node} has an error. */
  static @Nullable OidcConfig read(ConfigNode node) {
    node.allowKeys(
        "issuer", "client-id", "client-secret", "roles", "groups-claim", "scopes", "proxy");
    Optional<String> issuer =
        node.get("issuer")
            .require("Set it to the identity provider's URL, such as https://example.okta.com.")
            .parseWith(OidcConfigReader::parseIssuer);
    Optional<String> clientId =
        node.get("client-id")
            .require("Set it to the id of Belay's client at the identity provider.")
            .asText();
    Optional<Secret> clientSecret =
        node.get("client-secret")
            .require("Set it to the secret of Belay's client at the identity provider.")
            .asSecret();
    Map<String, Role> roles = readRoles(node.get("roles"));
    String groupsClaim = node.get("groups-claim").asText().orElse("groups");
    List<String> scopes =
        node.get("scopes").asTextList().stream()
            .flatMap(text -> Stream.of(text.split("[\\s,]+")))
            .filter(scope -> !scope.isEmpty())
            .toList();
    ProxySetting proxy = node.get("proxy").asProxy();
    return issuer.isPresent() && clientId.isPresent() && clientSecret.isPresent()
        ? new OidcConfig(
            issuer.get(), clientId.get(), clientSecret.get(), roles, groupsClaim, scopes, proxy)
        : null;
  }

  /** Also accepts the URL of the discovery document, which is what some providers display. */
  private static String parseIssuer(String text) {
    HttpUrl url = HttpUrl.parse(text);
    if (url.credentials() != null || url.getQuery() != null) {
      throw new IllegalArgumentException("must have no user, password or query.");
    }
    if (!url.secure() && !HttpUrl.isLoopbackHost(url.host())) {
      throw new IllegalArgumentException(
          "must start with https://, because the client secret is sent to it. Only a loopback host may use http://.");
    }
    return OidcConfig.normalizeIssuer(
        url.getOrigin() + url.getPath().replace(OidcConfig.DISCOVERY_PATH, ""));
  }

  private static Map<String, Role> readRoles(ConfigNode node) {
    var rolesByGroup = new HashMap<String, Role>();
    node.asMap()
        .forEach((group, roleNode) ->
            roleNode
                .parseAs(
                    text ->
                        Stream.of(Role.VIEWER, Role.OPERATOR, Role.ADMIN)
                            .filter(role -> role.getExternalName().equalsIgnoreCase(text))
                            .findFirst(),
                    "viewer, operator or admin. Write each entry as GROUP: ROLE")
                .ifPresent(role -> rolesByGroup.put(group, role)));
    return Map.copyOf(rolesByGroup);
  }
}
