package dev.belay.server.web;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.ext.web.RoutingContext;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cookie that holds a browser's session tokens, newest first.
 *
 * <p>The portal's cookie holds several tokens, so that each browser tab keeps the tenant of the
 * link that opened it. A <em>selector</em> is a short hash of one session token. console.js puts
 * the page's selector in the page's URL, and the {@code Referer} header passes it to the next page.
 * A selector only chooses among the cookie's sessions, and grants no access.
 *
 * <p>In an iframe the portal has no cookie. frame.js sends the token in the {@code Authorization}
 * header, and the cookie of a request with that header is ignored.
 */
public record SessionCookie(WebApp webApp) {
  static final String SELECTOR_PARAMETER = "session";
  static final Pattern SELECTOR_IN_URL =
      Pattern.compile("(?<=[?&])" + SELECTOR_PARAMETER + "=([0-9a-f]{12})");

  private static final int MAX_PORTAL_SESSIONS = 16;
  private static final String SEPARATOR = "~";
  private static final String FRAME_TOKEN_PREFIX = "Portal ";

  static String computeSelector(String sessionToken) {
    return HexFormat.of()
        .formatHex(Sha256.hashStrings(HashLabels.SESSION_SELECTOR, sessionToken), 0, 6);
  }

  /** Returns the selector in {@code url}'s query, or null if it has none. */
  static @Nullable String parseSelector(@Nullable String url) {
    return Optional.ofNullable(url)
        .map(SELECTOR_IN_URL::matcher)
        .filter(Matcher::find)
        .map(match -> match.group(1))
        .orElse(null);
  }

  /**
   * Returns the selector in the request's URL, or else the selector in its {@code Referer} header.
   * Returns null if neither has one, and always in the console.
   */
  @Nullable String findSelector(RoutingContext context) {
    if (!webApp.hasSessionPerBrowserTab()) {
      return null;
    }
    String selector = parseSelector(context.request().uri());
    return selector != null ? selector : parseSelector(context.request().getHeader("Referer"));
  }

  /**
   * Returns the session token that matches {@code selector}, or the newest token if {@code
   * selector} is null. Returns an empty string if the cookie has no such token.
   */
  String readSessionToken(RoutingContext context, @Nullable String selector) {
    return findFrameToken(context)
        .or(() ->
            readSessionTokens(context).stream()
                .filter(sessionToken ->
                    selector == null || selector.equals(computeSelector(sessionToken)))
                .findFirst())
        .orElse("");
  }

  /** Returns the token that a framed portal page sent. */
  Optional<String> findFrameToken(RoutingContext context) {
    return Optional.ofNullable(context.request().getHeader("Authorization"))
        .filter(header -> webApp == WebApp.PORTAL && header.startsWith(FRAME_TOKEN_PREFIX))
        .map(header -> header.substring(FRAME_TOKEN_PREFIX.length()));
  }

  /** Adds {@code sessionToken}. {@code isSecure} is whether the browser uses HTTPS. */
  public void addSession(RoutingContext context, String sessionToken, boolean isSecure) {
    String value =
        Stream.concat(Stream.of(sessionToken), readSessionTokens(context).stream())
            .distinct()
            .limit(webApp.hasSessionPerBrowserTab() ? MAX_PORTAL_SESSIONS : 1)
            .collect(Collectors.joining(SEPARATOR));
    context.response().addCookie(createCookie(value, isSecure));
  }

  /**
   * Clears the cookie unless it holds several sessions. In that case the revoked token stays in the
   * cookie, so that an older session does not become the default.
   */
  void clearUnlessMultipleSessions(RoutingContext context) {
    if (findFrameToken(context).isEmpty() && readSessionTokens(context).size() <= 1) {
      context
          .response()
          .addCookie(createCookie("", BrowserOrigin.isSecure(context.request())).setMaxAge(0));
    }
  }

  private List<String> readSessionTokens(RoutingContext context) {
    Cookie cookie = context.request().getCookie(getCookieName());
    return cookie == null || cookie.getValue().isEmpty()
        ? List.of()
        : List.of(cookie.getValue().split(SEPARATOR));
  }

  private Cookie createCookie(String value, boolean isSecure) {
    return Cookie.cookie(getCookieName(), value)
        .setPath(webApp.getBasePath())
        .setHttpOnly(true)
        .setSameSite(CookieSameSite.STRICT)
        .setSecure(isSecure);
  }

  private String getCookieName() {
    return "belay-" + webApp.getBasePath().substring(1);
  }
}
