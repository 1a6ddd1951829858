package dev.belay.shop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Simulates a payment provider. For each order it sends payments of 1, 2, 3… cents in sequence, and
 * retries each on alternating nodes until it is acknowledged.
 */
final class PaymentLoadGenerator implements AutoCloseable {
  private static final int MAX_PAYMENTS_PER_ORDER = 2_000;

  private final List<ShopProcess> nodes;
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final Map<String, Future<Integer>> paymentCountsByOrder = new HashMap<>();
  private volatile boolean stopping;

  final AtomicInteger acknowledgedCount = new AtomicInteger();
  final Set<Integer> responseStatuses = ConcurrentHashMap.newKeySet();

  PaymentLoadGenerator(List<ShopProcess> nodes, List<String> orders) {
    this.nodes = nodes;
    orders.forEach(order ->
        paymentCountsByOrder.put(order, executor.submit(() -> sendPaymentsUntilStopped(order))));
  }

  static String createPaymentJson(String order, int cents) {
    return "{\"id\":\"%s/%d\",\"type\":\"payment.succeeded\",\"order\":\"%s\",\"cents\":%d}"
        .formatted(order, cents, order, cents);
  }

  void awaitMoreAcknowledgements() {
    int expectedCount = acknowledgedCount.get() + 50;
    await().atMost(ofMinutes(2)).until(() -> acknowledgedCount.get() >= expectedCount);
  }

  /** Stops sending, and returns the number of acknowledged payments, keyed by order id. */
  Map<String, Integer> stop() throws Exception {
    stopping = true;
    var counts = new HashMap<String, Integer>();
    for (var entry : paymentCountsByOrder.entrySet()) {
      counts.put(entry.getKey(), entry.getValue().get());
    }
    return counts;
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }

  private int sendPaymentsUntilStopped(String order) {
    var attemptNumber = new AtomicInteger();
    int paymentCount = 0;
    while (!stopping && paymentCount < MAX_PAYMENTS_PER_ORDER) {
      String body = createPaymentJson(order, ++paymentCount);
      await()
          .pollInSameThread()
          .pollInterval(ofMillis(20))
          .atMost(ofMinutes(2))
          .until(() -> trySendPayment(attemptNumber.incrementAndGet(), body));
      acknowledgedCount.incrementAndGet();
    }
    return paymentCount;
  }

  private boolean trySendPayment(int attemptNumber, String body) throws Exception {
    Optional<Integer> status =
        nodes.get(attemptNumber % nodes.size()).postSigned(body).map(HttpResponse::statusCode);
    status.ifPresent(responseStatuses::add);
    return status.equals(Optional.of(200));
  }
}
