package dev.belay.internal.store.postgres;

import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Migrates a PostgreSQL schema to the latest format, and runs no DDL if it already has that format.
 */
public final class PostgresMigrator {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresMigrator.class);

  private static final int MIN_SERVER_VERSION = 14;
  private static final String INSUFFICIENT_PRIVILEGE = "42501";
  private static final int MAX_ATTEMPTS = 60;
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);

  /**
   * While a migration waits for a table lock, ingestion on running nodes queues behind it, so the
   * wait must be short. This timeout is longer than those nodes' lock timeout, so in a deadlock
   * they time out first and retry.
   */
  private static final String SET_LOCK_TIMEOUT = "SET LOCAL lock_timeout = '500ms';\n";

  private static final String CURRENT_NODE_CONDITION =
      """
      coalesce(nullif(current_setting('%s', true), ''), '0')::int >= %d
          OR current_setting('session_replication_role') = 'replica'\
      """
          .formatted(PostgresTransactions.FORMAT_SETTING, SchemaMigrator.LATEST_FORMAT);

  private static final Pattern INBOX_STATEMENTS =
      Pattern.compile("CREATE TABLE belay\\.inbox [^;]+;\\s+CREATE INDEX inbox_by_age [^;]+;");

  private final PostgresDatabase database;
  private final SchemaName schema;

  public PostgresMigrator(PostgresDatabase database) {
    this.database = database;
    this.schema = database.getSchema();
  }

  /** Applies all pending migrations in one transaction, and returns the previous format. */
  long migrate() throws SQLException {
    long format = database.read(this::validateServerAndReadFormat);
    for (int attempt = 1; format < SchemaMigrator.LATEST_FORMAT; attempt++) {
      try {
        return database.runOnPooledConnection(
            0, false, sql -> PostgresTransactions.run(sql, "", this::applyPendingMigrations));
      } catch (SQLException exception) {
        if (INSUFFICIENT_PRIVILEGE.equals(exception.getSQLState())) {
          throw new LedgerException(
              "The schema %s has format %d and needs format %d, but this role may not migrate it (%s). Run \"belay migrate\" as the schema's owner."
                  .formatted(schema, format, SchemaMigrator.LATEST_FORMAT, exception.getMessage()),
              exception);
        }
        if (database.classifyFailure(exception) != Database.FailureCategory.CONTENTION
            || attempt == MAX_ATTEMPTS) {
          throw exception;
        }
        LOG.warn(
            "Another transaction holds a table lock that the migration needs. Retrying: schema={} attempt={} max_attempts={}",
            schema,
            attempt,
            MAX_ATTEMPTS);
        LockSupport.parkNanos(RETRY_DELAY.toNanos());
      }
    }
    return format;
  }

  /** Returns what {@link #migrate} would run, as a script for psql. Empty if nothing is pending. */
  public String renderPendingMigrations() throws SQLException {
    return database.read(sql -> {
      long format = validateServerAndReadFormat(sql);
      return format == SchemaMigrator.LATEST_FORMAT
          ? ""
          : "BEGIN;\n%s;\nDO $$ BEGIN PERFORM pg_advisory_xact_lock(%d); END $$;\n%sCOMMIT;\n"
              .formatted(
                  PostgresTransactions.DECLARE_FORMAT,
                  database.getDialect().getLockKey(),
                  buildScript(sql, format));
    });
  }

  /** Creates the inbox table alone. A later {@link #migrate} keeps it and its rows. */
  void createInboxIfMissing() throws SQLException {
    if (database.read(
        sql -> validateServerAndReadFormat(sql) > 0 || database.hasTable(sql, "inbox"))) {
      return;
    }
    database.runOnPooledConnection(
        0, false, sql -> PostgresTransactions.run(sql, "", this::createInbox));
  }

  private boolean createInbox(SqlConnection sql) throws SQLException {
    database.lockSchema(sql);
    // Another process may have created the table while this transaction waited for the lock.
    boolean isMissing = !database.hasTable(sql, "inbox");
    if (isMissing) {
      SchemaMigrator.executeScript(sql, qualifyScript(sql, readInboxStatements()));
    }
    return isMissing;
  }

  private long applyPendingMigrations(SqlConnection sql) throws SQLException {
    database.lockSchema(sql);
    // Another node may have migrated while this transaction waited for the lock.
    long format = readFormat(sql);
    if (format < SchemaMigrator.LATEST_FORMAT) {
      SchemaMigrator.executeScript(sql, buildScript(sql, format));
    }
    return format;
  }

  private String buildScript(SqlConnection sql, long format) throws SQLException {
    String statements =
        SchemaMigrator.buildScript("postgres", format)
            + SchemaMigrator.readResource("postgres/fence.sql")
                .replace("{current node}", CURRENT_NODE_CONDITION);
    if (format == 0 && database.hasTable(sql, "inbox")) {
      statements = statements.replace(readInboxStatements(), "");
    }
    return SET_LOCK_TIMEOUT + qualifyScript(sql, statements);
  }

  /**
   * Qualifies the table names in {@code statements}, and creates the schema first if it is missing.
   */
  private String qualifyScript(SqlConnection sql, String statements) throws SQLException {
    // CREATE SCHEMA IF NOT EXISTS is not used, because it needs a privilege that the owner of an
    // existing schema may lack.
    boolean schemaExists =
        sql.queryLong("SELECT count(*) FROM pg_namespace WHERE nspname = ?", schema.value()) > 0;
    return (schemaExists ? "" : "CREATE SCHEMA " + schema.toSql() + ";\n")
        + database.getDialect().qualifyTables(statements);
  }

  /** Returns the part of the first migration that creates the inbox table and its index. */
  private static String readInboxStatements() {
    return INBOX_STATEMENTS
        .matcher(SchemaMigrator.readResource("postgres/1.sql"))
        .results()
        .findFirst()
        .orElseThrow()
        .group();
  }

  /** Checks the server's version and encoding, and returns the schema's format. */
  private long validateServerAndReadFormat(SqlConnection sql) throws SQLException {
    var metadata = sql.getConnection().getMetaData();
    if (!metadata.getDatabaseProductName().equals("PostgreSQL")
        || metadata.getDatabaseMajorVersion() < MIN_SERVER_VERSION) {
      throw new LedgerException(
          "Belay needs PostgreSQL %d or later, and this is %s %s."
              .formatted(
                  MIN_SERVER_VERSION,
                  metadata.getDatabaseProductName(),
                  metadata.getDatabaseProductVersion()));
    }
    if (!sql.queryFirst("SHOW server_encoding", RowCursor::readString)
        .orElseThrow()
        .matches("UTF8|SQL_ASCII")) {
      throw new LedgerException(
          "The database's server_encoding cannot represent all Unicode text. Create the database with ENCODING 'UTF8'.");
    }
    return readFormat(sql);
  }

  private long readFormat(SqlConnection sql) throws SQLException {
    long format =
        database.hasTable(sql, "migrations") ? sql.queryLong(SchemaMigrator.SELECT_FORMAT) : 0;
    SchemaMigrator.requireSupportedFormat(format);
    return format;
  }
}
