package dev.belay.sending;

import dev.belay.internal.tenant.TenantTokens;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalLink;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Issues and revokes the tokens that grant access to a tenant's portal. Only their hashes are
 * stored. Database access blocks. Thread-safe.
 */
public interface PortalTokenService {
  /** The prefix of every portal token. */
  String TOKEN_PREFIX = TenantTokens.PORTAL_PREFIX;

  /** The lifetime of a link if its creator does not choose one. */
  Duration DEFAULT_LIFETIME = Duration.ofHours(1);

  /** Returns whether {@code text} has the form of a portal token, without checking its validity. */
  static boolean hasTokenPrefix(String text) {
    return text.startsWith(TOKEN_PREFIX);
  }

  /**
   * Issues a token and returns its link. The token is in the URL fragment, which browsers do not
   * send, so it appears in no server log.
   *
   * @throws dev.belay.model.OperationException of kind {@code INVALID} unless {@code lifetime} is
   *     from 1 second to 7 days
   */
  PortalLink createLink(Tenant tenant, Duration lifetime, Set<PortalPermission> permissions);

  /**
   * Like the overload without the last two parameters.
   *
   * @param featureFlags the flags of the event types that the token may see
   * @param sessionId the name by which {@link #expireTokens} can select the token
   */
  PortalLink createLink(
      Tenant tenant,
      Duration lifetime,
      Set<PortalPermission> permissions,
      List<String> featureFlags,
      @Nullable String sessionId);

  /**
   * Makes a tenant's portal tokens expire within {@code delay}, which is at most three days.
   *
   * @param sessionIds the sessions whose tokens expire, or an empty list for all tokens
   */
  void expireTokens(Tenant tenant, Duration delay, List<String> sessionIds);

  /** Returns what {@code token} grants, or empty if it is unknown, expired or revoked. */
  Optional<PortalAccess> findAccess(String token);

  /** Revokes {@code token}. Does nothing if it is unknown. */
  void revokeToken(String token);
}
