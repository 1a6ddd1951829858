package dev.belay.server.login;

import dev.belay.internal.crypto.Secret;
import dev.belay.server.oidc.SignInAttempt;
import dev.belay.server.web.BrowserOrigin;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.ext.web.RoutingContext;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A single sign-on that a browser has started. It is kept in that browser's cookie, so a callback
 * URL signs in no other browser, and an anonymous client uses no memory on the server.
 *
 * @param origin the console's origin, as the browser sees it
 */
record PendingSignIn(Secret seed, String origin, String nextPath) {
  static final Duration LIFETIME = Duration.ofMinutes(15);

  /** With {@link #MAX_COUNT}, keeps the cookie under the 4 KB that browsers accept. */
  static final int MAX_NEXT_PATH_LENGTH = 600;

  /** Several browser tabs can be signing in at once. */
  private static final int MAX_COUNT = 3;

  private static final String COOKIE_NAME = "belay-oidc";
  private static final String SEPARATOR = "~";

  /** Returns the valid entries of the request's cookie, newest first. */
  static List<PendingSignIn> readAll(RoutingContext context) {
    return Stream.ofNullable(context.request().getCookie(COOKIE_NAME))
        .flatMap(cookie -> Stream.of(cookie.getValue().split(SEPARATOR)))
        .map(CookieFields::decode)
        .filter(fields -> fields.size() == 3 && BrowserOrigin.isValid(fields.get(1)))
        .map(fields -> new PendingSignIn(new Secret(fields.get(0)), fields.get(1), fields.get(2)))
        .toList();
  }

  SignInAttempt toAttempt() {
    return new SignInAttempt(seed, URI.create(origin + SingleSignOnRoutes.CALLBACK_PATH));
  }

  void addToCookie(RoutingContext context) {
    writeCookie(context, Stream.concat(Stream.of(this), readAll(context).stream()));
  }

  void removeFromCookie(RoutingContext context) {
    writeCookie(context, readAll(context).stream().filter(entry -> !entry.equals(this)));
  }

  private void writeCookie(RoutingContext context, Stream<PendingSignIn> entries) {
    String value =
        entries
            .limit(MAX_COUNT)
            .map(entry ->
                CookieFields.encode(List.of(entry.seed.reveal(), entry.origin, entry.nextPath)))
            .collect(Collectors.joining(SEPARATOR));
    context
        .response()
        .addCookie(
            Cookie.cookie(COOKIE_NAME, value)
                .setPath(SingleSignOnRoutes.START_PATH)
                .setMaxAge(value.isEmpty() ? 0 : LIFETIME.toSeconds())
                .setHttpOnly(true)
                // The identity provider's redirect is cross-site.
                .setSameSite(CookieSameSite.LAX)
                .setSecure(BrowserOrigin.isSecure(origin)));
  }
}
