package dev.belay.internal.store.postgres;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.util.Properties;

/** Creates the connection pool for a node that is configured with a PostgreSQL URL. */
final class PostgresPoolFactory {
  /**
   * The writer, the heartbeat, LISTEN and NOTIFY use one connection each. The rest are for readers.
   */
  private static final int MAX_POOL_SIZE = 12;

  private PostgresPoolFactory() {}

  static HikariDataSource createPool(DatabaseLocation.Postgres location) {
    return new HikariDataSource(createConfig(location));
  }

  /**
   * Tests the connection and returns the pool's configuration. Throws {@link LedgerException} if
   * the database cannot be reached.
   */
  static HikariConfig createConfig(DatabaseLocation.Postgres location) {
    var options = new Properties();
    options.setProperty("ApplicationName", "belay");
    options.setProperty("connectTimeout", "5");
    options.setProperty("loginTimeout", "10");
    options.setProperty("tcpKeepAlive", "true");
    // The driver's default takes the first host that accepts a connection, even a standby.
    options.setProperty("targetServerType", "primary");
    // The server's error details can quote a payload.
    options.setProperty("logServerErrorDetail", "false");
    location.options().forEach((name, value) -> options.setProperty(name, value.reveal()));
    String url = "jdbc:postgresql://" + location.address();
    try {
      // Connect once here, because the pool would log the same failure with a stack trace.
      requireNonNull(new org.postgresql.Driver().connect(url, options)).close();
    } catch (SQLException exception) {
      throw new LedgerException(
          "Cannot connect to %s: %s".formatted(location, exception.getMessage()), exception);
    }
    var config = new HikariConfig();
    config.setPoolName("belay");
    config.setDriverClassName("org.postgresql.Driver");
    config.setJdbcUrl(url);
    config.setDataSourceProperties(options);
    config.setMaximumPoolSize(MAX_POOL_SIZE);
    config.setMinimumIdle(4);
    config.setConnectionTimeout(2_000);
    config.setValidationTimeout(1_000);
    config.setInitializationFailTimeout(-1);
    return config;
  }
}
