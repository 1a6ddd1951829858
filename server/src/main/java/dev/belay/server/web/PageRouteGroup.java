package dev.belay.server.web;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.config.PortalConfig;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.BodyReader;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Parameters;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Principal;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.http.Response;
import dev.belay.server.http.Route;
import dev.belay.server.http.RouteGroup;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** The routes of one {@link WebApp}, whose clients send a session cookie and receive HTML. */
public final class PageRouteGroup implements RouteGroup<PageHandler> {
  /**
   * The size limit of a form body. It fits the endpoint form with the longest URL, the longest
   * description and 1,000 event types, and the longest script.
   */
  public static final int MAX_FORM_BYTES = 512 << 10;

  /**
   * The memory budget for all forms being read, enough for 4 MB of form bodies. It is separate from
   * the ingestion budget, because anonymous clients can post to sign-in.
   */
  private static final int FORM_BUDGET_BYTES = 16 << 20;

  private static final int UNBUDGETED_FORM_BYTES = 16 << 10;
  private static final int MAX_CONCURRENCY = 3;
  private static final int MAX_PENDING_REQUESTS = 64;
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src %s; connect-src 'self'; "
          + "form-action 'self'; base-uri 'none'; frame-ancestors %s";

  private final WebApp webApp;
  private final Supplier<PortalConfig> portalConfig;
  private final LoginHandler loginHandler;
  private final BlockingExecutor executor;
  private final Route<PageHandler> assetRoute;
  private final List<Route<PageHandler>> routes = new ArrayList<>();
  private final Map<Route<PageHandler>, BlockingExecutor> executorsByRoute = new HashMap<>();
  private final BodyReader bodyReader =
      new BodyReader(
          new MemoryBudget(FORM_BUDGET_BYTES, () -> System.nanoTime() / 1_000_000),
          UNBUDGETED_FORM_BYTES);

  /** Creates a group that has no brand, and that no origin may frame. */
  public PageRouteGroup(
      WebApp webApp,
      LoginProvider loginProvider,
      DefaultSendingService sending,
      ReadAuditor readAuditor) {
    this(webApp, loginProvider, sending, readAuditor, () -> PortalConfig.DEFAULT);
  }

  /** Creates a group with the routes for assets, sign-in and sign-out. */
  public PageRouteGroup(
      WebApp webApp,
      LoginProvider loginProvider,
      DefaultSendingService sending,
      ReadAuditor readAuditor,
      Supplier<PortalConfig> portalConfig) {
    this.webApp = webApp;
    this.portalConfig = portalConfig;
    this.loginHandler =
        new LoginHandler(
            webApp, loginProvider, new SessionCookie(webApp), sending, readAuditor, portalConfig);
    this.executor =
        new BlockingExecutor(
            webApp.getBasePath().substring(1), MAX_CONCURRENCY, MAX_PENDING_REQUESTS);
    this.assetRoute =
        new Route<>(
            GET,
            webApp.getAssetPath(":name"),
            Permission.PUBLIC,
            new StaticAssets(portalConfig)::serveAsset);
    routes.add(assetRoute);
    // Signing in must not wait for pages that are blocked on an unavailable database.
    var signInExecutor = new BlockingExecutor("sign-in", MAX_CONCURRENCY, MAX_PENDING_REQUESTS);
    addPublicRoute(GET, webApp.getSignInPath(), signInExecutor, loginHandler::showSignInForm);
    addPublicRoute(POST, webApp.getSignInPath(), signInExecutor, loginHandler::signIn);
    addGet("/session", Permission.PUBLIC, loginHandler::checkSession);
    addPost("/sign-out", Permission.PUBLIC, loginHandler::signOut);
    addGet(
        SubmissionDeduplicator.RESULT_PATH + ":submission",
        Permission.AUTHENTICATED,
        loginHandler::showSubmissionResult);
  }

  public void addGet(String path, Permission permission, PageHandler handler) {
    routes.add(new Route<>(GET, webApp.getBasePath() + path, permission, handler));
  }

  /** Adds a page whose requests are audited as {@link Route#withAuditedRead} specifies. */
  public void addAuditedGet(
      String path, Permission permission, AuditAction action, PageHandler handler) {
    routes.add(
        new Route<>(GET, webApp.getBasePath() + path, permission, handler).withAuditedRead(action));
  }

  public void addPost(String path, Permission permission, PageHandler handler) {
    routes.add(new Route<>(POST, webApp.getBasePath() + path, permission, handler));
  }

  /** Adds a form that runs on {@code routeExecutor}, so that it cannot delay the other pages. */
  public void addPost(
      String path, Permission permission, BlockingExecutor routeExecutor, PageHandler handler) {
    addPost(path, permission, handler);
    executorsByRoute.put(routes.getLast(), routeExecutor);
  }

  /** Adds a route that needs no session, and runs on {@code routeExecutor}. */
  public void addPublicRoute(
      HttpMethod method, String fullPath, BlockingExecutor routeExecutor, PageHandler handler) {
    var route = new Route<>(method, fullPath, Permission.PUBLIC, handler);
    routes.add(route);
    executorsByRoute.put(route, routeExecutor);
  }

  @Override
  public List<Route<PageHandler>> getRoutes() {
    return List.copyOf(routes);
  }

  @Override
  public Future<Response> handleRequest(RoutingContext context, Route<PageHandler> route) {
    BlockingExecutor routeExecutor = executorsByRoute.getOrDefault(route, executor);
    if (route.getMethod().equals(POST)) {
      return bodyReader.readBody(
          context.request(),
          MAX_FORM_BYTES,
          (body, _) ->
              routeExecutor.submit(() -> callHandler(context, route, new String(body, UTF_8))));
    }
    String query = Objects.requireNonNullElse(context.request().query(), "");
    // Assets are in memory, and must not wait for slow pages.
    return route.equals(assetRoute)
        ? Future.succeededFuture(callHandler(context, route, query))
        : routeExecutor.submit(() -> callHandler(context, route, query));
  }

  @Override
  public Response renderError(RoutingContext context, HttpStatusException error) {
    return ErrorPages.createPage(webApp, error, loginHandler.cookie().findSelector(context))
        .toResponse();
  }

  @Override
  public void addHeaders(HttpServerResponse response) {
    response
        .putHeader("Content-Security-Policy", formatContentSecurityPolicy(portalConfig.get()))
        .putHeader("Cache-Control", "no-store")
        .putHeader("Referrer-Policy", "same-origin")
        .putHeader("X-Content-Type-Options", "nosniff");
  }

  /** A link's {@code icon} may be on the logo's origin, or on an origin that embeds the portal. */
  private static String formatContentSecurityPolicy(PortalConfig config) {
    var imageSources = new LinkedHashSet<>(List.of("'self'"));
    if (config.logo() != null) {
      imageSources.add(config.logo().origin());
    }
    imageSources.addAll(config.embedOrigins());
    return CONTENT_SECURITY_POLICY.formatted(
        String.join(" ", imageSources),
        config.embedOrigins().isEmpty() ? "'none'" : String.join(" ", config.embedOrigins()));
  }

  private Response callHandler(
      RoutingContext context, Route<PageHandler> route, String encodedParameters) {
    var request = new PageRequestContext(context, Parameters.decode(encodedParameters), null);
    PageResponse response =
        route.getPermission() == Permission.PUBLIC
            ? route.authorize(Principal.ANONYMOUS).handle(request)
            : loginHandler.authenticateAndCallHandler(request, encodedParameters, route);
    return response.toResponse();
  }
}
