package dev.belay.server.svix;

import static dev.belay.server.http.Permission.AUTHENTICATED;
import static dev.belay.server.http.Permission.CREATE_PORTAL_LINKS;
import static dev.belay.server.http.Permission.ERASE;
import static dev.belay.server.http.Permission.MANAGE_TENANTS;
import static dev.belay.server.http.Permission.OPERATE;
import static dev.belay.server.http.Permission.PORTAL_CREATE_ATTEMPTS;
import static dev.belay.server.http.Permission.PORTAL_LOG_OUT;
import static dev.belay.server.http.Permission.PORTAL_MANAGE_ENDPOINT;
import static dev.belay.server.http.Permission.PORTAL_MANAGE_SECRET;
import static dev.belay.server.http.Permission.PORTAL_MANAGE_TRANSFORMATIONS;
import static dev.belay.server.http.Permission.PORTAL_POLL;
import static dev.belay.server.http.Permission.PORTAL_VIEW;
import static dev.belay.server.http.Permission.PORTAL_VIEW_SECRET;
import static dev.belay.server.http.Permission.PUBLIC;
import static dev.belay.server.http.Permission.PUBLISH;
import static dev.belay.server.http.Permission.READ;
import static dev.belay.server.http.Permission.READ_SECRETS;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.PATCH;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.server.http.ApiHandler;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.Permission;
import dev.belay.server.http.Response;
import dev.belay.server.http.Route;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** The route table of the sending API. A tenant's token may use only the routes that allow it. */
final class SendingRoutes {
  private static final String APP = "/app/:app";
  private static final String ENDPOINT = APP + "/endpoint/:ep";
  private static final String MESSAGE = APP + "/msg/:msg";
  private static final String INTEGRATION = APP + "/integration/:integ";
  private static final String EVENT_TYPE = "/event-type/:name";
  private static final String OPERATIONAL_ENDPOINTS = "/operational-webhook/endpoint";
  private static final String OPERATIONAL_ENDPOINT = OPERATIONAL_ENDPOINTS + "/:ep";

  private static final int MAX_BODY_BYTES = 256 << 10;
  private static final int MAX_TRANSFORMATION_BODY_BYTES = 1 << 20;
  private static final int MAX_OPENAPI_BODY_BYTES = 4 << 20;

  /** A handler that blocks, and its limit on the request's body. */
  private record BlockingHandler(
      SendingRoutes routes,
      IntSupplier bodyLimit,
      Function<SendingRequest, SendingResponse> handler)
      implements ApiHandler {
    @Override
    public Future<Response> handle(ApiRequest request) {
      return routes.executor.submit(
          () -> handler.apply(new SendingRequest(routes.sending, request)));
    }
  }

  private final DefaultSendingService sending;
  private final BlockingExecutor executor;
  private final PublishHandler publishHandler;

  SendingRoutes(DefaultSendingService sending, BlockingExecutor executor) {
    this.sending = sending;
    this.executor = executor;
    this.publishHandler = new PublishHandler(sending, executor);
  }

  int getMaxBodyBytes(ApiHandler handler) {
    return handler instanceof BlockingHandler blockingHandler
        ? blockingHandler.bodyLimit().getAsInt()
        : publishHandler.getMaxBodyBytes();
  }

  /** Routes are matched in order, so the publish route, which is the hot path, is first. */
  List<Route<ApiHandler>> listRoutes() {
    return Stream.of(
            listMessageRoutes(),
            listApplicationRoutes(),
            listEndpointRoutes(),
            listOptionRoutes(),
            listPollingRoutes(),
            listEventTypeRoutes(),
            listOperationalRoutes(),
            listTokenRoutes())
        .flatMap(List::stream)
        .toList();
  }

