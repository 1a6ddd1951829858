package dev.belay.server.console;

import static dev.belay.server.http.Permission.CREATE_PORTAL_LINKS;
import static dev.belay.server.http.Permission.MANAGE_DEFINITIONS;
import static dev.belay.server.http.Permission.MANAGE_KEYS;
import static dev.belay.server.http.Permission.OPERATE;
import static dev.belay.server.http.Permission.READ;
import static dev.belay.server.http.Permission.READ_AUDIT_LOG;
import static dev.belay.server.http.Permission.READ_PAYLOADS;
import static dev.belay.server.web.PageUrls.NEW_DEFINITION;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.redaction.ListReadAuditor;
import dev.belay.internal.redaction.RedactingMonitoringService;
import dev.belay.internal.redaction.RedactingOperations;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.operations.ErasedEventLookup;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.internal.store.tenant.EndpointQueueLookup;
import dev.belay.model.operations.BulkAction;
import dev.belay.server.admin.ExportResponse;
import dev.belay.server.config.ServerConfig;
import dev.belay.server.http.Authenticator;
import dev.belay.server.http.BulkActionPermissions;
import dev.belay.server.http.Permission;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.login.OperatorLoginProvider;
import dev.belay.server.login.SingleSignOnRoutes;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageRouteGroup;
import dev.belay.server.web.WebApp;
import java.util.List;
import java.util.function.Supplier;

/** The routes of the operator console, which is served on the admin listener. */
public final class ConsoleRoutes {
  private ConsoleRoutes() {}

  public static PageRouteGroup createGroup(
      Engine engine,
      Authenticator authenticator,
      Secret adminToken,
      Supplier<ServerConfig> currentConfig) {
    var credentialRedactor = new StoredCredentialRedactor(engine.getDefinitions()::findSource);
    var operations =
        new RedactingOperations(
            engine.getOperations(),
            credentialRedactor,
            new ListReadAuditor(engine.getAuditLog(), engine.getStore().getContext().clock()));
    var monitoring = new RedactingMonitoringService(engine.getMonitoring());
    var loginProvider = new OperatorLoginProvider(engine, authenticator, adminToken, currentConfig);
    var group =
        new PageRouteGroup(
            WebApp.CONSOLE,
            loginProvider,
            engine.getSending(),
            new ReadAuditor(engine.getAuditLog()));
    new SingleSignOnRoutes(loginProvider, engine::getProxy).addTo(group);

    var overview = new OverviewPages(operations, monitoring);
    group.addGet("", READ, overview::showOverview);
    group.addGet("/system", READ, _ -> overview.showSystem());
    group.addGet("/deliveries/missing-outcomes", READ, overview::listMissingOutcomes);

    addListRoutes(group, engine, operations);

    // This comes first, so that its path is not taken for an event's id.
    group.addGet(
        "/events/export",
        Permission.EXPORT,
        request ->
            new PageResponse.Raw(
                ExportResponse.openDownload(
                    engine.getOnDemandServices().getExportService(),
                    request.routingContext().request(),
                    request.getFilters())));
    var events = new EventPages(operations);
    group.addAuditedGet("/events/:id", READ, AuditAction.BODY_READ, events::showEvent);
    group.addGet("/events/:id/status", READ, events::showEventStatus);
    group.addGet("/events/:id/body", READ_PAYLOADS, events::downloadBody);
    group.addGet("/refused", READ, events::listRejections);

    var actions = new BulkActionPages(operations);
    group.addGet("/dead", READ, _ -> actions.showDeadLetters());
    group.addGet("/actions", READ, actions::listActions);
    group.addPost("/actions/:id/cancel", OPERATE, actions::cancelAction);
    for (BulkAction.Kind kind :
        List.of(BulkAction.Kind.REPLAY, BulkAction.Kind.DISCARD, BulkAction.Kind.ERASE)) {
      Permission permission = BulkActionPermissions.getRequiredPermission(kind);
      group.addGet("/actions/" + kind, permission, request -> actions.showPreview(kind, request));
      group.addPost("/actions/" + kind, permission, request -> actions.startAction(kind, request));
    }

    // These come first, so that the path of a new definition is not taken for a name.
    addDefinitionRoutes(group, engine, operations, credentialRedactor);

    var erasedEventLookup = new ErasedEventLookup(engine.getStore().getContext().reader());
    var destinations =
        new DestinationPages(operations, monitoring, engine.getDefinitions(), erasedEventLookup);
    group.addGet("/destinations", READ, _ -> destinations.showDestinations());
    group.addGet("/destinations/:name", READ, destinations::showDestination);
    group.addPost("/destinations/:name/pause", OPERATE, destinations::pauseDestination);
    group.addPost("/destinations/:name/resume", OPERATE, destinations::resumeDestination);
    group.addPost("/destinations/:name/retry", OPERATE, destinations::retryDestination);

    var tenants =
        new TenantPages(operations, engine.getSending(), engine.getAuditLog(), erasedEventLookup);
    group.addGet("/tenants", READ, tenants::listTenants);
    group.addGet("/tenants/:tenant", READ, tenants::showTenant);
    group.addPost("/tenants/:tenant/link", CREATE_PORTAL_LINKS, tenants::createPortalLink);

    var keys = new ApiKeyPages(engine.getApiKeys());
    group.addGet("/keys", MANAGE_KEYS, keys::listKeys);
    group.addGet("/keys/_new", MANAGE_KEYS, _ -> keys.showForm());
    group.addPost("/keys/_new", MANAGE_KEYS, keys::createKey);
    group.addPost("/keys/:id/revoke", MANAGE_KEYS, keys::revokeKey);
    group.addGet(
        "/audit-log", READ_AUDIT_LOG, new AuditLogPages(engine.getAuditLog())::searchEntries);
    return group;
  }

