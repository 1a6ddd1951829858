package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.model.Headers;
import dev.belay.model.PageRequest;
import dev.belay.model.Request;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.TestPostgres;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcClientAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Starts Spring Boot applications, each on a new database that has the table {@code effects}. */
final class TestApplications {
  private TestApplications() {}

  /** Configures plain JDBC and no web server, so that the application starts quickly. */
  @ImportAutoConfiguration({
    DataSourceAutoConfiguration.class,
    DataSourceTransactionManagerAutoConfiguration.class,
    JdbcTemplateAutoConfiguration.class,
    JdbcClientAutoConfiguration.class,
    TransactionAutoConfiguration.class,
    BelayAutoConfiguration.class
  })
  static class MinimalConfiguration {}

  static SpringApplicationBuilder createBuilder(Class<?>... beanClasses) {
    DatabaseLocation.Postgres database = TestPostgres.createDatabase();
    new JdbcTemplate(TestPostgres.createDataSource(database))
        .execute("CREATE TABLE effects (name text)");
    return new SpringApplicationBuilder(beanClasses)
        .bannerMode(Banner.Mode.OFF)
        .registerShutdownHook(false)
        .properties(
            "spring.datasource.url=jdbc:postgresql://" + database.address() + "?user=postgres",
            "server.address=127.0.0.1",
            "server.port=0",
            "logging.level.root=off");
  }

  /**
   * Starts a {@link MinimalConfiguration} application whose source {@code in} routes to the handler
   * {@code app}.
   */
  static ConfigurableApplicationContext startMinimal(Class<?> handlerClass, String... properties) {
    return createBuilder(MinimalConfiguration.class, handlerClass)
        .web(WebApplicationType.NONE)
        .properties("belay.sources.in.provider=none", "belay.sources.in.to=app")
        .properties(properties)
        .run();
  }

  static int sendWebhook(ConfigurableApplicationContext app, String body) {
    return app.getBean(Belay.class)
        .receive("in", Request.post(Headers.NONE, body.getBytes(UTF_8)))
        .status();
  }

  static List<String> listEffects(ConfigurableApplicationContext app) {
    return app.getBean(JdbcTemplate.class).queryForList("SELECT name FROM effects", String.class);
  }

  static List<DeliverySummary> listDeliveries(
      ConfigurableApplicationContext app, String destination, String state) {
    SearchFilter filter =
        SearchFilter.parse(Map.of("destination", destination, "state", state), Instant.EPOCH);
    return app.getBean(Belay.class)
        .operations()
        .searchDeliveries(filter, PageRequest.first(100))
        .data();
  }

  /** Waits until {@code destination} has exactly one delivery in {@code state}, and returns it. */
  static DeliverySummary awaitDelivery(
      ConfigurableApplicationContext app, String destination, String state) {
    waitUntilAsserted(() -> assertThat(listDeliveries(app, destination, state)).hasSize(1));
    return listDeliveries(app, destination, state).getFirst();
  }
}
