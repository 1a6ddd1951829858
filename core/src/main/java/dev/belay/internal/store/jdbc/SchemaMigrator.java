package dev.belay.internal.store.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.LedgerException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;

/**
 * Builds and applies the numbered SQL scripts that migrate a database to the latest format. Both
 * engines use the same format numbers.
 */
public final class SchemaMigrator {
  public static final int LATEST_FORMAT = findLatestFormat();

  public static final String SELECT_FORMAT = "SELECT max(version) FROM belay.migrations";

  private SchemaMigrator() {}

  /** Migrates a SQLite database, in a transaction that the caller has begun. */
  public static void applyToSqlite(SqlConnection sql) throws SQLException {
    long format = readSqliteFormat(sql);
    requireSupportedFormat(format);
    if (format < LATEST_FORMAT) {
      executeScript(sql, buildSqliteScript(format));
    }
  }

  /** Returns the storage format number, or 0 for a database without Belay's tables. */
  public static long readSqliteFormat(SqlConnection sql) throws SQLException {
    return sql.queryLong("SELECT count(*) FROM sqlite_master WHERE name = 'migrations'") == 0
        ? 0
        : sql.queryLong(SELECT_FORMAT);
  }

  public static void requireSupportedFormat(long format) {
    if (format > LATEST_FORMAT) {
      throw new LedgerException(describeNewerFormat(format));
    }
  }

  static String describeNewerFormat(long format) {
    return "The database has format %d, which a newer Belay wrote, and this one supports format %d. Run that version or a later one."
        .formatted(format, LATEST_FORMAT);
  }

  /** Returns the statements that take a database from {@code format} to the latest format. */
  public static String buildScript(String engine, long format) {
    var script = new StringBuilder();
    if (format == 0) {
      script.append(
          "CREATE TABLE IF NOT EXISTS belay.migrations (version INTEGER PRIMARY KEY);\n\n");
    }
    for (long nextFormat = format + 1; nextFormat <= LATEST_FORMAT; nextFormat++) {
      script
          .append(readResource(engine + "/" + nextFormat + ".sql"))
          .append("\nINSERT INTO belay.migrations (version) VALUES (" + nextFormat + ");\n\n");
    }
    return script.toString();
  }

  public static String buildSqliteScript(long format) {
    return buildScript("sqlite", format).replace("belay.migrations", "migrations");
  }

  public static void executeScript(SqlConnection sql, String script) throws SQLException {
    try (Statement statement = sql.getConnection().createStatement()) {
      statement.executeUpdate(script);
    }
  }

  public static String readResource(String name) {
    try (InputStream input =
        Objects.requireNonNull(SchemaMigrator.class.getResourceAsStream(name), name)) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  private static int findLatestFormat() {
    int format = 0;
    while (SchemaMigrator.class.getResource("postgres/" + (format + 1) + ".sql") != null) {
      format++;
    }
    return format;
  }
}
