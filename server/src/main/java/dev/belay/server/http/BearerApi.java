package dev.belay.server.http;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;

/**
 * A route group whose clients send a bearer token. It authorizes a request before reading its body.
 */
public abstract class BearerApi implements RouteGroup<ApiHandler> {
  protected final BlockingExecutor executor;
  private final Authenticator authenticator;
  private final ReadAuditor readAuditor;
  private final BodyReader bodyReader;
  private final Permission unknownRoutePermission;

  /**
   * Creates the route group.
   *
   * @param unknownRoutePermission the permission that a principal needs to get 404 or 405 for an
   *     unknown route. Other principals get 401 or 403.
   */
  protected BearerApi(
      Authenticator authenticator,
      ReadAuditor readAuditor,
      BodyReader bodyReader,
      BlockingExecutor executor,
      Permission unknownRoutePermission) {
    this.authenticator = authenticator;
    this.readAuditor = readAuditor;
    this.bodyReader = bodyReader;
    this.executor = executor;
    this.unknownRoutePermission = unknownRoutePermission;
  }

  protected abstract int getMaxBodyBytes(ApiHandler handler);

  /** Returns the status and the body for {@code error}. */
  protected abstract Response formatError(HttpServerRequest request, HttpStatusException error);

  @Override
  public final Future<Response> handleRequest(RoutingContext context, Route<ApiHandler> route) {
    return authenticate(context.request())
        .compose(principal -> authorizeAndCallHandler(context, route, principal));
  }

  @Override
  public Future<Response> handleUnknownRoute(RoutingContext context, HttpStatusException error) {
    return authenticate(context.request())
        .compose(principal -> {
          principal.requirePermission(unknownRoutePermission);
          return Future.failedFuture(error);
        });
  }

  @Override
  public final Response renderError(RoutingContext context, HttpStatusException error) {
    Response response = formatError(context.request(), error);
    return switch (error.getStatus()) {
      case 401 -> response.withHeader("WWW-Authenticate", "Bearer");
      case 429, 503 -> response.withHeader("Retry-After", "1");
      default -> response;
    };
  }

  /** Pauses {@code request} unless the result is known at once. */
  protected Future<Principal> authenticate(HttpServerRequest request) {
    CompletableFuture<Principal> lookup =
        authenticator.authenticateTokenAsync(Authenticator.getBearerToken(request));
    if (lookup.state() != CompletableFuture.State.SUCCESS) {
      request.pause();
      return Future.fromCompletionStage(lookup, Vertx.currentContext());
    }
    return Future.succeededFuture(lookup.resultNow());
  }

  /** Throws if the path names something that must not exist for {@code principal}. */
  protected void checkPath(RoutingContext context, Principal principal) {}

  private Future<Response> authorizeAndCallHandler(
      RoutingContext context, Route<ApiHandler> route, Principal principal) {
    HttpServerRequest request = context.request();
    checkPath(context, principal);
    ApiHandler handler = route.authorize(principal);
    ReadAuditor.authorizeBodySearch(request, principal);
    return bodyReader
        .readBody(
            request,
            getMaxBodyBytes(handler),
            (body, reservation) ->
                principal
                    .toActor(context)
                    .call(() ->
                        handler.handle(new ApiRequest(context, principal, body, reservation))))
        .compose(response ->
            readAuditor
                .recordRequest(context, route, principal)
                .map(recording ->
                    Future.fromCompletionStage(recording, Vertx.currentContext()).map(response))
                .orElseGet(() -> Future.succeededFuture(response)));
  }
}
