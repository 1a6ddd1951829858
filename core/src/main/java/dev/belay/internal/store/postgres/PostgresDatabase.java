package dev.belay.internal.store.postgres;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.jdbc.ContentPurge;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.NewerFormatException;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The PostgreSQL database that all nodes share, in one schema. It keeps no session state between
 * transactions, so it works with an application's pool and behind a pooler.
 */
public final class PostgresDatabase extends Database {
  /**
   * The newest schema format on which this node still ingests events. A migration keeps the
   * previous format's ingestion statements valid, so that nodes can be upgraded one at a time. The
   * constraints in {@code fence.sql} reject the writes that an older node must no longer make.
   */
  private static final int MAX_INGESTION_FORMAT = SchemaMigrator.LATEST_FORMAT + 1;

  private static final int WRITE_TIMEOUT_MILLIS = 20_000;
  private static final int READ_TIMEOUT_MILLIS = 120_000;

  /**
   * The settings of each write transaction. The idle timeout releases the locks of a suspended
   * node. The planner settings force index scans, because statistics are unreliable for a table
   * that can grow from zero to a million rows in a minute.
   */
  private static final String WRITER_SETTINGS =
      """
      SELECT CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END,
             set_config('lock_timeout', '200ms', true),
             set_config('idle_in_transaction_session_timeout', '5s', true),
             set_config('plan_cache_mode', 'force_generic_plan', true),
             set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
             set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
             set_config('enable_sort', 'off', true), set_config('jit', 'off', true)
      """;

  private final DataSource dataSource;
  private final Runnable closeDataSource;
  private final SchemaName schema;
  private final PostgresDialect dialect;
  private final DedicatedConnection writerConnection;
  private final EventIndex index = new PostgresEventIndex();
  private final OpenDeliveriesVacuum vacuum = new OpenDeliveriesVacuum(this);
  private volatile @Nullable NewerFormatException newerFormatException;
  private volatile @Nullable HandlerOwnerRepository handlerOwners;

  /** Does not migrate the schema. */
  PostgresDatabase(DataSource dataSource, SchemaName schema, Runnable closeDataSource) {
    this.dataSource = dataSource;
    this.closeDataSource = closeDataSource;
    this.schema = schema;
    this.dialect = new PostgresDialect(schema);
    this.writerConnection =
        new DedicatedConnection(dataSource, dialect, MAX_INGESTION_FORMAT, WRITE_TIMEOUT_MILLIS);
  }

  /** Migrates the schema using an application's pool, which {@link #close} leaves open. */
  public static PostgresDatabase open(DataSource dataSource, SchemaName schema) {
    return new PostgresDatabase(dataSource, schema, () -> {}).migrate();
  }

  public static PostgresDatabase open(DatabaseLocation.Postgres location) {
    return connectWithoutMigrating(location).migrate();
  }

  /**
   * Creates only the inbox table, if it is missing, and migrates nothing. The result holds no
   * connection, so it need not be closed.
   */
  public static PostgresDatabase openForInbox(DataSource dataSource, SchemaName schema) {
    var database = new PostgresDatabase(dataSource, schema, () -> {});
    try {
      new PostgresMigrator(database).createInboxIfMissing();
      return database;
    } catch (SQLException | LedgerException exception) {
      throw new LedgerException("Cannot use the database: " + exception.getMessage(), exception);
    }
  }

  /** Does not migrate the schema. */
  public static PostgresDatabase connectWithoutMigrating(DatabaseLocation.Postgres location) {
    var pool = PostgresPoolFactory.createPool(location);
    return new PostgresDatabase(pool, location.schema(), pool::close);
  }

  private PostgresDatabase migrate() {
    boolean isMigrated = false;
    try {
      new PostgresMigrator(this).migrate();
      isMigrated = true;
      return this;
    } catch (SQLException | LedgerException exception) {
      throw new LedgerException("Cannot use the database: " + exception.getMessage(), exception);
    } finally {
      if (!isMigrated) {
        close();
      }
    }
  }

  /**
   * Records that {@code application} serves {@code handlers}.
   *
   * @throws LedgerException if another application serves one of them in this schema
   */
  public void registerHandlers(String application, Set<String> handlers) {
    var owners = new HandlerOwnerRepository(this, application, handlers);
    owners.registerHandlers();
    handlerOwners = owners;
  }

  @Override
  public <T> T write(SqlCallback<T> callback) throws SQLException {
    try {
      T result = writerConnection.runTransaction(WRITER_SETTINGS, callback);
      newerFormatException = null;
      return result;
    } catch (NewerFormatException exception) {
      newerFormatException = exception;
      throw exception;
    }
  }

  @Override
  public <T> T read(SqlCallback<T> callback) throws SQLException {
    return runOnPooledConnection(READ_TIMEOUT_MILLIS, true, callback);
  }

