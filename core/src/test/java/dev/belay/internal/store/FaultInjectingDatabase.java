package dev.belay.internal.store;

import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Wraps a real database, and makes commits fail, or succeed while reporting a failure as if the
 * response were lost.
 */
public final class FaultInjectingDatabase extends Database {
  public enum Fault {
    NONE,
    COMMIT_FAILS,
    RESPONSE_LOST
  }

  private final Database delegate;
  private Supplier<Fault> faultSupplier = () -> Fault.NONE;
  private volatile Runnable readHook = () -> {};
  private int commitCount;

  public FaultInjectingDatabase(Database delegate) {
    this.delegate = delegate;
  }

  public void setFaultSupplier(Supplier<Fault> faultSupplier) {
    this.faultSupplier = faultSupplier;
  }

  /** Sets a hook that runs before each read, and may throw. */
  public void setReadHook(Runnable readHook) {
    this.readHook = readHook;
  }

  public int getCommitCount() {
    return commitCount;
  }

  /** Executes {@code statement} directly, bypassing the writer and fault injection. */
  public void execute(String statement) {
    try {
      delegate.write(sql -> sql.update(statement));
    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
  }

  public long countRows(String tableAndCondition) {
    try {
      return delegate.read(sql -> sql.queryLong("SELECT count(*) FROM belay." + tableAndCondition));
    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
  }

  @Override
  public <T> T write(SqlCallback<T> callback) throws SQLException {
    Fault fault = faultSupplier.get();
    if (fault == Fault.COMMIT_FAILS) {
      throw new InjectedException();
    }
    T result = delegate.write(callback);
    commitCount++;
    if (fault == Fault.RESPONSE_LOST) {
      throw new InjectedException();
    }
    return result;
  }

  @Override
  public <T> T read(SqlCallback<T> callback) throws SQLException {
    readHook.run();
    return delegate.read(callback);
  }

  @Override
  public <T> T runInCallerTransaction(Connection connection, SqlCallback<T> callback)
      throws SQLException {
    return delegate.runInCallerTransaction(connection, callback);
  }

  @Override
  public void notifyOnCommit(SqlConnection sql, Collection<String> queueNames) throws SQLException {
    delegate.notifyOnCommit(sql, queueNames);
  }

  @Override
  public EventIndex getEventIndex() {
    return delegate.getEventIndex();
  }

  @Override
  public FailureCategory classifyFailure(SQLException exception) {
    return exception instanceof InjectedException
        ? FailureCategory.DATABASE
        : delegate.classifyFailure(exception);
  }

  @Override
  public Optional<String> findStorageFailure() {
    return delegate.findStorageFailure();
  }

  @Override
  public void runMaintenance(ReadExecutor reader, GroupCommitWriter writer) throws SQLException {
    delegate.runMaintenance(reader, writer);
  }

  @Override
  public void createBackup(Path file) throws SQLException {
    delegate.createBackup(file);
  }

  @Override
  public void close() {
    delegate.close();
  }

  private static final class InjectedException extends SQLException {
    private static final long serialVersionUID = 1;

    InjectedException() {
      super("injected disk failure");
    }
  }
}
