package dev.belay.server.login;

import dev.belay.internal.ingest.source.IpRangeSet;
import dev.belay.server.http.ClientAddressResolver;
import dev.belay.server.http.Principal;
import dev.belay.server.login.SignInRateLimiter.Bucket;
import dev.belay.server.web.WebApp;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Assigns a sign-in request to its rate limit buckets, so that one client's failures do not lock
 * out the others behind the same proxy.
 *
 * <p>A browser that has signed in before holds a signed cookie, and uses its actor's bucket. Any
 * other client uses one bucket for its address and last {@code X-Forwarded-For} entry. Only a proxy
 * makes that entry reliable, so a larger bucket also limits the address as a whole.
 */
record SignInClients(TokenSigner signer, InstantSource clock) {
  static final int CLIENT_FAILURES_PER_MINUTE = 10;
  static final int ADDRESS_FAILURES_PER_MINUTE = 60;

  private static final String COOKIE_NAME = "belay-known-browser";
  private static final Duration COOKIE_LIFETIME = Duration.ofDays(90);

  List<Bucket> listBuckets(RoutingContext context) {
    return Optional.ofNullable(context.request().getCookie(COOKIE_NAME))
        .flatMap(cookie -> signer.verifyClaims(COOKIE_NAME, cookie.getValue()))
        .map(claims -> List.of(new Bucket("actor " + claims.fields(), CLIENT_FAILURES_PER_MINUTE)))
        .orElseGet(() -> listAddressBuckets(context));
  }

  /** Sets the cookie. It names the actor, so that signing in repeatedly gains no more buckets. */
  void rememberBrowser(RoutingContext context, Principal principal, boolean isSecure) {
    var claims =
        new TokenSigner.Claims(
            clock.instant().plus(COOKIE_LIFETIME),
            List.of(Objects.requireNonNullElse(principal.id(), principal.name())));
    context
        .response()
        .addCookie(
            Cookie.cookie(COOKIE_NAME, signer.signClaims(COOKIE_NAME, principal, claims))
                .setPath(WebApp.CONSOLE.getSignInPath())
                .setMaxAge(COOKIE_LIFETIME.toSeconds())
                .setHttpOnly(true)
                // The identity provider's redirect is cross-site.
                .setSameSite(CookieSameSite.LAX)
                .setSecure(isSecure));
  }

  private static List<Bucket> listAddressBuckets(RoutingContext context) {
    String forwardedFor = String.join(",", context.request().headers().getAll("X-Forwarded-For"));
    String address = IpRangeSet.toClientNetwork(ClientAddressResolver.getClientAddress(context));
    String lastHop =
        IpRangeSet.toClientNetwork(
            forwardedFor.substring(forwardedFor.lastIndexOf(',') + 1).strip());
    return List.of(
        new Bucket(address + " for " + lastHop, CLIENT_FAILURES_PER_MINUTE),
        new Bucket(address, ADDRESS_FAILURES_PER_MINUTE));
  }
}
