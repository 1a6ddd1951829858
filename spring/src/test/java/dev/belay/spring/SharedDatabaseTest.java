package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.testing.TestPostgres;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Tests several applications on one database, each with a handler named {@code app}. */
class SharedDatabaseTest {
  static class RecordingHandler {
    final List<String> bodies = new CopyOnWriteArrayList<>();

    @WebhookHandler("app")
    void handle(String body) {
      bodies.add(body);
    }
  }

  private final DatabaseLocation.Postgres database = TestPostgres.createDatabase();
  private final JdbcTemplate jdbc = new JdbcTemplate(TestPostgres.createDataSource(database));

  private ConfigurableApplicationContext startApplication(String name, String schema) {
    return TestApplications.startMinimal(
        RecordingHandler.class,
        "spring.datasource.url=jdbc:postgresql://" + database.address() + "?user=postgres",
        "spring.application.name=" + name,
        "belay.database-schema=" + schema);
  }

  private void assertStartupRejected(String name) {
    assertThatThrownBy(() -> startApplication(name, "belay").close())
        .rootCause()
        .hasMessageContainingAll("\"orders\" serves the handler \"app\"", name, "database-schema");
  }

  @Test
  void schemasIsolateHandlersWithSameName() {
    try (var orders = startApplication("orders", "orders");
        var billing = startApplication("billing", "billing")) {
      TestApplications.sendWebhook(orders, "order");
      TestApplications.sendWebhook(billing, "invoice");
      TestApplications.awaitDelivery(orders, "app", "delivered");
      TestApplications.awaitDelivery(billing, "app", "delivered");

      assertThat(orders.getBean(RecordingHandler.class).bodies).containsExactly("order");
      assertThat(billing.getBean(RecordingHandler.class).bodies).containsExactly("invoice");
      assertThat(jdbc.queryForList("SELECT nspname FROM pg_namespace", String.class))
          .doesNotContain("belay");
    }
  }

  @Test
  void anotherApplicationIsRejectedButAnotherInstanceJoins() {
    try (var _ = startApplication("orders", "belay")) {
      assertStartupRejected("billing");
      startApplication("orders", "belay").close();
      // The second instance ended the five-minute reservation of the handler name, so ownership now
      // depends only on the first instance's heartbeat.
      waitUntilAsserted(() ->
          assertThat(jdbc.queryForList("SELECT 1 FROM belay.nodes WHERE 'app' = ANY(shares)"))
              .hasSize(1));
      assertStartupRejected("billing");
    }
    startApplication("renamed", "belay").close();
  }

  @Test
  void stoppedApplicationStillOwnsHandlerWithOpenDeliveries() {
    try (var orders = startApplication("orders", "belay")) {
      orders.getBean(Belay.class).operations().pause("app");
      TestApplications.sendWebhook(orders, "order");
    }
    assertStartupRejected("billing");

    jdbc.update("DELETE FROM belay.handler_owners WHERE handler = 'app'");
    startApplication("renamed", "belay").close();
  }
}
