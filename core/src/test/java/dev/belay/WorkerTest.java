package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.internal.store.delivery.DeliveryMemory;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.relay.MessageDisposition;
import dev.belay.relay.Worker;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.broker.BrokerMessage;
import dev.belay.spi.broker.BrokerTransport;
import dev.belay.testing.FakeQueueType;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkerTest extends EmbeddedBelayTestBase {
  private final FakeBrokerTransport broker = new FakeBrokerTransport();
  private final List<String> handledTypes = new CopyOnWriteArrayList<>();
  private final Set<String> typesToFailOnce = ConcurrentHashMap.newKeySet();
  private Worker worker;

  private void startWithWorker(Consumer<OptionsBuilder> options) {
    startBelay(builder ->
        builder
            .transport(broker)
            .source("in", source -> source.to("queue"))
            .destination(
                "queue",
                queue ->
                    options.accept(
                        queue
                            .set(FakeQueueType.NAME, FakeBrokerTransport.QUEUE_NAME)
                            .set("worker", true)
                            .ordered())));
    worker =
        belay
            .relaying()
            .worker(
                "queue",
                message -> {
                  String type = message.event().type();
                  handledTypes.add(type);
                  if (rejectedTypes.contains(type)) {
                    throw new PermanentFailureException("rejected type");
                  }
                  if (typesToFailOnce.remove(type)) {
                    throw new IllegalStateException("not yet");
                  }
                  return "did-" + type;
                });
  }

  @AfterEach
  void closeBroker() {
    broker.close();
  }

  private MessageDisposition processMessage(BrokerMessage brokerMessage) {
    return worker.processMessage(brokerMessage.attributes(), Duration.ZERO);
  }

  private EventDetails getEventDetails(EventId id) {
    return belay.operations().findEventDetails(id).orElseThrow();
  }

  private BrokerMessage awaitRelayedMessage(EventId id, int expectedAttemptCount)
      throws InterruptedException {
    BrokerMessage brokerMessage = broker.takeMessage();
    waitUntilAsserted(
        () -> assertThat(getEventDetails(id).attempts()).hasSize(expectedAttemptCount));
    return brokerMessage;
  }

  @Test
  void deliveryStaysOpenUntilWorkerFinishesAndDuplicateIsIgnored() throws Exception {
    startWithWorker(_ -> {});
    EventId id = sendEvent("1", "a");
    BrokerMessage brokerMessage = awaitRelayedMessage(id, 1);
    assertThat(listDeliveries())
        .extracting(DeliverySummary::state)
        .containsExactly(DeliveryState.PENDING);

    assertThat(List.of(processMessage(brokerMessage), processMessage(brokerMessage)))
        .containsOnly(new MessageDisposition.Acknowledge());

    assertThat(handledTypes).containsExactly("a");
    assertThat(listDeliveries())
        .extracting(DeliverySummary::state, DeliverySummary::outcome, DeliverySummary::attempts)
        .containsExactly(tuple(DeliveryState.DELIVERED, "did-a", 2));
  }

  @Test
  void retryIsResentWithNewDedupeIdAndPreservesOrder() throws Exception {
    startWithWorker(queue -> queue.retry(ofHours(1)));
    typesToFailOnce.add("a");
    sendEvent("1", "a");
    sendEvent("2", "b");
    BrokerMessage firstMessage = broker.takeMessage();
    assertThat(processMessage(firstMessage)).isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(processMessage(firstMessage))
        .as("a duplicate of a message that was requeued")
        .isEqualTo(new MessageDisposition.Acknowledge());

    clock.advance(ofHours(2));
    BrokerMessage retryMessage = broker.takeMessage();
    processMessage(retryMessage);
    processMessage(broker.takeMessage());

    assertThat(handledTypes).containsExactly("a", "a", "b");
    assertThat(retryMessage.dedupeId()).isNotEqualTo(firstMessage.dedupeId());
  }

  @Test
  void shortRetryDelayIsDelegatedToBrokerAndEnforcedOnEarlyRedelivery() throws Exception {
    startWithWorker(queue -> queue.retry(ofHours(1)));
    typesToFailOnce.add("a");
    sendEvent("1", "a");
    BrokerMessage brokerMessage = broker.takeMessage();
    for (int receiveCount = 0; receiveCount < 2; receiveCount++) {
      assertThat(worker.processMessage(brokerMessage.attributes(), ofHours(2)))
          .isInstanceOfSatisfying(
              MessageDisposition.RetryLater.class,
              retryLater -> assertThat(retryLater.delay()).isBetween(ofMinutes(40), ofMinutes(72)));
    }
    clock.advance(ofHours(2));
    assertThat(processMessage(brokerMessage)).isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(handledTypes).containsExactly("a", "a");
    assertThat(broker.sentMessages).hasSize(1);
  }

  @Test
  void deadLetterHoldsItsKeyUntilReplayed() throws Exception {
    startWithWorker(_ -> {});
    rejectedTypes.add("a");
    sendEvent("1", "a");
    sendEvent("2", "b");
    BrokerMessage firstMessage = broker.takeMessage();
    assertThat(processMessage(firstMessage)).isEqualTo(new MessageDisposition.Acknowledge());
    waitUntilAsserted(() ->
        assertThat(listDeliveries())
            .extracting(DeliverySummary::state)
            .containsExactly(DeliveryState.HELD, DeliveryState.DEAD));

    rejectedTypes.clear();
    startBulkAction(BulkAction.Kind.REPLAY);
    BrokerMessage replayMessage = broker.takeMessage();
    processMessage(firstMessage);
    assertThat(handledTypes)
        .as("the message from before the replay is ignored")
        .containsExactly("a");
    processMessage(replayMessage);
    processMessage(broker.takeMessage());

    assertThat(handledTypes).containsExactly("a", "a", "b");
    assertThat(replayMessage.dedupeId()).isNotEqualTo(firstMessage.dedupeId());
  }

  @Test
  void workerResultIsNotOverwrittenByLaterRelayCommit() {
    startWithWorker(_ -> {});
    rejectedTypes.add("a");
    broker.responder =
        brokerMessage -> {
          processMessage(brokerMessage);
          return BrokerTransport.SENT;
        };
    EventId id = sendEvent("1", "a");
    waitUntilAsserted(() ->
        assertThat(getEventDetails(id).attempts())
            .extracting(Attempt::number)
            .containsExactlyInAnyOrder(1, 2));
    assertThat(listDeliveries())
        .extracting(DeliverySummary::state)
        .containsExactly(DeliveryState.DEAD);
  }

  @Test
  void deliveryThatWorkerRequeuesIsNotOverwrittenByLaterRelayCommit() throws Exception {
    startWithWorker(_ -> {});
    broker.responder =
        brokerMessage -> {
          broker.responder = _ -> BrokerTransport.SENT;
          belay.operations().pause("queue");
          processMessage(brokerMessage);
          return BrokerTransport.SENT;
        };
    awaitRelayedMessage(sendEvent("1", "a"), 1);

    belay.operations().resume("queue");
    processMessage(broker.takeMessage());

    assertThat(handledTypes).containsExactly("a");
  }

  @Test
  void retriedSendKeepsDedupeId() throws Exception {
    startWithWorker(queue -> queue.retry(Duration.ZERO));
    broker.responder =
        _ ->
            broker.sentMessages.size() == 1
                ? new AttemptResult.NoResponse("lost")
                : BrokerTransport.SENT;
    sendEvent("1", "a");
    assertThat(broker.takeMessage().dedupeId()).isEqualTo(broker.takeMessage().dedupeId());
  }

  @Test
  void orderingRulesUseWorkerResults() throws Exception {
    startWithWorker(queue -> queue.set("ordered", Map.of("version", "/id", "stale", "skip")));
    sendEvent("5", "newer");
    sendEvent("3", "older");
    processMessage(broker.takeMessage());
    waitUntilAsserted(() ->
        assertThat(listDeliveries())
            .extracting(DeliverySummary::state)
            .containsExactly(DeliveryState.SKIPPED, DeliveryState.DELIVERED));
    assertThat(broker.listSentTypes()).containsExactly("newer");
  }

  @Test
  void pauseAppliesToMessagesAlreadyInBroker() throws Exception {
    startWithWorker(_ -> {});
    sendEvent("1", "a");
    BrokerMessage brokerMessage = broker.takeMessage();
    belay.operations().pause("queue");
    assertThat(processMessage(brokerMessage)).isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(handledTypes).isEmpty();

    belay.operations().resume("queue");
    processMessage(broker.takeMessage());
    assertThat(handledTypes).containsExactly("a");
  }

  @Test
  void messageLostByBrokerCanBeResentAndBecomesDeadLetterAtMaxAge() throws Exception {
    startWithWorker(queue -> queue.set("max-age", "30s"));
    EventId id = sendEvent("1", "a");
    awaitRelayedMessage(id, 1);
    belay.operations().retryNow("queue");
    awaitRelayedMessage(id, 2);
    waitUntilAsserted(() -> {
      // Advance in small steps, because one large clock step would count as downtime.
      clock.advance(Duration.ofMillis(200));
      assertThat(listDeliveries())
          .singleElement()
          .extracting(DeliverySummary::deadLetterReason)
          .asString()
          .contains("max-age");
    });
  }

  @Test
  void closingBreakerDoesNotResendMessagesAwaitingWorker() throws Exception {
    startWithWorker(queue -> queue.retry(ofHours(1)));
    belay.receive("in", createRequest("waiting", "waiting", "other"));
    broker.takeMessage();
    waitUntilAsserted(() -> assertThat(listDeliveries().getFirst().attempts()).isOne());
    broker.responder = _ -> new AttemptResult.Unreachable("connection refused");
    sendEvents(0, 6, "late");
    waitUntilAsserted(
        () -> assertThat(listDeliveries()).allMatch(delivery -> delivery.attempts() > 0));
    broker.responder = _ -> FakeBrokerTransport.SENT;
    Instant afterFirstRetry = clock.instant().plus(ofDays(1));
    waitUntilAsserted(() -> {
      clock.advance(Duration.ofMillis(200));
      assertThat(listDeliveries())
          .allMatch(delivery -> delivery.nextAttemptAt().isAfter(afterFirstRetry));
    });
    assertThat(broker.listSentTypes()).containsOnlyOnce("waiting");
  }

  @Test
  void manualRetryDoesNotConsumeWorkerRetrySchedule() throws Exception {
    startWithWorker(queue -> queue.retry(ofHours(1)));
    typesToFailOnce.add("a");
    EventId id = sendEvent("1", "a");
    processMessage(awaitRelayedMessage(id, 1));
    typesToFailOnce.add("a");
    belay.operations().retryNow("queue");
    processMessage(awaitRelayedMessage(id, 3));
    assertThat(handledTypes).containsExactly("a", "a");
    assertThat(listDeliveries())
        .extracting(DeliverySummary::state)
        .containsExactly(DeliveryState.PENDING);
  }

  @Test
  void workerDoesNotRunHandlerIfStoredBodyWasAltered() throws Exception {
    startWithWorker(_ -> {});
    BrokerMessage brokerMessage = awaitRelayedMessage(sendEvent("1", "a"), 1);
    new FaultInjectingDatabase(belay.getEngine().getStore().getContext().database())
        .execute("UPDATE belay.payloads SET body = 'altered'");
    assertThat(processMessage(brokerMessage)).isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(handledTypes).isEmpty();
    assertThat(listDeliveries("state", "dead").getFirst().deadLetterReason())
        .startsWith("its stored body was altered");
  }

  @Test
  void workerWaitsForMemoryAndReleasesIt() throws Exception {
    startWithWorker(_ -> {});
    BrokerMessage brokerMessage = awaitRelayedMessage(sendEvent("1", "a"), 1);
    DeliveryMemory memory = belay.getEngine().getDispatcher().getMemory();
    waitUntilAsserted(() -> assertThat(memory.getReservedBytes()).isZero());
    DeliveryMemory.Reservation fullReservation =
        memory
            .reserve(new DeliveryMemory.Demand(new EventId(0, 0), 1, Long.MAX_VALUE / 4, false))
            .join();
    var disposition = CompletableFuture.supplyAsync(() -> processMessage(brokerMessage));
    waitUntilAsserted(() -> assertThat(memory.getWaiterCount()).isOne());
    assertThat(handledTypes).isEmpty();
    fullReservation.release();
    assertThat(disposition.get()).isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(handledTypes).containsExactly("a");
    assertThat(memory.getReservedBytes()).isZero();
  }

  @Test
  void brokerDeadLettersAreRecordedAndUnrecognizedMessagesAreNot() throws Exception {
    startWithWorker(_ -> {});
    BrokerMessage brokerMessage = awaitRelayedMessage(sendEvent("1", "a"), 1);
    var otherDatabaseAttributes = new HashMap<>(brokerMessage.attributes());
    otherDatabaseAttributes.put("belay-delivery", new DeliveryId(new EventId(1, 7), 0).toString());

    assertThat(
            List.of(Map.<String, String>of(), Map.of("belay-round", "x"), otherDatabaseAttributes))
        .allSatisfy(attributes ->
            assertThat(worker.processMessage(attributes, Duration.ZERO))
                .isInstanceOf(MessageDisposition.Unrecognized.class));
    assertThat(worker.processDeadLetter(brokerMessage.attributes(), "too often"))
        .isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(listDeliveries())
        .extracting(DeliverySummary::deadLetterReason)
        .containsExactly("the broker dead-lettered it: too often");
    assertThatThrownBy(() -> belay.relaying().worker("app", _ -> null))
        .hasMessageContaining("worker: true");
  }
}
