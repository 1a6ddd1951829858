package dev.belay.internal.sending;

import dev.belay.internal.admission.AdmissionController;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.config.NodeRole;
import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.event.Route;
import dev.belay.internal.event.TenantLimits;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.tenant.MessageVisibility;
import dev.belay.internal.store.tenant.OperationalEvent;
import dev.belay.internal.store.tenant.TenantHealthSearch;
import dev.belay.internal.store.tenant.TenantSearch;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.internal.tenant.Broadcaster;
import dev.belay.internal.tenant.EndpointAutoDisabler;
import dev.belay.internal.tenant.FormSubmissionStore;
import dev.belay.internal.tenant.IdempotencyService;
import dev.belay.internal.tenant.KsuidGenerator;
import dev.belay.internal.tenant.MessagePublisher;
import dev.belay.internal.tenant.OperationalEventRouter;
import dev.belay.internal.tenant.SendingConfig;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.tenant.StoredEndpointResolver;
import dev.belay.internal.tenant.TenantMaintenance;
import dev.belay.internal.tracing.ApplicationTracing;
import dev.belay.model.Event;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.SendingTask;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.EndpointOptionService;
import dev.belay.sending.EndpointService;
import dev.belay.sending.EventTypeService;
import dev.belay.sending.IntegrationService;
import dev.belay.sending.MessageService;
import dev.belay.sending.PollingService;
import dev.belay.sending.PortalReader;
import dev.belay.sending.PortalTokenService;
import dev.belay.sending.SendingService;
import dev.belay.sending.TenantService;
import dev.belay.sending.TenantServices;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.TypeFilter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Creates the sending services, and enables delivery to tenants' endpoints while the master key is
 * usable.
 */
public final class DefaultSendingService implements SendingService, LifecycleComponent {
  private static final long KEY_CHECK_INTERVAL_MILLIS = 2_000;

  private final Database database;
  private final AttemptRunner attemptRunner;
  private final SendingContext context;
  private final MessagePublisher publisher;
  private final Broadcaster broadcaster;
  private final MessageVisibility operatorVisibility;
  private final PortalTokenService portalTokenService;
  private final EndpointAutoDisabler autoDisabler;
  private final StoredEndpointResolver endpointResolver;
  private final Supplier<String> publicUrl;
  private volatile SendingConfig sendingConfig;
  private volatile @Nullable String configuredPortalUrl;
  private volatile boolean started;
  private volatile NodeRole role;
  private volatile TenantLimits tenantLimits;
  private boolean servingEndpoints;

  /**
   * Creates the services.
   *
   * @param routeResolver returns an event's routes to the named destinations
   * @param publicUrl returns the portal's base URL if {@code outbound.portal-url} is not set
   */
  public DefaultSendingService(
      EngineConfig configuration,
      EventStore eventStore,
      MasterKeyProvider masterKeyProvider,
      Dispatcher dispatcher,
      AttemptRunner attemptRunner,
      AdmissionController admissionController,
      ApplicationTracing tracing,
      EventLoopScheduler loop,
      BiFunction<Event, List<String>, List<Route>> routeResolver,
      Supplier<String> publicUrl) {
    this.database = eventStore.getContext().database();
    this.attemptRunner = attemptRunner;
    TenantStore store = eventStore.createTenantStore();

    this.role = configuration.role();
    this.tenantLimits = configuration.outbound().tenantLimits();
    this.sendingConfig = createSendingConfig(configuration);
    this.context =
        new SendingContext(store, dispatcher, loop, masterKeyProvider, () -> sendingConfig);
    this.publisher = new MessagePublisher(context, admissionController, tracing);
    this.publicUrl = publicUrl;
    this.portalTokenService = new DefaultPortalTokenService(context, this::getPublicBaseUrl);
    this.broadcaster = new Broadcaster(context, publisher);
    this.operatorVisibility = store.createVisibility(null);
    store.setOperationalEventRouter(new OperationalEventRouter(context, routeResolver));
    this.autoDisabler = new EndpointAutoDisabler(context);
    this.endpointResolver = new StoredEndpointResolver(context, autoDisabler);
  }

  /** Returns {@code outbound.portal-url}, or else the URL of the public listener. */
  public String getPublicBaseUrl() {
    return Objects.requireNonNullElseGet(configuredPortalUrl, publicUrl);
  }

  @Override
  public TenantService getTenantService() {
    return new DefaultTenantService(context);
  }

  @Override
  public EventTypeService getEventTypeService() {
    return new DefaultEventTypeService(context, operatorVisibility);
  }

  @Override
  public EndpointService getEndpointService(Tenant tenant) {
    return new DefaultEndpointService(context, tenant.id(), operatorVisibility);
  }

  @Override
  public MessageService getMessageService(Tenant tenant) {
    return new DefaultMessageService(context, publisher, tenant, operatorVisibility);
  }

  @Override
  public EndpointOptionService getEndpointOptionService(Tenant tenant) {
    return new DefaultEndpointOptionService(context, tenant);
  }

  @Override
  public PollingService getPollingService(Tenant tenant) {
    return new DefaultPollingService(context, tenant, this::formatPollingUrl);
  }

  public String formatPollingUrl(Endpoint endpoint) {
    return "%s/api/v1/app/%s/poller/%s"
        .formatted(getPublicBaseUrl(), endpoint.tenantId(), endpoint.id());
  }

  @Override
  public IntegrationService getIntegrationService(Tenant tenant) {
    return new DefaultIntegrationService(context, tenant);
  }

  @Override
  public EndpointService getOperationalEndpointService() {
    return new DefaultEndpointService(context, OperationalEvent.TENANT_ID, operatorVisibility);
  }

