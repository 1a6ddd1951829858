package dev.belay.internal.store.postgres;

import dev.belay.internal.store.jdbc.NewerFormatException;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Runs PostgreSQL transactions that commit fully or not at all, whatever their callback throws. */
final class PostgresTransactions {
  /** The setting that the constraints in {@code fence.sql} read. */
  static final String FORMAT_SETTING = "belay_node.format";

  static final String DECLARE_FORMAT =
      "SET LOCAL " + FORMAT_SETTING + " = " + SchemaMigrator.LATEST_FORMAT;

  private static final String BEGIN =
      "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + DECLARE_FORMAT + "; ";
  private static final String BEGIN_AND_SELECT_FORMAT = BEGIN + SchemaMigrator.SELECT_FORMAT + "; ";

  private PostgresTransactions() {}

  /**
   * Runs {@code callback} in a transaction. {@code settingsSql} runs first, in the round trip that
   * begins the transaction.
   */
  static <T> T run(SqlConnection sql, String settingsSql, SqlCallback<T> callback)
      throws SQLException {
    return commitOrRollBack(
        sql,
        _ -> {
          sql.prepare(BEGIN + settingsSql).execute();
          return callback.run(sql);
        });
  }

  /** Like {@link #run}, but fails if the schema's format is above {@code maxFormat}. */
  static <T> T runIfFormatAtMost(
      SqlConnection sql, long maxFormat, String settingsSql, SqlCallback<T> callback)
      throws SQLException {
    return commitOrRollBack(
        sql,
        _ -> {
          long format = executeAndReadLong(sql.prepare(BEGIN_AND_SELECT_FORMAT + settingsSql));
          if (format > maxFormat) {
            throw new NewerFormatException(format);
          }
          return callback.run(sql);
        });
  }

  /**
   * Runs {@code callback} in a transaction that the application commits or rolls back. PostgreSQL
   * aborts the transaction after an SQL error. This method aborts it after any other failure, so
   * that the application cannot commit a partial write.
   */
  static <T> T runInCallerTransaction(SqlConnection sql, SqlCallback<T> callback)
      throws SQLException {
    try {
      return callback.run(sql);
    } catch (RuntimeException exception) {
      try {
        sql.update("DO $$ BEGIN RAISE EXCEPTION 'Belay could not complete its write'; END $$");
      } catch (SQLException expectedException) {
        exception.addSuppressed(expectedException);
      }
      throw exception;
    } catch (Error exception) {
      abortConnection(sql.getConnection(), exception);
      throw exception;
    }
  }

  private static <T> T commitOrRollBack(SqlConnection sql, SqlCallback<T> callback)
      throws SQLException {
    try {
      T result = callback.run(sql);
      sql.getConnection().commit();
      return result;
    } catch (SQLException | RuntimeException exception) {
      try {
        sql.getConnection().rollback();
      } catch (Throwable rollbackException) {
        abortConnection(sql.getConnection(), exception);
        exception.addSuppressed(rollbackException);
      }
      throw exception;
    } catch (Throwable exception) {
      // The driver may have stopped in the middle of a protocol message, so ROLLBACK is not safe.
      abortConnection(sql.getConnection(), exception);
      throw exception;
    }
  }

  /** Closes the socket, which makes the server roll back. */
  private static void abortConnection(Connection connection, Throwable failure) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException exception) {
      failure.addSuppressed(exception);
    }
  }

  /** Returns the first value of the first result set among several statements. */
  private static long executeAndReadLong(PreparedStatement statements) throws SQLException {
    boolean hasRows = statements.execute();
    while (!hasRows && statements.getUpdateCount() != -1) {
      hasRows = statements.getMoreResults();
    }
    try (ResultSet result = statements.getResultSet()) {
      return result.next() ? result.getLong(1) : 0;
    }
  }
}
