package dev.belay.server.admin;

import static dev.belay.server.http.Permission.BACKUP;
import static dev.belay.server.http.Permission.MANAGE_DEFINITIONS;
import static dev.belay.server.http.Permission.MANAGE_KEYS;
import static dev.belay.server.http.Permission.OPERATE;
import static dev.belay.server.http.Permission.PUBLIC;
import static dev.belay.server.http.Permission.READ;
import static dev.belay.server.http.Permission.READ_METRICS;
import static dev.belay.server.http.Permission.READ_PAYLOADS;
import static dev.belay.server.http.Permission.REPORT_OUTCOMES;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import dev.belay.config.ConfigException;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.definition.DefinitionEditor;
import dev.belay.internal.definition.Precondition;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.redaction.ListReadAuditor;
import dev.belay.internal.redaction.RedactingOperations;
import dev.belay.internal.runtime.Engine;
import dev.belay.operations.Operations;
import dev.belay.server.http.AdminJsonMapper;
import dev.belay.server.http.ApiHandler;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.Authenticator;
import dev.belay.server.http.BearerApi;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.BodyReader;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Permission;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.http.Response;
import dev.belay.server.http.Route;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The routes of the admin API under {@code /admin/v1}, plus {@code /metrics}, {@code /openapi.json}
 * and {@code /}.
 */
public final class AdminApi extends BearerApi {
  private static final String BASE_PATH = "/admin/v1";
  private static final int MAX_CONCURRENCY = 4;
  private static final int MAX_PENDING_PREVIEWS = 16;

  /** A handler whose body has another limit than {@link JsonBody#MAX_BYTES}. */
  private record SizedHandler(int maxBodyBytes, ApiHandler delegate) implements ApiHandler {
    @Override
    public Future<Response> handle(ApiRequest request) {
      return delegate.handle(request);
    }
  }

  private final Engine engine;
  private final QueryHandlers queries;
  private final CommandHandlers commands;
  private final MonitoringHandlers monitoring;
  private final BackupHandler backup;

  public AdminApi(
      Authenticator authenticator,
      Engine engine,
      MonitoringHandlers monitoring,
      DatabaseLocation database) {
    // Every body but a large preview's fits in the unbudgeted size, so operators can send requests
    // even when ingestion has exhausted the memory budget.
    super(
        authenticator,
        new ReadAuditor(engine.getAuditLog()),
        new BodyReader(engine.getIngress().getMemoryBudget(), DefinitionEditor.MAX_SETTINGS_BYTES),
        new BlockingExecutor("admin", MAX_CONCURRENCY),
        READ);
    Operations operations =
        new RedactingOperations(
            engine.getOperations(),
            new StoredCredentialRedactor(engine.getDefinitions()::findSource),
            new ListReadAuditor(engine.getAuditLog(), engine.getStore().getContext().clock()));
    this.engine = engine;
    this.queries = new QueryHandlers(operations);
    this.commands = new CommandHandlers(operations, engine.getAuditLog());
    this.monitoring = monitoring;
    this.backup = new BackupHandler(operations, executor, database);
  }

  @Override
  public List<Route<ApiHandler>> getRoutes() {
    return Stream.of(
            createOperationRoutes(),
            createAccessRoutes(),
            createPullRoutes(),
            createDefinitionRoutes(DefinitionKind.SOURCE),
            createDefinitionRoutes(DefinitionKind.DESTINATION),
            List.of(createPreviewRoute()))
        .flatMap(List::stream)
        .toList();
  }

