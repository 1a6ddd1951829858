package dev.belay.internal.store.jdbc;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Set;

/** Runs a callback atomically on an application's connection. */
public final class JdbcTransactions {
  private static final Set<String> TRANSACTION_ENDING_METHODS = Set.of("commit", "rollback");

  public interface TransactionCallback<T, E extends Exception> {
    T run() throws E, SQLException;
  }

  private interface RollbackAction {
    void run() throws SQLException;
  }

  private JdbcTransactions() {}

  public static <T, E extends Exception> T runInTransaction(
      Connection connection, TransactionCallback<T, E> callback) throws E, SQLException {
    boolean autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(false);
    T result =
        runOrRollBack(
            connection,
            () -> {
              T value = callback.run();
              connection.commit();
              return value;
            },
            () -> {
              connection.rollback();
              connection.setAutoCommit(autoCommit);
            });
    connection.setAutoCommit(autoCommit);
    return result;
  }

  public static <T, E extends Exception> T runInSavepoint(
      Connection connection, TransactionCallback<T, E> callback) throws E, SQLException {
    Savepoint savepoint = connection.setSavepoint();
    T result = runOrRollBack(connection, callback, () -> connection.rollback(savepoint));
    connection.releaseSavepoint(savepoint);
    return result;
  }

  /**
   * Returns a proxy of {@code connection} that cannot end the transaction, so that a partial effect
   * is never committed.
   */
  @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
  public static Connection createNonCommittingProxy(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            JdbcTransactions.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              String methodName = method.getName();
              if (methodName.equals("close")) {
                return null;
              }
              if (methodName.equals("equals")) {
                return proxy == arguments[0];
              }
              if (arguments == null
                  ? TRANSACTION_ENDING_METHODS.contains(methodName)
                  : methodName.equals("setAutoCommit") && (boolean) arguments[0]) {
                throw new SQLException(
                    "Belay ends this transaction: return to commit it, or throw to roll it back.");
              }
              try {
                return method.invoke(connection, arguments);
              } catch (InvocationTargetException exception) {
                throw requireNonNull(exception.getCause());
              }
            });
  }

  private static <T, E extends Exception> T runOrRollBack(
      Connection connection, TransactionCallback<T, E> callback, RollbackAction rollbackAction)
      throws E, SQLException {
    try {
      return callback.run();
    } catch (Throwable failure) {
      try {
        rollbackAction.run();
      } catch (Throwable rollbackFailure) {
        failure.addSuppressed(rollbackFailure);
        // The transaction is still open, and the connection's next user would commit it.
        try {
          connection.abort(Runnable::run);
        } catch (SQLException abortFailure) {
          failure.addSuppressed(abortFailure);
        }
      }
      throw failure;
    }
  }
}
