package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.event.EventRouter;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.reconcile.ManualRuns;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.operations.BacklogRepository;
import dev.belay.internal.store.operations.RevokedLoginRepository;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.operations.BodyPrefix;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.HeldKey;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.operations.SystemStatus;
import dev.belay.operations.Operations;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements {@link Operations} on the event store and the dispatcher. */
public final class DefaultOperations implements Operations, LifecycleComponent {

  /** The status needs two queries for each source that it lists. */
  private static final int MAX_LISTED_MANAGED_SOURCES = 100;

  private final EventStore store;
  private final Dispatcher dispatcher;
  private final InstantSource clock;
  private final Supplier<Set<String>> remoteQueueNames;
  private final Supplier<ManualRuns> manualRuns;
  private final BulkActionService bulkActions;
  private final BacklogStatistics backlogStatistics;
  private final SearchService searchService;
  private volatile int maxListedSourceCount;
  private volatile RoutingSnapshot localRouting = new RoutingSnapshot(Map.of(), Map.of(), Set.of());

  /**
   * Creates the service.
   *
   * @param remoteQueueNames returns the queues whose leases other nodes have requested
   */
  public DefaultOperations(
      EventStore store,
      Dispatcher dispatcher,
      EventRouter router,
      InstantSource clock,
      Supplier<Set<String>> remoteQueueNames,
      Supplier<ManualRuns> manualRuns) {
    this.manualRuns = manualRuns;
    this.store = store;
    this.dispatcher = dispatcher;
    this.clock = clock;
    this.remoteQueueNames = remoteQueueNames;

    this.backlogStatistics = new BacklogStatistics(store.getContext());
    this.bulkActions =
        new BulkActionService(
            store, router, this::getRouting, this::listStoppedQueues, this::refreshQueue);
    this.searchService = new SearchService(store.getContext(), this::listStoppedQueues);
  }

  /** {@code sources} starts with the {@code fileSourceCount} sources that are not managed. */
  public void configure(
      Map<String, SourceDefinition> sources,
      int fileSourceCount,
      Map<String, Destination> destinations) {
    maxListedSourceCount = fileSourceCount + MAX_LISTED_MANAGED_SOURCES;
    localRouting = new RoutingSnapshot(sources, destinations, Set.of());
  }

  @Override
  public List<BackgroundTask> createBackgroundTasks() {
    var tasks = new ArrayList<>(bulkActions.createBackgroundTasks());
    tasks.add(BackgroundTask.onEveryNode("backlog-statistics", 0, backlogStatistics::refresh));
    return tasks;
  }

  @Override
  public void stop() {
    bulkActions.stop();
  }

  private CompletableFuture<?> refreshQueue(String queueName) {
    return dispatcher.sendSignal(Cluster.Signal.REFRESH, queueName);
  }

  @Override
  public Page<EventSummary> searchEvents(SearchFilter filter, PageRequest pageRequest) {
    return searchService.searchEvents(filter, pageRequest);
  }

  @Override
  public Page<DeliverySummary> searchDeliveries(SearchFilter filter, PageRequest pageRequest) {
    return searchService.searchDeliveries(filter, pageRequest);
  }

  @Override
  public MatchCount countEvents(SearchFilter filter) {
    return searchService.countEvents(filter);
  }

  @Override
  public MatchCount countDeliveries(SearchFilter filter) {
    return searchService.countDeliveries(filter);
  }

  @Override
  public Page<EventSummary> tailEvents(SearchFilter filter, PageRequest pageRequest) {
    return searchService.tailEvents(filter, pageRequest);
  }

  @Override
  public Optional<EventDetails> findEventDetails(EventId id) {
    return store.getSearchRepository().findEventDetails(id, listStoppedQueues());
  }

  @Override
  public Optional<byte[]> findBody(EventId id) {
    return store.getSearchRepository().findEvent(id).map(event -> event.payload().body());
  }

  @Override
  public Optional<BodyPrefix> findBodyPrefix(EventId id, int maxBytes) {
    return store.getSearchRepository().findBodyPrefix(id, maxBytes);
  }

  @Override
  public Map<EventId, DeliveryState> readDeliveryStates(List<EventId> eventIds) {
    return store.getSearchRepository().readMostSevereStates(eventIds, listStoppedQueues());
  }

  @Override
  public List<DeadLetterGroup> listDeadLetterGroups() {
    return backlogStatistics.readDeadLetterGroups();
  }

  @Override
  public List<HeldKey> listHeldKeys(String destination) {
    Set<String> stoppedQueues = listStoppedQueues();
    return streamKeyQueueCounts(destination)
        .flatMap(keyQueue ->
            store
                .getSearchRepository()
                .findDelivery(keyQueue.firstDeliveryId(), stoppedQueues)
                .map(firstDelivery -> new HeldKey(keyQueue.heldCount(), firstDelivery))
                .stream())
        .toList();
  }

  @Override
  public long countHeldKeys(String destination) {
    return streamKeyQueueCounts(destination)
        .mapToLong(BacklogRepository.KeyQueueCount::keyCount)
        .findFirst()
        .orElse(0);
  }

  @Override
  public Page<Rejection> listRejections(@Nullable String source, PageRequest pageRequest) {
    return store.getRejectionRepository().listRejections(source, pageRequest);
  }

  @Override
  public BulkAction startBulkAction(BulkActionRequest request) {
    return bulkActions.startAction(request);
  }

