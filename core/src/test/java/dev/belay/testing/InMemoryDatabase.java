package dev.belay.testing;

import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.internal.store.sqlite.SqliteDialect;
import dev.belay.internal.store.sqlite.SqliteEventIndex;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Optional;

/** The real SQLite schema in memory, for tests that run thousands of scenarios on one thread. */
public final class InMemoryDatabase extends Database {
  private final SqliteEventIndex index = new SqliteEventIndex();
  private final SqlConnection sql;

  public InMemoryDatabase() {
    try {
      sql =
          new SqlConnection(
              DriverManager.getConnection("jdbc:sqlite::memory:"), new SqliteDialect());
      SchemaMigrator.applyToSqlite(sql);

    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
  }

  @Override
  public <T> T write(SqlCallback<T> callback) throws SQLException {
    return SqliteDatabase.runTransaction(sql, callback);
  }

  @Override
  public <T> T read(SqlCallback<T> callback) throws SQLException {
    return callback.run(sql);
  }

  @Override
  public EventIndex getEventIndex() {
    return index;
  }

  @Override
  public FailureCategory classifyFailure(SQLException exception) {
    return FailureCategory.ITEM;
  }

  @Override
  public Optional<String> findStorageFailure() {
    return Optional.empty();
  }

  @Override
  public void runMaintenance(ReadExecutor reader, GroupCommitWriter writer) {}

  @Override
  public void createBackup(Path file) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    try {
      sql.getConnection().close();
    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
  }
}
