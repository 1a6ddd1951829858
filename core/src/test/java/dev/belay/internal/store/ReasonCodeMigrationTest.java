package dev.belay.internal.store;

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
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that the migration derives reason codes from the reason text of format 7. The text in these
 * rows is stored data, so never reword it.
 */
class ReasonCodeMigrationTest {
  private static final String FORMAT_7_ROWS =
      """
      INSERT INTO belay.open_deliveries (id, destination, state, queued_at, updated_at, size, dead_reason) VALUES
        (1, 'app', 'dead', 0, 0, 0, 'stale: version 3 is below 5'),
        (2, 'app', 'dead', 0, 0, 0, 'schema: $.id is missing'),
        (3, '@acme/main', 'dead', 0, 0, 0, 'the endpoint was disabled when the message came'),
        (4, '@acme/main', 'dead', 0, 0, 0, 'missed-while-disabled'),
        (5, 'app', 'dead', 0, 0, 0, 'its content was erased'),
        (6, 'app', 'pending', 0, 0, 0, NULL);
      INSERT INTO belay.closed_deliveries (id, destination, state, updated_at, attempts, replays, dead_reason)
      SELECT id + 10, destination, 'discarded', 0, 0, 0, dead_reason FROM belay.open_deliveries;
      INSERT INTO belay.notes (seq, at, destination, text) VALUES
        (1, 0, '@acme/main', 'replayed: resent (it was dead)'),
        (2, 0, '@acme/main', 'discarded: replayed: twice');
      """;

  private static final String FORMAT_7_REPLAY =
      """
      INSERT INTO belay.replayed_deliveries (delivery_id, action_id, replay_number, previous_reason, held_key)
      SELECT id, 1, 1, dead_reason, 0 FROM belay.open_deliveries;
      """;

  private static final List<String> EXPECTED_CODES =
      List.of(
          "stale",
          "schema-violation",
          "endpoint-disabled",
          "endpoint-disabled-holding-key",
          "none",
          "none");

  @Test
  void sqliteMigrationBackfillsCodes(@TempDir Path directory) throws SQLException {
    SqlConnection sql =
        SqliteDatabase.connect(directory.resolve("belay.db"), new SqliteDialect(), false);
    try (var _ = sql.getConnection()) {
      SchemaMigrator.executeScript(
          sql,
          (buildFormat7Script("sqlite") + FORMAT_7_ROWS + FORMAT_7_REPLAY).replace("belay.", ""));

      SchemaMigrator.applyToSqlite(sql);

      assertCodes(sql);
      assertThat(readColumn(sql, "replayed_deliveries", "previous_reason_code", "delivery_id"))
          .isEqualTo(EXPECTED_CODES);
    }
  }

  @Test
  void postgresMigrationBackfillsCodes() throws SQLException {
    DatabaseLocation.Postgres location = TestPostgres.createDatabase();
    try (Connection connection = TestPostgres.createDataSource(location).getConnection();
        var sql = new SqlConnection(connection, new PostgresDialect(SchemaName.DEFAULT))) {
      SchemaMigrator.executeScript(
          sql,
          "CREATE SCHEMA belay;"
              + buildFormat7Script("postgres")
              + FORMAT_7_ROWS
              + FORMAT_7_REPLAY);

      DatabaseMigrator.migrate(location);

      assertCodes(sql);
      assertThat(readColumn(sql, "replayed_deliveries", "previous_reason_code", "delivery_id"))
          .isEqualTo(EXPECTED_CODES);
    }
  }

  @Test
  void rowsFromAnOlderNodeGetCodesAfterTheMigration() throws SQLException {
    DatabaseLocation.Postgres location = TestPostgres.createDatabase();
    DatabaseMigrator.migrate(location);
    try (Connection connection = TestPostgres.createDataSource(location).getConnection();
        var sql = new SqlConnection(connection, new PostgresDialect(SchemaName.DEFAULT))) {
      SchemaMigrator.executeScript(sql, "SET belay_node.format = 7;" + FORMAT_7_ROWS);
      assertCodes(sql);

      sql.update(
          "UPDATE belay.open_deliveries SET state = 'dead', dead_reason = 'stale: from a worker' WHERE id = 6");
      assertThat(readColumn(sql, "open_deliveries", "reason_code", "id")).endsWith("stale");
    }
  }

  static String buildFormat7Script(String engine) {
    var script =
        new StringBuilder("CREATE TABLE belay.migrations (version INTEGER PRIMARY KEY);\n");
    for (int format = 1; format <= 7; format++) {
      script.append(SchemaMigrator.readResource(engine + "/" + format + ".sql"));
    }
    return script + "INSERT INTO belay.migrations VALUES (7);\n";
  }

  private static void assertCodes(SqlConnection sql) throws SQLException {
    assertThat(readColumn(sql, "open_deliveries", "reason_code", "id")).isEqualTo(EXPECTED_CODES);
    assertThat(readColumn(sql, "closed_deliveries", "reason_code", "id")).isEqualTo(EXPECTED_CODES);
    assertThat(readColumn(sql, "notes", "note_kind", "seq")).containsExactly("replayed", "none");
  }

  private static List<String> readColumn(
      SqlConnection sql, String table, String column, String sortColumn) throws SQLException {
    return sql.queryList(
        "SELECT coalesce(%s, 'none') FROM belay.%s ORDER BY %s"
            .formatted(column, table, sortColumn),
        RowCursor::readString);
  }
}