  private List<Route<ApiHandler>> createOperationRoutes() {
    return List.of(
        createGetRoute("/status", READ, _ -> queries.operations().getStatus()),
        createGetRoute("/events", READ, queries::searchEvents),
        createGetRoute("/events/:id", READ, queries::getEventDetails)
            .withAuditedRead(AuditAction.BODY_READ),
        createGetRoute("/events/:id/body", READ_PAYLOADS, queries::downloadEventBody),
        createGetRoute("/deliveries", READ, queries::searchDeliveries),
        createPostRoute("/deliveries/:id/outcome", REPORT_OUTCOMES, commands::reportOutcome),
        createGetRoute("/missing-outcomes", READ, monitoring::listMissingOutcomes),
        createGetRoute("/dead-letter-causes", READ, queries::listDeadLetterGroups),
        createGetRoute("/rejections", READ, queries::listRejections),
        createPostRoute("/replays", OPERATE, commands::startReplay),
        createPostRoute("/discards", OPERATE, commands::startDiscard),
        createPostRoute("/erasures", Permission.ERASE, commands::startErasure),
        createPostRoute("/sources/:name/reconcile", OPERATE, commands::startReconciliation),
        createGetRoute("/actions", READ, queries::listActions),
        createGetRoute("/actions/:id", READ, queries::getAction),
        createPostRoute("/actions/:id/cancel", OPERATE, commands::cancelAction),
        createGetRoute("/destinations/:name/held-keys", READ, queries::listHeldKeys),
        createPostRoute("/destinations/:name/pause", OPERATE, commands::pauseDestination),
        createPostRoute("/destinations/:name/resume", OPERATE, commands::resumeDestination),
        createPostRoute("/destinations/:name/retry", OPERATE, commands::retryDestination),
        createGetRoute(
            "/export",
            Permission.EXPORT,
            request ->
                ExportResponse.open(engine.getOnDemandServices().getExportService(), request)),
        createPostRoute(
            "/master-key/rotation",
            Permission.MANAGE_KEYS,
            request -> new MasterKeyHandlers(engine.getMasterKeyRotator()).startRotation(request)),
        createGetRoute(
            "/master-key/rotation",
            Permission.MANAGE_KEYS,
            _ -> new MasterKeyHandlers(engine.getMasterKeyRotator()).getRotation()),
        createGetRoute("/backup/master-key", BACKUP, _ -> backup.readGeneratedMasterKey()),
        new Route<>(GET, BASE_PATH + "/backup", BACKUP, backup),
        new Route<>(
            POST,
            BASE_PATH + "/sources/:name/listen",
            READ_PAYLOADS,
            request ->
                new ListenHandler(engine.getOnDemandServices().getListenService())
                    .handleRequest(request)),
        // /alerts and /monitoring run on the event loop, so they respond even when a database
        // outage blocks all executor threads.
        new Route<>(
            GET, BASE_PATH + "/alerts", READ, createEventLoopHandler(monitoring::listAlerts)),
        new Route<>(
            GET, BASE_PATH + "/monitoring", READ, createEventLoopHandler(monitoring::getStatus)),
        new Route<>(GET, "/metrics", READ_METRICS, _ -> monitoring.scrapeMetrics()),
        new Route<>(
            GET, "/openapi.json", READ, createBlockingHandler(_ -> OpenApiDocument.loadDocument())),
        new Route<>(GET, "/", PUBLIC, createEventLoopHandler(AdminApi::redirectBrowserToConsole)));
  }

  private List<Route<ApiHandler>> createDefinitionRoutes(DefinitionKind kind) {
    var json = new DefinitionJson(engine.getDefinitions(), engine.getSending()::getPublicBaseUrl);
    var handlers = new DefinitionHandlers(kind, engine.getDefinitions(), json);
    String listPath = "/" + kind.getSectionName();
    String itemPath = listPath + "/:name";
    ApiHandler putHandler =
        new SizedHandler(
            DefinitionEditor.MAX_SETTINGS_BYTES, createBlockingHandler(handlers::putDefinition));
    ApiHandler deleteHandler = createBlockingHandler(handlers::deleteDefinition);
    return List.of(
        createGetRoute(listPath, READ, handlers::listDefinitions),
        createGetRoute(itemPath, READ, handlers::getDefinition),
        new Route<>(PUT, BASE_PATH + itemPath, MANAGE_DEFINITIONS, putHandler),
        new Route<>(DELETE, BASE_PATH + itemPath, MANAGE_DEFINITIONS, deleteHandler));
  }

  private List<Route<ApiHandler>> createAccessRoutes() {
    var handlers = new AccessHandlers(engine.getApiKeys(), engine.getAuditLog());
    return List.of(
        createPostRoute("/api-keys", MANAGE_KEYS, handlers::createKey),
        createGetRoute("/api-keys", MANAGE_KEYS, handlers::listKeys),
        new Route<>(
            DELETE,
            BASE_PATH + "/api-keys/:id",
            MANAGE_KEYS,
            createBlockingHandler(handlers::revokeKey)),
        createGetRoute("/audit-log", Permission.READ_AUDIT_LOG, handlers::searchAuditLog));
  }

