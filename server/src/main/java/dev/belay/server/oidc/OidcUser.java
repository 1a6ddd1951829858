package dev.belay.server.oidc;

import dev.belay.internal.text.LogSanitizer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A user whom the identity provider has authenticated.
 *
 * @param subject the provider's permanent id for the user
 * @param groups null if the provider sent no groups claim
 * @param hasGroupOverage whether the provider omitted the groups because there are too many
 */
public record OidcUser(
    String subject, String name, @Nullable List<String> groups, boolean hasGroupOverage) {
  private static final int MAX_TEXT_LENGTH = 255;

  /** Reads the user from validated {@code claims}. */
  static OidcUser parse(Map<String, Object> claims, String groupsClaim) {
    // A user may be able to enter any address. The flag may be a boolean or a string.
    String emailVerified = String.valueOf(claims.get("email_verified"));
    String name =
        Stream.of("email", "preferred_username", "sub")
            .filter(claim -> !(claim.equals("email") && emailVerified.equals("false")))
            .flatMap(claim -> toStrings(claims.get(claim)).stream())
            .filter(text -> !text.isBlank())
            .findFirst()
            .orElse("");
    Object groups =
        groupsClaim.equals("email") && !emailVerified.equals("true")
            ? null
            : findClaim(claims, groupsClaim);
    return new OidcUser(
        LogSanitizer.sanitize(String.valueOf(claims.get("sub")), MAX_TEXT_LENGTH),
        LogSanitizer.sanitize(name, MAX_TEXT_LENGTH),
        groups == null ? null : toStrings(groups),
        claims.get("_claim_names") instanceof Map<?, ?> names && names.containsKey(groupsClaim));
  }

  /** A claim's own name takes precedence over a path, because Auth0's names are URLs with dots. */
  private static @Nullable Object findClaim(Map<?, ?> claims, String path) {
    int dotIndex = path.indexOf('.');
    if (claims.containsKey(path) || dotIndex < 0) {
      return claims.get(path);
    }
    return claims.get(path.substring(0, dotIndex)) instanceof Map<?, ?> nestedClaims
        ? findClaim(nestedClaims, path.substring(dotIndex + 1))
        : null;
  }

  private static List<String> toStrings(@Nullable Object claim) {
    Stream<?> values = claim instanceof List<?> list ? list.stream() : Stream.ofNullable(claim);
    return values
        .filter(value -> value instanceof String || value instanceof Number)
        .map(String::valueOf)
        .toList();
  }
}
