package dev.belay.server.login;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.internal.store.operations.RevokedLoginRepository;
import dev.belay.model.LedgerException;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.config.ServerConfig;
import dev.belay.server.http.Authenticator;
import dev.belay.server.http.ClientAddressResolver;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Principal;
import dev.belay.server.http.Session;
import dev.belay.server.login.SignInRateLimiter.Bucket;
import dev.belay.server.web.BrowserOrigin;
import dev.belay.server.web.LoginProvider;
import dev.belay.server.web.SignInException;
import io.vertx.ext.web.RoutingContext;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Signs in to the console with {@code admin.token} or an API key, and verifies and revokes the
 * sessions of every kind of sign-in. Signing in with {@code admin.token} needs no database.
 */
public final class OperatorLoginProvider implements LoginProvider {
  private static final Logger LOG = LoggerFactory.getLogger(OperatorLoginProvider.class);
  private static final String AUDIT_TARGET = "console";

  private final Authenticator authenticator;
  private final Supplier<ServerConfig> currentConfig;
  private final AuditLog auditLog;
  private final RevokedLoginRepository revokedLogins;
  private final ConsoleSessions sessions;
  private final SignInClients clients;
  private final SignInRateLimiter rateLimiter = new SignInRateLimiter(MonotonicClock::getMillis);

  /** {@code currentConfig} supplies the configuration that was most recently loaded. */
  public OperatorLoginProvider(
      Engine engine,
      Authenticator authenticator,
      Secret adminToken,
      Supplier<ServerConfig> currentConfig) {
    InstantSource clock = InstantSource.system();
    var signer = new TokenSigner(adminToken, clock);
    this.authenticator = authenticator;
    this.currentConfig = currentConfig;
    this.auditLog = engine.getAuditLog();
    this.revokedLogins = engine.getOperations().getRevokedLoginRepository();
    this.sessions =
        new ConsoleSessions(
            signer, authenticator::findKeyPrincipal, () -> currentConfig.get().oidc(), clock);
    this.clients = new SignInClients(signer, clock);
  }

  @Override
  public boolean hasSingleSignOn() {
    return findOidcConfig() != null;
  }

  @Override
  public Optional<String> createSession(RoutingContext context, String token) {
    List<Bucket> buckets = clients.listBuckets(context);
    rateLimiter.requirePermit(buckets);
    Principal principal = authenticateToken(token, buckets);
    if (!principal.hasPermission(Permission.AUTHENTICATED)) {
      rateLimiter.recordFailure(buckets);
      LOG.warn(
          "Console sign-in failed: cause=invalid-token peer={}",
          ClientAddressResolver.getClientAddress(context));
      return Optional.empty();
    }
    if (!principal.hasPermission(Permission.READ)) {
      throw new SignInException(
          403,
          "The console needs the role viewer, operator or admin. %s has %s."
              .formatted(
                  principal.name(),
                  principal.role() == null ? "no role" : "the role " + principal.role()));
    }
    recordSignIn(context, principal, BrowserOrigin.isSecure(context.request()));
    return Optional.of(sessions.encodeTokenSession(principal));
  }

  @Override
  public Optional<Session> findSession(String sessionToken) {
    return sessions
        .decodeSession(sessionToken)
        .filter(session -> !revokedLogins.isRevoked(session.id()))
        .map(session -> new Session(session.principal(), session.expiry(), null));
  }

  @Override
  public void revokeSession(String sessionToken) {
    sessions
        .decodeSession(sessionToken)
        .ifPresent(
            session -> revokedLogins.revokeSession(session.id(), session.expiry(), AUDIT_TARGET));
  }

  @Nullable OidcConfig findOidcConfig() {
    return currentConfig.get().oidc();
  }

  SignInClients getClients() {
    return clients;
  }

  /** Returns the session token of a user whose role {@code config} has decided. */
  String createUserSession(
      RoutingContext context, Principal principal, OidcConfig config, boolean isSecure) {
    recordSignIn(context, principal, isSecure);
    return sessions.encodeUserSession(principal, config);
  }

  private Principal authenticateToken(String token, List<Bucket> buckets) {
    try {
      return authenticator.authenticateToken(token);
    } catch (LedgerException _) {
      // This response also reveals that the token is not admin.token.
      rateLimiter.recordFailure(buckets);
      throw new SignInException(
          503,
          "The API key cannot be checked, because the database is unavailable. Try again, or use admin.token.");
    }
  }

  private void recordSignIn(RoutingContext context, Principal principal, boolean isSecure) {
    clients.rememberBrowser(context, principal, isSecure);
    // The entry is not awaited. If the database rejects it, it goes only to the log stream.
    var _ =
        principal
            .toActor(context)
            .call(() ->
                auditLog.recordRead(
                    AuditAction.SESSION_CREATE, AUDIT_TARGET, "role=" + principal.role()));
  }
}
