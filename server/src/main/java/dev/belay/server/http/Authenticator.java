package dev.belay.server.http;

import dev.belay.internal.apikey.ApiKeyService;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.Sha256;
import dev.belay.model.sending.PortalAccess;
import io.vertx.core.http.HttpServerRequest;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Maps the admin token, the send token, API keys and portal tokens to their principals. */
public final class Authenticator {
  private static final Pattern BEARER_PATTERN = Pattern.compile("(?i)bearer +(.+)");

  // Tokens are compared by digest, so that the comparison time reveals nothing about a token, not
  // even its length.
  private final byte[] adminTokenDigest;
  private final byte @Nullable [] sendTokenDigest;
  private final Function<String, Optional<PortalAccess>> portalAccessFinder;
  private final ApiKeyService apiKeys;

  public Authenticator(
      Secret adminToken,
      @Nullable Secret sendToken,
      ApiKeyService apiKeys,
      Function<String, Optional<PortalAccess>> portalAccessFinder) {
    this.adminTokenDigest = Sha256.hashStrings(adminToken.reveal());
    this.sendTokenDigest = sendToken == null ? null : Sha256.hashStrings(sendToken.reveal());
    this.apiKeys = apiKeys;
    this.portalAccessFinder = portalAccessFinder;
  }

  /** Returns the bearer token of {@code request}, or an empty string if it has none. */
  public static String getBearerToken(HttpServerRequest request) {
    Matcher matcher =
        BEARER_PATTERN.matcher(Objects.requireNonNullElse(request.getHeader("Authorization"), ""));
    return matcher.matches() ? matcher.group(1).strip() : "";
  }

  /**
   * Returns the principal of the admin token or the send token, or {@link Principal#ANONYMOUS} for
   * any other {@code token}. Does not block, and works while the database is unavailable.
   */
  public Principal authenticateConfiguredToken(String token) {
    if (token.isEmpty()) {
      return Principal.ANONYMOUS;
    }
    byte[] digest = Sha256.hashStrings(token);
    if (MessageDigest.isEqual(digest, adminTokenDigest)) {
      return Principal.ADMIN;
    }
    return MessageDigest.isEqual(digest, sendTokenDigest) ? Principal.SENDER : Principal.ANONYMOUS;
  }

  /**
   * Returns the principal of a configured token or an active API key, or else {@link
   * Principal#ANONYMOUS}. Blocks, but not for a configured token.
   */
  public Principal authenticateToken(String token) {
    return Futures.await(authenticateTokenAsync(token));
  }

  /**
   * Like {@link #authenticateToken}, but does not block. The future is usually complete on return.
   */
  CompletableFuture<Principal> authenticateTokenAsync(String token) {
    Principal principal = authenticateConfiguredToken(token);
    return principal.hasPermission(Permission.AUTHENTICATED)
        ? CompletableFuture.completedFuture(principal)
        : apiKeys
            .findKeyByToken(token)
            .thenApply(key -> key.map(Principal::ofKey).orElse(principal));
  }

  /** Returns empty if the API key with {@code keyId} is unknown, expired or revoked. Blocks. */
  public Optional<Principal> findKeyPrincipal(String keyId) {
    return Futures.await(apiKeys.findKeyById(keyId)).map(Principal::ofKey);
  }

  /** Returns empty if {@code token} is unknown, expired or revoked. Blocks on the database. */
  public Optional<Session> authenticatePortalToken(String token) {
    return portalAccessFinder
        .apply(token)
        .map(access -> new Session(Principal.ofTenantAccess(access), access.expiresAt(), access));
  }
}
