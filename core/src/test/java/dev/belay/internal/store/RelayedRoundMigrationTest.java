package dev.belay.internal.store;

import static dev.belay.internal.store.ReasonCodeMigrationTest.buildFormat7Script;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.postgres.PostgresDialect;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.internal.store.sqlite.SqliteDialect;
import dev.belay.testing.TestPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deliveries that a broker accepted before format 8 still wait for their worker. */
class RelayedRoundMigrationTest {
  /**
   * Four deliveries: 1 was accepted, 2 was accepted after two requeues, 3 failed after an accepted
   * attempt, and 4 was never attempted.
   */
  private static final String FORMAT_7_ROWS =
      """
      INSERT INTO belay.open_deliveries (id, destination, state, queued_at, updated_at, size, attempts, relay_round) VALUES
        (1, 'queue', 'pending', 0, 0, 0, 1, NULL),
        (2, 'queue', 'pending', 0, 0, 0, 5, 2),
        (3, 'queue', 'pending', 0, 0, 0, 2, 1),
        (4, 'queue', 'pending', 0, 0, 0, 0, NULL);
      INSERT INTO belay.attempts (delivery_id, number, started_at, duration_ms, error) VALUES
        (1, 1, 0, 0, NULL), (2, 5, 0, 0, NULL), (3, 1, 0, 0, NULL), (3, 2, 0, 0, 'the handler threw');
      """;

  @Test
  void sqliteMigrationMarksAcceptedDeliveries(@TempDir Path directory) throws SQLException {
    SqlConnection sql =
        SqliteDatabase.connect(directory.resolve("belay.db"), new SqliteDialect(), false);
    try (var _ = sql.getConnection()) {
      SchemaMigrator.executeScript(
          sql, (buildFormat7Script("sqlite") + FORMAT_7_ROWS).replace("belay.", ""));
      SchemaMigrator.applyToSqlite(sql);
      assertRelayedRounds(sql);
    }
  }

  @Test
  void postgresMigrationMarksAcceptedDeliveries() throws SQLException {
    DatabaseLocation.Postgres location = TestPostgres.createDatabase();
    try (Connection connection = TestPostgres.createDataSource(location).getConnection();
        var sql = new SqlConnection(connection, new PostgresDialect(SchemaName.DEFAULT))) {
      SchemaMigrator.executeScript(
          sql, "CREATE SCHEMA belay;" + buildFormat7Script("postgres") + FORMAT_7_ROWS);
      DatabaseMigrator.migrate(location);
      assertRelayedRounds(sql);
    }
  }

  private static void assertRelayedRounds(SqlConnection sql) throws SQLException {
    assertThat(
            sql.queryList(
                "SELECT coalesce(relayed_round, -1) FROM belay.open_deliveries ORDER BY id",
                RowCursor::readInt))
        .containsExactly(0, 2, -1, -1);
  }
}
