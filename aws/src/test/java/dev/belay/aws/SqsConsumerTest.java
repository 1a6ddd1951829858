package dev.belay.aws;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.HELD;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Handler;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliverySummary;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SqsConsumerTest extends AwsTestBase {
  private final List<String> handledTypes = new CopyOnWriteArrayList<>();

  private void startConsumer(Handler handler) {
    belay.consume(
        belay
            .relaying()
            .worker(
                "orders",
                message -> {
                  handledTypes.add(message.event().type());
                  return handler.handle(message);
                }));
  }

  @Test
  void retryKeepsKeyOrderAndPoisonMessageBlocksOnlyItsKey() {
    String queueUrl = LocalSqs.createQueue(true);
    startBelay(queueUrl, "worker: true, retry: [100ms]");
    Stream.of("a1", "p1", "a2", "p2", "a3").forEach(id -> commitEvent(id, id.substring(0, 1)));
    var isHandlerFixed = new AtomicBoolean();
    startConsumer(message -> {
      String type = message.event().type();
      if (type.equals("p1")
          ? !isHandlerFixed.get()
          : type.equals("a1") && Collections.frequency(handledTypes, type) == 1) {
        throw new IllegalStateException("not now");
      }
      return "booked";
    });
    waitUntilStatesAre(DELIVERED, DEAD, DELIVERED, HELD, DELIVERED);
    assertThat(listDeliveries().get(1).deadLetterReason()).contains("retries exhausted", "not now");

    isHandlerFixed.set(true);
    belay
        .getHosted()
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                BulkAction.Kind.REPLAY, Map.of(), true, "handler fixed", false, null));
    waitUntilAllDelivered();
    assertThat(handledTypes)
        .filteredOn(type -> type.startsWith("a"))
        .containsExactly("a1", "a1", "a2", "a3");
    assertThat(handledTypes)
        .filteredOn(type -> type.startsWith("p"))
        .containsExactly("p1", "p1", "p1", "p2");
    assertThat(listDeliveries()).extracting(DeliverySummary::outcome).containsOnly("booked");
    waitUntilAsserted(() -> assertThat(LocalSqs.countMessages(queueUrl)).isZero());
  }

  @Test
  void handlerThatExceedsVisibilityTimeoutRunsOnce() {
    startBelay(LocalSqs.createQueue(false, 1, 100), "worker: {timeout: 2m}");
    commitEvent("slow", "k");
    startConsumer(_ -> {
      waitUntilAsserted(() ->
          assertThat(Collections.frequency(proxy.operationNames, "ChangeMessageVisibilityBatch"))
              .isGreaterThan(4));
      return null;
    });
    waitUntilAllDelivered();
    assertThat(handledTypes).containsExactly("slow");
  }

  @Test
  void timedOutHandlerIsInterruptedAndRolledBack() throws Exception {
    startBelay(LocalSqs.createQueue(false), "worker: {timeout: 1s}, retry: [0s, 0s, 0s, 0s, 0s]");
    executeSql("CREATE TABLE booked (size int)");
    commitEvent(new byte[(1 << 20) + 1]);
    var isFirstAttempt = new AtomicBoolean(true);
    belay.consume(
        belay
            .relaying()
            .transactionalWorker(
                "orders",
                (message, connection) -> {
                  try (Statement statement = connection.createStatement()) {
                    statement.execute(
                        "INSERT INTO booked VALUES ("
                            + message.event().payload().body().length
                            + ")");
                  }
                  if (isFirstAttempt.getAndSet(false)) {
                    new CountDownLatch(1).await();
                  }
                  return null;
                }));
    waitUntilAllDelivered();
    assertThat(listAttempts(0))
        .extracting(Attempt::error)
        .contains("the handler did not finish within 1s");
    assertThat(executeSql("SELECT size FROM booked")).containsExactly("1048577");
  }

  @Test
  void duplicateMessagesRunOnceWithinConcurrencyLimit() {
    String queueUrl = LocalSqs.createQueue(false);
    startBelay(queueUrl, "worker: {concurrency: 2, timeout: 2m}");
    IntStream.range(0, 8).forEach(i -> commitEvent("e" + i, "k"));
    runSweep();
    var messages = LocalSqs.waitForMessages(queueUrl, 8);
    var runningCount = new AtomicInteger();
    var peakConcurrency = new AtomicInteger();
    Runnable sendDuplicates =
        () ->
            messages.forEach(message ->
                LocalSqs.CLIENT.sendMessage(request ->
                    request
                        .queueUrl(queueUrl)
                        .messageBody(message.body())
                        .messageAttributes(message.messageAttributes())));
    messages.forEach(message -> LocalSqs.deleteMessage(queueUrl, message));
    sendDuplicates.run();
    startConsumer(_ -> {
      peakConcurrency.accumulateAndGet(runningCount.incrementAndGet(), Math::max);
      waitUntilAsserted(() -> assertThat(peakConcurrency).hasValueGreaterThan(1));
      runningCount.decrementAndGet();
      return null;
    });
    waitUntilAllDelivered();
    sendDuplicates.run();
    waitUntilAsserted(() -> assertThat(LocalSqs.countMessages(queueUrl)).isZero());
    assertThat(handledTypes).hasSize(8);
    assertThat(peakConcurrency).hasValue(2);
  }

  @Test
  void everyConcurrentTransactionalHandlerGetsConnection() {
    int handlerCount = 20;
    startBelay(
        LocalSqs.createQueue(false),
        "worker: {concurrency: %d, timeout: 2m}, retry: []".formatted(handlerCount));
    IntStream.range(0, handlerCount).forEach(i -> commitEvent("e" + i, "k"));
    var allHandlersStarted = new CountDownLatch(handlerCount);
    belay.consume(
        belay
            .relaying()
            .transactionalWorker(
                "orders",
                (_, _) -> {
                  allHandlersStarted.countDown();
                  allHandlersStarted.await();
                  return null;
                }));
    waitUntilAllDelivered();
  }

  @Test
  void dlqMessageBecomesDeadLetterAndUnrecognizedMessageStaysInDlq() {
    String queueUrl = LocalSqs.createQueue(false, 1, 1);
    startBelay(queueUrl, "worker: true");
    commitEvent("1", "k");
    runSweep();
    LocalSqs.CLIENT.sendMessage(
        message -> message.queueUrl(queueUrl).messageBody("not from Belay"));
    waitUntilAsserted(() -> {
      LocalSqs.pollMessages(queueUrl);
      assertThat(LocalSqs.countMessages(LocalSqs.getDeadLetterQueueUrl(queueUrl))).isEqualTo(2);
    });
    startConsumer(_ -> null);

    waitUntilStatesAre(DEAD);
    assertThat(listDeliveries().get(0).deadLetterReason())
        .startsWith("the broker dead-lettered it");
    waitUntilAsserted(() ->
        assertThat(
                List.of(
                    LocalSqs.countMessages(queueUrl),
                    LocalSqs.countMessages(LocalSqs.getDeadLetterQueueUrl(queueUrl))))
            .containsExactly(0, 1));
    assertThat(handledTypes).isEmpty();
  }
}
