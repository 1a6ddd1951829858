package dev.belay.server.http;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All routes of one listener. Each {@link RouteGroup} is created lazily, on the first request under
 * its path prefix, so that it adds nothing to startup time.
 */
public final class HttpRouteTable implements Handler<HttpServerRequest> {
  /** The errors that Vert.x detects while it matches a request. */
  private static final List<HttpStatusException> ROUTING_ERRORS =
      List.of(
          new HttpStatusException(
              ErrorType.MALFORMED,
              "The request is malformed. Check the escapes in its URL, and its headers."),
          new HttpStatusException(ErrorType.UNKNOWN_PATH, "No route has this path."),
          new HttpStatusException(
              ErrorType.UNKNOWN_METHOD, "This path does not support that method."));

  private final Vertx vertx;
  private final HealthHandler healthHandler;
  private final ClientAddressResolver addressResolver;
  private final List<Mount> mounts = new ArrayList<>();

  /** Creates a table in which {@code healthHandler} also serves the paths outside of any group. */
  public HttpRouteTable(
      Vertx vertx, HealthHandler healthHandler, ClientAddressResolver addressResolver) {
    this.addressResolver = addressResolver;
    this.vertx = vertx;
    this.healthHandler = healthHandler;
  }

  /** Adds a group for the paths under {@code pathPrefix} that belong to no earlier group. */
  public HttpRouteTable addGroup(String pathPrefix, Supplier<RouteGroup<?>> groupFactory) {
    mounts.add(new Mount(pathPrefix, groupFactory));
    return this;
  }

  public List<Route<?>> listRoutes() {
    var routes = new ArrayList<Route<?>>();
    mounts.forEach(mount -> routes.addAll(mount.getOrLoad().group().getRoutes()));
    return routes;
  }

  @Override
  public void handle(HttpServerRequest request) {
    String path = Objects.requireNonNullElse(request.path(), "");
    // A base URL with a trailing slash gives a path such as //console.
    if (path.startsWith("//")) {
      path = path.substring(1);
    }
    if (!HealthHandler.isHealthCheck(path)) {
      for (Mount mount : mounts) {
        if (mount.containsPath(path)) {
          mount.getOrLoad().router().handle(request);
          return;
        }
      }
    }
    healthHandler.handle(request);
  }

  private <H> Router createRouter(RouteGroup<H> group) {
    Router router = Router.router(vertx);
    for (Route<H> route : group.getRoutes()) {
      var matcher = router.route(route.getMethod(), route.getPath());
      group.configureMatcher(matcher);
      matcher.handler(context ->
          dispatchRequest(
              group,
              context,
              () -> {
                addressResolver.resolveAddress(context);
                return group.handleRequest(context, route);
              }));
    }
    for (HttpStatusException error : ROUTING_ERRORS) {
      router.errorHandler(
          error.getStatus(),
          context ->
              dispatchRequest(
                  group,
                  context,
                  () ->
                      error.getType() == ErrorType.MALFORMED
                          ? Future.failedFuture(error)
                          : group.handleUnknownRoute(context, error)));
    }
    return router;
  }

  private static void dispatchRequest(
      RouteGroup<?> group, RoutingContext context, Supplier<Future<Response>> handler) {
    try {
      handler
          .get()
          .onComplete((response, failure) -> {
            if (failure == null) {
              sendResponse(group, context, response);
            } else {
              sendError(group, context, failure);
            }
          });
    } catch (RuntimeException exception) {
      sendError(group, context, exception);
    }
  }

  private static void sendError(RouteGroup<?> group, RoutingContext context, Throwable failure) {
    HttpStatusException error = HttpStatusException.from(failure, context.request().path());
    sendResponse(group, context, group.renderError(context, error));
  }

  private static void sendResponse(RouteGroup<?> group, RoutingContext context, Response response) {
    BodyReader.discardUnreadBody(context.request());
    group.addHeaders(context.response());
    response.sendTo(context.response());
  }

  private record LoadedGroup(RouteGroup<?> group, Router router) {}

  private final class Mount {
    private final String pathPrefix;
    private final Supplier<RouteGroup<?>> groupFactory;
    private volatile @Nullable LoadedGroup loadedGroup;

    Mount(String pathPrefix, Supplier<RouteGroup<?>> groupFactory) {
      this.pathPrefix = pathPrefix;
      this.groupFactory = groupFactory;
    }

    boolean containsPath(String path) {
      int length = pathPrefix.length();
      return path.startsWith(pathPrefix)
          && (length == 0 || path.length() == length || path.charAt(length) == '/');
    }

    LoadedGroup getOrLoad() {
      LoadedGroup group = loadedGroup;
      return group != null ? group : load();
    }

    private synchronized LoadedGroup load() {
      if (loadedGroup == null) {
        RouteGroup<?> group = groupFactory.get();
        loadedGroup = new LoadedGroup(group, createRouter(group));
      }
      return loadedGroup;
    }
  }
}
