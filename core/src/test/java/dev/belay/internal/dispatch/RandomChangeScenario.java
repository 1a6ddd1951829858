package dev.belay.internal.dispatch;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.belay.internal.operations.DefaultOperations;
import dev.belay.internal.store.DatabaseSnapshot;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.model.EventId;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import dev.belay.testing.TestDestinationBuilder;
import dev.belay.testing.TestEventBuilder;
import dev.belay.testing.VirtualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * One random simulation in which body sizes, configuration, operator actions, the clock and stored
 * state vary.
 */
final class RandomChangeScenario {
  private static final String ORDERED_DESTINATION = ChangeInvariantChecker.ORDERED_DESTINATION;
  private static final int KEY_COUNT = 3;

  enum Dimension {
    SIZES,
    CONFIGURATION,
    OPERATIONS,
    CLOCK,
    ROLLBACK
  }

  private record Configuration(int spread, boolean ordered) {}

  private final VirtualScheduler clock = new VirtualScheduler();
  private final SplittableRandom random;
  private final List<Dimension> dimensions;
  private final Database database;
  private final DatabaseSnapshot standbySnapshot;
  private final int memoryBytes;
  private final int destinationCount;
  private final ChangeInvariantChecker checker;
  private final Map<EventId, ChangeInvariantChecker.SentEvent> eventsById = new HashMap<>();
  private Configuration configuration = new Configuration(1, true);

  /**
   * The configuration of a second node, which ingests events and receives an operator's requests.
   */
  private Configuration peerConfiguration = configuration;

  private boolean destinationRemoved;
  private Duration clockOffset = Duration.ZERO;
  private SimulatedProcess process;

  RandomChangeScenario(
      long seed, List<Dimension> dimensions, Database database, DatabaseSnapshot standbySnapshot) {
    this.random = new SplittableRandom(seed);
    this.dimensions = dimensions;
    this.database = database;
    this.standbySnapshot = standbySnapshot;
    boolean variesSizes = dimensions.contains(Dimension.SIZES);
    this.memoryBytes = variesSizes && random.nextInt(8) > 0 ? 32 << 10 : 640 << 10;
    this.destinationCount = !variesSizes ? 1 : random.nextInt(16) == 0 ? 50 : 1 + random.nextInt(6);
    this.checker = new ChangeInvariantChecker(clock, random.split(), memoryBytes);
  }

  /** Runs the scenario and returns the invariant violations. */
  List<String> run() {
    restartProcess();
    for (int stepCount = 10 + random.nextInt(15); stepCount > 0; stepCount--) {
      int choice = random.nextInt(20);
      if (choice == 0) {
        restartProcess();
      } else if (choice < 8) {
        injectChange(dimensions.get(random.nextInt(dimensions.size())));
      } else {
        sendEvent();
      }
      advanceClockRandomly();
    }
    recoverAndDrain();
    checker.checkNoEventIsLost();
    return checker.violations;
  }

  private void injectChange(Dimension dimension) {
    switch (dimension) {
      case SIZES -> sendEvent(1 + random.nextInt(memoryBytes * 5 / 4));
      case CONFIGURATION -> changeConfiguration();
      case OPERATIONS -> performRandomOperatorAction();
      case CLOCK -> stepClock();
      case ROLLBACK -> rollBackDatabase();
    }
  }

  private void changeConfiguration() {
    switch (random.nextInt(8)) {
      case 0 -> destinationRemoved = !destinationRemoved;
      case 1 -> configuration = new Configuration(configuration.spread(), !configuration.ordered());
      case 2, 3 -> peerConfiguration = configuration;
      case 4 -> setPaused(!checker.paused);
      default -> configuration = new Configuration(1 + random.nextInt(3), true);
    }
    if (!configuration.ordered()) {
      checker.disableOrderCheckForSentEvents();
    }
    process.configure(createQueues(configuration, destinationRemoved));
  }

  private void performRandomOperatorAction() {
    switch (random.nextInt(8)) {
      case 0 -> setPaused(!checker.paused);
      case 1 -> deleteFinishedEvents();
      case 2, 3 -> discardDeliveriesOfRandomKey();
      case 4 -> replayAndCancel();
      case 5 -> submitReplay(random.nextBoolean() ? "delivered" : "discarded", null);
      default -> submitReplay("dead", null);
    }
  }

  private void stepClock() {
    clockOffset = ofHours(random.nextInt(-24, 25));
    if (random.nextInt(4) == 0) {
      restartProcess();
    }
    process.setClockOffset(clockOffset);
  }

