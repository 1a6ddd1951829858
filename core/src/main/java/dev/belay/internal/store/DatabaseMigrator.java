package dev.belay.internal.store;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.internal.store.postgres.PostgresMigrator;
import dev.belay.internal.store.sqlite.DataDirectory;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.internal.store.sqlite.SqliteDialect;
import dev.belay.model.LedgerException;
import java.nio.file.Path;
import java.sql.SQLException;

/** Migrates a database without starting a node. Failures are thrown as {@link LedgerException}. */
public final class DatabaseMigrator {
  private DatabaseMigrator() {}

  public static int getLatestFormat() {
    return SchemaMigrator.LATEST_FORMAT;
  }

  /** Applies the pending migrations, if any. */
  public static void migrate(DatabaseLocation location) {
    Databases.open(location).close();
  }

  /**
   * Returns the pending migrations as a script, which is empty if there are none. Changes nothing.
   */
  public static String renderPendingMigrations(DatabaseLocation location) {
    try {
      return switch (location) {
        case DatabaseLocation.Postgres postgres -> {
          try (var database = PostgresDatabase.connectWithoutMigrating(postgres)) {
            yield new PostgresMigrator(database).renderPendingMigrations();
          }
        }
        case DatabaseLocation.Sqlite sqlite ->
            renderSqliteMigrations(DataDirectory.getDatabaseFile(sqlite.directory()));
      };
    } catch (SQLException exception) {
      throw new LedgerException(
          "Cannot read the format of %s: %s".formatted(location, exception.getMessage()),
          exception);
    }
  }

  private static String renderSqliteMigrations(Path file) throws SQLException {
    long format = 0;
    if (file.toFile().length() > 0) {
      SqlConnection sql = SqliteDatabase.connect(file, new SqliteDialect(), true);
      try (var _ = sql.getConnection()) {
        format = SchemaMigrator.readSqliteFormat(sql);
      }
    }
    SchemaMigrator.requireSupportedFormat(format);
    return format == SchemaMigrator.LATEST_FORMAT
        ? ""
        : "BEGIN IMMEDIATE;\n" + SchemaMigrator.buildSqliteScript(format) + "COMMIT;\n";
  }
}