  private List<Route<ApiHandler>> listMessageRoutes() {
    return List.of(
        new Route<>(POST, SendingApi.BASE_PATH + APP + "/msg", PUBLISH, publishHandler),
        createPost(
            "/msg/broadcast",
            PUBLISH,
            publishHandler::getMaxBodyBytes,
            TaskHandlers::broadcastMessage),
        createContentRoute(APP + "/msg", MessageHandlers::listMessages),
        createPost(APP + "/msg/bulk-expunge", ERASE, MessageHandlers::eraseContents),
        createContentRoute(MESSAGE, MessageHandlers::getMessage),
        createRoute(DELETE, MESSAGE + "/content", ERASE, MessageHandlers::eraseContent),
        createViewRoute(MESSAGE + "/endpoint", MessageHandlers::listMessageEndpoints),
        createPost(MESSAGE + "/endpoint/:ep/resend", OPERATE, MessageHandlers::resendMessage)
            .allowTenants(PORTAL_CREATE_ATTEMPTS),
        createContentRoute(MESSAGE + "/attempt/:attempt", AttemptHandlers::getAttempt),
        createRoute(
            DELETE,
            MESSAGE + "/attempt/:attempt/content",
            ERASE,
            AttemptHandlers::eraseResponseBody),
        createContentRoute(APP + "/attempt/msg/:msg", AttemptHandlers::listAttemptsByMessage),
        createContentRoute(APP + "/attempt/endpoint/:ep", AttemptHandlers::listAttemptsByEndpoint),
        createContentRoute(ENDPOINT + "/msg", MessageHandlers::listEndpointMessages),
        createViewRoute(ENDPOINT + "/stats", MessageHandlers::getEndpointStats),
        createPost(ENDPOINT + "/send-example", OPERATE, MessageHandlers::sendExample)
            .allowTenants(PORTAL_CREATE_ATTEMPTS),
        createPost(ENDPOINT + "/recover", OPERATE, TaskHandlers::recoverMessages)
            .allowTenants(PORTAL_CREATE_ATTEMPTS),
        createPost(ENDPOINT + "/replay-missing", OPERATE, TaskHandlers::replayMissingMessages)
            .allowTenants(PORTAL_CREATE_ATTEMPTS),
        createPost(ENDPOINT + "/bulk-replay", OPERATE, TaskHandlers::replayMessages)
            .allowTenants(PORTAL_CREATE_ATTEMPTS),
        createRoute(GET, "/background-task", READ, TaskHandlers::listTasks),
        createViewRoute("/background-task/:task", TaskHandlers::getTask));
  }

  private List<Route<ApiHandler>> listApplicationRoutes() {
    return List.of(
        createPost("/app", MANAGE_TENANTS, ApplicationHandlers::createApplication),
        createRoute(GET, "/app", READ, ApplicationHandlers::listApplications),
        createViewRoute(APP, ApplicationHandlers::getApplication),
        createRoute(PUT, APP, MANAGE_TENANTS, ApplicationHandlers::putApplication),
        createRoute(PATCH, APP, MANAGE_TENANTS, ApplicationHandlers::patchApplication),
        createRoute(DELETE, APP, MANAGE_TENANTS, ApplicationHandlers::deleteApplication),
        createPost(APP + "/integration", MANAGE_TENANTS, IntegrationHandlers::createIntegration),
        createRoute(GET, APP + "/integration", READ, IntegrationHandlers::listIntegrations),
        createRoute(GET, INTEGRATION, READ, IntegrationHandlers::getIntegration),
        createRoute(PUT, INTEGRATION, MANAGE_TENANTS, IntegrationHandlers::updateIntegration),
        createRoute(DELETE, INTEGRATION, MANAGE_TENANTS, IntegrationHandlers::deleteIntegration),
        createPost(INTEGRATION + "/key/rotate", MANAGE_TENANTS, IntegrationHandlers::rotateKey));
  }

  private List<Route<ApiHandler>> listEndpointRoutes() {
    return List.of(
        createPost(APP + "/endpoint", MANAGE_TENANTS, EndpointHandlers::createEndpoint)
            .allowTenants(PORTAL_MANAGE_ENDPOINT),
        createViewRoute(APP + "/endpoint", EndpointHandlers::listEndpoints),
        createViewRoute(ENDPOINT, EndpointHandlers::getEndpoint),
        createEditRoute(PUT, ENDPOINT, EndpointHandlers::putEndpoint),
        createEditRoute(PATCH, ENDPOINT, EndpointHandlers::patchEndpoint),
        createEditRoute(DELETE, ENDPOINT, EndpointHandlers::deleteEndpoint),
        createSecretRoute(ENDPOINT + "/secret", EndpointHandlers::getSecret),
        createPost(ENDPOINT + "/secret/rotate", MANAGE_TENANTS, EndpointHandlers::rotateSecret)
            .allowTenants(PORTAL_MANAGE_SECRET),
        createSecretRoute(ENDPOINT + "/headers", EndpointHandlers::getHeaders),
        createEditRoute(PUT, ENDPOINT + "/headers", EndpointHandlers::putHeaders),
        createEditRoute(PATCH, ENDPOINT + "/headers", EndpointHandlers::patchHeaders));
  }

