package dev.belay.internal.store.sqlite;

import dev.belay.internal.store.jdbc.ContentPurge;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.LedgerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** The embedded SQLite database: one file in write-ahead log mode, synced at every commit. */
public final class SqliteDatabase extends Database {
  private static final int MAX_IDLE_READERS = 4;

  /**
   * The length of the write-ahead log at which the writer runs a checkpoint itself, if {@link
   * WalCheckpointer} has not done so.
   */
  private static final int MAX_WAL_PAGES = 12_000;

  /**
   * Twice SQLite's default page size, which halves the system calls for a large body and adds no
   * cost for a small body.
   */
  private static final int PAGE_BYTES = 8192;

  private static final Set<Integer> DATA_ERROR_CODES =
      Set.of(
          SQLiteErrorCode.SQLITE_CONSTRAINT.code,
          SQLiteErrorCode.SQLITE_TOOBIG.code,
          SQLiteErrorCode.SQLITE_MISMATCH.code);

  private final DataDirectory directory;
  private final SqliteDialect dialect = new SqliteDialect();
  private final SqliteEventIndex index = new SqliteEventIndex();
  private final BlockingQueue<SqlConnection> idleReaders =
      new ArrayBlockingQueue<>(MAX_IDLE_READERS);
  private final SqliteMaintenance maintenance =
      new SqliteMaintenance(dialect.getDedupeKeyStore().logIndex);
  private final SqlConnection writerConnection;
  private final WalTruncator walTruncator;
  private final WalCheckpointer checkpointer;
  private final SqliteFileMonitor fileMonitor;
  private final LastEventSeqFile lastEventSeqFile;
  private volatile Optional<String> lowSpaceMessage;

  private final PageFile pageFile;

  private SqliteDatabase(DataDirectory directory) throws SQLException, IOException {
    this.directory = directory;
    this.lowSpaceMessage = directory.findLowSpaceMessage();
    directory.prepareDatabaseFile();
    this.writerConnection = connect(directory.getDatabaseFile(), dialect, false);
    try {
      runTransaction(
          writerConnection,
          sql -> {
            if (SchemaMigrator.readSqliteFormat(sql) == 0 && !directory.isInitializing()) {
              throw directory.createDataLossException("has no tables");
            }
            SchemaMigrator.applyToSqlite(sql);
            LastEventSeqFile.requireNoLostEvents(directory, sql);
            dialect.getDedupeKeyStore().loadLogIndex(sql);
            return true;
          });
      this.walTruncator = new WalTruncator(writerConnection);
      this.fileMonitor =
          new SqliteFileMonitor(
              directory.getDatabaseFile(), directory.getWalFile(), System::nanoTime);
      directory.finishInitializing();
      this.lastEventSeqFile = new LastEventSeqFile(directory);
      this.pageFile = new PageFile(directory.getDatabaseFile());
      this.checkpointer =
          new WalCheckpointer(connect(directory.getDatabaseFile(), dialect, false), pageFile, this);
    } catch (Throwable exception) {
      try (var _ = writerConnection.getConnection()) {
        throw exception;
      }
    }
  }

  public static SqliteDatabase open(Path path) {
    DataDirectory directory = DataDirectory.acquire(path);
    boolean isOpened = false;
    try {
      var database = new SqliteDatabase(directory);
      isOpened = true;
      return database;
    } catch (SQLException | IOException | LedgerException exception) {
      throw new LedgerException(
          "Cannot open %s: %s".formatted(directory.getDatabaseFile(), exception.getMessage()),
          exception);
    } finally {
      if (!isOpened) {
        directory.close();
      }
    }
  }

  /**
   * Checks the database's files before and after the commit. The check after it prevents a lost
   * write from being acknowledged. The check before it detects an emptied file before a checkpoint
   * extends that file again.
   */
  @Override
  public synchronized <T> T write(SqlCallback<T> callback) throws SQLException {
    fileMonitor.checkDatabaseFile();
    T result = lastEventSeqFile.runTransaction(writerConnection, callback);
    fileMonitor.checkDirectory();
    return result;
  }

  public static <T> T runTransaction(SqlConnection sql, SqlCallback<T> callback)
      throws SQLException {
    try {
      sql.update("BEGIN IMMEDIATE");
      T result = callback.run(sql);
      sql.update("COMMIT");
      return result;
    } catch (Throwable exception) {
      try (Statement statement = sql.getConnection().createStatement()) {
        // The driver finalizes a statement that fails, so any cached statement may be unusable.
        sql.close();
        statement.execute("ROLLBACK");
      } catch (SQLException rollbackException) {
        exception.addSuppressed(rollbackException);
      }
      throw exception;
    }
  }

