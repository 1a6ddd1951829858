package dev.belay.server.web;

import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

/** Creates the sign-in page of a web application, and validates what its forms submit. */
public record SignInForm(WebApp webApp, LoginProvider loginProvider) {
  /** Returns the page, from which a successful sign-in leads to {@code nextPath}. */
  PageResponse.Page createPage(int status, String nextPath) {
    return new PageResponse.Page(
        status,
        webApp.getBasePath().substring(1) + "/signIn",
        Map.of("nextPath", nextPath, "hasSingleSignOn", loginProvider.hasSingleSignOn()));
  }

  /** Returns the page with the message and the status of {@code exception}. */
  public PageResponse createErrorResponse(SignInException exception, String nextPath) {
    PageResponse page =
        createPage(exception.getStatus(), nextPath).with("errorMessage", exception.getMessage());
    long delaySeconds = exception.getRetryAfterSeconds();
    return delaySeconds == 0
        ? page
        : new PageResponse.Raw(
            page.toResponse().withHeader("Retry-After", String.valueOf(delaySeconds)));
  }

  /**
   * Returns {@code nextPath} if it is a path in this application, or else the home path. This
   * prevents an open redirect. The path of a portal page may omit {@code /portal}, as in a link to
   * Svix's App Portal.
   */
  public String sanitizeNextPath(String nextPath) {
    if (webApp == WebApp.PORTAL
        && webApp.getTabs().stream()
            .anyMatch(tab -> (webApp.getBasePath() + nextPath).startsWith(tab.path()))) {
      return sanitizeNextPath(webApp.getBasePath() + nextPath);
    }
    return webApp.containsPath(nextPath.replaceFirst("\\?.*", "")) && nextPath.matches("[!-~]+")
        ? nextPath
        : webApp.getHomePath();
  }

  /**
   * Rejects a cross-origin request. This also protects the sign-in form, which has no session to
   * bind a CSRF token to.
   */
  public static void requireSameOrigin(RoutingContext context) {
    String fetchSite = context.request().getHeader("Sec-Fetch-Site");
    if (fetchSite != null && !fetchSite.equals("same-origin")) {
      throw new HttpStatusException(
          ErrorType.CSRF_CHECK_FAILED, "That form came from another site, so nothing was changed.");
    }
  }
}
