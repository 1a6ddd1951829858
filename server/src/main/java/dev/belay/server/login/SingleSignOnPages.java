package dev.belay.server.login;

import dev.belay.internal.access.Role;
import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.SecretFiles;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Principal;
import dev.belay.server.login.SignInRateLimiter.Bucket;
import dev.belay.server.oidc.OidcClient;
import dev.belay.server.oidc.OidcException;
import dev.belay.server.oidc.OidcUser;
import dev.belay.server.web.BrowserOrigin;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.SessionCookie;
import dev.belay.server.web.SignInException;
import dev.belay.server.web.SignInForm;
import dev.belay.server.web.WebApp;
import dev.belay.spi.ProxyServer;
import io.vertx.ext.web.RoutingContext;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a browser to the identity provider, and creates its session when it returns. */
final class SingleSignOnPages {
  private static final Logger LOG = LoggerFactory.getLogger(SingleSignOnPages.class);

  private final OperatorLoginProvider loginProvider;
  private final OidcConfig config;
  private final OidcClient client;
  private final SignInForm form;

  /** Separate from the token form's, so that a provider outage never blocks that form. */
  private final SignInRateLimiter rateLimiter = new SignInRateLimiter(MonotonicClock::getMillis);

  SingleSignOnPages(
      OperatorLoginProvider loginProvider,
      OidcConfig config,
      Supplier<@Nullable ProxyServer> proxySupplier) {
    this.loginProvider = loginProvider;
    this.config = config;
    this.client = new OidcClient(config, proxySupplier);
    this.form = new SignInForm(WebApp.CONSOLE, loginProvider);
  }

  boolean hasConfig(OidcConfig otherConfig) {
    return config.equals(otherConfig);
  }

  /**
   * Starts the flow. The redirect URI has the browser's own origin, so it is right behind any
   * proxy. The provider accepts only the redirect URIs that are registered with it.
   */
  PageResponse startSignIn(PageRequestContext request) {
    RoutingContext context = request.routingContext();
    SignInForm.requireSameOrigin(context);
    String origin = BrowserOrigin.resolve(context.request());
    if (!BrowserOrigin.isValid(origin)) {
      throw new HttpStatusException(
          ErrorType.MALFORMED, "The request has no valid Origin or Host header.");
    }
    String requestedPath = request.getParameter("next");
    String nextPath =
        form.sanitizeNextPath(
            requestedPath.length() <= PendingSignIn.MAX_NEXT_PATH_LENGTH ? requestedPath : "");
    return callWithRateLimit(
        context,
        nextPath,
        () -> {
          var pending =
              new PendingSignIn(new Secret(SecretFiles.generateSecret()), origin, nextPath);
          URI authorizationUri = client.createAuthorizationUri(pending.toAttempt());
          pending.addToCookie(context);
          return createRedirectPage(authorizationUri.toASCIIString());
        });
  }

  PageResponse completeSignIn(PageRequestContext request) {
    RoutingContext context = request.routingContext();
    Optional<PendingSignIn> pending =
        PendingSignIn.readAll(context).stream()
            .filter(entry -> entry.toAttempt().deriveState().equals(request.getParameter("state")))
            .findFirst();
    String nextPath = form.sanitizeNextPath(pending.map(PendingSignIn::nextPath).orElse(""));
    return callWithRateLimit(
        context,
        nextPath,
        () ->
            createSession(
                request, pending.orElseThrow(SingleSignOnPages::createStateException), nextPath));
  }

  private PageResponse createSession(
      PageRequestContext request, PendingSignIn pending, String nextPath) {
    RoutingContext context = request.routingContext();
    pending.removeFromCookie(context);
    OidcUser user = client.authenticateUser(pending.toAttempt(), request.parameters());
    Role role = config.findRole(Objects.requireNonNullElse(user.groups(), List.of())).orElse(null);
    if (role == null) {
      LOG.warn("Single sign-on refused: no group in admin.oidc.roles includes {}", user.name());
      return PageResponse.ofTemplate("console/noRole")
          .withStatus(403)
          .with("user", user)
          .with("groupsClaim", config.groupsClaim());
    }
    Principal principal = Principal.ofRole("user:" + user.name(), user.subject(), role);
    boolean isSecure = BrowserOrigin.isSecure(pending.origin());
    new SessionCookie(WebApp.CONSOLE)
        .addSession(
            context,
            loginProvider.createUserSession(context, principal, config, isSecure),
            isSecure);
    return createRedirectPage(nextPath);
  }

  /** Calls {@code step} if the client is within its rate limit, and reports its failure. */
  private PageResponse callWithRateLimit(
      RoutingContext context, String nextPath, Supplier<PageResponse> step) {
    List<Bucket> buckets = loginProvider.getClients().listBuckets(context);
    try {
      rateLimiter.requirePermit(buckets);
      return step.get();
    } catch (SignInException exception) {
      return form.createErrorResponse(exception, nextPath);
    } catch (OidcException exception) {
      rateLimiter.recordFailure(buckets);
      String message = "Single sign-on failed: " + exception.getMessage();
      LOG.warn(message);
      return form.createErrorResponse(
          new SignInException(exception.getStatus(), message), nextPath);
    }
  }

  private static OidcException createStateException() {
    return OidcException.ofRejection(
        "this sign-in was already used, was started in another browser, or took over %d minutes. Sign in again."
            .formatted(PendingSignIn.LIFETIME.toMinutes()));
  }

  /**
   * Returns a page that navigates to {@code url}. An HTTP redirect would not do: after a form, the
   * CSP's form-action blocks one to the provider, and after the provider's redirect, a browser
   * omits the SameSite=Strict session cookie.
   */
  private static PageResponse createRedirectPage(String url) {
    return new PageResponse.Raw(
        PageResponse.ofTemplate("console/signInRedirect")
            .with("url", url)
            .toResponse()
            .withHeader("Refresh", "0; url=" + url));
  }
}
