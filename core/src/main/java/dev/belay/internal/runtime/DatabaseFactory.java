package dev.belay.internal.runtime;

import dev.belay.inbox.Inbox;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.config.NodeRole;
import dev.belay.internal.destination.HandlerTarget;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.lifecycle.ShutdownSequence;
import dev.belay.internal.store.Databases;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.internal.store.postgres.ServerlessConnectionPool;
import dev.belay.spi.Destination;
import dev.belay.spi.broker.BrokerTarget;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens and migrates the database in the way that an {@link EngineMode} needs. */
final class DatabaseFactory {
  private DatabaseFactory() {}

  /** Opens the database, and registers every resource that it opens with {@code shutdown}. */
  static Database openDatabase(EngineMode mode, EngineConfig config, ShutdownSequence shutdown) {
    Database database =
        switch (mode) {
          case EngineMode.Serverless _ -> openServerless(config, shutdown);
          case EngineMode.Embedded embedded when embedded.dataSource() != null ->
              PostgresDatabase.open(embedded.dataSource(), embedded.schema());
          case EngineMode.Embedded _, EngineMode.Server _ -> Databases.open(config.database());
        };
    shutdown.add(database::close);
    if (mode instanceof EngineMode.Embedded embedded
        && embedded.applicationName() != null
        && config.role() != NodeRole.INGRESS
        && database instanceof PostgresDatabase postgres) {
      reserveHandlerNames(postgres, embedded.applicationName(), config);
    }
    return database;
  }

  /** Returns the inbox of {@code database}, or null if it is not PostgreSQL. */
  static @Nullable Inbox createInbox(Database database) {
    return database instanceof PostgresDatabase postgres
        ? Inbox.over(postgres.getDataSource(), postgres.getSchema().value())
        : null;
  }

  private static Database openServerless(EngineConfig config, ShutdownSequence shutdown) {
    var location = (DatabaseLocation.Postgres) config.database();
    int workerConcurrency =
        config.destinations().values().stream()
            .mapToInt(destination ->
                destination.target() instanceof BrokerTarget broker && broker.workerLimits() != null
                    ? broker.workerLimits().concurrency()
                    : 0)
            .sum();
    var pool = new ServerlessConnectionPool(location, workerConcurrency);
    shutdown.add(pool::close);
    return PostgresDatabase.open(pool.getDataSource(), location.schema());
  }

  private static void reserveHandlerNames(
      PostgresDatabase database, String applicationName, EngineConfig config) {
    Set<String> handlerNames =
        config.destinations().values().stream()
            .filter(destination -> destination.target() instanceof HandlerTarget)
            .map(Destination::getConfiguredName)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    if (!handlerNames.isEmpty()) {
      database.registerHandlers(applicationName, handlerNames);
    }
  }
}
