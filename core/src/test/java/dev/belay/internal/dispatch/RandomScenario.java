package dev.belay.internal.dispatch;

import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.model.EventId;
import dev.belay.model.LedgerException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliveryState;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.StageGraph;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.SimulatedEngine;
import dev.belay.testing.TestDestinationBuilder;
import dev.belay.testing.VirtualScheduler;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * One random simulation of the real event store and dispatcher, with duplicates, failures, operator
 * actions and restarts.
 */
final class RandomScenario {
  static final List<String> STAGES = List.of("s0", "s1", "s2", "s3");

  /**
   * An event, and when it was first sent and first acknowledged. Ticks are values of one logical
   * counter.
   */
  static final class SentEvent {
    final String name;
    final String key;
    final int version;
    final long firstSentTick;
    final Set<EventId> ids = new HashSet<>();
    long acknowledgedTick = Long.MAX_VALUE;
    long acknowledgedAtMillis;
    int acceptedAsNewCount;

    SentEvent(String name, String key, int version, long firstSentTick) {
      this.name = name;
      this.key = key;
      this.version = version;
      this.firstSentTick = firstSentTick;
    }
  }

  enum Mode {
    HOLD,
    CONTINUE,
    VERSIONED,
    STAGED
  }

  final VirtualScheduler clock = new VirtualScheduler();
  final FakeReceiver orderedReceiver = new FakeReceiver(clock);
  final FakeReceiver healthyReceiver = new FakeReceiver(clock);
  final Map<String, SentEvent> eventsByName = new LinkedHashMap<>();
  final List<Long> restartTimesMillis = new ArrayList<>();
  final Mode mode;
  final boolean injectsDatabaseFaults;
  final SimulatedEngine engine;

  private final SplittableRandom random;
  private final FaultInjectingDatabase database;
  private long nextTick;

  RandomScenario(long seed, FaultInjectingDatabase database) {
    this.random = new SplittableRandom(seed);
    this.database = database;
    this.mode = List.of(Mode.values()).get(random.nextInt(Mode.values().length));
    this.injectsDatabaseFaults = random.nextInt(3) == 0;
    this.engine =
        new SimulatedEngine(clock, database, random.split(), orderedReceiver, healthyReceiver);
  }

  void run() {
    engine.configure(
        createOrderedDestination(),
        new TestDestinationBuilder("healthy", healthyReceiver).concurrency(1 + random.nextInt(4)));
    orderedReceiver.setLatencyMillis(() -> 1 + random.nextInt(40));
    orderedReceiver.respondWith(_ -> selectRandomResult());
    database.setFaultSupplier(() ->
        injectsDatabaseFaults && random.nextInt(12) == 0
            ? selectRandomFault()
            : FaultInjectingDatabase.Fault.NONE);
    for (int remainingSteps = 10 + random.nextInt(15); remainingSteps > 0; remainingSteps--) {
      runRandomStep();
      clock.advance(ofMillis(random.nextInt(4) == 0 ? random.nextInt(300) : random.nextInt(4)));
    }
    recoverAndDrain();
  }

  private TestDestinationBuilder createOrderedDestination() {
    TestDestinationBuilder builder =
        new TestDestinationBuilder("ordered", orderedReceiver)
            .concurrency(1 + random.nextInt(4))
            .retry(ofMillis(20), ofMillis(200));
    return switch (mode) {
      case HOLD -> builder.ordered(OrderingPolicy.OnDead.HOLD);
      case CONTINUE -> builder.ordered(OrderingPolicy.OnDead.CONTINUE);
      case VERSIONED -> builder.versioned(OrderingPolicy.OnStale.SKIP);
      case STAGED -> builder.staged(StageGraph.ofSequence(STAGES), ofMillis(400));
    };
  }

  private FaultInjectingDatabase.Fault selectRandomFault() {
    return random.nextBoolean()
        ? FaultInjectingDatabase.Fault.COMMIT_FAILS
        : FaultInjectingDatabase.Fault.RESPONSE_LOST;
  }

  private AttemptResult selectRandomResult() {
    return switch (random.nextInt(16)) {
      case 0, 1, 2 -> FakeReceiver.createHttpError(500);
      case 3, 4 -> FakeReceiver.UNREACHABLE;
      case 5 -> FakeReceiver.createHttpError(422);
      case 6 -> FakeReceiver.createHttpError(429);
      default -> FakeReceiver.OK;
    };
  }

  private void runRandomStep() {
    int choice = random.nextInt(20);
    if (choice == 0) {
      restartTimesMillis.add(clock.millis());
      engine.restart();
    } else if (choice == 1) {
      runBulkAction(random.nextBoolean() ? BulkAction.Kind.REPLAY : BulkAction.Kind.DISCARD);
    } else if (choice < 7 && !eventsByName.isEmpty()) {
      sendEvent(eventsByName.get("e" + random.nextInt(eventsByName.size())));
    } else {
      var newEvent =
          new SentEvent(
              "e" + eventsByName.size(),
              "k" + random.nextInt(3),
              random.nextInt(STAGES.size()),
              nextTick++);
      eventsByName.put(newEvent.name, newEvent);
      sendEvent(newEvent);
    }
  }

  private void runBulkAction(BulkAction.Kind kind) {
    try {
      engine.runBulkAction(kind, Map.of());
    } catch (LedgerException exception) {
      assertThat(injectsDatabaseFaults).isTrue();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A sender that gets no response retries later.
  private void sendEvent(SentEvent event) {
    engine
        .ingestAsync(
            List.of(
                event(event.name)
                    .key(event.key)
                    .version(event.version)
                    .type(STAGES.get(event.version))))
        .thenAccept(results -> {
          if (event.ids.isEmpty()) {
            event.acknowledgedTick = nextTick++;
            event.acknowledgedAtMillis = clock.millis();
          }
          event.ids.add(results.getFirst().eventId());
          event.acceptedAsNewCount +=
              results.getFirst().status() == AdmissionResult.Status.NEW ? 1 : 0;
        });
  }

  /**
   * Stops injecting faults, resends unacknowledged events, and replays dead letters until no
   * delivery is open.
   */
  private void recoverAndDrain() {
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    orderedReceiver.respondToAllWith(FakeReceiver.OK);
    clock.advance(ofMillis(50));
    eventsByName.values().stream().filter(event -> event.ids.isEmpty()).forEach(this::sendEvent);
    for (int round = 0; round < 40; round++) {
      clock.advance(ofSeconds(1));
      List<DeliveryState> states = engine.listDeliveryStates();
      if (states.stream().noneMatch(DeliveryState::isOpen)) {
        return;
      }
      if (states.contains(DeliveryState.DEAD)) {
        runBulkAction(BulkAction.Kind.REPLAY);
      }
    }
  }
}