  private List<Route<ApiHandler>> createPullRoutes() {
    var handlers = new PullHandlers(engine);
    return List.of(
        createPullRoute("pull", handlers::pullMessages),
        createPullRoute("ack", handlers::acknowledgeMessages),
        createPullRoute("nack", handlers::rejectMessages));
  }

  private static Route<ApiHandler> createPullRoute(String lastSegment, ApiHandler handler) {
    return new Route<>(
        POST,
        BASE_PATH + "/destinations/:name/" + lastSegment,
        Permission.PULL,
        new SizedHandler(
            PullHandlers.MAX_BODY_BYTES,
            request -> {
              request.principal().requirePullDestination(request.getPathParameter("name"));
              return handler.handle(request);
            }));
  }

  /** Previews have their own executor, so that a slow script delays no other request. */
  private Route<ApiHandler> createPreviewRoute() {
    var previewExecutor = new BlockingExecutor("preview", 1, MAX_PENDING_PREVIEWS);
    var handler = new PreviewHandler(engine);
    return new Route<>(
        POST,
        BASE_PATH + "/destinations/:name/preview",
        READ_PAYLOADS,
        new SizedHandler(
            PreviewHandler.MAX_BODY_BYTES,
            request -> previewExecutor.submit(() -> callHandler(handler::previewEvent, request))));
  }

  @Override
  public void addHeaders(HttpServerResponse response) {
    response
        .putHeader("Cache-Control", "no-store")
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Content-Security-Policy", "sandbox; default-src 'none'");
  }

  @Override
  protected int getMaxBodyBytes(ApiHandler handler) {
    return handler instanceof SizedHandler sized ? sized.maxBodyBytes() : JsonBody.MAX_BYTES;
  }

  @Override
  protected Response formatError(HttpServerRequest request, HttpStatusException error) {
    return AdminJsonMapper.toErrorResponse(
        error.getStatus(),
        switch (error.getType()) {
          case UNAUTHENTICATED ->
              error.getMessage()
                  + " Without admin.token, use the content of admin-token in the data directory.";
          case UNKNOWN_PATH -> "There is no such route. The admin API is under /admin/v1/.";
          case UNKNOWN_METHOD ->
              "This path does not support that method. Use GET to read, POST for an operation, and PUT or DELETE for a source or a destination.";
          default -> error.getMessage();
        });
  }

  private static Response redirectBrowserToConsole(ApiRequest request) {
    if (!String.valueOf(request.getHeader("Accept")).contains("text/html")) {
      request.principal().requirePermission(READ);
      throw new HttpStatusException(ErrorType.UNKNOWN_PATH, "Only a browser is redirected.");
    }
    return Response.ofStatus(302).withHeader("Location", "/console");
  }

  private Route<ApiHandler> createGetRoute(
      String path, Permission permission, Function<ApiRequest, Object> handler) {
    return new Route<>(GET, BASE_PATH + path, permission, createBlockingHandler(handler));
  }

  private Route<ApiHandler> createPostRoute(
      String path, Permission permission, Function<ApiRequest, Object> handler) {
    return new Route<>(POST, BASE_PATH + path, permission, createBlockingHandler(handler));
  }

  private ApiHandler createBlockingHandler(Function<ApiRequest, Object> handler) {
    return request -> executor.submit(() -> callHandler(handler, request));
  }

  /** Maps the errors of definitions, which no other API has. */
  private static Response callHandler(Function<ApiRequest, Object> handler, ApiRequest request) {
    try {
      return toResponse(handler.apply(request));
    } catch (ConfigException exception) {
      return AdminJsonMapper.toValidationErrorResponse(exception.getErrors());
    } catch (Precondition.FailedException exception) {
      return AdminJsonMapper.toErrorResponse(412, String.valueOf(exception.getMessage()));
    }
  }

  private static ApiHandler createEventLoopHandler(Function<ApiRequest, Object> handler) {
    return request -> Future.succeededFuture(toResponse(handler.apply(request)));
  }

  /**
   * Returns {@code result} itself if it is a {@link Response}, or else a 200 response with {@code
   * result} as JSON.
   */
  private static Response toResponse(Object result) {
    return result instanceof Response response ? response : AdminJsonMapper.toResponse(200, result);
  }
}
