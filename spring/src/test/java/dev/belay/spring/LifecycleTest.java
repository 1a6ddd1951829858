package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class LifecycleTest {
  /** Holds its connection until {@code releaseLatch} opens, and then acquires a second one. */
  static class BlockingHandler {
    final AtomicInteger invocationCount = new AtomicInteger();
    final CountDownLatch releaseLatch = new CountDownLatch(1);
    @Autowired JdbcTemplate jdbc;
    @Autowired PlatformTransactionManager transactionManager;

    @WebhookHandler("app")
    void handle(String body) throws InterruptedException {
      invocationCount.incrementAndGet();
      releaseLatch.await();
      var newTransaction = new TransactionTemplate(transactionManager);
      newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
      newTransaction.executeWithoutResult(_ -> jdbc.execute("SELECT 1"));
      jdbc.update("INSERT INTO effects VALUES (?)", body);
    }
  }

  /** Retries as a provider does, because a loaded machine can cause a 503. */
  private static void sendUntilAcknowledged(ConfigurableApplicationContext app, String id) {
    waitUntilAsserted(() ->
        assertThat(TestApplications.sendWebhook(app, "{\"id\":\"" + id + "\"}")).isEqualTo(200));
  }

  @Test
  void slowHandlersOnDefaultPoolNeitherStarveIngestionNorDeadlock() {
    try (var app =
        TestApplications.startMinimal(BlockingHandler.class, "belay.destinations.app.timeout=5m")) {
      BlockingHandler handler = app.getBean(BlockingHandler.class);
      try {
        IntStream.range(0, 20).forEach(i -> sendUntilAcknowledged(app, "e" + i));
        waitUntilAsserted(() -> assertThat(handler.invocationCount).hasValue(4));
        sendUntilAcknowledged(app, "last");
        assertThat(TestApplications.listEffects(app)).isEmpty();
      } finally {
        handler.releaseLatch.countDown();
      }
      waitUntilAsserted(() -> assertThat(TestApplications.listEffects(app)).hasSize(21));
      assertThat(handler.invocationCount).hasValue(21);
    }
  }

  @Test
  void ingestionContinuesWhenApplicationExhaustsPool() throws SQLException {
    var heldConnections = new ArrayList<Connection>();
    try (var app = TestApplications.startMinimal(BlockingHandler.class, "belay.role=ingress")) {
      sendUntilAcknowledged(app, "first");
      HikariDataSource pool = app.getBean(HikariDataSource.class);
      while (heldConnections.size() < pool.getMaximumPoolSize() - 3) {
        heldConnections.add(pool.getConnection());
      }
      waitUntilAsserted(
          () -> assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isEqualTo(10));
      sendUntilAcknowledged(app, "second");
      for (Connection connection : heldConnections) {
        connection.close();
      }
    }
  }

  @Test
  void closingWaitsForHandlerAndRecordsItsResult() {
    var app =
        TestApplications.startMinimal(BlockingHandler.class, "belay.destinations.app.timeout=5m");
    BlockingHandler handler = app.getBean(BlockingHandler.class);
    HealthIndicator health = app.getBean("belayHealthIndicator", HealthIndicator.class);
    var database =
        new JdbcTemplate(
            new DriverManagerDataSource(app.getEnvironment().getProperty("spring.datasource.url")));
    TestApplications.sendWebhook(app, "one");
    waitUntilAsserted(() -> assertThat(handler.invocationCount).hasValue(1));

    var closeFuture = CompletableFuture.runAsync(app::close);
    waitUntilAsserted(() -> assertThat(health.health().getStatus()).isEqualTo(Status.DOWN));
    handler.releaseLatch.countDown();
    closeFuture.join();

    assertThat(database.queryForList("SELECT name FROM effects", String.class))
        .containsExactly("one");
    assertThat(database.queryForList("SELECT state FROM belay.closed_deliveries", String.class))
        .containsExactly("delivered");
  }

  static class WarmUpRunner implements ApplicationRunner {
    private volatile boolean warmedUp;
    @Autowired Belay belay;
    @Autowired JdbcTemplate jdbc;

    @Override
    public void run(ApplicationArguments arguments) {
      belay.receive("in", Request.post(Headers.NONE, new byte[0]));
      // A node that is delivering holds leases, so an empty table shows that delivery has not
      // started.
      warmedUp = jdbc.queryForList("SELECT 1 FROM belay.leases").isEmpty();
    }

    @WebhookHandler("app")
    String handle() {
      return "warm: " + warmedUp;
    }
  }

  @Test
  void eventsAreIngestedDuringStartupAndHandledOnceApplicationIsReady() {
    try (var app = TestApplications.startMinimal(WarmUpRunner.class)) {
      assertThat(TestApplications.awaitDelivery(app, "app", "delivered").outcome())
          .isEqualTo("warm: true");
    }
  }

  @Test
  void enabledFalseDisablesAutoConfiguration() {
    try (var app = TestApplications.startMinimal(BlockingHandler.class, "belay.enabled=false")) {
      assertThat(app.getBeansOfType(Belay.class)).isEmpty();
    }
  }

  @Test
  void misspelledPropertyFailsStartupAndSuggestsKey() {
    assertThatThrownBy(() ->
            TestApplications.startMinimal(
                BlockingHandler.class, "belay.destinations.app.timout=1s"))
        .satisfies(failure ->
            assertThat(new ConfigFailureAnalyzer().analyze(failure).getDescription())
                .isEqualTo(
                    "belay.destinations.app.timout is not a known key. Did you mean \"timeout\"?"));
  }
}
