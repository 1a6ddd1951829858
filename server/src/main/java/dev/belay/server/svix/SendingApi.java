package dev.belay.server.svix;

import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.internal.tenant.TenantTokens;
import dev.belay.model.OperationException;
import dev.belay.model.sending.PortalAccess;
import dev.belay.server.http.ApiHandler;
import dev.belay.server.http.Authenticator;
import dev.belay.server.http.BearerApi;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.BodyReader;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Principal;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.http.Response;
import dev.belay.server.http.Route;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** Authenticates the requests of the Svix-compatible sending API, on one listener. */
public final class SendingApi extends BearerApi {
  public static final String BASE_PATH = "/api/v1";

  private static final int MAX_CONCURRENCY = 8;

  /** Anyone can make the public listener look up a token. */
  private static final int MAX_PENDING_PUBLIC_REQUESTS = 1000;

  private static final CharSequence NO_STORE = HttpHeaders.createOptimized("no-store");

  public enum Listener {
    ADMIN,
    /** Accepts only tenants' tokens, also from the pages of other origins. */
    PUBLIC
  }

  private final DefaultSendingService sending;
  private final SendingRoutes routes;
  private final Listener listener;

  public SendingApi(
      Authenticator authenticator,
      ReadAuditor readAuditor,
      MemoryBudget memoryBudget,
      DefaultSendingService sending,
      Listener listener) {
    super(
        authenticator,
        readAuditor,
        new BodyReader(memoryBudget, 0),
        new BlockingExecutor(
            "sending",
            MAX_CONCURRENCY,
            listener == Listener.PUBLIC ? MAX_PENDING_PUBLIC_REQUESTS : Integer.MAX_VALUE),
        Permission.AUTHENTICATED);
    this.sending = sending;
    this.routes = new SendingRoutes(sending, executor);
    this.listener = listener;
  }

  @Override
  public List<Route<ApiHandler>> getRoutes() {
    return routes.listRoutes();
  }

  @Override
  public void configureMatcher(io.vertx.ext.web.Route matcher) {
    // Normalization would turn DELETE /app/a/endpoint/.. into DELETE /app/a.
    matcher.useNormalizedPath(false);
    if (matcher.methods().contains(HttpMethod.GET)) {
      matcher.method(HttpMethod.HEAD);
    }
  }

  /** Any origin may call the public listener, because the API reads no cookie. */
  @Override
  public void addHeaders(HttpServerResponse response) {
    response.putHeader(HttpHeaders.CACHE_CONTROL, NO_STORE);
    if (listener == Listener.PUBLIC) {
      response.putHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, "*");
    }
  }

  @Override
  public Future<Response> handleUnknownRoute(RoutingContext context, HttpStatusException error) {
    return listener == Listener.PUBLIC && context.request().method().equals(HttpMethod.OPTIONS)
        ? Future.succeededFuture(
            SendingResponse.NO_CONTENT
                .withHeader("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
                .withHeader("Access-Control-Allow-Headers", "Authorization, *")
                .withHeader("Access-Control-Max-Age", "7200"))
        : super.handleUnknownRoute(context, error);
  }

  @Override
  protected Future<Principal> authenticate(HttpServerRequest request) {
    Future<Principal> operator =
        listener == Listener.ADMIN
            ? super.authenticate(request)
            : Future.succeededFuture(Principal.ANONYMOUS);
    String token =
        operator.succeeded() && operator.result().equals(Principal.ANONYMOUS)
            ? Authenticator.getBearerToken(request)
            : "";
    if (!TenantTokens.hasTokenPrefix(token)) {
      return operator;
    }
    request.pause();
    return executor.submit(() ->
        sending.findTenantAccess(token).map(Principal::ofTenantAccess).orElse(Principal.ANONYMOUS));
  }

  /** For a tenant's token, no other tenant exists, whatever the token may do. */
  @Override
  protected void checkPath(RoutingContext context, Principal principal) {
    PortalAccess access = principal.tenantAccess();
    String reference = access == null ? null : context.pathParam("app");
    if (access != null
        && reference != null
        && !reference.equals(access.tenant().id())
        && !reference.equals(access.tenant().settings().uid())) {
      throw OperationException.notFound("application", reference);
    }
  }

  @Override
  protected int getMaxBodyBytes(ApiHandler handler) {
    return routes.getMaxBodyBytes(handler);
  }

  @Override
  protected Response formatError(HttpServerRequest request, HttpStatusException error) {
    return ErrorRenderer.render(
        request,
        listener == Listener.PUBLIC && error.getType() == ErrorType.UNAUTHENTICATED
            ? new HttpStatusException(
                ErrorType.UNAUTHENTICATED,
                "The token is missing, wrong, expired or revoked. This listener accepts only portal tokens, integration keys and polling tokens.")
            : error);
  }
}
