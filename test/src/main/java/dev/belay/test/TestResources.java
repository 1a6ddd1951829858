package dev.belay.test;

import dev.belay.BelayBuilder;
import dev.belay.http.Network;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.internal.lifecycle.ShutdownSequence;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.UUID;
import javax.sql.DataSource;

/** The event loop and the temporary database of one Belay. Close it after that Belay. */
final class TestResources implements AutoCloseable {
  final OffsetClockScheduler loop = new OffsetClockScheduler();
  private final ShutdownSequence shutdown = new ShutdownSequence();

  TestResources() {
    shutdown.add(loop::close);
  }

  void addTemporaryDirectory(BelayBuilder builder) {
    try {
      Path directory = Files.createTempDirectory("belay-test");
      shutdown.add(() -> deleteDirectory(directory));
      builder.set("database", directory.toString());
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  /** Engines in one schema would share their events, and run each other's deliveries. */
  void addTemporarySchema(BelayBuilder builder, DataSource dataSource) {
    String schema = "belay_test_" + UUID.randomUUID().toString().replace("-", "");
    shutdown.add(() -> dropSchema(dataSource, schema));
    builder.set("database-schema", schema);
  }

  /** Adds delivery to URLs, if {@code belay-http} is on the class path. */
  void addHttpTransport(BelayBuilder builder) {
    if (getClass().getClassLoader().getResource("dev/belay/http/Network.class") != null) {
      Network network = Network.start();
      shutdown.add(network::close);
      builder.transport(network.transport());
    }
  }

  @Override
  public void close() {
    shutdown.close();
  }

  private static void deleteDirectory(Path directory) {
    try (var paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  private static void dropSchema(DataSource dataSource, String schema) {
    try (var connection = dataSource.getConnection();
        var statement = connection.createStatement()) {
      connection.setAutoCommit(true);
      statement.execute("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
    } catch (SQLException exception) {
      throw new IllegalStateException("Dropping the schema " + schema + " failed.", exception);
    }
  }
}