  private static void addListRoutes(
      PageRouteGroup group, Engine engine, RedactingOperations operations) {
    ReadExecutor reader = engine.getStore().getContext().reader();
    var suggestions = new NameSuggestions(engine.getDefinitions());
    var lists =
        new EventListPages(
            operations,
            new FilterForm(new EndpointQueueLookup(reader)),
            suggestions,
            new ErasedEventLookup(reader));
    group.addGet("/events", READ, lists::searchEvents);
    group.addPost("/events", READ, request -> lists.applyFilters("events", request));
    // This must precede /events/:id, which also matches it.
    group.addGet("/events/live", READ, new LiveTailPage(operations)::showTail);
    group.addGet("/deliveries", READ, lists::searchDeliveries);
    group.addPost("/deliveries", READ, request -> lists.applyFilters("deliveries", request));
    for (DefinitionKind kind : DefinitionKind.values()) {
      group.addGet(
          "/suggestions/" + kind.getSectionName(),
          READ,
          request -> suggestions.serveSuggestions(kind, request));
    }
  }

  private static void addDefinitionRoutes(
      PageRouteGroup group,
      Engine engine,
      RedactingOperations operations,
      StoredCredentialRedactor credentialRedactor) {
    DefinitionService definitions = engine.getDefinitions();
    Supplier<String> publicBaseUrl = engine.getSending()::getPublicBaseUrl;
    var forms = new DefinitionPages(definitions);
    var setup = new SourceSetupPages(definitions, publicBaseUrl);
    group.addGet("/sources/" + NEW_DEFINITION, MANAGE_DEFINITIONS, setup::showSetup);
    group.addPost("/sources/" + NEW_DEFINITION, MANAGE_DEFINITIONS, setup::addSource);
    group.addGet(
        "/destinations/" + NEW_DEFINITION, MANAGE_DEFINITIONS, _ -> forms.showNewDestinationForm());
    group.addPost("/destinations/" + NEW_DEFINITION, MANAGE_DEFINITIONS, forms::addDestination);

    var deletion = new DefinitionDeletionPages(definitions, operations);
    for (DefinitionKind kind : DefinitionKind.values()) {
      String path = "/" + kind.getSectionName() + "/:name";
      group.addGet(
          path + "/edit", MANAGE_DEFINITIONS, request -> forms.showEditForm(kind, request));
      group.addPost(
          path + "/edit", MANAGE_DEFINITIONS, request -> forms.saveDefinition(kind, request));
      group.addGet(
          path + "/delete",
          MANAGE_DEFINITIONS,
          request -> deletion.showConfirmation(kind, request));
      group.addPost(
          path + "/delete",
          MANAGE_DEFINITIONS,
          request -> deletion.deleteDefinition(kind, request));
    }

    var sources =
        new SourcePages(
            definitions,
            operations,
            new ReconciliationRepository(engine.getStore().getContext()),
            publicBaseUrl);
    group.addGet("/sources", READ, sources::listSources);
    group.addGet("/sources/:name", READ, sources::showSource);
    group.addPost("/sources/:name", MANAGE_DEFINITIONS, sources::adoptSecret);

    var reconciliations = new ReconciliationPages(operations, sources);
    group.addPost("/sources/:name/reconcile", OPERATE, reconciliations::startReconciliation);
    // This must follow /actions/replay, /actions/discard and /actions/erase, which it also matches.
    group.addGet("/actions/:id", READ, reconciliations::showAction);

    var editor =
        new EditorPages(
            definitions,
            new EditorPreviewer(
                engine.getOnDemandServices().getPreviewer(),
                operations,
                engine.getStore().getSearchRepository(),
                credentialRedactor));
    group.addGet("/destinations/:name/editor", READ_PAYLOADS, editor::showEditor);
    group.addPost("/destinations/:name/editor", MANAGE_DEFINITIONS, editor::tryDraft);
    group.addPost("/destinations/:name/editor/save", MANAGE_DEFINITIONS, editor::saveDraft);
  }
}