  /**
   * Simulates a failover to a lagging standby. The process keeps its in-memory state and its
   * in-flight attempts, and new events reuse sequence numbers.
   */
  private void rollBackDatabase() {
    process.runQueuedTasks();
    standbySnapshot.save();
    checker.maxLatencyMillis = 400;
    var unreplicatedEvents = new ArrayList<ChangeInvariantChecker.SentEvent>();
    for (int eventCount = 1 + random.nextInt(4); eventCount > 0; eventCount--) {
      unreplicatedEvents.add(sendEvent());
      advanceClockRandomly();
    }
    process.runQueuedTasks();
    standbySnapshot.restore();
    checker.maxLatencyMillis = 40;
    unreplicatedEvents.forEach(event -> event.missingDestinations.clear());
  }

  private void discardDeliveriesOfRandomKey() {
    String key = "k" + random.nextInt(KEY_COUNT);
    String state = List.of("pending", "pending", "held", "dead").get(random.nextInt(4));
    process.runQueuedTasks();
    List<DeliverySummary> discardedBefore = listDeliveries(Map.of("state", "discarded"));
    // The discard can unblock the key, so first disable the order check for every event with that
    // key.
    checker.eventsByName.values().stream()
        .filter(event -> event.key.equals(key))
        .forEach(event -> event.orderRequired = false);
    submitAction(BulkAction.Kind.DISCARD, Map.of("key", key, "state", state), null);
    for (DeliverySummary delivery : listDeliveries(Map.of("state", "discarded"))) {
      ChangeInvariantChecker.SentEvent event = eventsById.get(delivery.eventId());
      if (event.key.equals(key)) {
        event.missingDestinations.remove(delivery.destination().split("~", 2)[0]);
      } else if (discardedBefore.stream()
          .noneMatch(earlierDelivery -> earlierDelivery.id().equals(delivery.id()))) {
        checker.violations.add("discard: key %s also matched %s".formatted(key, delivery));
      }
    }
    if (random.nextBoolean()) {
      deleteFinishedEvents();
    }
  }

  /**
   * Starts a replay and cancels it. While the destination is paused no replayed delivery is sent,
   * so the cancellation must then restore every state.
   */
  private void replayAndCancel() {
    boolean comparesStates = checker.paused;
    if (comparesStates) {
      clock.advance(ofMillis(500));
    }
    List<DeliveryState> statesBefore = listStates();
    String state = random.nextBoolean() ? "dead" : "delivered";
    long actionId =
        submitReplay(state, random.nextBoolean() ? null : Rate.parse("20/s").orElseThrow()).id();
    advanceClockRandomly();
    callOperations(DefaultOperations::runBulkActionSteps);
    callOperations(operations -> operations.cancelBulkAction(actionId));
    if (comparesStates && !listStates().equals(statesBefore)) {
      checker.violations.add(
          "cancel: the states changed from %s to %s".formatted(statesBefore, listStates()));
    }
  }

  /**
   * Submits a replay. If the scenario changes the configuration, one in three is submitted to a
   * node whose configuration lacks the destination.
   */
  private BulkAction submitReplay(String state, Rate rate) {
    return submitAction(
        BulkAction.Kind.REPLAY, Map.of("destination", ORDERED_DESTINATION, "state", state), rate);
  }

  private BulkAction submitAction(BulkAction.Kind kind, Map<String, String> filter, Rate rate) {
    var request = new BulkActionRequest(kind, filter, false, "simulation", false, rate);
    boolean lacksDestination =
        dimensions.contains(Dimension.CONFIGURATION) && random.nextInt(3) == 0;
    return process.callOperations(
        createQueues(peerConfiguration, lacksDestination),
        operations -> operations.startBulkAction(request));
  }

  private void deleteFinishedEvents() {
    process.callBlocking(() ->
        process
            .getStore()
            .getRetentionRepository()
            .deleteExpiredEvents(0, process.millis(), process.millis()));
  }

  private void setPaused(boolean paused) {
    checker.paused &= paused;
    callOperations(operations ->
        paused ? operations.pause(ORDERED_DESTINATION) : operations.resume(ORDERED_DESTINATION));
    checker.paused = paused;
  }

  private ChangeInvariantChecker.SentEvent sendEvent() {
    return sendEvent(1 + random.nextInt(100));
  }

