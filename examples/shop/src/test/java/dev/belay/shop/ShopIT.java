package dev.belay.shop;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belay.testing.RestartablePostgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Tests two shop processes that share one PostgreSQL database, under duplicates, crashes and
 * restarts.
 */
class ShopIT {
  private static final List<ShopProcess> NODES = new ArrayList<>();
  private static RestartablePostgres postgres;
  private static String jdbcUrl;
  private static JdbcTemplate jdbc;

  @TempDir static Path postgresDirectory;
  @TempDir static Path workingDirectory;

  private List<String> orders;

  @BeforeAll
  static void startDatabase() throws IOException {
    postgres = new RestartablePostgres(postgresDirectory);
    jdbcUrl =
        "jdbc:postgresql://127.0.0.1:%d/app?user=app&password=%s"
            .formatted(URI.create(postgres.getUrl()).getPort(), RestartablePostgres.PASSWORD);
    jdbc = new JdbcTemplate(new DriverManagerDataSource(jdbcUrl));
  }

  @BeforeEach
  void startNodesAndCreateOrders(TestInfo testInfo) throws IOException {
    NODES.removeIf(node -> !node.process.isAlive());
    while (NODES.size() < 2) {
      NODES.add(new ShopProcess(workingDirectory, jdbcUrl));
    }
    for (ShopProcess node : NODES) {
      node.awaitReady();
    }
    orders = IntStream.range(0, 6).mapToObj(i -> testInfo.getDisplayName() + i).toList();
    orders.forEach(order -> jdbc.update("INSERT INTO orders (id) VALUES (?)", order));
  }

  @AfterAll
  static void stopNodesAndDatabase() throws IOException {
    NODES.forEach(ShopProcess::kill);
    postgres.stop();
  }

  @Test
  void paymentSentToBothNodesConcurrentlyIsAppliedOnce() throws Exception {
    String order = orders.getFirst();
    ExecutorService senders = Executors.newFixedThreadPool(8);
    for (int cents = 1; cents <= 20; cents++) {
      String body = PaymentLoadGenerator.createPaymentJson(order, cents);
      List<Callable<String>> duplicateRequests =
          IntStream.range(0, 8)
              .<Callable<String>>mapToObj(i -> () -> postUntilAcknowledged(NODES.get(i % 2), body))
              .toList();
      var responses = new ArrayList<String>();
      for (Future<String> response : senders.invokeAll(duplicateRequests)) {
        responses.add(response.get());
      }
      assertThat(responses)
          .filteredOn(response -> response.contains("\"duplicate\":false"))
          .hasSizeLessThan(2);
    }
    senders.shutdown();
    assertPaymentsAppliedOnceInSequence(Map.of(order, 20));
  }

  @Test
  void crashBeforeCommitRollsBackAndRetriesHandler() throws Exception {
    try (var loadGenerator = new PaymentLoadGenerator(NODES, orders)) {
      loadGenerator.awaitMoreAcknowledgements();
      Files.createFile(workingDirectory.resolve(CrashInjector.CRASH_TRIGGER_FILE));
      waitUntilAsserted(() ->
          assertThat(NODES)
              .anyMatch(node ->
                  !node.process.isAlive() && node.process.exitValue() == CrashInjector.EXIT_CODE));
      loadGenerator.awaitMoreAcknowledgements();
      assertPaymentsAppliedOnceInSequence(loadGenerator.stop());
    }
  }

  @Test
  void paymentsAreAppliedOnceWhenHandlingNodeIsKilled() throws Exception {
    Path pidFile = workingDirectory.resolve(CrashInjector.HANDLER_PID_FILE);
    try (var loadGenerator = new PaymentLoadGenerator(NODES, orders)) {
      loadGenerator.awaitMoreAcknowledgements();
      Files.deleteIfExists(pidFile);
      waitUntilAsserted(() -> assertThat(pidFile).exists());
      long handlerPid = Long.parseLong(Files.readString(pidFile));
      NODES.stream()
          .filter(node -> node.process.pid() == handlerPid)
          .findFirst()
          .orElseThrow()
          .kill();
      loadGenerator.awaitMoreAcknowledgements();
      assertPaymentsAppliedOnceInSequence(loadGenerator.stop());
    }
  }

  @Test
  void paymentsAreAppliedOnceWhenPostgresRestarts() throws Exception {
    try (var loadGenerator = new PaymentLoadGenerator(NODES, orders)) {
      loadGenerator.awaitMoreAcknowledgements();
      postgres.stop();
      waitUntilAsserted(() -> assertThat(loadGenerator.responseStatuses).contains(503));
      postgres.start();
      loadGenerator.awaitMoreAcknowledgements();
      assertPaymentsAppliedOnceInSequence(loadGenerator.stop());
      assertThat(loadGenerator.responseStatuses).containsOnly(200, 503);
      assertThat(NODES).allMatch(node -> node.process.isAlive());
    }
  }

  private static String postUntilAcknowledged(ShopProcess node, String body) {
    return await()
        .pollDelay(Duration.ZERO)
        .atMost(ofMinutes(1))
        .until(() -> node.postSigned(body).orElseThrow(), response -> response.statusCode() == 200)
        .body();
  }

  /**
   * Compares the running totals in the receipts, which a lost, duplicated or reordered payment
   * would change.
   */
  private static void assertPaymentsAppliedOnceInSequence(
      Map<String, Integer> paymentCountsByOrder) {
    waitUntilAsserted(() ->
        assertThat(
                jdbc.queryForList("SELECT destination, state FROM belay.open_deliveries LIMIT 5"))
            .isEmpty());
    paymentCountsByOrder.forEach((order, count) -> {
      List<Long> expectedTotals =
          LongStream.rangeClosed(1, count)
              .map(paymentNumber -> paymentNumber * (paymentNumber + 1) / 2)
              .boxed()
              .toList();
      assertThat(
              jdbc.queryForList(
                  "SELECT paid_cents FROM receipts WHERE order_id = ? ORDER BY id",
                  Long.class,
                  order))
          .isEqualTo(expectedTotals);
      assertThat(jdbc.queryForMap("SELECT status, paid_cents FROM orders WHERE id = ?", order))
          .isEqualTo(Map.of("status", "paid", "paid_cents", expectedTotals.get(count - 1)));
      assertThat(
              jdbc.queryForList(
                  "SELECT seq FROM belay.events WHERE type = 'order.paid' AND key = ?", order))
          .hasSize(count);
    });
  }
}
