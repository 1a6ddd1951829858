package dev.belay.server.web;

import dev.belay.server.http.Session;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;

/**
 * Creates, verifies and revokes the sessions of a web application. A browser stores each session's
 * token in a cookie. Every method may block.
 */
public interface LoginProvider {
  /**
   * Returns a session token in exchange for {@code token}, the credential that the user signs in
   * with, or empty if {@code token} is invalid.
   *
   * @throws SignInException if the sign-in is refused for another reason
   */
  Optional<String> createSession(RoutingContext context, String token);

  /** Returns empty if {@code sessionToken} is invalid, expired or revoked. */
  Optional<Session> findSession(String sessionToken);

  void revokeSession(String sessionToken);

  /** Returns whether the sign-in page offers single sign-on. Does not block. */
  default boolean hasSingleSignOn() {
    return false;
  }
}
