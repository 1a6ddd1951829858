package dev.belay.internal.dispatch;

import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.dispatch.tenant.EndpointResolver;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.TestEventBuilder;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests the lifecycle of an endpoint's delivery queue. */
class EndpointQueueTest extends TenantDispatchTestBase {
  @Test
  void queueExistsOnlyWhileEndpointHasWork() {
    restartWithOutboundSettings("");
    String[] queueNames = createTenants("t", 50, receiver);
    clock.advance(ofSeconds(3));
    assertThat(endpointResolver.lookupCount).isZero();

    assertThat(measureLatencyMillis(queueNames[7], receiver)).isLessThan(20);
    assertThat(countActiveEndpoints()).isOne();
    clock.advance(ofMinutes(2));
    assertThat(countActiveEndpoints()).isZero();
    assertThat(endpointResolver.lookupCount).isOne();
    assertThat(engine.listDeliveryStates()).containsExactly(DeliveryState.DELIVERED);
  }

  @Test
  void endpointIsInactiveUntilDistantRetryIsDue() {
    restartWithOutboundSettings("retry: [5m]");
    receiver.respondToAllWith(FakeReceiver.createHttpError(400));
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "a", receiver), 1));
    clock.advance(ofMinutes(2));
    assertThat(countActiveEndpoints()).isZero();

    receiver.respondToAllWith(FakeReceiver.OK);
    clock.advance(ofSeconds(242));
    assertThat(receiver.getReceivedEventNames()).hasSize(2);
    assertThat(engine.listDeliveryStates()).containsExactly(DeliveryState.DELIVERED);
  }

  @Test
  void restartDeliversToAllEndpointsWhenTheyExceedRegistryCapacity() {
    engine.configure();
    sendToAllQueues(createTenants("t", 600, receiver), 1);
    engine.setMemoryLimit(1 << 20);
    restartWithOutboundSettings("");
    clock.advance(ofMillis(500));
    assertThat(countActiveEndpoints()).isLessThan(210);
    clock.advance(ofSeconds(10));
    assertThat(receiver.getAcceptedEventNames()).hasSize(600);
  }

  @Test
  void onlyStatus410IsPermanentAndDoesNotBlockOrderingKey() {
    restartWithOutboundSettings("on-dead: continue");
    String queueName = endpointResolver.putEndpoint("acme", "a", receiver);
    receiver.respondWith(message ->
        switch (FakeReceiver.getEventName(message)) {
          case "gone" -> FakeReceiver.createHttpError(410);
          case "flaky" ->
              message.attempt() == 1 ? FakeReceiver.createHttpError(422) : FakeReceiver.OK;
          default -> FakeReceiver.OK;
        });
    engine.ingest(
        Stream.of("gone", "flaky", "last")
            .map(name -> event(name).key("k").to(queueName))
            .toList());
    clock.advance(ofSeconds(7));
    assertThat(receiver.getReceivedEventNames()).containsExactly("gone", "flaky", "flaky", "last");
  }

  @Test
  void endpointChangeAppliesImmediatelyWithSignalAndWithinFiveSecondsWithout() {
    restartWithOutboundSettings("");
    String queueName = endpointResolver.putEndpoint("acme", "a", receiver);
    measureLatencyMillis(queueName, receiver);

    endpointResolver.putEndpoint("acme", "a", otherReceiver);
    engine.awaitResult(engine.getDispatcher().notifyTenantChanged("acme"));
    assertThat(measureLatencyMillis(queueName, otherReceiver)).isLessThan(20);

    endpointResolver.putEndpoint("acme", "a", receiver);
    clock.advance(ofMillis(5_001));
    assertThat(measureLatencyMillis(queueName, receiver)).isLessThan(20);
    assertThat(otherReceiver.getReceivedEventNames()).hasSize(1);
  }

  @Test
  void backlogIsDeadLetteredWhenEndpointIsDisabledAndDiscardedWhenDeleted() {
    restartWithOutboundSettings("retry: [1h]");
    receiver.respondToAllWith(FakeReceiver.createHttpError(500));
    String disabledQueue = endpointResolver.putEndpoint("acme", "a", receiver);
    String deletedQueue = endpointResolver.putEndpoint("acme", "b", receiver);
    engine.ingest(
        TestEventBuilder.events("e", 600).stream()
            .map(event -> event.key("k").to(disabledQueue, deletedQueue))
            .toList());
    clock.advance(ofSeconds(1));

    endpointResolver.putEntry(disabledQueue, new EndpointResolver.Entry.Disabled(false));
    endpointResolver.putEntry(deletedQueue, new EndpointResolver.Entry.Deleted());
    engine.awaitResult(engine.getDispatcher().notifyTenantChanged("acme"));
    engine.ingest(event("late").to(disabledQueue, deletedQueue));
    clock.advance(ofSeconds(3));

    assertThat(receiver.getReceivedEventNames()).hasSize(2);
    assertThat(engine.listDeliveries(Map.of()))
        .hasSize(1202)
        .extracting(DeliverySummary::destination, DeliverySummary::state)
        .containsOnly(
            tuple(disabledQueue, DeliveryState.DEAD), tuple(deletedQueue, DeliveryState.DISCARDED));

    endpointResolver.putEndpoint("acme", "a", otherReceiver);
    engine.awaitResult(engine.getDispatcher().notifyTenantChanged("acme"));
    assertThat(measureLatencyMillis(event("again").key("k").to(disabledQueue), otherReceiver))
        .isLessThan(20);
  }

  @Test
  void nothingIsSentOrLostWhileResolverFails() {
    restartWithOutboundSettings("");
    endpointResolver.failsLookups = true;
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "a", receiver), 3));
    clock.advance(ofSeconds(3));
    assertThat(receiver.getReceivedEventNames()).isEmpty();
    endpointResolver.failsLookups = false;
    clock.advance(ofSeconds(1));
    assertThat(receiver.getAcceptedEventNames()).hasSize(3);
  }

  @Test
  void unreachableEndpointIsProbedWithBackoffUntilItsUrlChanges() {
    restartWithOutboundSettings("");
    receiver.respondToAllWith(FakeReceiver.UNREACHABLE);
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "a", receiver), 40));
    clock.advance(ofSeconds(1));
    int requestCountBeforeProbes = receiver.getReceivedEventNames().size();
    clock.advance(ofMinutes(10));
    assertThat(receiver.getReceivedEventNames().size() - requestCountBeforeProbes).isBetween(7, 9);

    endpointResolver.putEndpoint("acme", "a", otherReceiver);
    engine.awaitResult(engine.getDispatcher().notifyTenantChanged("acme"));
    clock.advance(ofSeconds(1));
    assertThat(otherReceiver.getAcceptedEventNames()).hasSize(40);
  }

  @Test
  void maxAgeExpiresDeliveriesWaitingForBreakerOrRetry() {
    restartWithOutboundSettings("max-age: 1m, retry: [1h]");
    receiver.respondToAllWith(FakeReceiver.UNREACHABLE);
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "down", receiver), 40));
    engine.ingest(createEvents(endpointResolver.putEndpoint("acme", "quiet", receiver), 1));
    clock.advance(ofSeconds(59));
    assertThat(engine.listDeliveryStates()).containsOnly(DeliveryState.PENDING);
    clock.advance(ofSeconds(9));
    assertThat(engine.listDeliveryStates()).containsOnly(DeliveryState.DEAD);
  }

  @Test
  void pausedEndpointWaitsAndErasedMessageIsNotSent() {
    restartWithOutboundSettings("");
    String queueName = endpointResolver.putEndpoint("acme", "a", receiver);
    engine.pause(queueName);
    engine.ingest(event("intact").to(queueName), event("erased").body("").to(queueName));
    clock.advance(ofSeconds(3));
    assertThat(receiver.getReceivedEventNames()).isEmpty();
    engine.resume(queueName);
    clock.advance(ofMillis(100));
    assertThat(receiver.getReceivedEventNames()).containsExactly("intact");
    assertThat(engine.listDeliveryStates())
        .containsExactly(DeliveryState.DELIVERED, DeliveryState.DEAD);
  }

  @Test
  void drainWaitsForInFlightAttempts() {
    restartWithOutboundSettings("");
    receiver.setLatencyMillis(() -> 3_000);
    measureLatencyMillis(endpointResolver.putEndpoint("acme", "a", receiver), receiver);
    engine.awaitResult(engine.getDispatcher().drain());
    assertThat(engine.listDeliveryStates()).containsExactly(DeliveryState.DELIVERED);
  }

  @Test
  void operatorSweepFindsAllOperatorQueuesAndNoEndpointQueues() {
    engine.configure();
    engine.ingest(event("e").to("0", "9z", "@acme/a", "A", "zz~2"));
    assertThat(engine.awaitResult(engine.getStore().getDueTimeRepository().readEarliestDueTimes()))
        .containsOnlyKeys("0", "9z", "A", "zz~2");
  }
}