  @Override
  public TenantServices restrictTo(PortalAccess access) {
    return createServices(access.tenant(), context.store().createVisibility(access.featureFlags()));
  }

  private TenantServices createServices(Tenant tenant, MessageVisibility visibility) {
    return new TenantServices(
        new DefaultEventTypeService(context, visibility),
        new DefaultEndpointService(context, tenant.id(), visibility),
        new DefaultMessageService(context, publisher, tenant, visibility));
  }

  /** Returns what a portal token, an integration's key or a polling token grants. Blocks. */
  public Optional<PortalAccess> findTenantAccess(String token) {
    return context.store().getTokenRepository().findAccess(token);
  }

  @Override
  public PortalReader createPortalReader(PortalAccess access) {
    MessageVisibility visibility = context.store().createVisibility(access.featureFlags());
    return new DefaultPortalReader(
        context, createServices(access.tenant(), visibility), visibility, access);
  }

  @Override
  public Optional<SendingTask> findTask(String id) {
    return context.store().getSendingTaskRepository().find(id);
  }

  @Override
  public Page<SendingTask> listTasks(
      SendingTask.@Nullable Kind kind, @Nullable Boolean finished, PageRequest pageRequest) {
    KsuidGenerator.validateCursor("qtask_", pageRequest);
    return context.store().getSendingTaskRepository().list(kind, finished, pageRequest);
  }

  @Override
  public SendingTask broadcast(NewMessage message, List<String> tenants) {
    return broadcaster.startBroadcast(message, tenants, null);
  }

  public Broadcaster getBroadcaster() {
    return broadcaster;
  }

  @Override
  public Optional<String> getMasterKeyError() {
    return context.masterKeyProvider().getError();
  }

  @Override
  public PortalTokenService getPortalTokenService() {
    return portalTokenService;
  }

  public TenantSearch getTenantSearch() {
    return context.store().getTenantSearch();
  }

  public TenantHealthSearch getTenantHealthSearch() {
    return context.store().getTenantHealthSearch();
  }

  /** Returns the non-blocking publisher, for use by a web server. */
  public MessagePublisher getPublisher() {
    return publisher;
  }

  /**
   * Returns the store of form submissions for the browser session that {@code sessionToken}
   * identifies.
   */
  public FormSubmissionStore createFormSubmissionStore(String sessionToken, Instant sessionExpiry) {
    return new FormSubmissionStore(context, sessionToken, sessionExpiry);
  }

  public IdempotencyService getIdempotencyService() {
    return new IdempotencyService(context);
  }

  @Override
  public TenantMessage publishAndCommit(String tenant, NewMessage message) {
    return publisher.publishAndCommit(tenant, message);
  }

  @Override
  public TenantMessage publish(Connection connection, String tenant, NewMessage message)
      throws SQLException {
    if (!database.isShared()) {
      throw new IllegalStateException(
          "Publishing in the caller's transaction requires PostgreSQL. On SQLite, use publishAndCommit.");
    }
    return publisher.publishInTransaction(connection, tenant, message);
  }

  @Override
  public void start() {
    started = true;
    attemptRunner.addListener(autoDisabler);
    updateEndpointServing();
  }

  @Override
  public List<BackgroundTask> createBackgroundTasks() {
    var tasks = new ArrayList<>(TenantMaintenance.createTasks(context, broadcaster));
    if (context.masterKeyProvider().hasKeySource()) {
      tasks.add(
          BackgroundTask.onEveryNode(
              "master-key-check", KEY_CHECK_INTERVAL_MILLIS, this::checkMasterKey));
    }
    return tasks;
  }

  public void configure(EngineConfig configuration) {
    configuredPortalUrl = configuration.outbound().portalUrl();
    sendingConfig = createSendingConfig(configuration);
    role = configuration.role();
    tenantLimits = configuration.outbound().tenantLimits();
    updateEndpointServing();
  }

  @Override
  public void stop() {
    autoDisabler.stop();
  }

  private boolean canServeEndpoints() {
    return started
        && role != NodeRole.INGRESS
        && context.masterKeyProvider().hasKeySource()
        && getMasterKeyError().isEmpty();
  }

  private synchronized void updateEndpointServing() {
    boolean wasServing = servingEndpoints;
    servingEndpoints = canServeEndpoints();
    if (servingEndpoints) {
      context.dispatcher().serveEndpoints(endpointResolver, tenantLimits);
    } else if (wasServing) {
      context.dispatcher().withdrawEndpoints();
    }
  }

  /**
   * Starts endpoint delivery if the master key file was restored, or stops it if the key has proved
   * incorrect since startup. Returns the milliseconds until the next check.
   */
  private long checkMasterKey() {
    context.masterKeyProvider().refreshKeys();
    synchronized (this) {
      if (servingEndpoints != canServeEndpoints()) {
        updateEndpointServing();
      }
    }
    return KEY_CHECK_INTERVAL_MILLIS;
  }

  private static SendingConfig createSendingConfig(EngineConfig configuration) {
    OutboundConfig outbound = configuration.outbound();
    return new SendingConfig(
        outbound.createOperatorSettings(),
        outbound.maxPayloadBytes(),
        outbound.maxTenantBacklog(),
        outbound.timeout(),
        outbound.disableAfter(),
        configuration.retention(),
        configuration.dedupeWindow(),
        outbound.notifyDestinations(),
        configuration.destinations().values().stream()
            .filter(destination -> !destination.types().equals(TypeFilter.ALL))
            .map(Destination::getConfiguredName)
            .filter(outbound.notifyDestinations()::contains)
            .distinct()
            .toList(),
        outbound.onDead() == OrderingPolicy.OnDead.HOLD,
        outbound::createDestination);
  }
}
