package dev.belay.internal.store.jdbc;

import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Runs queries on read connections, so that they never delay the writer. */
public final class ReadExecutor {
  private final Database database;
  private final Executor executor;

  public ReadExecutor(Database database, Executor executor) {
    this.database = database;
    this.executor = executor;
  }

  public <T> T read(SqlCallback<T> callback) {
    try {
      return database.read(callback);
    } catch (SQLException exception) {
      throw new LedgerException(
          "the database could not be read: " + exception.getMessage(), exception);
    }
  }

  /** Reads on the executor. If the executor is shut down, the returned future fails. */
  public <T> CompletableFuture<T> readAsync(SqlCallback<T> callback) {
    try {
      return CompletableFuture.supplyAsync(() -> read(callback), executor);
    } catch (RejectedExecutionException exception) {
      return CompletableFuture.failedFuture(
          new LedgerException("the database is closed", exception));
    }
  }
}
