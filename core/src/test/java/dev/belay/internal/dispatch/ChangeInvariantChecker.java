package dev.belay.internal.dispatch;

import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Target;
import dev.belay.spi.Transport;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.VirtualScheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/**
 * The receiver of a {@link RandomChangeScenario}. It checks the invariants on each attempt, and
 * checks at the end that no event was lost.
 */
final class ChangeInvariantChecker implements Transport, Target {
  static final String ORDERED_DESTINATION = "shop";

  /** A sent event and the guarantees that apply to it. */
  static final class SentEvent {
    final String name;
    final String key;
    final int bodyBytes;
    final Set<String> missingDestinations = new HashSet<>();
    int acknowledgementIndex = -1;
    boolean orderRequired;

    SentEvent(String name, String key, int bodyBytes) {
      this.name = name;
      this.key = key;
      this.bodyBytes = bodyBytes;
    }
  }

  final Map<String, SentEvent> eventsByName = new LinkedHashMap<>();

  /**
   * Violations are collected instead of thrown, because the dispatcher would catch an exception
   * from {@link #send}.
   */
  final List<String> violations = new ArrayList<>();

  boolean paused;
  boolean healthy;
  int maxLatencyMillis = 40;

  private final VirtualScheduler clock;
  private final RandomGenerator random;
  private final long memoryBytes;
  private final Map<String, SentEvent> latestAcceptedEventByKey = new HashMap<>();
  private IdentityHashMap<byte[], Integer> attemptCountsByBody = new IdentityHashMap<>();

  ChangeInvariantChecker(VirtualScheduler clock, RandomGenerator random, long memoryBytes) {
    this.clock = clock;
    this.random = random;
    this.memoryBytes = memoryBytes;
  }

  /** Clears the bodies in flight, because a killed process holds no memory. */
  void recordRestart() {
    attemptCountsByBody = new IdentityHashMap<>();
  }

  /** Order is no longer required for the events that have not arrived yet. */
  void disableOrderCheckForSentEvents() {
    eventsByName.values().forEach(event -> event.orderRequired = false);
  }

  void checkNoEventIsLost() {
    for (SentEvent event : eventsByName.values()) {
      if (event.acknowledgementIndex >= 0 && !event.missingDestinations.isEmpty()) {
        violations.add(
            "lost: %s never arrived at %s".formatted(event.name, event.missingDestinations));
      }
    }
  }

  @Override
  public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
    SentEvent event = eventsByName.get(FakeReceiver.getEventName(message));
    byte[] body = message.event().payload().body();
    boolean isOrdered = destination.getConfiguredName().equals(ORDERED_DESTINATION);
    if (paused && isOrdered) {
      violations.add("pause: %s was sent to %s".formatted(event.name, destination.name()));
    }
    if (body.length != event.bodyBytes || body[0] != formatBody(event).charAt(0)) {
      violations.add("altered: %s arrived with another body".formatted(event.name));
    }
    IdentityHashMap<byte[], Integer> attemptCounts = attemptCountsByBody;
    attemptCounts.merge(body, 1, Integer::sum);
    checkMemory();
    AttemptResult result = selectRandomResult();
    if (result.equals(FakeReceiver.OK)
        && event.missingDestinations.remove(destination.getConfiguredName())
        && isOrdered) {
      checkOrder(event);
    }
    var response = new CompletableFuture<AttemptResult>();
    clock.schedule(
        1 + random.nextInt(maxLatencyMillis),
        () -> {
          attemptCounts.compute(body, (_, count) -> count == 1 ? null : count - 1);
          response.complete(result);
        });
    return response;
  }

  static String formatBody(SentEvent event) {
    return Character.toString('a' + Math.floorMod(event.name.hashCode(), 26))
        .repeat(event.bodyBytes);
  }

  /** Attempts that share an array count once. One body may exceed the budget. */
  private void checkMemory() {
    var sizes =
        attemptCountsByBody.keySet().stream().mapToLong(body -> body.length).summaryStatistics();
    if (sizes.getSum() - sizes.getMax() > memoryBytes) {
      violations.add(
          "memory: attempts hold %d bytes in %d bodies, and the budget is %d"
              .formatted(sizes.getSum(), sizes.getCount(), memoryBytes));
    }
  }

  /**
   * Skips an event that the receiver accepts before its ingestion is acknowledged, because it has
   * no {@code acknowledgementIndex} yet.
   */
  private void checkOrder(SentEvent event) {
    if (event.orderRequired && event.acknowledgementIndex >= 0) {
      SentEvent latestEvent =
          latestAcceptedEventByKey.merge(
              event.key,
              event,
              (first, second) ->
                  first.acknowledgementIndex > second.acknowledgementIndex ? first : second);
      if (!latestEvent.equals(event)) {
        violations.add("order: %s overtook %s".formatted(latestEvent.name, event.name));
      }
    }
  }

  private AttemptResult selectRandomResult() {
    return switch (healthy ? -1 : random.nextInt(12)) {
      case 0, 1 -> FakeReceiver.createHttpError(500);
      case 2 -> FakeReceiver.UNREACHABLE;
      case 3 -> FakeReceiver.createHttpError(422);
      default -> FakeReceiver.OK;
    };
  }

  @Override
  public String getTypeName() {
    return "invariant-checker";
  }

  @Override
  public String describe() {
    return "the simulation's receiver";
  }
}
