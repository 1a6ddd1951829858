package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.model.Headers;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.TestDestinationBuilder;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One memory budget bounds the jobs of all delivery queues. */
class DeliveryMemoryTest extends TenantDispatchTestBase {
  private static final int CAPACITY_BYTES = 2 << 20;

  private TestDestinationBuilder[] createDestinations(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new TestDestinationBuilder("d" + i, receiver))
        .toArray(TestDestinationBuilder[]::new);
  }

  private long getReservedBytes() {
    return engine.getDispatcher().getMemory().getReservedBytes();
  }

  /** Returns the highest total size of the distinct body arrays that were in flight together. */
  private long computePeakBodyBytes() {
    long peakBytes = 0;
    for (FakeReceiver.ReceivedRequest request : receiver.getRequests()) {
      peakBytes =
          Math.max(
              peakBytes,
              receiver.getRequests().stream()
                  .filter(other ->
                      other.startMillis() <= request.startMillis()
                          && request.startMillis() < other.endMillis())
                  .map(other -> other.message().event().payload().body())
                  .distinct()
                  .mapToLong(body -> body.length)
                  .sum());
    }
    return peakBytes;
  }

  @Test
  void queuesThatClaimInOneCommitStayWithinCapacityAndOneOversizeJob() {
    engine.setMemoryLimit(CAPACITY_BYTES);
    engine.configure(createDestinations(20));
    receiver.respondToAllWith(FakeReceiver.createHttpError(503));
    engine.ingest(events("e", 6).stream().map(event -> event.body("x".repeat(200_000))).toList());
    engine.restart();
    receiver.getRequests().clear();
    receiver.respondToAllWith(FakeReceiver.OK);
    receiver.setLatencyMillis(() -> 100);
    clock.advance(ofSeconds(10));
    assertThat(receiver.getAcceptedEventNames()).hasSize(120);
    assertThat(computePeakBodyBytes()).isBetween(600_000L, CAPACITY_BYTES + 200_000L);
    assertThat(getReservedBytes()).isZero();
  }

  @Test
  void fiftyOrderedDestinationsShareOneOversizeBody() {
    engine.setMemoryLimit(CAPACITY_BYTES);
    TestDestinationBuilder[] destinations = createDestinations(50);
    Stream.of(destinations).forEach(builder -> builder.ordered(OrderingPolicy.OnDead.HOLD));
    engine.configure(destinations);
    receiver.setLatencyMillis(() -> 1_000);
    String body = "0123456789".repeat(300_001);
    engine.ingest(event("large").key("k").body(body));
    clock.advance(ofSeconds(2));
    assertThat(receiver.getAcceptedEventNames()).hasSize(50);
    assertThat(computePeakBodyBytes()).isEqualTo(body.length());
    assertThat(receiver.getRequests().getLast().message().text()).isEqualTo(body);
    assertThat(getReservedBytes()).isZero();
  }

  @Test
  void headersCountTowardBudget() {
    engine.setMemoryLimit(CAPACITY_BYTES);
    TestDestinationBuilder app = createAppDestination().concurrency(200);
    engine.configure(app);
    engine.pause("app");
    var headers = Headers.of("X-Large", "h".repeat(30_000));
    List<IncomingEvent> incomingEvents =
        events("e", 100).stream()
            .map(event -> event.toIncomingEvent(clock.instant(), List.of(app.build())))
            .map(incomingEvent ->
                new IncomingEvent(
                    incomingEvent.event().withHeaders(headers),
                    incomingEvent.bodySha256(),
                    incomingEvent.dedupeKeys(),
                    incomingEvent.routes()))
            .toList();
    engine.awaitResult(engine.getStore().getEventWriter().storeEvents(incomingEvents));
    receiver.setLatencyMillis(() -> 100);
    engine.resume("app");
    clock.advance(ofSeconds(2));
    assertThat(receiver.getAcceptedEventNames()).hasSize(100);
    assertThat(receiver.getPeakConcurrency()).isBetween(10, CAPACITY_BYTES / 2 / 30_000);
  }

  @Test
  void hangingDestinationDelaysOtherOversizeJobsByOneTimeoutAndSmallJobsNotAtAll() {
    engine.setMemoryLimit(CAPACITY_BYTES / 4);
    engine.configure(
        createAppDestination().types("slow"),
        new TestDestinationBuilder("other", otherReceiver).types("fast"));
    receiver.respondToAllWith(FakeReceiver.TIMEOUT);
    engine.ingest(
        events("slow", 4).stream()
            .map(event -> event.type("slow").body("x".repeat(600_000)))
            .toList());
    assertThat(measureLatencyMillis(event("small").type("fast"), otherReceiver)).isLessThan(25);
    assertThat(
            measureLatencyMillis(
                event("large").type("fast").body("y".repeat(600_000)), otherReceiver))
        .isBetween(10_000L, Destination.DEFAULT_TIMEOUT.toMillis() + 100);
  }

  @Test
  void rateLimitedDestinationReleasesOversizeSlotWhileWaiting() {
    engine.setMemoryLimit(CAPACITY_BYTES / 4);
    engine.configure(
        createAppDestination().types("slow").rate("1/m"),
        new TestDestinationBuilder("other", otherReceiver).types("fast"));
    engine.ingest(
        events("slow", 2).stream()
            .map(event -> event.type("slow").body("x".repeat(600_000)))
            .toList());
    clock.advance(ofSeconds(3));
    assertThat(
            measureLatencyMillis(
                event("large").type("fast").body("y".repeat(600_000)), otherReceiver))
        .isLessThan(1_100);
    clock.advance(ofMinutes(1));
    assertThat(receiver.getAcceptedEventNames()).containsExactly("slow0", "slow1");
  }

  @Test
  void tenantsAndOperatorShareOneOversizeSlot() {
    engine.setMemoryLimit(CAPACITY_BYTES / 4);
    engine.configure(createAppDestination());
    restartWithOutboundSettings("");
    receiver.setLatencyMillis(() -> 100);
    String body = "x".repeat(600_000);
    engine.ingest(
        event("own").body(body),
        event("a").body(body).to(endpointResolver.putEndpoint("a", "ep", receiver)),
        event("b").body(body).to(endpointResolver.putEndpoint("b", "ep", receiver)));
    clock.advance(ofSeconds(3));
    assertThat(receiver.getAcceptedEventNames()).containsExactlyInAnyOrder("own", "a", "b");
    assertThat(receiver.getPeakConcurrency()).isOne();
    assertThat(getReservedBytes()).isZero();
  }

  @Test
  void failedCommitsAndPausesLeakNoMemory() {
    engine.setMemoryLimit(CAPACITY_BYTES / 4);
    engine.configure(createDestinations(5));
    receiver.setLatencyMillis(() -> 100);
    engine.ingest(events("e", 6).stream().map(event -> event.body("x".repeat(300_000))).toList());
    engine.pause("d1");
    var random = new SplittableRandom(3);
    var faults = List.of(FaultInjectingDatabase.Fault.values());
    database.setFaultSupplier(() -> faults.get(random.nextInt(faults.size())));
    clock.advance(ofSeconds(10));
    database.setFaultSupplier(() -> FaultInjectingDatabase.Fault.NONE);
    clock.advance(ofSeconds(5));
    assertThat(getReservedBytes()).isZero();
    engine.resume("d1");
    clock.advance(ofSeconds(2));
    assertThat(engine.listDeliveryStates()).hasSize(30).containsOnly(DELIVERED);
  }
}
