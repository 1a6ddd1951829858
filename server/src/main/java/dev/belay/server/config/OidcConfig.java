package dev.belay.server.config;

import dev.belay.internal.access.Role;
import dev.belay.internal.crypto.Secret;
import dev.belay.spi.ProxySetting;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The settings of {@code admin.oidc}.
 *
 * @param issuer the provider's URL, without a trailing slash
 * @param groupsClaim the name of a claim, or a dotted path to a nested one
 * @param scopes empty if the provider's metadata determines them
 */
public record OidcConfig(
    String issuer,
    String clientId,
    Secret clientSecret,
    Map<String, Role> rolesByGroup,
    String groupsClaim,
    List<String> scopes,
    ProxySetting proxy) {
  public static final String DISCOVERY_PATH = "/.well-known/openid-configuration";

  /** Removes the trailing slash, which some providers have in their issuer and users often omit. */
  public static String normalizeIssuer(String issuer) {
    return issuer.replaceFirst("/+$", "");
  }

  /** Returns the highest role of {@code groups}, or empty if none of them has a role. */
  public Optional<Role> findRole(Collection<String> groups) {
    return groups.stream()
        .flatMap(group -> Stream.ofNullable(rolesByGroup.get(group)))
        .max(Comparator.naturalOrder());
  }
}
