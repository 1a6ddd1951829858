package dev.belay.internal.event;

import dev.belay.internal.crypto.Secret;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The location of the database: a SQLite data directory or a PostgreSQL server. */
public sealed interface DatabaseLocation {
  /** Returns the data directory, or empty for PostgreSQL. */
  Optional<Path> findDirectory();

  /** The embedded SQLite database in {@code directory}. */
  record Sqlite(Path directory) implements DatabaseLocation {
    @Override
    public Optional<Path> findDirectory() {
      return Optional.of(directory);
    }

    @Override
    public String toString() {
      return directory.toString();
    }
  }

  /**
   * A PostgreSQL database.
   *
   * @param address the hosts, ports and database name, as {@code host:5432/name}
   * @param options the JDBC driver options, including the user and the password
   */
  record Postgres(String address, Map<String, Secret> options, SchemaName schema)
      implements DatabaseLocation {
    public Postgres(String address, Map<String, Secret> options) {
      this(address, options, SchemaName.DEFAULT);
    }

    public Postgres withSchema(SchemaName schema) {
      return new Postgres(address, options, schema);
    }

    @Override
    public Optional<Path> findDirectory() {
      return Optional.empty();
    }

    @Override
    public String toString() {
      return "postgres://" + address;
    }
  }
}
