package dev.belay.internal.runtime;

import dev.belay.config.ConfigException;
import dev.belay.inbox.Inbox;
import dev.belay.inbox.Outbox;
import dev.belay.internal.admission.AdmissionController;
import dev.belay.internal.apikey.ApiKeyService;
import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.config.NodeRole;
import dev.belay.internal.definition.ActiveConfig;
import dev.belay.internal.definition.DefinitionKey;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.HandlerTransport;
import dev.belay.internal.ingest.DefaultOutbox;
import dev.belay.internal.ingest.IngestService;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.BackgroundTaskScheduler;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.lifecycle.ShutdownSequence;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.masterkey.MasterKeyRotator;
import dev.belay.internal.masterkey.MasterKeySource;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.internal.operations.DefaultOperations;
import dev.belay.internal.reconcile.ReconcileService;
import dev.belay.internal.relay.BatchRelay;
import dev.belay.internal.relay.DefaultRelayService;
import dev.belay.internal.relay.Sweeper;
import dev.belay.internal.retention.AuditRetentionTask;
import dev.belay.internal.retention.RetentionTask;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.internal.store.Databases;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.masterkey.MasterKeyProofRepository;
import dev.belay.internal.store.monitoring.LogDigestKeyRepository;
import dev.belay.internal.store.operations.ReplayPrecheckRepository;
import dev.belay.internal.tracing.ApplicationTracing;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.ProxyServer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The composition root: creates the components, passes each its part of the configuration, and
 * starts and stops them in order. No component holds a reference to the engine.
 */
public final class Engine implements AutoCloseable {

  /**
   * The base URL of portal links in a process that has no public listener. It is the server's
   * default address.
   */
  private static final String DEFAULT_PUBLIC_URL = "http://localhost:8080";

  private final EngineMode mode;
  private final ShutdownSequence shutdown;
  private final EventStore store;
  private final BackgroundTaskScheduler taskScheduler;
  private final AdmissionController admissionController;
  private final IngestService ingestService;
  private final Dispatcher dispatcher;
  private final DefaultOperations operations;
  private final DefaultSendingService sending;
  private final DefaultMonitoringService monitoring;
  private final DefaultRelayService relay;
  private final DefaultOutbox outbox;
  private final @Nullable Inbox inbox;
  private final ActiveConfig activeConfig;
  private final DefinitionService definitions;
  private final MasterKeyRotator masterKeyRotator;
  private final OnDemandServices onDemandServices;

  /** Started in this order, and stopped in reverse. */
  private final List<LifecycleComponent> components;

  private final AtomicBoolean closed = new AtomicBoolean();
  private boolean started;

