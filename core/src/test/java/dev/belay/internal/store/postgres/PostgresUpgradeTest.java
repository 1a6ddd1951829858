package dev.belay.internal.store.postgres;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.inbox.Publication;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.DatabaseMigrator;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Migration of a schema in format 6, and what nodes of an older format can still do afterwards. */
class PostgresUpgradeTest {
  /**
   * The statements that a format-6 node or function runs to register, acquire a lease, or store an
   * operator's change.
   */
  private static final List<String> FENCED_STATEMENTS =
      List.of(
          """
          INSERT INTO belay.nodes (id, shares, open_breakers, expires_at) VALUES (gen_random_uuid(), '{app}', '{}', now() + 10 * interval '1 second')
          ON CONFLICT (id) DO UPDATE
          SET shares = excluded.shares, open_breakers = excluded.open_breakers, expires_at = excluded.expires_at
          """,
          "UPDATE belay.leases SET expires_at = now() + 10 * interval '1 second'",
          """
          INSERT INTO belay.leases (share, node, token, expires_at)
          VALUES (gen_random_uuid(), gen_random_uuid(), gen_random_uuid(), now() + 10 * interval '1 second') ON CONFLICT DO NOTHING
          """,
          """
          INSERT INTO belay.actions (kind, filter, routes, reason, rate, matched, last_seq, created_at)
          VALUES ('discard', '{}', 0, 'test', NULL, 1, 1, 0)
          """,
          "UPDATE belay.actions SET reached = 1, finished_at = NULL",
          "INSERT INTO belay.pauses (destination, started_at) VALUES (gen_random_uuid(), 0) ON CONFLICT DO NOTHING",
          "UPDATE belay.pauses SET ended_at = NULL");

  /** The statements that a format-6 node runs to ingest or publish an event. */
  private static final String INGESTION_SCRIPT =
      """
      INSERT INTO belay.events (seq, salt, source, tenant, type, key, provider_event_id, received_at, occurred_at, size, unrouted, conflict_seq, conflict_salt)
      VALUES (nextval('belay.event_seq'), 7, 'in', NULL, NULL, NULL, NULL, extract(epoch FROM now()) * 1000, NULL, 3, 0, NULL, NULL);
      INSERT INTO belay.dedupe_keys (hash, seq, salt, content, expires_at) VALUES (gen_random_uuid(), 1, 7, 0, 0) ON CONFLICT (hash) DO NOTHING;
      INSERT INTO belay.payloads (seq, method, query, traceparent, sha256, headers, body) VALUES (1, 'POST', NULL, NULL, sha256('old'), '', 'old');
      INSERT INTO belay.open_deliveries (id, destination, state, due_at, queued_at, updated_at, size, attempts, replays, order_key, version, dead_reason)
      SELECT 4096, 'app', 'pending', received_at, received_at, received_at, 3, 0, 0, NULL, NULL, NULL FROM belay.events;
      INSERT INTO belay.notes (seq, at, destination, text) VALUES (1, 0, NULL, 'note');
      """;

  private final DatabaseLocation.Postgres location = TestPostgres.createDatabase();

