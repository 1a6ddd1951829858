package dev.belay.internal.store;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.cluster.ShortTermLeases;
import dev.belay.internal.store.cluster.SingleNodeCluster;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.internal.store.postgres.PostgresShortTermLeases;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import org.jspecify.annotations.Nullable;

/**
 * Creates the SQLite or the PostgreSQL implementation of a database, its cluster and its short-term
 * leases.
 */
public final class Databases {
  private Databases() {}

  /** Opens and migrates the database at {@code location}. */
  public static Database open(DatabaseLocation location) {
    return switch (location) {
      case DatabaseLocation.Postgres postgres -> PostgresDatabase.open(postgres);
      case DatabaseLocation.Sqlite sqlite -> SqliteDatabase.open(sqlite.directory());
    };
  }

  /**
   * Registers this process as a node of the cluster that shares {@code database}.
   *
   * @param masterKeyId identifies the node's first master key, or null if it has none
   */
  public static Cluster joinCluster(Database database, @Nullable String masterKeyId) {
    return database instanceof PostgresDatabase postgres
        ? postgres.joinCluster(masterKeyId)
        : new SingleNodeCluster();
  }

  public static ShortTermLeases createShortTermLeases(Database database) {
    return database instanceof PostgresDatabase postgres
        ? new PostgresShortTermLeases(postgres)
        : ShortTermLeases.NONE;
  }
}
