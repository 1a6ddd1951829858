package dev.belay.internal.store.jdbc;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;

/** The connections to one database, and the behavior that is specific to its engine. */
public abstract class Database implements AutoCloseable {
  /** The cause of a failed commit, which determines how the writer recovers. */
  public enum FailureCategory {
    /** The data of one item is invalid, so the rest of its batch could succeed without it. */
    ITEM,
    /** Another transaction holds a lock. */
    CONTENTION,
    /** A page is corrupt. The other items of the batch may not need that page. */
    CORRUPTION,
    DATABASE
  }

  /**
   * Runs {@code callback} in one durable transaction. Only {@link GroupCommitWriter} calls this.
   */
  public abstract <T> T write(SqlCallback<T> callback) throws SQLException;

  public abstract <T> T read(SqlCallback<T> callback) throws SQLException;

  /**
   * Runs {@code callback} in the transaction that an application has open on {@code connection}. If
   * {@code callback} fails, none of its writes can be committed. Only PostgreSQL supports this.
   */
  public <T> T runInCallerTransaction(Connection connection, SqlCallback<T> callback)
      throws SQLException {
    throw new UnsupportedOperationException(
        "Only PostgreSQL can join an application's transaction.");
  }

  /**
   * Wakes {@code queueNames} on the nodes that serve them, when the transaction of {@code sql}
   * commits.
   */
  public void notifyOnCommit(SqlConnection sql, Collection<String> queueNames)
      throws SQLException {}

  /**
   * Returns whether other nodes and applications can connect to this database: true for PostgreSQL,
   * false for SQLite.
   */
  public boolean isShared() {
    return false;
  }

  /** Returns the directory of an embedded database. */
  public Optional<Path> findDataDirectory() {
    return Optional.empty();
  }

  public abstract EventIndex getEventIndex();

  public abstract FailureCategory classifyFailure(SQLException exception);

  /**
   * Returns why new events must be rejected even if results can still be recorded, such as low disk
   * space.
   */
  public abstract Optional<String> findStorageFailure();

  /** Runs periodic maintenance. Called a few times per second, on a thread that may block. */
  public abstract void runMaintenance(ReadExecutor reader, GroupCommitWriter writer)
      throws SQLException;

  /**
   * Deletes one batch of inbox rows, which only PostgreSQL has. Returns whether more may remain.
   */
  public boolean deleteExpiredInboxRows(long cutoffMillis) {
    return false;
  }

  /** Returns a purge of the content that has been deleted so far. The default has no work. */
  public ContentPurge startPurge() throws SQLException {
    return () -> new ContentPurge.StepResult(100, 0);
  }

  public abstract void createBackup(Path file) throws SQLException;

  @Override
  public abstract void close();
}
