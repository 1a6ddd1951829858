package dev.belay.internal.dispatch;

import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Rate;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.TestDestinationBuilder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests that one tenant cannot delay another tenant or the operator's destinations. */
class IsolationTest extends TenantDispatchTestBase {
  private static final int MAX_IMMEDIATE_LATENCY_MILLIS = 25;

  @Test
  void endpointRespectsConcurrencyAndRateLimits() {
    restartWithOutboundSettings("concurrency: 3");
    receiver.setLatencyMillis(() -> 100);
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "a", receiver), 30));
    engine.ingest(
        createEvents(
            endpointResolver.putEndpoint("acme", "b", otherReceiver, new Rate(5, ofSeconds(1))),
            30));
    clock.advance(ofMillis(1_950));
    assertThat(receiver.getAcceptedEventNames()).hasSize(30);
    assertThat(receiver.getPeakConcurrency()).isEqualTo(3);
    assertThat(otherReceiver.getReceivedEventNames()).hasSize(10);
  }

  @Test
  void tenantConcurrencyLimitAppliesAcrossEndpoints() {
    restartWithOutboundSettings("tenant-concurrency: 12");
    receiver.setLatencyMillis(() -> 100);
    sendToAllQueues(createEndpoints("big", 10, receiver), 30);
    clock.advance(ofMillis(500));
    assertThat(
            measureLatencyMillis(
                endpointResolver.putEndpoint("small", "a", otherReceiver), otherReceiver))
        .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);
    clock.advance(ofSeconds(3));
    assertThat(receiver.getAcceptedEventNames()).hasSize(300);
    assertThat(receiver.getPeakConcurrency()).isEqualTo(12);
  }

  @Test
  void hangingEndpointsDoNotDelayHealthyEndpointOfSameTenant() {
    restartWithOutboundSettings("tenant-concurrency: 8");
    String healthyQueue = endpointResolver.putEndpoint("acme", "healthy", otherReceiver);
    measureLatencyMillis(healthyQueue, otherReceiver);
    receiver.respondToAllWith(FakeReceiver.TIMEOUT);
    sendToAllQueues(createEndpoints("acme", 20, receiver), 5);
    for (int i = 0; i < 4; i++) {
      clock.advance(ofSeconds(9));
      assertThat(measureLatencyMillis(healthyQueue, otherReceiver))
          .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);
    }
  }

  @Test
  void tenantsGetEqualThroughputRegardlessOfEndpointCount() {
    restartWithOutboundSettings("sockets: 8");
    receiver.setLatencyMillis(() -> 100);
    otherReceiver.setLatencyMillis(() -> 100);
    String[] manyQueues = createEndpoints("wide", 40, receiver);
    String[] fewQueues = createEndpoints("narrow", 10, otherReceiver);
    sendToAllQueues(manyQueues, 1);
    sendToAllQueues(fewQueues, 1);
    clock.advance(ofSeconds(3));
    receiver.getRequests().clear();
    otherReceiver.getRequests().clear();

    sendToAllQueues(manyQueues, 10);
    sendToAllQueues(fewQueues, 40);
    clock.advance(ofSeconds(5));
    assertThat(endpointResolver.peakConcurrency).isEqualTo(8);
    assertThat(otherReceiver.getReceivedEventNames().size()).isBetween(160, 240);
    assertThat(receiver.getReceivedEventNames().size()).isBetween(160, 240);
  }

  @Test
  void saturatedNodeStillAttemptsNewEndpoint() {
    restartWithOutboundSettings("sockets: 8");
    receiver.setLatencyMillis(() -> 100);
    sendToAllQueues(createTenants("busy", 12, receiver), 50);
    clock.advance(ofSeconds(2));
    assertThat(
            measureLatencyMillis(
                endpointResolver.putEndpoint("new", "a", otherReceiver), otherReceiver))
        .isLessThan(300);
  }

  @Test
  void newEndpointIsNotDelayedByThousandHangingEndpoints() {
    restartWithOutboundSettings("");
    receiver.respondToAllWith(FakeReceiver.TIMEOUT);
    sendToAllQueues(createTenants("hanging", 1_000, receiver), 6);
    for (int i = 0; i < 3; i++) {
      clock.advance(ofSeconds(1 + 7 * i));
      assertThat(
              measureLatencyMillis(
                  endpointResolver.putEndpoint("new" + i, "a", otherReceiver), otherReceiver))
          .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);
    }
    assertThat(
            receiver.getRequests().stream()
                .map(request -> request.message().delivery().ordinal())
                .distinct())
        .hasSize(1_000);
  }

  @Test
  void endpointsThatStartHangingTogetherDoNotExhaustSockets() {
    restartWithOutboundSettings("sockets: 128");
    String[] failingQueues = createTenants("failing", 30, receiver);
    String healthyQueue = endpointResolver.putEndpoint("healthy", "a", otherReceiver);
    sendToAllQueues(failingQueues, 1);
    measureLatencyMillis(healthyQueue, otherReceiver);
    clock.advance(ofMillis(100));

    receiver.respondToAllWith(FakeReceiver.TIMEOUT);
    sendToAllQueues(failingQueues, 20);
    for (int i = 0; i < 5; i++) {
      clock.advance(ofSeconds(7));
      assertThat(measureLatencyMillis(healthyQueue, otherReceiver))
          .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);
    }
    assertThat(endpointResolver.peakConcurrency).isLessThanOrEqualTo(128);
  }

  @Test
  void burstDelaysNeitherOtherTenantNorOperator() {
    engine.configure(new TestDestinationBuilder("app", otherReceiver));
    restartWithOutboundSettings("sockets: 8");
    engine.ingest(createEvents(endpointResolver.putEndpoint("noisy", "a", receiver), 3_000));
    clock.advance(ofMillis(200));
    assertThat(
            measureLatencyMillis(
                endpointResolver.putEndpoint("quiet", "a", otherReceiver), otherReceiver))
        .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);
    assertThat(measureLatencyMillis(event("own"), otherReceiver)).isLessThan(5);
    assertThat(receiver.getReceivedEventNames().size()).isBetween(1, 2_999);
  }

  @Test
  void hangingAttemptsWithLargeBodiesDoNotExhaustMemory() {
    engine.setMemoryLimit(4 << 20);
    restartWithOutboundSettings("");
    receiver.respondToAllWith(FakeReceiver.TIMEOUT);
    engine.ingest(event("big").body("x".repeat(100_000)).to(createTenants("large", 100, receiver)));
    clock.advance(ofSeconds(2));
    assertThat(endpointResolver.peakConcurrency)
        .as("bodies in a quarter of the memory")
        .isBetween(5, 11);
    assertThat(
            measureLatencyMillis(
                endpointResolver.putEndpoint("small", "a", otherReceiver), otherReceiver))
        .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);

    receiver.respondToAllWith(FakeReceiver.OK);
    clock.advance(ofSeconds(25));
    assertThat(receiver.getAcceptedEventNames()).hasSize(100);
  }

  @Test
  void bodyLargerThanEveryMemoryPoolIsDelivered() {
    engine.setMemoryLimit(1 << 20);
    restartWithOutboundSettings("");
    engine.ingest(event("huge").body("x".repeat(1 << 20)).to(createTenants("t", 5, receiver)));
    clock.advance(ofMillis(500));
    assertThat(receiver.getAcceptedEventNames()).hasSize(5);
    assertThat(endpointResolver.peakConcurrency).isOne();
  }

  @Test
  void fanOutKeepsOnlyEndpointsThatHaveWorkOrAreUsedAgain() {
    restartWithOutboundSettings("");
    otherReceiver.respondToAllWith(FakeReceiver.TIMEOUT);
    sendToAllQueues(createEndpoints("hanging", 3, otherReceiver), 1);
    String[] queueNames = createEndpoints("acme", 100, receiver);

    for (int expectedCount : List.of(3 + 64, 3 + 100)) {
      for (String queueName : queueNames) {
        assertThat(measureLatencyMillis(queueName, receiver))
            .isLessThan(MAX_IMMEDIATE_LATENCY_MILLIS);
      }
      assertThat(countActiveEndpoints()).isEqualTo(expectedCount);
    }
  }

  private String[] createEndpoints(String tenantId, int count, FakeReceiver endpointReceiver) {
    return IntStream.range(0, count)
        .mapToObj(i -> endpointResolver.putEndpoint(tenantId, "ep" + i, endpointReceiver))
        .toArray(String[]::new);
  }
}
