package dev.belay.internal.store.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.belay.internal.event.DatabaseLocation;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * The connection pool of a serverless instance. Hundreds of instances may run at once, so the pool
 * opens connections only on demand.
 */
public final class ServerlessConnectionPool implements AutoCloseable {
  private final HikariDataSource pool;

  /**
   * {@code handlerConnectionCount} is how many transactions may be open in addition to Belay's own.
   */
  public ServerlessConnectionPool(DatabaseLocation.Postgres location, int handlerConnectionCount) {
    HikariConfig config = PostgresPoolFactory.createConfig(location);
    config.setMinimumIdle(0);
    config.setIdleTimeout(Duration.ofMinutes(1).toMillis());
    // Set before the pool starts, since the pool sizes its internal queues by this value.
    config.setMaximumPoolSize(config.getMaximumPoolSize() + handlerConnectionCount);
    if (handlerConnectionCount > 0) {
      // The pool opens connections sequentially, but a batch of handlers requests them all at once.
      config.setConnectionTimeout(Duration.ofSeconds(30).toMillis());
    }
    pool = new HikariDataSource(config);
  }

  public DataSource getDataSource() {
    return pool;
  }

  @Override
  public void close() {
    pool.close();
  }
}