  private List<Route<ApiHandler>> listOptionRoutes() {
    String transformation = ENDPOINT + "/transformation";
    return List.of(
        createRoute(GET, transformation, READ_SECRETS, TransformationHandlers::getTransformation)
            .allowTenants(PORTAL_MANAGE_TRANSFORMATIONS),
        createRoute(
                PATCH,
                transformation,
                MANAGE_TENANTS,
                () -> MAX_TRANSFORMATION_BODY_BYTES,
                TransformationHandlers::patchTransformation)
            .allowTenants(PORTAL_MANAGE_TRANSFORMATIONS),
        createRoute(
                POST,
                transformation + "/simulate",
                MANAGE_TENANTS,
                publishHandler::getMaxBodyBytes,
                TransformationHandlers::simulateTransformation)
            .allowTenants(PORTAL_MANAGE_TRANSFORMATIONS),
        createSecretRoute(ENDPOINT + "/oauth", ConnectionHandlers::getOAuth),
        createEditRoute(PUT, ENDPOINT + "/oauth", ConnectionHandlers::putOAuth),
        createEditRoute(DELETE, ENDPOINT + "/oauth", ConnectionHandlers::deleteOAuth),
        createViewRoute(ENDPOINT + "/mtls", ConnectionHandlers::getMtls),
        createEditRoute(PUT, ENDPOINT + "/mtls", ConnectionHandlers::putMtls),
        createEditRoute(DELETE, ENDPOINT + "/mtls", ConnectionHandlers::deleteMtls),
        createSecretRoute(ENDPOINT + "/oauth-config", ConnectionHandlers::getOAuth),
        createViewRoute(ENDPOINT + "/mtls-config", ConnectionHandlers::getMtls),
        createViewRoute(ENDPOINT + "/ca", ConnectionHandlers::getCertificateAuthority),
        createEditRoute(PUT, ENDPOINT + "/ca", ConnectionHandlers::putCertificateAuthority));
  }

  private List<Route<ApiHandler>> listPollingRoutes() {
    String token = "/auth/app/:app/poller/:ep/token";
    return List.of(
        createPollRoute(GET, "/poller/:ep", PollingHandlers::readMessages),
        createPollRoute(GET, "/poller/:ep/consumer/:consumer", PollingHandlers::readAsConsumer),
        createPollRoute(POST, "/poller/:ep/consumer/:consumer/seek", PollingHandlers::seekConsumer),
        createPollRoute(
            GET, "/polling-endpoint/:ep/consumer/:consumer", PollingHandlers::leaseMessages),
        createPollRoute(
            POST, "/polling-endpoint/:ep/consumer/:consumer/commit", PollingHandlers::commitOffset),
        createSecretRoute(token, PollingHandlers::getToken),
        createPost(token + "/rotate", MANAGE_TENANTS, PollingHandlers::rotateToken)
            .allowTenants(PORTAL_MANAGE_SECRET));
  }

  private List<Route<ApiHandler>> listEventTypeRoutes() {
    return List.of(
        createPost("/event-type", MANAGE_TENANTS, EventTypeHandlers::createEventType),
        createPost(
            "/event-type/import/openapi",
            MANAGE_TENANTS,
            () -> MAX_OPENAPI_BODY_BYTES,
            EventTypeHandlers::importOpenApi),
        createViewRoute("/event-type", EventTypeHandlers::listEventTypes),
        createViewRoute(EVENT_TYPE, EventTypeHandlers::getEventType),
        createRoute(PUT, EVENT_TYPE, MANAGE_TENANTS, EventTypeHandlers::putEventType),
        createRoute(PATCH, EVENT_TYPE, MANAGE_TENANTS, EventTypeHandlers::patchEventType),
        createRoute(DELETE, EVENT_TYPE, MANAGE_TENANTS, EventTypeHandlers::deleteEventType));
  }

  /** These have the handlers of a tenant's endpoints, and no tenant in their path. */
  private List<Route<ApiHandler>> listOperationalRoutes() {
    return List.of(
        createPost(OPERATIONAL_ENDPOINTS, MANAGE_TENANTS, EndpointHandlers::createEndpoint),
        createRoute(GET, OPERATIONAL_ENDPOINTS, READ, EndpointHandlers::listEndpoints),
        createRoute(GET, OPERATIONAL_ENDPOINT, READ, EndpointHandlers::getEndpoint),
        createRoute(PUT, OPERATIONAL_ENDPOINT, MANAGE_TENANTS, EndpointHandlers::putEndpoint),
        createRoute(DELETE, OPERATIONAL_ENDPOINT, MANAGE_TENANTS, EndpointHandlers::deleteEndpoint),
        createRoute(
            GET, OPERATIONAL_ENDPOINT + "/secret", READ_SECRETS, EndpointHandlers::getSecret),
        createPost(
            OPERATIONAL_ENDPOINT + "/secret/rotate",
            MANAGE_TENANTS,
            EndpointHandlers::rotateOperationalSecret),
        createRoute(
            GET, OPERATIONAL_ENDPOINT + "/headers", READ_SECRETS, EndpointHandlers::getHeaders),
        createRoute(
            PUT, OPERATIONAL_ENDPOINT + "/headers", MANAGE_TENANTS, EndpointHandlers::putHeaders));
  }

