package dev.belay.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * A dedicated PostgreSQL server for one test, with fsync and password authentication, that can be
 * restarted.
 */
public final class RestartablePostgres {
  public static final String PASSWORD = "only-for-tests";

  private final Path dataDirectory;
  private EmbeddedPostgres server;
  private int port;

  public RestartablePostgres(Path dataDirectory) throws IOException {
    this(dataDirectory, 0);
  }

  /** A {@code port} of 0 selects a free one. */
  public RestartablePostgres(Path dataDirectory, int port) throws IOException {
    this.dataDirectory = dataDirectory;
    this.port = port;
    start();
    stop();
    Files.writeString(
        dataDirectory.resolve("pg_hba.conf"),
        """
        host all,replication postgres 127.0.0.1/32 trust
        host all postgres ::1/128 trust
        host all app 127.0.0.1/32 md5
        """);
    start();
    executeStatements(
        "CREATE ROLE app LOGIN PASSWORD '" + PASSWORD + "'", "CREATE DATABASE app OWNER app");
  }

  /** Starts an asynchronous streaming standby of {@code primary}, from a base backup. */
  public RestartablePostgres(Path directory, int port, RestartablePostgres primary)
      throws IOException, SQLException {
    this.dataDirectory = directory;
    this.port = port;
    try (Connection connection = primary.server.getPostgresDatabase().getConnection()) {
      BaseBackup.createBackup(connection, primary.dataDirectory, directory);
    }
    Files.createFile(directory.resolve("standby.signal"));
    Files.writeString(
        directory.resolve("postgresql.auto.conf"),
        "primary_conninfo = 'host=127.0.0.1 user=postgres port=%d'\n".formatted(primary.port));
    start();
  }

  public void start() throws IOException {
    server =
        TestPostgres.builder()
            .setDataDirectory(dataDirectory)
            .setCleanDataDirectory(false)
            .setPort(port)
            .setServerConfig("logging_collector", "on")
            .setServerConfig("log_filename", "postgres.log")
            .setServerConfig("log_parameter_max_length", "0")
            .setServerConfig("log_rotation_size", "0")
            .setServerConfig("fsync", "on")
            .setServerConfig("synchronous_commit", "on")
            .start();
    port = server.getPort();
  }

  /** Blocks until the server has stopped. */
  public void stop() throws IOException {
    // EmbeddedPostgres waits only five seconds, which the shutdown checkpoint can exceed.
    server.close();
    Polling.createConditionFactory()
        .until(() -> Files.notExists(dataDirectory.resolve("postmaster.pid")));
  }

  /** Changes a server parameter for every connection. */
  public void setParameter(String name, String value) {
    executeStatements("ALTER SYSTEM SET " + name + " = '" + value + "'", "SELECT pg_reload_conf()");
  }

  public void terminateConnections() {
    executeStatements(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'");
  }

  /** Runs {@code action} and returns the statements that the server logged meanwhile. */
  public List<String> captureStatements(Callable<?> action) throws Exception {
    setParameter("log_statement", "all");
    action.call();
    setParameter("log_statement", "none");
    try (Stream<String> lines =
        Files.lines(dataDirectory.resolve("log/postgres.log"), ISO_8859_1)) {
      return lines
          .filter(line -> line.contains("LOG:  execute ") || line.contains("LOG:  statement: "))
          .toList();
    }
  }

  private void executeStatements(String... statements) {
    try (Connection connection = server.getPostgresDatabase().getConnection();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
  }

  /**
   * Returns the first column of each row, as text. It runs as the superuser, in the database {@code
   * app}.
   */
  public List<String> queryFirstColumn(String sql, Object... parameters) throws SQLException {
    try (Connection connection = server.getDatabase("postgres", "app").getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int index = 0; index < parameters.length; index++) {
        statement.setObject(index + 1, parameters[index]);
      }
      var values = new ArrayList<String>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          values.add(rows.getString(1));
        }
      }
      return values;
    }
  }

  public int getPort() {
    return port;
  }

  public Path getDirectory() {
    return dataDirectory;
  }

  public String getUrl() {
    return "postgres://app:" + PASSWORD + "@127.0.0.1:" + port + "/app";
  }
}