  @Override
  public BulkAction reconcile(ReconcileRequest request) {
    return manualRuns.get().startRun(request);
  }

  @Override
  public Optional<BulkAction> cancelBulkAction(long id) {
    Optional<BulkAction> storedAction = findBulkAction(id);
    Optional<ReconcileProgress> reconciliation = storedAction.map(BulkAction::reconciliation);
    if (reconciliation.isPresent()) {
      manualRuns.get().cancelRun(id, reconciliation.get().source());
    } else {
      storedAction.ifPresent(action -> bulkActions.cancelAction(id, action));
    }
    return findBulkAction(id);
  }

  /**
   * Runs one step of each unfinished action, for a host that has no background threads. Returns the
   * milliseconds to wait before the next call, or {@link BackgroundTask#DONE}.
   */
  public long runBulkActionSteps() {
    return bulkActions.runDueSteps();
  }

  @Override
  public Optional<BulkAction> findBulkAction(long id) {
    return store.getBulkActionRepository().findAction(id, listStoppedQueues());
  }

  @Override
  public Page<BulkAction> listBulkActions(PageRequest pageRequest) {
    return store.getBulkActionRepository().listActions(listStoppedQueues(), pageRequest);
  }

  @Override
  public boolean pause(String destination) {
    return updatePauseState(destination, store.getPauseRepository()::pause);
  }

  @Override
  public boolean resume(String destination) {
    return updatePauseState(destination, store.getPauseRepository()::resume);
  }

  @Override
  public OptionalLong retryNow(String destination) {
    List<String> queueNames = listQueues(destination);
    long rescheduledCount = 0;
    for (String queueName : queueNames) {
      rescheduledCount += Futures.await(store.getRetryRescheduler().rescheduleAll(queueName));
      Futures.await(dispatcher.sendSignal(Cluster.Signal.RETRY, queueName));
    }
    return queueNames.isEmpty() ? OptionalLong.empty() : OptionalLong.of(rescheduledCount);
  }

  @Override
  public boolean reportOutcome(DeliveryId deliveryId, String outcome) {
    if (outcome.isBlank() || outcome.length() > AttemptResult.MAX_OUTCOME_LENGTH) {
      throw OperationException.invalid(
          "outcome must be from 1 to " + AttemptResult.MAX_OUTCOME_LENGTH + " characters.");
    }
    return Futures.await(store.getOutcomeRepository().reportOutcome(deliveryId, outcome));
  }

  @Override
  public SystemStatus getStatus() {
    return new SystemStatusReader(
            store,
            getRouting(),
            store.getPauseRepository().readPausedDestinations(),
            Futures.await(dispatcher.listQueuesWithOpenBreaker()))
        .read(backlogStatistics.readQueueCounts(), maxListedSourceCount, clock.instant());
  }

  /** Returns the status of one source, or empty if it is not in force on this node. */
  public Optional<SystemStatus.SourceStatus> findSourceStatus(String name) {
    return Optional.ofNullable(localRouting.sources().get(name))
        .map(source -> SystemStatusReader.readSourceStatus(store, source));
  }

  public BacklogStatistics getBacklogStatistics() {
    return backlogStatistics;
  }

  public RevokedLoginRepository getRevokedLoginRepository() {
    return new RevokedLoginRepository(store.getContext());
  }

  @Override
  public void backup(Path file) {
    store.createBackup(file);
  }

  private Stream<BacklogRepository.KeyQueueCount> streamKeyQueueCounts(String destination) {
    String name = new QueueId(destination).getDestinationName();
    return backlogStatistics.readKeyQueueCounts().stream()
        .filter(keyQueue -> keyQueue.destination().equals(name));
  }

  private RoutingSnapshot getRouting() {
    RoutingSnapshot local = localRouting;
    return new RoutingSnapshot(local.sources(), local.destinations(), remoteQueueNames.get());
  }

  private boolean updatePauseState(
      String destination, Function<String, CompletableFuture<Integer>> update) {
    if (listQueues(destination).isEmpty()) {
      return false;
    }
    String name = new QueueId(destination).getDestinationName();
    Futures.await(
        update.apply(name).thenCompose(_ -> dispatcher.sendSignal(Cluster.Signal.PAUSES, name)));
    return true;
  }

  /**
   * Returns a configured destination's queues, including partitions that remain from an earlier
   * {@code spread} setting.
   */
  private List<String> listQueues(String destination) {
    List<String> configuredQueues = getRouting().listQueues(destination);
    if (configuredQueues.isEmpty()) {
      return configuredQueues;
    }
    String name = new QueueId(destination).getDestinationName();
    return Stream.concat(
            configuredQueues.stream(),
            store.getSearchRepository().listDestinationsWithWaitingDeliveries().stream())
        .filter(queueName -> new QueueId(queueName).getDestinationName().equals(name))
        .distinct()
        .toList();
  }

  /** Returns the queues whose destination is paused or is in no node's configuration. */
  private Set<String> listStoppedQueues() {
    Set<String> pausedDestinations = store.getPauseRepository().readPausedDestinations();
    RoutingSnapshot currentRouting = getRouting();
    var stoppedQueues =
        new HashSet<>(store.getSearchRepository().listDestinationsWithWaitingDeliveries());
    stoppedQueues.removeIf(queueName ->
        currentRouting.isKnownQueue(queueName)
            && !pausedDestinations.contains(new QueueId(queueName).getDestinationName()));
    stoppedQueues.addAll(pausedDestinations);
    return stoppedQueues;
  }
}