  private List<Route<ApiHandler>> listTokenRoutes() {
    return List.of(
        createLinkRoute("/auth/app-portal-access/:app"),
        createLinkRoute("/auth/dashboard-access/:app"),
        createPost("/auth/app/:app/expire-all", CREATE_PORTAL_LINKS, PortalHandlers::expireTokens),
        createRoute(POST, "/auth/logout", PORTAL_LOG_OUT, PortalHandlers::logOut),
        createRoute(GET, "/health", AUTHENTICATED, _ -> SendingResponse.NO_CONTENT),
        createRoute(GET, "/health/ping", PUBLIC, _ -> SendingResponse.NO_CONTENT));
  }

  private Route<ApiHandler> createRoute(
      HttpMethod method,
      String path,
      Permission permission,
      Function<SendingRequest, SendingResponse> handler) {
    return createRoute(method, path, permission, () -> MAX_BODY_BYTES, handler);
  }

  private Route<ApiHandler> createRoute(
      HttpMethod method,
      String path,
      Permission permission,
      IntSupplier bodyLimit,
      Function<SendingRequest, SendingResponse> handler) {
    return new Route<>(
        method,
        SendingApi.BASE_PATH + path,
        permission,
        new BlockingHandler(this, bodyLimit, handler));
  }

  private Route<ApiHandler> createViewRoute(
      String path, Function<SendingRequest, SendingResponse> handler) {
    return createRoute(GET, path, READ, handler).allowTenants(PORTAL_VIEW);
  }

  /**
   * Returns a GET route whose payloads and responses {@link ResponseSchemas} hides from a viewer.
   */
  private Route<ApiHandler> createContentRoute(
      String path, Function<SendingRequest, SendingResponse> handler) {
    return createViewRoute(
            path,
            request -> {
              request.replaceEventIdInAuditEntry();
              return handler.apply(request);
            })
        .withAuditedRead(AuditAction.BODY_READ);
  }

  private Route<ApiHandler> createSecretRoute(
      String path, Function<SendingRequest, SendingResponse> handler) {
    return createRoute(GET, path, READ_SECRETS, handler).allowTenants(PORTAL_VIEW_SECRET);
  }

  private Route<ApiHandler> createEditRoute(
      HttpMethod method, String path, Function<SendingRequest, SendingResponse> handler) {
    return createRoute(method, path, MANAGE_TENANTS, handler).allowTenants(PORTAL_MANAGE_ENDPOINT);
  }

  /** A poll with the endpoint's own token is a delivery, so only the others' are audited. */
  private Route<ApiHandler> createPollRoute(
      HttpMethod method, String pathInApp, Function<SendingRequest, SendingResponse> handler) {
    Route<ApiHandler> route =
        createRoute(method, APP + pathInApp, MANAGE_TENANTS, handler).allowTenants(PORTAL_POLL);
    return method.equals(GET) ? route.withAuditedRead(AuditAction.BODY_READ) : route;
  }

  private Route<ApiHandler> createLinkRoute(String path) {
    return createRoute(
        POST,
        path,
        CREATE_PORTAL_LINKS,
        new IdempotentHandler(
                path, PortalHandlers::getOrCreateTenant, PortalHandlers::createPortalLink)
            ::handle);
  }

  private Route<ApiHandler> createPost(
      String path, Permission permission, Function<SendingRequest, SendingResponse> handler) {
    return createPost(path, permission, () -> MAX_BODY_BYTES, handler);
  }

  /** Returns a POST route that runs {@code handler} at most once per idempotency key. */
  private Route<ApiHandler> createPost(
      String path,
      Permission permission,
      IntSupplier bodyLimit,
      Function<SendingRequest, SendingResponse> handler) {
    return createRoute(
        POST,
        path,
        permission,
        bodyLimit,
        new IdempotentHandler(path, SendingRequest::loadTenant, handler)::handle);
  }
}
