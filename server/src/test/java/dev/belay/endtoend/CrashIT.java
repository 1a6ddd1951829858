package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import com.stripe.exception.SignatureVerificationException;
import com.stripe.net.Webhook;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.spi.Destination;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CrashIT extends ProcessTestBase {
  private static final int SENDER_COUNT = 8;
  private static final int KILL_COUNT = 4;
  private static final int EVENTS_BETWEEN_KILLS = 250;
  private static final int MAX_EVENT_COUNT = 20_000;

  /** The event id that Belay returned for each acknowledged body. */
  private final Map<String, String> acknowledgedIdsByBody = new ConcurrentHashMap<>();

  private final Queue<String> badSignatureIds = new ConcurrentLinkedQueue<>();
  private final AtomicInteger createdEventCount = new AtomicInteger();
  private volatile boolean stopRequested;

  @Test
  void acknowledgedEventsAreDeliveredWithStableIdDespiteKillsDuplicatesAndFailures()
      throws Exception {
    var random = new Random(1);
    receiver.respondWith(
        request -> verifyStripeSignature(request) && random.nextInt(5) > 0 ? 200 : 500);
    configureAndStartServer("retry: " + Collections.nCopies(20, "50ms"));
    ExecutorService executor = Executors.newFixedThreadPool(SENDER_COUNT);
    try {
      List<Future<?>> senders =
          Stream.<Future<?>>generate(() -> executor.submit(this::sendEventsWithRetries))
              .limit(SENDER_COUNT)
              .toList();
      for (int killIndex = 0; killIndex < KILL_COUNT; killIndex++) {
        int expectedCount = acknowledgedIdsByBody.size() + EVENTS_BETWEEN_KILLS;
        createConditionFactory().until(() -> acknowledgedIdsByBody.size() >= expectedCount);
        killAndRestart();
      }
      stopRequested = true;
      for (Future<?> sender : senders) {
        sender.get();
      }
    } finally {
      executor.shutdownNow();
    }
    client.awaitDeliveries("pending", 0);

    assertThat(badSignatureIds).isEmpty();
    assertThat(client.listDeliveries("dead")).isEmpty();
    assertThat(receiver.getRequests()).hasSizeGreaterThan(receiver.getAcceptedRequests().size());
    assertThat(receiver.getRequests())
        .allSatisfy(attempt ->
            assertThat(attempt.getBelayId())
                .isEqualTo(acknowledgedIdsByBody.get(attempt.getText())));
    assertThat(Set.copyOf(receiver.getAcceptedBelayIds()))
        .hasSameSizeAs(acknowledgedIdsByBody.keySet());
    // Only an attempt that is in flight at a crash may arrive twice.
    assertThat(receiver.getAcceptedRequests())
        .hasSizeLessThanOrEqualTo(
            acknowledgedIdsByBody.size() + KILL_COUNT * Destination.DEFAULT_CONCURRENCY);
  }

  @Test
  void rateLimitedReplayResumesAfterKill() {
    receiver.respondWith(422, "");
    configureAndStartServer();
    List<String> ids =
        IntStream.range(0, 12)
            .mapToObj(eventNumber -> client.ingestEvent("evt_" + eventNumber))
            .toList();
    client.awaitDeliveries("dead", ids.size());
    receiver.respondWith(200, "");

    client
        .post("/replays", "{\"all\":true,\"rate\":\"3/s\",\"reason\":\"receiver fixed\"}")
        .assertOkAndParseJson();
    createConditionFactory().until(() -> !receiver.getAcceptedRequests().isEmpty());
    killAndRestart();

    assertThat(client.awaitDeliveries("delivered", ids.size()))
        .allMatch(delivery -> delivery.path("replays").asInt() == 1);
    assertThat(receiver.getAcceptedBelayIds()).containsAll(ids);
    createConditionFactory()
        .untilAsserted(() ->
            assertThat(runCommand("actions").assertSuccess())
                .containsSubsequence("12 of 12", "finished", "receiver fixed"));
  }

  /**
   * Retries each event until it is acknowledged, as Stripe does, and sends every third one a second
   * time.
   */
  private void sendEventsWithRetries() {
    for (int eventNumber = createdEventCount.incrementAndGet();
        !stopRequested && eventNumber < MAX_EVENT_COUNT;
        eventNumber = createdEventCount.incrementAndGet()) {
      String body = GatewayClient.createStripeEvent("evt_" + eventNumber, "charge.succeeded");
      String id = sendUntilAcknowledged(body);
      acknowledgedIdsByBody.put(body, id);
      if (eventNumber % 3 == 0) {
        assertThat(sendUntilAcknowledged(body)).isEqualTo(id);
      }
    }
  }

  private String sendUntilAcknowledged(String body) {
    return createConditionFactory()
        .ignoreException(UncheckedIOException.class)
        .until(
            () ->
                Optional.ofNullable(client)
                    .map(currentClient -> currentClient.sendWebhook(body))
                    .filter(response -> response.getStatus() != 503),
            Optional::isPresent)
        .orElseThrow()
        .assertOkAndParseJson()
        .path("id")
        .asString();
  }

  private boolean verifyStripeSignature(RecordingHttpServer.RecordedRequest request) {
    try {
      return Webhook.Signature.verifyHeader(
          request.getText(),
          request.getHeader("Stripe-Signature"),
          TestConfig.STRIPE_SECRET,
          Webhook.DEFAULT_TOLERANCE);
    } catch (SignatureVerificationException exception) {
      badSignatureIds.add(request.getBelayId());
      return false;
    }
  }
}
