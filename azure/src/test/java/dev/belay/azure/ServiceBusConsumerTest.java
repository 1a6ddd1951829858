package dev.belay.azure;

import static dev.belay.azure.HmacRequestFactory.formatEventBody;
import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.azure.broker.TestServiceBus;
import dev.belay.model.EventId;
import dev.belay.model.Handler;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the path from the Functions ingress through a queue, with and without sessions, to a
 * handler.
 */
@ParameterizedClass(name = "sessions: {0}")
@ValueSource(booleans = {true, false})
class ServiceBusConsumerTest {
  private final AzureFixture azure;
  private final List<String> handledIds = new CopyOnWriteArrayList<>();
  private ServiceBusConsumer consumer;

  ServiceBusConsumerTest(boolean sessions) throws IOException {
    azure = new AzureFixture(sessions);
  }

  @AfterEach
  void tearDown() throws IOException {
    try (azure) {
      consumer.close();
    }
  }

  @Test
  void retryKeepsOrderAndDuplicateIsSkipped() {
    azure.postEvent(formatEventBody("1", "a"));
    azure.postEvent(formatEventBody("2", "a"));
    azure.postEvent(formatEventBody("1", "a"));
    EventId lastId = azure.postEvent(formatEventBody("3", "a"));

    startConsumer(_ -> {
      if (handledIds.size() == 1) {
        throw new IOException("not yet");
      }
      return "shipped";
    });

    assertThat(azure.awaitDeliveryState(lastId, DELIVERED).outcome()).isEqualTo("shipped");
    assertThat(handledIds).containsExactly("1", "1", "2", "3");
    waitUntilAsserted(() -> assertThat(azure.bus.getRemainingMessageCount()).isZero());
  }

  @Test
  void poisonMessageBlocksOnlyItsKeyUntilReplayed() {
    var handlerFixed = new AtomicBoolean();
    EventId poisonId = azure.postEvent(formatEventBody("poison", "a"));
    EventId blockedId = azure.postEvent(formatEventBody("blocked", "a"));
    EventId otherKeyId = azure.postEvent(formatEventBody("other", "b"));

    startConsumer(message -> {
      if (message.id().equals(poisonId) && !handlerFixed.get()) {
        throw new PermanentFailureException("no such order");
      }
      return null;
    });

    assertThat(azure.awaitDeliveryState(poisonId, DEAD).deadLetterReason())
        .contains("no such order");
    azure.awaitDeliveryState(otherKeyId, DELIVERED);
    assertThat(handledIds).containsExactlyInAnyOrder("poison", "other");
    handlerFixed.set(true);
    azure
        .getOperations()
        .startBulkAction(
            new BulkActionRequest(
                BulkAction.Kind.REPLAY, Map.of(), true, "handler fixed", false, null));
    azure.awaitDeliveryState(blockedId, DELIVERED);
    assertThat(handledIds).endsWith("poison", "blocked");
  }

  @Test
  void lockIsRenewedWhileHandlerRuns() {
    var handlerResult = new CompletableFuture<String>();
    EventId id = azure.postEvent(formatEventBody("slow", "a"));
    startConsumer(_ -> handlerResult.get());
    waitUntilAsserted(() -> assertThat(handledIds).hasSize(1));

    for (int i = 0; i < 2; i++) {
      azure.bus.advanceClock(TestServiceBus.LOCK_DURATION.multipliedBy(2).dividedBy(3));
      int previousRenewalCount = azure.bus.getRenewalCount();
      waitUntilAsserted(
          () -> assertThat(azure.bus.getRenewalCount()).isGreaterThan(previousRenewalCount));
    }
    handlerResult.complete(null);

    azure.awaitDeliveryState(id, DELIVERED);
    waitUntilAsserted(() -> assertThat(azure.bus.getRemainingMessageCount()).isZero());
    assertThat(azure.bus.getDeliveryCount()).isEqualTo(1);
  }

  @Test
  void redeliveryAfterLockLossDoesNotRerunHandler() {
    var handlerResult = new CompletableFuture<String>();
    EventId eventId = azure.postEvent(formatEventBody("1", "a"));
    startConsumer(_ -> handlerResult.get());
    waitUntilAsserted(() -> assertThat(handledIds).hasSize(1));

    azure.bus.startOutage();
    handlerResult.complete(null);
    azure.awaitDeliveryState(eventId, DELIVERED);
    azure.bus.endOutage();

    waitUntilAsserted(() -> assertThat(azure.bus.getRemainingMessageCount()).isZero());
    assertThat(azure.bus.getDeliveryCount()).isGreaterThan(1);
    assertThat(handledIds).containsExactly("1");
  }

  @Test
  void bodyOverQueueLimitReachesHandlerIntact() {
    String body = formatEventBody("big", "a") + " ".repeat(1 << 20);
    EventId id = azure.postEvent(body);

    startConsumer(message -> message.text().equals(body) ? "intact" : "truncated");

    assertThat(azure.awaitDeliveryState(id, DELIVERED).outcome()).isEqualTo("intact");
    assertThat(azure.bus.getAcceptedMessages().getFirst().properties())
        .containsEntry("belay-body", "reference");
  }

  @Test
  void unrecognizedMessageIsDeadLetteredImmediately() {
    azure.bus.sendUnrecognizedMessage("hello");

    startConsumer(_ -> null);

    waitUntilAsserted(() -> assertThat(azure.bus.getDeadLetteredMessages()).hasSize(1));
    assertThat(azure.bus.getDeadLetteredMessages().getFirst().properties())
        .containsEntry("DeadLetterReason", "UnknownToBelay");
    assertThat(azure.bus.getDeliveryCount()).isEqualTo(1);
    assertThat(handledIds).isEmpty();
  }

  @Test
  void consumerRespectsConcurrencyAndFinishesInFlightMessagesOnClose() throws InterruptedException {
    var handlerResult = new CompletableFuture<String>();
    IntStream.range(0, 5).forEach(i -> azure.postEvent(formatEventBody("e" + i, "parcel" + i)));
    azure.awaitEnqueuedMessages(5);
    startConsumer(_ -> handlerResult.get());
    waitUntilAsserted(() -> assertThat(handledIds).hasSize(2));

    CompletableFuture<Void> closeFuture =
        CompletableFuture.runAsync(consumer::close, task -> new Thread(task).start());
    consumer.awaitClose();
    handlerResult.complete(null);
    closeFuture.join();

    assertThat(handledIds).hasSize(2);
    assertThat(azure.bus.getDeliveryCount()).isEqualTo(2);
    assertThat(azure.bus.getRemainingMessageCount()).isEqualTo(3);
  }

  private void startConsumer(Handler handler) {
    consumer =
        azure.startConsumer(message -> {
          handledIds.add(HmacRequestFactory.parseIdFromBody(message));
          return handler.handle(message);
        });
  }
}