  @Override
  public <T> T read(SqlCallback<T> callback) throws SQLException {
    return PlatformThreads.call(() -> readOnPooledConnection(callback));
  }

  private <T> T readOnPooledConnection(SqlCallback<T> callback) throws SQLException {
    SqlConnection idleReader = idleReaders.poll();
    SqlConnection reader =
        idleReader == null ? connect(directory.getDatabaseFile(), dialect, true) : idleReader;
    boolean isPooled = false;
    try {
      T result = callback.run(reader);
      isPooled = idleReaders.offer(reader);
      return result;
    } finally {
      if (!isPooled) {
        reader.getConnection().close();
      }
    }
  }

  @Override
  public Optional<Path> findDataDirectory() {
    return Optional.of(directory.getPath());
  }

  @Override
  public EventIndex getEventIndex() {
    return index;
  }

  @Override
  public FailureCategory classifyFailure(SQLException exception) {
    if (exception.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code) {
      return FailureCategory.CORRUPTION;
    }
    return DATA_ERROR_CODES.contains(exception.getErrorCode())
        ? FailureCategory.ITEM
        : FailureCategory.DATABASE;
  }

  @Override
  public Optional<String> findStorageFailure() {
    return fileMonitor.getFailureMessage().isPresent()
        ? fileMonitor.getFailureMessage()
        : lowSpaceMessage;
  }

  @Override
  public void runMaintenance(ReadExecutor reader, GroupCommitWriter writer) throws SQLException {
    lowSpaceMessage = directory.findLowSpaceMessage();
    fileMonitor.checkDatabaseFile();
    fileMonitor.checkDirectory();
    PlatformThreads.call(() -> {
      walTruncator.truncateIfRequested(checkpointer);
      checkpointer.checkpointIfNeeded();
      return true;
    });
    maintenance.run(reader, writer);
  }

  @Override
  public synchronized ContentPurge startPurge() throws SQLException {
    fileMonitor.checkDatabaseFile();
    return new SlackPurge(pageFile, checkpointer, writerConnection, walTruncator);
  }

  @Override
  public void createBackup(Path file) throws SQLException {
    read(sql -> sql.update("VACUUM INTO ?", file.toString()));
  }

  @Override
  public void close() {
    try (directory) {
      checkpointer.close();
      closeWriter();
    } catch (SQLException | IOException exception) {
      throw new LedgerException("Cannot close the database: " + exception.getMessage(), exception);
    }
  }

  private synchronized void closeWriter() throws SQLException, IOException {
    lastEventSeqFile.close();
    for (SqlConnection reader; (reader = idleReaders.poll()) != null; ) {
      reader.getConnection().close();
    }
    writerConnection.getConnection().close();
    pageFile.close();
    // The log remains if another program has a connection open, which prevents the final
    // checkpoint.
    if (Files.notExists(directory.getWalFile())) {
      Files.deleteIfExists(directory.getLastEventSeqFile());
    }
  }

  public static SqlConnection connect(Path file, SqliteDialect dialect, boolean readOnly)
      throws SQLException {
    var config = new SQLiteConfig();
    config.setReadOnly(readOnly);
    config.setOpenMode(SQLiteOpenMode.NOMUTEX);
    config.setBusyTimeout(2_000);
    config.setGetGeneratedKeys(false);
    Connection connection = config.createConnection("jdbc:sqlite:" + file.toUri());
    if (!readOnly) {
      try (Statement statement = connection.createStatement()) {
        statement.executeUpdate(
            """
            PRAGMA page_size = %d;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            PRAGMA fullfsync = ON;
            PRAGMA secure_delete = ON;
            PRAGMA temp_store = MEMORY;
            PRAGMA cache_size = -12000;
            PRAGMA wal_autocheckpoint = %d;
            PRAGMA journal_size_limit = %d;
            """
                .formatted(PAGE_BYTES, MAX_WAL_PAGES, MAX_WAL_PAGES * PAGE_BYTES));
        // In auto-commit mode the driver probes for a transaction after every statement.
        connection.setAutoCommit(false);
        statement.execute("COMMIT");
      } catch (SQLException exception) {
        connection.close();
        throw exception;
      }
    }
    return new SqlConnection(connection, dialect);
  }
}