  @Override
  public <T> T runInCallerTransaction(Connection connection, SqlCallback<T> callback)
      throws SQLException {
    NewerFormatException exception = newerFormatException;
    if (exception != null) {
      throw new SQLException(exception.getMessage(), exception);
    }
    try (var sql = new SqlConnection(connection, dialect)) {
      return PostgresTransactions.runInCallerTransaction(sql, callback);
    }
  }

  @Override
  public void notifyOnCommit(SqlConnection sql, Collection<String> queueNames) throws SQLException {
    NotifyChannel.wakeQueuesOnCommit(sql, queueNames);
  }

  @Override
  public boolean isShared() {
    return true;
  }

  /**
   * Runs a transaction on a pooled connection, unless a newer Belay has migrated the schema. {@code
   * settingsSql} runs first, in the round trip that begins the transaction.
   */
  public <T> T runPooledTransaction(int timeoutMillis, String settingsSql, SqlCallback<T> callback)
      throws SQLException {
    return runOnPooledConnection(
        timeoutMillis,
        false,
        sql ->
            PostgresTransactions.runIfFormatAtMost(
                sql, SchemaMigrator.LATEST_FORMAT, settingsSql, callback));
  }

  /**
   * Returns a dedicated connection whose transactions are like those of {@link
   * #runPooledTransaction}.
   */
  DedicatedConnection createDedicatedConnection(int timeoutMillis) {
    return new DedicatedConnection(
        dataSource, dialect, SchemaMigrator.LATEST_FORMAT, timeoutMillis);
  }

  boolean hasTable(SqlConnection sql, String table) throws SQLException {
    return sql.queryLong(
            "SELECT count(*) FROM pg_tables WHERE schemaname = ? AND tablename = ?",
            schema.value(),
            table)
        > 0;
  }

  /** Waits for the schema's advisory lock, which is held until the transaction ends. */
  public void lockSchema(SqlConnection sql) throws SQLException {
    sql.queryLong("SELECT 1 FROM pg_advisory_xact_lock(?)", dialect.getLockKey());
  }

  /**
   * Runs {@code callback} on a pooled connection, and then restores that connection's timeout and
   * auto-commit mode.
   */
  <T> T runOnPooledConnection(int timeoutMillis, boolean autoCommit, SqlCallback<T> callback)
      throws SQLException {
    try (Connection connection = dataSource.getConnection();
        var sql = new SqlConnection(connection, dialect);
        var _ =
            new ConnectionStateRestorer(
                connection, connection.getAutoCommit(), connection.getNetworkTimeout())) {
      connection.setNetworkTimeout(Runnable::run, timeoutMillis);
      connection.setAutoCommit(autoCommit);
      return callback.run(sql);
    }
  }

  private record ConnectionStateRestorer(
      Connection connection, boolean autoCommit, int timeoutMillis) implements AutoCloseable {
    @Override
    public void close() throws SQLException {
      if (!connection.isClosed()) {
        connection.setAutoCommit(autoCommit);
        connection.setNetworkTimeout(Runnable::run, timeoutMillis);
      }
    }
  }

  public SchemaName getSchema() {
    return schema;
  }

  PostgresDialect getDialect() {
    return dialect;
  }

  public DataSource getDataSource() {
    return dataSource;
  }

  @Override
  public EventIndex getEventIndex() {
    return index;
  }

  @Override
  public FailureCategory classifyFailure(SQLException exception) {
    String sqlState = String.valueOf(exception.getSQLState());
    if (sqlState.equals("55P03") || sqlState.startsWith("40")) {
      return FailureCategory.CONTENTION;
    }
    if (sqlState.equals("XX001") || sqlState.equals("XX002")) {
      return FailureCategory.CORRUPTION;
    }
    return sqlState.startsWith("22") || sqlState.startsWith("23") || sqlState.startsWith("54")
        ? FailureCategory.ITEM
        : FailureCategory.DATABASE;
  }

  @Override
  public Optional<String> findStorageFailure() {
    return Optional.empty();
  }

  @Override
  public void runMaintenance(ReadExecutor reader, GroupCommitWriter writer) throws SQLException {
    vacuum.runIfNeeded();
  }

  @Override
  public boolean deleteExpiredInboxRows(long cutoffMillis) {
    return new InboxRepository(this).deleteExpired(cutoffMillis);
  }

  @Override
  public ContentPurge startPurge() {
    return new StatisticsPurge(this);
  }

  @Override
  public void createBackup(Path file) {
    throw OperationException.invalid(
        "Belay backs up only the embedded database. Use pg_dump for PostgreSQL.");
  }

  public Cluster joinCluster(@Nullable String masterKeyId) {
    return new PostgresCluster(this, masterKeyId);
  }

  @Override
  public void close() {
    writerConnection.close();
    Optional.ofNullable(handlerOwners).ifPresent(HandlerOwnerRepository::endReservation);
    closeDataSource.run();
  }
}