  private Engine(
      EngineMode mode,
      EngineConfig fileConfig,
      Database database,
      TransportRegistry transports,
      @Nullable EventLoopScheduler customLoop,
      ShutdownSequence shutdown) {
    this.mode = mode;
    this.shutdown = shutdown;

    var masterKeySource =
        new MasterKeySource(fileConfig.masterKeys(), database.findDataDirectory().orElse(null));
    Cluster cluster = Databases.joinCluster(database, masterKeySource.computeFirstKeyId());
    shutdown.add(cluster::close);
    var executors = new EngineExecutors();
    shutdown.add(executors::close);
    // All nodes use the database's clock, so that a time written by one node is not in the future
    // for another.
    EventLoopScheduler loop =
        cluster.synchronizeClock(customLoop == null ? executors.createEventLoop() : customLoop);
    taskScheduler =
        new BackgroundTaskScheduler(loop, () -> cluster.holdsLease(Cluster.MAINTENANCE_LEASE));
    shutdown.add(taskScheduler::close);
    store = new EventStore(database, loop, executors.writer, executors.readers);
    var masterKeyProvider =
        new MasterKeyProvider(new MasterKeyProofRepository(store.getContext()), masterKeySource);
    masterKeyProvider.verifyKeys();
    masterKeyRotator =
        new MasterKeyRotator(store.getContext(), masterKeyProvider, cluster, taskScheduler);
    activeConfig = new ActiveConfig(fileConfig);
    definitions = DefinitionBootstrap.openDefinitions(mode, store, masterKeyProvider, activeConfig);
    EngineConfig config = activeConfig.getConfig();

    admissionController = new AdmissionController(store, loop);
    ingestService = new IngestService(admissionController, loop, executors.workers);
    ApplicationTracing tracing = ingestService.getTracing();
    outbox =
        new DefaultOutbox(
            store.getEventWriter(),
            loop,
            config.dedupeWindow(),
            ingestService::computeRoutes,
            tracing);
    inbox = DatabaseFactory.createInbox(database);

    var handlerResolver =
        new HandlerResolver(
            inbox,
            new ReplayPrecheckRepository(store.getContext()),
            mode instanceof EngineMode.Embedded embedded ? embedded.unitOfWork() : null);
    var handlerTransport =
        new HandlerTransport(
            loop,
            destination ->
                tracing.traceHandler(
                    destination.getConfiguredName(), handlerResolver.resolveHandler(destination)));
    shutdown.add(handlerTransport::close);

    DoubleSupplier jitterSource = () -> ThreadLocalRandom.current().nextDouble();
    var attemptRunner =
        new AttemptRunner(
            transports.with(handlerTransport),
            ingestService,
            loop,
            executors.workers,
            jitterSource);
    attemptRunner.setKeySecretLoader(
        () -> new LogDigestKeyRepository(store.getContext()).readOrCreateKey());
    dispatcher =
        new Dispatcher(
            store,
            cluster,
            loop,
            attemptRunner,
            Runtime.getRuntime().maxMemory() / 5,
            jitterSource);
    var dispatchLifecycle = new DispatchLifecycle(dispatcher);

    var reconcileService =
        new ReconcileService(
            store, ingestService, taskScheduler, mode instanceof EngineMode.Serverless);
    operations =
        new DefaultOperations(
            store,
            dispatcher,
            ingestService,
            loop,
            cluster::getPeerLeaseRequests,
            reconcileService::getManualRuns);
    sending =
        new DefaultSendingService(
            config,
            store,
            masterKeyProvider,
            dispatcher,
            attemptRunner,
            admissionController,
            tracing,
            loop,
            ingestService::computeRoutes,
            mode instanceof EngineMode.Server server
                ? server.publicUrl()
                : () -> DEFAULT_PUBLIC_URL);
    monitoring =
        new DefaultMonitoringService(
            config,
            store,
            cluster,
            dispatcher,
            attemptRunner,
            admissionController,
            operations.getBacklogStatistics(),
            loop,
            transports,
            sending::getMasterKeyError);
    var retention =
        new RetentionTask(
            store.getRetentionRepository(),
            store.getRejectionRepository(),
            loop,
            config.retention(),
            config.dedupeWindow(),
            monitoring::recordRetentionCaughtUp);
    var auditRetention =
        new AuditRetentionTask(
            new AuditLog(store.getContext()),
            loop,
            () -> activeConfig.getConfig().auditRetention());
    var sweeper =
        new Sweeper(
            store,
            new BatchRelay(store, attemptRunner, loop, dispatcher.getMemory()),
            transports,
            loop,
            BackgroundTask.combineSteps(
                operations::runBulkActionSteps, reconcileService::runNextDueStep),
            Stream.of(retention, auditRetention)
                .flatMap(component -> component.createBackgroundTasks().stream())
                .toList(),
            taskScheduler);
    relay =
        new DefaultRelayService(store, cluster, dispatcher, attemptRunner, loop, sweeper, inbox);

    ingestService.setLoadErrorLookup(
        name -> activeConfig.findLoadError(new DefinitionKey(DefinitionKind.SOURCE, name)));
    var configDistributor =
        new ConfigDistributor(
            monitoring,
            ingestService,
            operations,
            attemptRunner,
            dispatchLifecycle,
            transports,
            relay,
            outbox,
            retention,
            sending,
            reconcileService);
    activeConfig.subscribe(configDistributor::configureComponents);
    onDemandServices =
        new OnDemandServices(
            store, activeConfig, definitions, ingestService, attemptRunner, dispatcher);
    components =
        List.of(
            sending,
            monitoring,
            dispatchLifecycle,
            operations,
            retention,
            auditRetention,
            definitions,
            reconcileService,
            masterKeyRotator,
            new StoreMaintenance(store));
    components.forEach(component -> shutdown.add(component::stop));
  }

