package dev.belay.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.config.PortalConfig;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.model.sending.PortalAccess;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Permission;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.http.Response;
import dev.belay.server.http.Route;
import dev.belay.server.http.Session;
import dev.belay.server.http.UrlEncoding;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Handles sign-in and sign-out, and checks the session and the CSRF token of every other request.
 * Every method may block.
 */
record LoginHandler(
    WebApp webApp,
    LoginProvider loginProvider,
    SessionCookie cookie,
    DefaultSendingService sending,
    ReadAuditor readAuditor,
    Supplier<PortalConfig> portalConfig) {

  PageResponse.Page showSignInForm(PageRequestContext request) {
    String nextPath = getSignInForm().sanitizeNextPath(request.getRawParameter("next"));
    String selector = SessionCookie.parseSelector(nextPath);
    return getSignInForm()
        .createPage(200, nextPath)
        .with(
            "sessionCheckUrl", appendSessionSelector(webApp.getBasePath() + "/session", selector));
  }

  /**
   * Creates a session from the submitted token, and adds it to the cookie. If the token is
   * rejected, the cookie's existing sessions are unchanged.
   */
  PageResponse signIn(PageRequestContext request) {
    RoutingContext context = request.routingContext();
    SignInForm.requireSameOrigin(context);
    String nextPath = getSignInForm().sanitizeNextPath(request.getRawParameter("next"));
    Optional<String> sessionToken;
    try {
      sessionToken = loginProvider.createSession(context, request.getParameter("token"));
    } catch (SignInException exception) {
      return getSignInForm().createErrorResponse(exception, nextPath);
    }
    if (sessionToken.isEmpty()) {
      return getSignInForm().createPage(401, nextPath).with("tokenRejected", true);
    }
    cookie.addSession(context, sessionToken.get(), BrowserOrigin.isSecure(context.request()));
    return new PageResponse.Redirect(
        SessionCookie.SELECTOR_IN_URL.matcher(nextPath).replaceAll(""));
  }

  /**
   * Signs out. This is idempotent, so it needs no deduplication, and a repeated submission also
   * redirects to the sign-in form.
   */
  PageResponse signOut(PageRequestContext request) {
    String selector = findSessionSelector(request);
    String sessionToken = cookie.readSessionToken(request.routingContext(), selector);
    Session session = loginProvider.findSession(sessionToken).orElse(null);
    if (session != null) {
      requireFormToken(request, sessionToken);
      session
          .principal()
          .toActor(request.routingContext())
          .call(() -> {
            loginProvider.revokeSession(sessionToken);
            return true;
          });
      cookie.clearUnlessMultipleSessions(request.routingContext());
    }
    return redirectToSignIn(appendSessionSelector(webApp.getHomePath(), selector));
  }

  /**
   * Responds with 204 if the request has a valid session, or else with 200 and the body {@code
   * false}. The sign-in page calls this to skip its form.
   */
  PageResponse checkSession(PageRequestContext request) {
    String sessionToken =
        cookie.readSessionToken(request.routingContext(), findSessionSelector(request));
    return new PageResponse.Raw(
        loginProvider.findSession(sessionToken).isPresent()
            ? Response.ofStatus(204)
            : Response.of(200, "application/json", "false".getBytes(UTF_8)));
  }

  PageResponse showSubmissionResult(PageRequestContext request) {
    String sessionToken =
        cookie.readSessionToken(request.routingContext(), findSessionSelector(request));
    return createDeduplicator(sessionToken, requireNonNull(request.session()))
        .showResult(request.getPathParameter("submission"));
  }

  /**
   * Calls the handler of {@code route} if the request's session has the route's permission. A POST
   * also needs a valid CSRF token, and its handler runs at most once per form submission. Without a
   * session, sends the client to the sign-in page.
   */
  PageResponse authenticateAndCallHandler(
      PageRequestContext anonymousRequest, String formBody, Route<PageHandler> route) {
    RoutingContext context = anonymousRequest.routingContext();
    String selector = findSessionSelector(anonymousRequest);
    String sessionToken = cookie.readSessionToken(context, selector);
    boolean isForm = route.getMethod().equals(HttpMethod.POST);
    Session session = loginProvider.findSession(sessionToken).orElse(null);
    if (session == null) {
      if (cookie.findFrameToken(context).isPresent()) {
        return getSignInForm()
            .createPage(401, webApp.getHomePath())
            .with("tokenRejected", true)
            .with("formRejected", isForm);
      }
      return isForm
          ? getSignInForm().createPage(401, getRefererPath(context)).with("formRejected", true)
          : redirectToSignIn(appendSessionSelector(context.request().uri(), selector));
    }
    PageHandler handler = route.authorize(session.principal());
    var request = new PageRequestContext(context, anonymousRequest.parameters(), session);
    ReadAuditor.authorizeBodySearch(context.request(), session.principal());
    Supplier<PageResponse> action =
        () -> {
          PageResponse response =
              session.principal().toActor(context).call(() -> handler.handle(request));
          readAuditor.recordRequest(context, route, session.principal()).ifPresent(Futures::await);
          return addLayout(response, request, sessionToken);
        };
    if (isForm && route.getPermission() == Permission.READ) {
      // A search form changes nothing. It may be repeated, and must work while writes fail.
      requireFormToken(request, sessionToken);
      return action.get();
    }
    return isForm
        ? createDeduplicator(sessionToken, session)
            .runOnce(
                requireFormToken(request, sessionToken),
                context.normalizedPath(),
                formBody,
                selector,
                action)
        : action.get();
  }

  private @Nullable String findSessionSelector(PageRequestContext request) {
    return FormToken.parse(request.getRawParameter(FormToken.FIELD_NAME))
        .filter(_ -> webApp.hasSessionPerBrowserTab())
        .map(FormToken::sessionSelector)
        .orElseGet(() -> cookie.findSelector(request.routingContext()));
  }

  private SubmissionDeduplicator createDeduplicator(String sessionToken, Session session) {
    return new SubmissionDeduplicator(
        webApp, sending.createFormSubmissionStore(sessionToken, session.expiresAt()));
  }

  private PageResponse addLayout(
      PageResponse response, PageRequestContext request, String sessionToken) {
    return switch (response) {
      case PageResponse.Page page -> addLayoutToPage(page, request, sessionToken);
      case PageResponse.Unsaved(PageResponse.Page page) ->
          new PageResponse.Unsaved(addLayoutToPage(page, request, sessionToken));
      default -> response;
    };
  }

  private PageResponse.Page addLayoutToPage(
      PageResponse.Page page, PageRequestContext request, String sessionToken) {
    PortalAccess access = requireNonNull(request.session()).portalAccess();
    var layout =
        new PageLayout(
            webApp,
            requireNonNull(request.session()).principal(),
            access == null
                ? PageLayout.Brand.BELAY
                : PageLayout.Brand.of(portalConfig.get(), access.tenant()),
            request.routingContext().request().path(),
            webApp.hasSessionPerBrowserTab() ? SessionCookie.computeSelector(sessionToken) : null,
            () -> FormToken.generate(sessionToken).toString(),
            FlashMessage.findText(request.parameters()),
            request.findParameter("cursor") != null);
    return page.with("layout", layout).with("access", access);
  }

  private PageResponse redirectToSignIn(String nextPath) {
    return new PageResponse.Redirect(
        nextPath.equals(webApp.getHomePath())
            ? webApp.getSignInPath()
            : UrlEncoding.buildUrl(webApp.getSignInPath(), Map.of("next", nextPath)));
  }

  private SignInForm getSignInForm() {
    return new SignInForm(webApp, loginProvider);
  }

  private String getRefererPath(RoutingContext context) {
    return getSignInForm()
        .sanitizeNextPath(
            String.valueOf(context.request().getHeader("Referer"))
                .replaceFirst("^https?://[^/]*", ""));
  }

  private static String appendSessionSelector(String url, @Nullable String selector) {
    return selector == null || SessionCookie.parseSelector(url) != null
        ? url
        : url + (url.contains("?") ? "&" : "?") + SessionCookie.SELECTOR_PARAMETER + "=" + selector;
  }

  private static FormToken requireFormToken(PageRequestContext request, String sessionToken) {
    SignInForm.requireSameOrigin(request.routingContext());
    return FormToken.parse(request.getRawParameter(FormToken.FIELD_NAME))
        .filter(token -> token.isValidForSession(sessionToken))
        .orElseThrow(() ->
            new HttpStatusException(
                ErrorType.CSRF_CHECK_FAILED,
                "That form belongs to another sign-in, so nothing was changed. Reload its page and try again."));
  }
}
