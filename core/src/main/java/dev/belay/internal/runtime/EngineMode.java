package dev.belay.internal.runtime;

import dev.belay.inbox.UnitOfWork;
import dev.belay.internal.event.SchemaName;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The kind of process that hosts an {@link Engine}, with the settings that only that kind has. */
public sealed interface EngineMode {
  /**
   * The standalone server.
   *
   * @param publicUrl returns the URL of the public listener, whose port is known once it is bound
   */
  record Server(Supplier<String> publicUrl) implements EngineMode {}

  /**
   * Belay as a library inside an application.
   *
   * @param dataSource the application's pool, or null to open the configured database
   * @param schema the schema in {@code dataSource}
   * @param applicationName the name under which handler names are reserved, or null to reserve none
   * @param unitOfWork manages the transactions of handlers, or null for plain JDBC transactions
   */
  record Embedded(
      @Nullable DataSource dataSource,
      SchemaName schema,
      @Nullable String applicationName,
      @Nullable UnitOfWork unitOfWork)
      implements EngineMode {
    public static final Embedded DEFAULT = new Embedded(null, SchemaName.DEFAULT, null, null);
  }

  /**
   * A function or a worker, which the platform may freeze at any time. It is never started, so it
   * holds no long-term lease. It relays to brokers, and leaves other destinations to a server.
   */
  record Serverless() implements EngineMode {}
}