  /**
   * Opens the database and creates an engine that accepts events, but delivers none until {@link
   * #start}. If that fails, closes everything that it opened.
   *
   * @param transports closed with the engine
   * @param loop the event loop and clock, or null to start one
   */
  public static Engine open(
      EngineMode mode,
      EngineConfig config,
      TransportRegistry transports,
      @Nullable EventLoopScheduler loop) {
    var shutdown = new ShutdownSequence();
    shutdown.add(transports::close);
    return shutdown.closeOnFailure(() -> {
      if (!(mode instanceof EngineMode.Serverless) && config.role() != NodeRole.INGRESS) {
        config
            .destinations()
            .values()
            .forEach(destination -> ConfigDistributor.requireTransport(destination, transports));
      }
      Database database = DatabaseFactory.openDatabase(mode, config, shutdown);
      return new Engine(mode, config, database, transports, loop, shutdown);
    });
  }

  /** Creates an embedded engine that takes ownership of an open {@code database}. */
  public static Engine open(
      Database database,
      EngineConfig config,
      TransportRegistry transports,
      @Nullable EventLoopScheduler loop) {
    var shutdown = new ShutdownSequence();
    shutdown.add(transports::close);
    shutdown.add(database::close);
    return shutdown.closeOnFailure(() ->
        new Engine(EngineMode.Embedded.DEFAULT, config, database, transports, loop, shutdown));
  }

  /** Starts delivery and the background tasks. Later calls do nothing. */
  public synchronized void start() {
    if (mode instanceof EngineMode.Serverless) {
      throw new IllegalStateException("A serverless engine cannot be started. Call sweep instead.");
    }
    if (!started) {
      started = true;
      for (LifecycleComponent component : components) {
        component.start();
        component.createBackgroundTasks().forEach(taskScheduler::schedule);
      }
    }
  }

  /**
   * Applies {@code requestedConfig}, except for the settings that need a restart.
   *
   * @throws ConfigException if the change is unsafe, in which case nothing changes
   */
  public void reconfigure(EngineConfig requestedConfig) {
    masterKeyRotator.reconfigure(
        requestedConfig.withStartupSettings(activeConfig.getConfig()).masterKeys(),
        () -> activeConfig.replaceFileConfig(requestedConfig));
  }

  /** Returns why the engine cannot accept events now, or empty if it can. Does not block. */
  public Optional<String> findUnreadyReason() {
    return closed.get()
        ? Optional.of("Belay is stopping")
        : admissionController.findDatabaseError();
  }

  public IngestService getIngress() {
    return ingestService;
  }

  public DefaultOperations getOperations() {
    return operations;
  }

  public DefaultSendingService getSending() {
    return sending;
  }

  public DefaultMonitoringService getMonitoring() {
    return monitoring;
  }

  public DefaultRelayService getRelay() {
    return relay;
  }

  public ApiKeyService getApiKeys() {
    return onDemandServices.getApiKeyService();
  }

  public AuditLog getAuditLog() {
    return new AuditLog(store.getContext());
  }

  public MasterKeyRotator getMasterKeyRotator() {
    return masterKeyRotator;
  }

  public DefinitionService getDefinitions() {
    return definitions;
  }

  public OnDemandServices getOnDemandServices() {
    return onDemandServices;
  }

  /** Returns the top-level proxy that is in force, or null if there is none. */
  public @Nullable ProxyServer getProxy() {
    return activeConfig.getConfig().proxy();
  }

  public EventStore getStore() {
    return store;
  }

  public Dispatcher getDispatcher() {
    return dispatcher;
  }

  /** Returns the inbox, or empty if the database is not PostgreSQL. */
  public Optional<Inbox> findInbox() {
    return Optional.ofNullable(inbox);
  }

  /** Returns the outbox, or empty if the database is not PostgreSQL. */
  public Optional<Outbox> findOutbox() {
    return findInbox().map(_ -> outbox);
  }

  /** Waits for in-flight attempts to be recorded, and then closes the database. */
  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      onDemandServices.stop();
      shutdown.close();
    }
  }
}
