package dev.belay.internal.store;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.Hosted;
import dev.belay.config.ConfigException;
import dev.belay.inbox.Inbox;
import dev.belay.inbox.Publication;
import dev.belay.internal.dispatch.attempt.HandlerTransport;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.TestPostgres;
import dev.belay.testing.VirtualScheduler;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

class DatabaseSchemaTest {
  private final DatabaseLocation.Postgres location = TestPostgres.createDatabase();
  private final DataSource dataSource = TestPostgres.createDataSource(location);

  private static long countRows(PostgresDatabase database, String table) throws SQLException {
    return database.read(sql -> sql.queryLong("SELECT count(*) FROM " + table));
  }

  /** {@code order} is a reserved word, and {@code my_belay} ends with the default name. */
  @ParameterizedTest
  @CsvSource({"order, true", "my_belay, false"})
  void allTablesAreInConfiguredSchema(String schema, boolean usesDataSource) throws SQLException {
    var handledBodies = new CopyOnWriteArrayList<String>();
    BelayBuilder builder =
        usesDataSource
            ? Belay.builder().dataSource(dataSource)
            : Belay.builder().set("database", TestPostgres.formatUrl(location));
    builder
        .set("database-schema", schema)
        .source("in", source -> source.provider("none").to("app"))
        .transactionalHandler(
            "app",
            (message, _) -> {
              handledBodies.add(message.text());
              return null;
            });
    try (Belay belay = builder.start();
        var database = PostgresDatabase.open(location.withSchema(new SchemaName(schema)));
        Connection connection = dataSource.getConnection()) {
      belay.receive("in", Request.post(Headers.NONE, "received".getBytes(UTF_8)));
      belay.outbox().publish(connection, Publication.json("order.paid", "published").to("app"));
      belay.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
      belay.sending().publish(connection, "acme", NewMessage.json("invoice.paid", "{}"));
      Inbox.over(dataSource, schema).once("worker", "event-1", _ -> null);

      waitUntilAsserted(
          () -> assertThat(handledBodies).containsExactlyInAnyOrder("received", "published"));
      waitUntilAsserted(() -> assertThat(countRows(database, "belay.inbox")).isEqualTo(3));
      assertThat(countRows(database, "pg_namespace WHERE nspname = 'belay'")).isZero();
    }
  }

  @Test
  void serverlessFunctionUsesConfiguredSchema() throws SQLException {
    String yaml =
        """
        database: %s
        database-schema: billing
        sources: {in: {provider: none, to: [app]}}
        destinations: {app: {url: "http://127.0.0.1:1/"}}
        """
            .formatted(TestPostgres.formatUrl(location));
    try (var hosted =
            Hosted.open(
                Map.of("BELAY_CONFIG", yaml),
                new HandlerTransport(
                    new VirtualScheduler().createLoop(() -> true), _ -> _ -> null));
        var database = PostgresDatabase.open(location.withSchema(new SchemaName("billing")))) {
      assertThat(hosted.receive("/in", Request.post(Headers.NONE, new byte[1])).status())
          .isEqualTo(200);
      assertThat(countRows(database, "billing.events")).isOne();
      assertThat(countRows(database, "pg_namespace WHERE nspname = 'belay'")).isZero();
    }
  }

  @Test
  void schemasShareNoChannelAndNoLock() throws SQLException {
    try (var firstDatabase = PostgresDatabase.open(location);
        var secondDatabase =
            PostgresDatabase.open(location.withSchema(new SchemaName("billing")))) {
      List<String> payloads =
          secondDatabase.read(listenerSql -> {
            listenerSql.update("LISTEN {channel}");
            firstDatabase.runPooledTransaction(
                0,
                "",
                firstSql -> {
                  firstDatabase.lockSchema(firstSql);
                  firstDatabase.notifyOnCommit(firstSql, List.of("first"));
                  return secondDatabase.runPooledTransaction(
                      30_000,
                      "",
                      secondSql -> {
                        secondDatabase.lockSchema(secondSql);
                        secondDatabase.notifyOnCommit(secondSql, List.of("second"));
                        return true;
                      });
                });
            return Stream.of(
                    listenerSql.getConnection().unwrap(PGConnection.class).getNotifications(30_000))
                .map(notification -> notification.getParameter())
                .toList();
          });
      assertThat(payloads).containsExactly("outbox WAKE second");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Orders",
        "a-b",
        "1a",
        "pg_temp",
        "information_schema",
        "a\"; DROP SCHEMA belay; --",
        "a.b",
        "a234567890123456789012345678901234567890123456789012345678901234"
      })
  void invalidSchemaNameIsRejected(String schema) {
    assertThatThrownBy(
            () -> Belay.builder().dataSource(dataSource).set("database-schema", schema).build())
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("database-schema must be 1 to 63");
    assertThatThrownBy(() -> Inbox.over(dataSource, schema))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void schemaSettingIsRejectedForEmbeddedDatabase(@TempDir Path directory) {
    assertThatThrownBy(() ->
            Belay.builder()
                .set("database", directory.toString())
                .set("database-schema", "billing")
                .build())
        .hasMessageContaining("database-schema needs PostgreSQL");
  }
}
