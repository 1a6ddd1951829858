package dev.belay.internal.relay;

import dev.belay.inbox.Inbox;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.InboxHandler;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.operations.ReplayPrecheckRepository;
import dev.belay.model.Handler;
import dev.belay.model.TransactionalHandler;
import dev.belay.relay.RelayService;
import dev.belay.relay.Worker;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.broker.BrokerTarget;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Creates workers, and leaves relaying to the {@link Sweeper}. */
public final class DefaultRelayService implements RelayService {
  private static final long FLUSH_TIMEOUT_MILLIS = 2_000;

  private final EventStore store;
  private final Cluster cluster;
  private final Dispatcher dispatcher;
  private final AttemptRunner attemptRunner;
  private final EventLoopScheduler loop;
  private final Sweeper sweeper;
  private final @Nullable Inbox localInbox;
  private volatile Map<String, Destination> destinations = Map.of();

  /** {@code localInbox} is the inbox in Belay's own database, or null if that is SQLite. */
  public DefaultRelayService(
      EventStore store,
      Cluster cluster,
      Dispatcher dispatcher,
      AttemptRunner attemptRunner,
      EventLoopScheduler loop,
      Sweeper sweeper,
      @Nullable Inbox localInbox) {
    this.store = store;
    this.cluster = cluster;
    this.dispatcher = dispatcher;
    this.attemptRunner = attemptRunner;
    this.loop = loop;
    this.sweeper = sweeper;
    this.localInbox = localInbox;
  }

  public void configure(Map<String, Destination> destinations) {
    this.destinations = destinations;
    sweeper.configure(destinations);
  }

  @Override
  public Worker worker(String destination, Handler handler) {
    List<Destination> partitions = requireWorkerPartitions(destination);
    return new BrokerWorker(
        new WorkerAttemptRunner(
            store, attemptRunner, loop, dispatcher.getMemory(), partitions, handler),
        (BrokerTarget) partitions.getFirst().target(),
        loop,
        this::relayNextDelivery);
  }

  @Override
  public Worker transactionalWorker(String destination, TransactionalHandler handler) {
    if (localInbox == null) {
      throw new IllegalStateException("A transactional worker needs PostgreSQL.");
    }
    return transactionalWorker(destination, handler, localInbox);
  }

  @Override
  public Worker transactionalWorker(String destination, TransactionalHandler handler, Inbox inbox) {
    var target = (BrokerTarget) requireWorkerPartitions(destination).getFirst().target();
    Duration timeout = Objects.requireNonNull(target.workerLimits()).timeout();
    return worker(
        destination,
        new InboxHandler(
            inbox,
            new ReplayPrecheckRepository(store.getContext()),
            destination,
            handler,
            timeout,
            null));
  }

  @Override
  public void relayDueDeliveries() {
    sweeper.relayDueDeliveries();
  }

  @Override
  public void sweep(Duration timeBudget) {
    sweeper.sweep(timeBudget);
  }

  @Override
  public void startBackgroundSweep() {
    sweeper.startBackgroundSweep();
  }

  @Override
  public void flushPendingWrites() {
    store
        .getRejectionRepository()
        .getPendingWritesFuture()
        .thenRunAsync(() -> {}, loop)
        .completeOnTimeout(null, FLUSH_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
        .join();
  }

  /** Returns the names of the destinations that have {@code worker} set. */
  public List<String> getWorkerDestinationNames() {
    return destinations.values().stream()
        .filter(partition -> BrokerTarget.hasWorker(partition.target()))
        .map(Destination::getConfiguredName)
        .distinct()
        .toList();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The dispatcher also polls.
  private void relayNextDelivery(String queueName) {
    dispatcher.sendSignal(Cluster.Signal.WAKE, queueName);
    if (!cluster.holdsLease(queueName)) {
      relayDueDeliveries();
    }
  }

  private List<Destination> requireWorkerPartitions(String destination) {
    List<Destination> partitions =
        destinations.values().stream()
            .filter(partition -> partition.getConfiguredName().equals(destination))
            .toList();
    if (partitions.isEmpty()) {
      throw new IllegalArgumentException("No destination is named \"%s\".".formatted(destination));
    }
    if (!BrokerTarget.hasWorker(partitions.getFirst().target())) {
      throw new IllegalArgumentException(
          "\"%s\" expects no worker. Set sqs or service-bus, and worker: true, on that destination."
              .formatted(destination));
    }
    return partitions;
  }
}