  /** Sends an event. The single writer commits events in the order of these calls. */
  @SuppressWarnings("FutureReturnValueIgnored") // An event with no acknowledgement need not arrive.
  private ChangeInvariantChecker.SentEvent sendEvent(int bodyBytes) {
    int index = checker.eventsByName.size();
    var event =
        new ChangeInvariantChecker.SentEvent(
            "e" + index, "k" + random.nextInt(KEY_COUNT), bodyBytes);
    event.orderRequired = configuration.ordered() && peerConfiguration.ordered();
    checker.eventsByName.put(event.name, event);
    TestEventBuilder eventBuilder =
        TestEventBuilder.event(event.name)
            .key(event.key)
            .body(ChangeInvariantChecker.formatBody(event));
    var unroutedEvent = eventBuilder.toIncomingEvent(process.instant(), List.of()).event();
    List<Destination> queues =
        createQueues(random.nextBoolean() ? configuration : peerConfiguration, false)
            .values()
            .stream()
            .filter(queue -> queue.accepts(unroutedEvent))
            .toList();
    queues.forEach(queue -> event.missingDestinations.add(queue.getConfiguredName()));
    process
        .getStore()
        .getEventWriter()
        .storeEvents(List.of(eventBuilder.toIncomingEvent(process.instant(), queues)))
        .thenAccept(results -> {
          event.acknowledgementIndex = index;
          eventsById.put(results.getFirst().eventId(), event);
        });
    return event;
  }

  private void restartProcess() {
    if (process != null) {
      // Acknowledge each committed event, so that the checker has its id.
      process.runQueuedTasks();
      process.kill();
    }
    checker.recordRestart();
    process =
        new SimulatedProcess(clock, database, random.split(), checker, memoryBytes, clockOffset);
    process.configure(createQueues(configuration, destinationRemoved));
  }

  /**
   * The receiver recovers, the destination is restored and resumed, and dead letters are replayed.
   */
  private void recoverAndDrain() {
    checker.healthy = true;
    destinationRemoved = false;
    process.configure(createQueues(configuration, false));
    if (checker.paused) {
      setPaused(false);
    }
    List<DeliverySummary> openDeliveries = List.of();
    for (int second = 0; second < 90; second++) {
      clock.advance(ofSeconds(1));
      openDeliveries =
          listDeliveries(Map.of()).stream().filter(delivery -> delivery.state().isOpen()).toList();
      if (openDeliveries.isEmpty()) {
        return;
      }
      if (openDeliveries.stream().anyMatch(delivery -> delivery.state() == DeliveryState.DEAD)) {
        submitAction(BulkAction.Kind.REPLAY, Map.of("state", "dead"), null);
      }
    }
    checker.violations.add("stalled: " + openDeliveries);
  }

  private Map<String, Destination> createQueues(
      Configuration settings, boolean lacksOrderedDestination) {
    var queues = new LinkedHashMap<String, Destination>();
    for (int index = lacksOrderedDestination ? 1 : 0; index < destinationCount; index++) {
      var destination =
          new TestDestinationBuilder(index == 0 ? ORDERED_DESTINATION : "copy" + index, checker)
              .retry(ofMillis(20), ofMillis(200));
      if (index == 0 ? settings.ordered() : index % 2 == 0) {
        destination.ordered(OrderingPolicy.OnDead.HOLD);
      }
      destination
          .build()
          .createPartitions(index == 0 ? settings.spread() : 1)
          .forEach(queue -> queues.put(queue.name(), queue));
    }
    return queues;
  }

  /**
   * Returns the delivery states of the ordered destination, with HELD mapped to PENDING, because
   * the dispatcher moves deliveries between those two states.
   */
  private List<DeliveryState> listStates() {
    return listDeliveries(Map.of("destination", ORDERED_DESTINATION)).stream()
        .map(delivery ->
            delivery.state() == DeliveryState.HELD ? DeliveryState.PENDING : delivery.state())
        .toList();
  }

  private List<DeliverySummary> listDeliveries(Map<String, String> filter) {
    var deliveries = new ArrayList<DeliverySummary>();
    String cursor = null;
    do {
      Page<DeliverySummary> page =
          process
              .getStore()
              .getSearchRepository()
              .searchDeliveries(
                  SearchFilter.parse(filter, process.instant()),
                  Set.of(),
                  PageRequest.of(PageRequest.MAX_LIMIT, cursor));
      deliveries.addAll(page.data());
      cursor = page.next();
    } while (cursor != null);
    return deliveries;
  }

  private <T> T callOperations(Function<DefaultOperations, T> operation) {
    return process.callOperations(createQueues(configuration, false), operation);
  }

  private void advanceClockRandomly() {
    clock.advance(ofMillis(random.nextInt(4) == 0 ? random.nextInt(300) : random.nextInt(4)));
  }
}
