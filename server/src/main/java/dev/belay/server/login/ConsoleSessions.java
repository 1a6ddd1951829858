package dev.belay.server.login;

import dev.belay.internal.access.Role;
import dev.belay.internal.crypto.Sha256;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.http.Principal;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes console sessions, which are signed and not stored.
 *
 * @param keyFinder returns the principal of an active API key, given its id
 * @param oidcConfig supplies the current settings of single sign-on
 */
record ConsoleSessions(
    TokenSigner signer,
    Function<String, Optional<Principal>> keyFinder,
    Supplier<@Nullable OidcConfig> oidcConfig,
    InstantSource clock) {
  private static final String PURPOSE = "session";
  private static final Duration LIFETIME = Duration.ofHours(12);
  private static final String ADMIN_TOKEN_ISSUER = "admin.token";
  private static final String API_KEY_ISSUER = "api-key";

  /** A session whose credential is still valid. It may have been signed out. */
  record VerifiedSession(String id, Principal principal, Instant expiry) {}

  /** Returns a session token for the principal of {@code admin.token} or of an API key. */
  String encodeTokenSession(Principal principal) {
    return encodeSession(
        principal, principal.equals(Principal.ADMIN) ? ADMIN_TOKEN_ISSUER : API_KEY_ISSUER);
  }

  /** Returns a session token that is valid only while {@code config} decides the users' roles. */
  String encodeUserSession(Principal principal, OidcConfig config) {
    return encodeSession(principal, computeFingerprint(config));
  }

  /** Returns empty if the token is invalid or expired, or its credential is no longer valid. */
  Optional<VerifiedSession> decodeSession(String sessionToken) {
    return signer
        .verifyClaims(PURPOSE, sessionToken)
        .flatMap(claims ->
            findPrincipal(claims.fields())
                .map(principal ->
                    new VerifiedSession(claims.fields().getFirst(), principal, claims.expiry())));
  }

  private String encodeSession(Principal principal, String issuer) {
    List<String> fields =
        List.of(
            UUID.randomUUID().toString(),
            issuer,
            principal.name(),
            Objects.requireNonNullElse(principal.id(), ""),
            Objects.requireNonNull(principal.role()).getExternalName());
    return signer.signClaims(
        PURPOSE, principal, new TokenSigner.Claims(clock.instant().plus(LIFETIME), fields));
  }

  private Optional<Principal> findPrincipal(List<String> fields) {
    String issuer = fields.get(1);
    String actorName = fields.get(2);
    String actorId = fields.get(3);
    String roleName = fields.get(4);
    return switch (issuer) {
      case ADMIN_TOKEN_ISSUER -> Optional.of(Principal.ADMIN);
      case API_KEY_ISSUER -> keyFinder.apply(actorId);
      default -> {
        OidcConfig config = oidcConfig.get();
        yield Stream.of(Role.values())
            .filter(role -> role.getExternalName().equals(roleName))
            .filter(_ -> config != null && issuer.equals(computeFingerprint(config)))
            .map(role -> Principal.ofRole(actorName, actorId, role))
            .findFirst();
      }
    };
  }

  /** Hashes every setting on which a user's role depends. */
  private static String computeFingerprint(OidcConfig config) {
    Stream<String> roles =
        config.rolesByGroup().entrySet().stream()
            .map(entry -> entry.getValue().getExternalName() + " " + entry.getKey())
            .sorted();
    Stream<String> provider =
        Stream.of(
            config.issuer(), config.clientId(), config.groupsClaim(), config.scopes().toString());
    return HexFormat.of()
        .formatHex(Sha256.hashStrings(Stream.concat(provider, roles).toArray(String[]::new)));
  }
}
