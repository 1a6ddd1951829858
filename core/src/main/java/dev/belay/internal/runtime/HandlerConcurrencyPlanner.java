package dev.belay.internal.runtime;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.spi.Destination;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits the concurrency of transactional handlers to fit the connection pool. A handler holds a
 * connection while it runs, so at the default concurrency one slow handler would leave no
 * connection for the event store or the application.
 */
public final class HandlerConcurrencyPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerConcurrencyPlanner.class);

  /** HikariCP's default size, which is assumed for any other pool. */
  private static final int DEFAULT_POOL_SIZE = 10;

  /** The connections that Belay holds permanently: for leases, for LISTEN and for the writer. */
  private static final int RESERVED_CONNECTIONS = 3;

  /** Leaves one connection for a handler and one for a read or a request. */
  private static final int MIN_POOL_SIZE = RESERVED_CONNECTIONS + 2;

  private HandlerConcurrencyPlanner() {}

  /**
   * Sets the default {@code concurrency} of each handler, by dividing half of the unreserved
   * connections equally among the partitions of all handlers. An explicit {@code concurrency} is
   * not changed.
   *
   * @param handlers the options of each transactional handler, which this method modifies
   * @throws IllegalStateException if the pool has fewer than {@code MIN_POOL_SIZE} connections
   */
  public static void assignDefaultConcurrency(
      @Nullable DataSource pool, List<Map<String, Object>> handlers) {
    int poolSize = getPoolSize(pool);
    if (poolSize < MIN_POOL_SIZE) {
      throw new IllegalStateException(
          "The connection pool's maximum size is %d, and Belay needs %d or more."
              .formatted(poolSize, MIN_POOL_SIZE));
    }
    int availableConnections = poolSize - RESERVED_CONNECTIONS;
    int partitionCount =
        handlers.stream().mapToInt(handler -> getPositiveIntOrOne(handler, "spread")).sum();
    int handlerConnections = 0;
    for (Map<String, Object> handler : handlers) {
      int concurrencyPerPartition = Math.max(1, (availableConnections + 1) / 2 / partitionCount);
      handler.putIfAbsent(
          "concurrency", Math.min(concurrencyPerPartition, Destination.DEFAULT_CONCURRENCY));
      handlerConnections +=
          getPositiveIntOrOne(handler, "spread") * getPositiveIntOrOne(handler, "concurrency");
    }
    if (handlerConnections >= availableConnections
        && (pool == null || unwrapHikari(pool) != null)) {
      LOG.warn(
          "Transactional handlers can exhaust the connection pool: handlerConnections={} reservedConnections={} poolSize={}. Raise the pool size to {} or lower the handlers' concurrency.",
          handlerConnections,
          RESERVED_CONNECTIONS,
          poolSize,
          RESERVED_CONNECTIONS + 2 * handlerConnections);
    }
  }

  private static int getPoolSize(@Nullable DataSource pool) {
    HikariDataSource hikariPool = pool == null ? null : unwrapHikari(pool);
    return hikariPool == null ? DEFAULT_POOL_SIZE : hikariPool.getMaximumPoolSize();
  }

  private static @Nullable HikariDataSource unwrapHikari(DataSource pool) {
    try {
      return pool.unwrap(HikariDataSource.class);
    } catch (SQLException exception) {
      return null;
    }
  }

  /**
   * Returns 1 if the option is absent or invalid. The configuration reader rejects an invalid value
   * later.
   */
  private static int getPositiveIntOrOne(Map<String, Object> options, String key) {
    String text = String.valueOf(options.get(key)).strip();
    return text.matches("[1-9]\\d{0,3}") ? Integer.parseInt(text) : 1;
  }
}
