package dev.belay.azure;

import static dev.belay.azure.HmacRequestFactory.formatEventBody;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.azure.broker.EnqueuedMessage;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliveryState;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Invokes the trigger as the host does: a normal return completes the message, and an exception
 * abandons it.
 */
class WorkerFunctionsTest {
  private AzureFixture azure;
  private WorkerFunctions functions;

  @BeforeEach
  void setUp() throws Exception {
    azure = new AzureFixture(true);
    azure.executeSql(OrderHandler.CREATE_TABLE_SQL);
    functions = new WorkerFunctions(azure.workerApp);
  }

  @AfterEach
  void tearDown() throws IOException {
    azure.close();
  }

  @Test
  void redeliveredMessageIsAppliedOnceAndReleasesItsKey() throws Exception {
    EventId id = azure.postEvent(formatEventBody("1", "a"));
    azure.postEvent(formatEventBody("2", "a"));
    EnqueuedMessage message = azure.awaitEnqueuedMessages(1).getFirst();

    invokeTrigger(message);
    invokeTrigger(message);

    assertThat(azure.awaitDeliveryState(id, DeliveryState.DELIVERED).outcome()).isEqualTo("stored");
    assertThat(azure.awaitEnqueuedMessages(2).get(1).getBodyText())
        .isEqualTo(formatEventBody("2", "a"));
  }

  @Test
  void poisonMessageIsCompletedAndRecordedAsDeadLetter() throws Exception {
    EventId id = azure.postEvent(formatEventBody("poison", "a"));

    invokeTrigger(azure.awaitEnqueuedMessages(1).getFirst());

    assertThat(azure.awaitDeliveryState(id, DeliveryState.DEAD).deadLetterReason())
        .contains("no such order");
  }

  @Test
  void messageIsRetriedInPlaceDuringDatabaseOutage() throws Exception {
    EventId id = azure.postEvent(formatEventBody("1", "a"));
    EnqueuedMessage message = azure.awaitEnqueuedMessages(1).getFirst();
    azure.workerApp.getWorker();
    azure.executeSql("ALTER SCHEMA belay RENAME TO unavailable");
    var invocation =
        new FutureTask<Void>(() -> {
          invokeTrigger(message);
          return null;
        });
    var hostThread = new Thread(invocation);

    hostThread.start();
    waitUntilAsserted(() ->
        assertThat(hostThread.getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals(CountDownLatch.class.getName())));
    azure.executeSql("ALTER SCHEMA unavailable RENAME TO belay");

    invocation.get();
    azure.awaitDeliveryState(id, DeliveryState.DELIVERED);
  }

  @Test
  void unrecognizedMessageIsAbandoned() {
    assertThatThrownBy(() -> functions.work(new byte[1], Map.of("priority", 1.0)))
        .hasMessageContaining("dead-letter queue");
  }

  @Test
  void drainRecordsBrokerDeadLettersExceptUnrecognizedMessages() {
    azure.bus.sendUnrecognizedMessage("hello");
    azure.bus.exhaustDeliveryCount();
    EventId id = azure.postEvent(formatEventBody("1", "a"));
    azure.awaitEnqueuedMessages(2);
    azure.bus.exhaustDeliveryCount();

    waitUntilAsserted(() -> {
      functions.drainDeadLetters("{}");
      assertThat(azure.bus.getRemainingMessageCount()).isEqualTo(1);
    });

    assertThat(azure.awaitDeliveryState(id, DeliveryState.DEAD).deadLetterReason())
        .contains("MaxDeliveryCountExceeded");
  }

  @Test
  void handlerLoadErrorNamesHandlerClass() {
    azure.workerSettings.put("BELAY_HANDLER", "com.example.Missing");

    assertThatThrownBy(() -> functions.work(new byte[0], Map.of()))
        .hasMessageContaining("com.example.Missing");
  }

  private void invokeTrigger(EnqueuedMessage message) throws InterruptedException {
    functions.workInSessions(message.body(), message.properties());
  }
}
