package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.EventId;
import dev.belay.model.Handler;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.DeliverySummary;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HandlerTest extends EmbeddedBelayTestBase {

  private void startWithHandler(Consumer<OptionsBuilder> options, Handler handler) {
    startBelay(builder ->
        builder.source("in", source -> source.to("own")).handler("own", options, handler));
  }

  private List<Attempt> listAttempts(EventId id) {
    return belay.operations().findEventDetails(id).orElseThrow().attempts();
  }

  @Test
  void handlerIsRetriedAndCanReturnOutcome() {
    startWithHandler(
        options -> options.retry(Duration.ZERO),
        message -> {
          if (message.attempt() == 1) {
            throw new IllegalStateException("not yet");
          }
          return "paid";
        });
    EventId id = sendEvent("a", "ok");
    waitUntilAsserted(
        () -> assertThat(listDeliveries("outcome", "paid", "state", "delivered")).hasSize(1));
    assertThat(listAttempts(id))
        .extracting(Attempt::error)
        .containsExactly("the handler threw java.lang.IllegalStateException: not yet", null);
  }

  @Test
  void attemptIsRecordedBeforeHandlerRuns() {
    startWithHandler(_ -> {}, message -> listAttempts(message.id()).size() + " recorded");
    sendEvent("a", "ok");
    waitUntilAsserted(() -> assertThat(listDeliveries("outcome", "1 recorded")).hasSize(1));
  }

  @Test
  void handlerThatIgnoresTimeoutBlocksItsOrderingKey() {
    var startedIds = new CopyOnWriteArrayList<String>();
    var unblock = new Semaphore(0);
    startWithHandler(
        options -> options.ordered().timeout(ofMinutes(1)).retry(Duration.ZERO, ofHours(1)),
        message -> {
          startedIds.add(message.event().providerEventId());
          if (startedIds.size() == 1) {
            unblock.acquireUninterruptibly();
          }
          return null;
        });
    EventId firstId = sendEvent("a", "ok");
    sendEvent("b", "ok");
    waitUntilAsserted(() -> assertThat(startedIds).hasSize(1));
    clock.advance(ofMinutes(1));
    waitUntilAsserted(() ->
        assertThat(listAttempts(firstId))
            .extracting(Attempt::error)
            .startsWith(
                "the handler did not finish within 1m",
                "an earlier run of the handler exceeded its timeout and is still running"));
    assertThat(startedIds).containsExactly("a");

    unblock.release();
    waitUntilAsserted(() -> {
      belay.operations().retryNow("own");
      assertThat(startedIds).containsExactly("a", "a", "b");
    });
  }

  @Test
  void cpuBoundHandlersDoNotBlockOtherDestinations() {
    int handlerCount = Runtime.getRuntime().availableProcessors() + 1;
    var startedCount = new AtomicInteger();
    var isReleased = new AtomicBoolean();
    startBelay(builder ->
        builder
            .source("in", source -> source.to("own"))
            .source("other", source -> source.provider("none").to("app"))
            .handler(
                "own",
                options -> options.concurrency(handlerCount).timeout(ofHours(1)),
                _ -> {
                  startedCount.incrementAndGet();
                  while (!isReleased.get()) {
                    Thread.onSpinWait();
                  }
                  return null;
                }));
    try {
      sendEvents(0, handlerCount, "ok");
      waitUntilAsserted(() -> assertThat(startedCount).hasValue(handlerCount));
      belay.receive("other", createRequest("other", "ok", "k"));
      waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    } finally {
      isReleased.set(true);
    }
  }

  @Test
  void stuckHandlerConsumesNoRetriesOfOtherEvents() {
    var startedIds = new CopyOnWriteArrayList<String>();
    var unblock = new Semaphore(0);
    startWithHandler(
        options -> options.set("concurrency", 1).timeout(ofMinutes(1)).set("retry", List.of()),
        message -> {
          startedIds.add(message.event().providerEventId());
          if (startedIds.size() == 1) {
            unblock.acquireUninterruptibly();
          }
          return null;
        });
    sendEvent("stuck", "ok");
    waitUntilAsserted(() -> assertThat(startedIds).hasSize(1));
    sendEvent("b", "ok");
    EventId lastId = sendEvent("c", "ok");
    clock.advance(ofMinutes(1));
    waitUntilAsserted(() ->
        assertThat(listAttempts(lastId))
            .extracting(Attempt::error)
            .contains("an earlier run of the handler exceeded its timeout and is still running"));
    unblock.release();
    waitUntilAsserted(() -> {
      clock.advance(Duration.ofMillis(500));
      assertThat(listDeliveries("state", "delivered")).hasSize(2);
    });
    assertThat(listDeliveries("state", "dead")).hasSize(1);
  }

  @Test
  void partitionedDestinationKeepsEachKeyInOnePartition() {
    startWithHandler(options -> options.spread(4).ordered(), _ -> null);
    belay.operations().pause("own");
    sendEvents(0, 40, "ok");
    IntStream.range(0, 10).forEach(i -> sendEvent("same" + i, "ok"));
    assertThat(listDeliveries("state", "held"))
        .hasSize(50)
        .extracting(DeliverySummary::destination)
        .containsOnly("own~1", "own~2", "own~3", "own~4");
    assertThat(listDeliveries("key", "k").stream().map(DeliverySummary::destination).distinct())
        .hasSize(1);
    belay.operations().resume("own");
    waitUntilAsserted(() -> assertThat(listDeliveries("state", "delivered")).hasSize(50));
  }
}
