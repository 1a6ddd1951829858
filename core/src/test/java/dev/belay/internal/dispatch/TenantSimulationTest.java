package dev.belay.internal.dispatch;

import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.model.operations.DeliveryState;
import dev.belay.spi.AttemptResult;
import dev.belay.testing.FakeEndpointResolver;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.InMemoryDatabase;
import dev.belay.testing.SimulatedEngine;
import dev.belay.testing.VirtualScheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs random scenarios of tenants under tight limits on sockets, memory and active endpoints. */
class TenantSimulationTest {
  private static final int TENANT_CONCURRENCY = 3;
  private static final int MAX_SOCKETS = 8;

  private final VirtualScheduler clock = new VirtualScheduler();
  private final FakeEndpointResolver endpointResolver = new FakeEndpointResolver(clock);
  private final FaultInjectingDatabase database =
      new FaultInjectingDatabase(new InMemoryDatabase());
  private final List<FakeReceiver> receivers =
      Stream.generate(() -> new FakeReceiver(clock)).limit(6).toList();
  private final List<String> queueNames = new ArrayList<>();
  private final Map<String, String> keyQueuesByEventName = new HashMap<>();
  private SplittableRandom random;

  static LongStream generateSeeds() {
    return LongStream.range(0, Long.getLong("scenarios", 2_000) / 100);
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @ParameterizedTest
  @MethodSource("generateSeeds")
  void allEventsAreDeliveredOnceAndInOrderWithinLimits(long seed) {
    random = new SplittableRandom(seed);
    var engine = new SimulatedEngine(clock, database, random.split(), endpointResolver);
    endpointResolver.configure(
        "sockets: %d, tenant-concurrency: %d, timeout: 3s, retry: %s"
            .formatted(MAX_SOCKETS, TENANT_CONCURRENCY, Collections.nCopies(40, "200ms")));
    for (int tenantIndex = 0; tenantIndex < receivers.size(); tenantIndex++) {
      FakeReceiver receiver = receivers.get(tenantIndex);
      receiver.setLatencyMillis(() -> random.nextInt(20) == 0 ? 2_000 : 1 + random.nextInt(30));
      receiver.respondWith(_ -> selectRandomResult());
      for (int endpointIndex = 0; endpointIndex < (seed % 2 == 0 ? 2 : 20); endpointIndex++) {
        queueNames.add(
            endpointResolver.putEndpoint("t" + tenantIndex, "e" + endpointIndex, receiver));
      }
    }
    engine.setMemoryLimit(64L << 10 << random.nextInt(6));
    engine.restartWithEndpoints(endpointResolver, endpointResolver.outboundConfig.tenantLimits());

    for (int i = 0; i < 200; i++) {
      runRandomStep(engine, Integer.toString(i));
    }
    receivers.forEach(receiver -> receiver.respondToAllWith(FakeReceiver.OK));
    for (int round = 0;
        round < 60 && engine.listDeliveryStates().contains(DeliveryState.PENDING);
        round++) {
      clock.advance(ofSeconds(10));
    }

    assertThat(engine.listDeliveryStates()).hasSize(200).containsOnly(DeliveryState.DELIVERED);
    assertThat(endpointResolver.peakConcurrency).isLessThanOrEqualTo(MAX_SOCKETS);
    assertThat(receivers.stream().flatMap(receiver -> receiver.getAcceptedEventNames().stream()))
        .hasSize(200);
    for (FakeReceiver receiver : receivers) {
      assertThat(receiver.getPeakConcurrency()).isLessThanOrEqualTo(TENANT_CONCURRENCY);
      receiver.getReceivedEventNames().stream()
          .filter(keyQueuesByEventName::containsKey)
          .collect(
              Collectors.groupingBy(
                  keyQueuesByEventName::get,
                  Collectors.mapping(Integer::valueOf, Collectors.toList())))
          .forEach((keyQueue, eventIndexes) -> assertThat(eventIndexes).as(keyQueue).isSorted());
    }
  }

  private void runRandomStep(SimulatedEngine engine, String eventName) {
    String queueName = queueNames.get(random.nextInt(queueNames.size()));
    String key = random.nextBoolean() ? "k" + random.nextInt(2) : null;
    if (key != null) {
      keyQueuesByEventName.put(eventName, queueName + key);
    }
    engine.ingest(
        event(eventName)
            .key(key)
            .body("x".repeat(random.nextInt(10) == 0 ? 40_000 : 10))
            .to(queueName));
    if (random.nextInt(10) == 0) {
      engine.awaitResult(
          engine.getDispatcher().notifyTenantChanged("t" + random.nextInt(receivers.size())));
    }
    if (random.nextInt(10) == 0) {
      endpointResolver.failsLookups = random.nextBoolean();
      database.setFaultSupplier(() ->
          random.nextInt(4) == 0
              ? FaultInjectingDatabase.Fault.RESPONSE_LOST
              : FaultInjectingDatabase.Fault.NONE);
      clock.advance(ofMillis(random.nextInt(700)));
      endpointResolver.failsLookups = false;
      database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    }
  }

  private AttemptResult selectRandomResult() {
    return switch (random.nextInt(16)) {
      case 0, 1 -> FakeReceiver.createHttpError(500);
      case 2 -> FakeReceiver.UNREACHABLE;
      case 3 -> FakeReceiver.TIMEOUT;
      case 4 -> FakeReceiver.createHttpError(429);
      default -> FakeReceiver.OK;
    };
  }
}
