package dev.belay.server.http;

import io.vertx.core.Future;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/**
 * Routes that share a kind of credentials and a wire format: an API or a web application.
 *
 * @param <H> the type of the routes' handlers
 */
public interface RouteGroup<H> {
  /** Returns the routes. A request matches the first route with its method and path. */
  List<Route<H>> getRoutes();

  /** Authenticates the request and runs the handler of {@code route}. Must not block. */
  Future<Response> handleRequest(RoutingContext context, Route<H> route);

  /**
   * Handles a request that matches no route, by failing with {@code error} or with one that reveals
   * less.
   */
  default Future<Response> handleUnknownRoute(RoutingContext context, HttpStatusException error) {
    return Future.failedFuture(error);
  }

  /** Returns the response for {@code error} in this group's wire format. */
  Response renderError(RoutingContext context, HttpStatusException error);

  /** Adds the headers that all of this group's responses have. */
  void addHeaders(HttpServerResponse response);

  /**
   * Customizes the Vert.x route {@code matcher}, for example to match additional methods. It is
   * called once for each route of this group.
   */
  default void configureMatcher(io.vertx.ext.web.Route matcher) {}
}
