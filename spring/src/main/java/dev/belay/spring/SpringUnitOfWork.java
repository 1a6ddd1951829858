package dev.belay.spring;

import dev.belay.inbox.Inbox;
import dev.belay.inbox.UnitOfWork;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Runs a callback on the connection that JdbcClient, JdbcTemplate and JPA use in the current Spring
 * transaction.
 */
final class SpringUnitOfWork implements UnitOfWork {
  private final Supplier<DataSource> dataSource;
  private final Supplier<PlatformTransactionManager> transactionManager;

  SpringUnitOfWork(
      Supplier<DataSource> dataSource, Supplier<PlatformTransactionManager> transactionManager) {
    this.dataSource = dataSource;
    this.transactionManager = transactionManager;
  }

  interface SqlCallback<T> {
    T apply(Connection connection) throws SQLException;
  }

  private interface ThrowingCallback<T> {
    T apply(Connection connection) throws Exception;
  }

  /**
   * Runs {@code callback} in a transaction. Unlike {@code @Transactional}, it also rolls back on a
   * checked exception.
   */
  @Override
  public @Nullable String run(Inbox.Effect<Exception> callback) throws Exception {
    try {
      return executeInTransaction(
              connection -> {
                String outcome = callback.apply(connection);
                registerAbortCheck(connection);
                return Optional.ofNullable(outcome);
              })
          .orElse(null);
    } catch (CheckedExceptionWrapper wrapper) {
      throw wrapper.exception;
    }
  }

  /**
   * Runs {@code callback} in the current transaction or a new one, and translates a {@link
   * SQLException} to a {@link DataAccessException}.
   */
  <T> T runInTransaction(String taskDescription, SqlCallback<T> callback) {
    try {
      return executeInTransaction(connection -> {
        if (hasSynchronizations()) {
          TransactionSynchronizationManager.registerSynchronization(
              new CommitAfterCompletion(connection));
        }
        return callback.apply(connection);
      });
    } catch (CheckedExceptionWrapper wrapper) {
      var sqlException = (SQLException) wrapper.exception;
      DataAccessException translated =
          new SQLExceptionSubclassTranslator().translate(taskDescription, null, sqlException);
      throw translated != null
          ? translated
          : new UncategorizedSQLException(taskDescription, null, sqlException);
    }
  }

  /**
   * Registers a callback that sets a savepoint before the commit, and so fails if the transaction
   * is aborted. Transaction listeners run after the inbox's last statement, and if a listener
   * swallows a SQL error, the driver's commit would silently roll back.
   */
  private static void registerAbortCheck(Connection connection) {
    if (!hasSynchronizations()) {
      return;
    }
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            try {
              connection.setSavepoint();
            } catch (SQLException exception) {
              throw new CheckedExceptionWrapper(exception);
            }
          }
        });
  }

  private static boolean hasSynchronizations() {
    return TransactionSynchronizationManager.isSynchronizationActive()
        && !TransactionSynchronizationManager.getSynchronizations().isEmpty();
  }

  private <T> T executeInTransaction(ThrowingCallback<T> callback) {
    return createTemplate().execute(_ -> runOnConnection(callback));
  }

  private TransactionTemplate createTemplate() {
    var template = new TransactionTemplate(transactionManager.get());
    // An active transaction without synchronization occurs in a @TransactionalEventListener, whose
    // transaction has already completed.
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && !TransactionSynchronizationManager.isSynchronizationActive()) {
      template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    }
    return template;
  }

  private <T> T runOnConnection(ThrowingCallback<T> callback) {
    DataSource primaryDataSource = dataSource.get();
    if (!TransactionSynchronizationManager.hasResource(primaryDataSource)) {
      throw new IllegalStateException(
          "The primary transaction manager does not manage the primary DataSource, so Belay's writes would not commit with the application's.");
    }
    Connection connection = DataSourceUtils.getConnection(primaryDataSource);
    try {
      return callback.apply(connection);
    } catch (RuntimeException exception) {
      throw exception;
    } catch (Exception exception) {
      throw new CheckedExceptionWrapper(exception);
    } finally {
      DataSourceUtils.releaseConnection(connection, primaryDataSource);
    }
  }

  /**
   * Commits writes made in an {@code afterCommit} callback, which Spring silently joins to the
   * completed transaction. In all other cases there is nothing left to commit.
   */
  private record CommitAfterCompletion(Connection connection)
      implements TransactionSynchronization {
    @Override
    public void afterCompletion(int status) {
      try {
        if (status == STATUS_COMMITTED && !connection.isClosed() && !connection.getAutoCommit()) {
          connection.commit();
        }
      } catch (SQLException exception) {
        throw new UncategorizedSQLException(
            "Committing writes from an afterCommit callback", null, exception);
      }
    }
  }

  /** Propagates a checked exception through {@link TransactionTemplate}. */
  private static final class CheckedExceptionWrapper extends RuntimeException {
    private static final long serialVersionUID = 1;

    final Exception exception;

    CheckedExceptionWrapper(Exception exception) {
      super(exception);
      this.exception = exception;
    }
  }
}
