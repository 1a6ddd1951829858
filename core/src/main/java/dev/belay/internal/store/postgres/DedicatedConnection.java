package dev.belay.internal.store.postgres;

import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that is not returned to the pool, so that an application that exhausts the pool
 * cannot block the writer or the heartbeat.
 */
final class DedicatedConnection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DedicatedConnection.class);

  private static final int TRANSACTIONS_PER_NOTIFICATION_DRAIN = 256;

  private final DataSource dataSource;
  private final PostgresDialect dialect;
  private final long maxFormat;
  private final int timeoutMillis;
  private @Nullable SqlConnection currentConnection;
  private long transactionCount;

  /**
   * Creates a connection whose transactions fail once the schema's format is above {@code
   * maxFormat}.
   */
  DedicatedConnection(
      DataSource dataSource, PostgresDialect dialect, long maxFormat, int timeoutMillis) {
    this.dialect = dialect;
    this.maxFormat = maxFormat;
    this.dataSource = dataSource;
    this.timeoutMillis = timeoutMillis;
  }

  /**
   * Runs {@code callback} in a transaction. A connection that broke while idle is replaced before
   * {@code callback} starts.
   */
  synchronized <T> T runTransaction(String settingsSql, SqlCallback<T> callback)
      throws SQLException {
    boolean isReused = currentConnection != null;
    var callbackStarted = new AtomicBoolean();
    try {
      if (++transactionCount % TRANSACTIONS_PER_NOTIFICATION_DRAIN == 0) {
        // Behind a pooler, this connection can receive the listener's notifications, and the driver
        // buffers them without limit.
        getOrOpenConnection().getConnection().unwrap(PGConnection.class).getNotifications();
      }
      return PostgresTransactions.runIfFormatAtMost(
          getOrOpenConnection(),
          maxFormat,
          settingsSql,
          sql -> {
            callbackStarted.set(true);
            return callback.run(sql);
          });
    } catch (SQLException exception) {
      close();
      if (isReused && !callbackStarted.get()) {
        return runTransaction(settingsSql, callback);
      }
      throw exception;
    } catch (Error exception) {
      close();
      throw exception;
    }
  }

  private SqlConnection getOrOpenConnection() throws SQLException {
    if (currentConnection == null) {
      currentConnection = new SqlConnection(dataSource.getConnection(), dialect);
      currentConnection.getConnection().setNetworkTimeout(Runnable::run, timeoutMillis);
      currentConnection.getConnection().setAutoCommit(false);
    }
    return currentConnection;
  }

  @Override
  public synchronized void close() {
    try {
      if (currentConnection != null) {
        currentConnection.getConnection().close();
      }
    } catch (SQLException exception) {
      LOG.debug("A connection did not close cleanly.", exception);
    } finally {
      currentConnection = null;
    }
  }
}