  private void execute(String script) throws SQLException {
    try (Connection connection = TestPostgres.createDataSource(location).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  private long queryLong(String query) throws SQLException {
    try (Connection connection = TestPostgres.createDataSource(location).getConnection();
        var sql = new SqlConnection(connection, new PostgresDialect(SchemaName.DEFAULT))) {
      return sql.queryLong(query);
    }
  }

  private void createFormat6() throws SQLException {
    execute("CREATE SCHEMA belay; CREATE TABLE belay.migrations (version INTEGER PRIMARY KEY)");
    for (int format = 1; format <= 6; format++) {
      execute(
          SchemaMigrator.readResource("postgres/" + format + ".sql")
              + "INSERT INTO belay.migrations VALUES ("
              + format
              + ")");
    }
  }

  /** Returns the URL of a new role that may only read and write rows. */
  private String createDmlRole() throws SQLException {
    String role = "dml_" + UUID.randomUUID().toString().replace("-", "");
    execute(
        """
        CREATE ROLE {role} LOGIN;
        GRANT USAGE ON SCHEMA belay TO {role};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA belay TO {role};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA belay TO {role};
        """
            .replace("{role}", role));
    return "postgres://" + role + "@" + location.address();
  }

  private static Belay startBelay(String url, List<String> handledBodies) {
    return Belay.builder()
        .set("database", url)
        .source("in", source -> source.provider("none").to("app"))
        .transactionalHandler(
            "app",
            (message, _) -> {
              handledBodies.add(message.text());
              return null;
            })
        .start();
  }

  private static int sendEvent(Belay belay) {
    return belay.receive("in", Request.post(Headers.NONE, "new".getBytes(UTF_8))).status();
  }

  @Test
  void oldNodeCanOnlyIngest() throws SQLException {
    createFormat6();
    for (String statement : FENCED_STATEMENTS) {
      execute(statement);
    }
    String token = "'" + UUID.randomUUID() + "'";
    execute("UPDATE belay.leases SET expires_at = now() + interval '1 hour', token = " + token);

    DatabaseMigrator.migrate(location);

    for (String statement : FENCED_STATEMENTS) {
      assertThatThrownBy(() -> execute(statement), statement)
          .hasMessageContaining("upgrade_this_belay_node");
    }
    assertThat(queryLong("SELECT count(*) FROM belay.leases WHERE token = " + token)).isZero();
    assertThat(queryLong("SELECT count(*) FROM belay.leases WHERE expires_at > now()"))
        .as("leases that a new node must wait for")
        .isOne();
    execute("DELETE FROM belay.actions");
    execute(INGESTION_SCRIPT);
    var handledBodies = new CopyOnWriteArrayList<String>();
    try (var _ = startBelay(TestPostgres.formatUrl(location), handledBodies)) {
      waitUntilAsserted(() -> assertThat(handledBodies).containsExactly("old"));
    }
  }

  @Test
  void migrationRetriesWhileAnotherTransactionHoldsLock() throws Exception {
    createFormat6();
    try (Connection lockHolder = TestPostgres.createDataSource(location).getConnection();
        Statement statement = lockHolder.createStatement()) {
      lockHolder.setAutoCommit(false);
      statement.execute("SELECT 1 FROM belay.leases");
      var migration = CompletableFuture.runAsync(() -> DatabaseMigrator.migrate(location));
      waitUntilAsserted(() ->
          assertThat(
                  queryLong(
                      "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'belay.leases'::regclass"))
              .isOne());

      // This query queues behind the migration's lock request, so it returns once that request has
      // timed out.
      execute("SET lock_timeout = '30s'; SELECT 1 FROM belay.leases");
      lockHolder.commit();
      migration.get(60, TimeUnit.SECONDS);
    }
    assertThat(queryLong(SchemaMigrator.SELECT_FORMAT)).isEqualTo(SchemaMigrator.LATEST_FORMAT);
  }

  @Test
  void runningNodeStopsDeliveryOneFormatBehindAndIngestionTwoFormatsBehind() throws SQLException {
    try (Belay belay = startBelay(TestPostgres.formatUrl(location), new CopyOnWriteArrayList<>());
        var database = PostgresDatabase.open(location);
        var heartbeatConnection = database.createDedicatedConnection(0);
        Connection connection = TestPostgres.createDataSource(location).getConnection()) {
      execute("INSERT INTO belay.migrations VALUES (" + (SchemaMigrator.LATEST_FORMAT + 1) + ")");
      assertThatThrownBy(() -> heartbeatConnection.runTransaction("", _ -> true))
          .hasMessageContaining("which a newer Belay wrote");
      assertThatThrownBy(() -> database.runPooledTransaction(0, "", _ -> true))
          .hasMessageContaining("which a newer Belay wrote");
      assertThat(sendEvent(belay)).isEqualTo(200);

      execute("INSERT INTO belay.migrations VALUES (" + (SchemaMigrator.LATEST_FORMAT + 2) + ")");
      assertThat(sendEvent(belay)).isEqualTo(503);
      assertThat(belay.unready().orElseThrow()).contains("which a newer Belay wrote");
      assertThatThrownBy(() ->
              belay.outbox().publish(connection, Publication.json("order.paid", "{}").to("app")))
          .hasMessageContaining("which a newer Belay wrote");
    }
  }

  @Test
  void roleWithoutDdlRightsCanUseMigratedSchema() throws SQLException {
    DatabaseMigrator.migrate(location);
    var handledBodies = new CopyOnWriteArrayList<String>();
    try (Belay belay = startBelay(createDmlRole(), handledBodies)) {
      assertThat(sendEvent(belay)).isEqualTo(200);
      waitUntilAsserted(
          () -> assertThat(queryLong("SELECT count(*) FROM belay.closed_deliveries")).isOne());
      assertThat(handledBodies).containsExactly("new");
    }
  }

  @Test
  void roleWithoutDdlRightsGetsMigrationInstructions() throws SQLException {
    createFormat6();
    String url = createDmlRole();
    assertThatThrownBy(() -> startBelay(url, List.of()))
        .hasMessageContainingAll("has format 6", "belay migrate");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 6})
  void renderedScriptMigratesSchema(int format) throws SQLException {
    if (format == 6) {
      createFormat6();
    }
    String script = DatabaseMigrator.renderPendingMigrations(location);
    assertThat(DatabaseMigrator.renderPendingMigrations(location))
        .as("printing changes nothing")
        .isEqualTo(script);

    execute(script);

    assertThat(DatabaseMigrator.renderPendingMigrations(location)).isEmpty();
    assertThatThrownBy(() -> execute(FENCED_STATEMENTS.getFirst()))
        .hasMessageContaining("upgrade_this_belay_node");
  }
}
