package dev.belay;

import dev.belay.config.ConfigException;
import dev.belay.inbox.UnitOfWork;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.config.StorageConfigReader;
import dev.belay.internal.config.destination.DestinationTypes;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.destination.HandlerTarget;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.internal.runtime.HandlerConcurrencyPlanner;
import dev.belay.model.Handler;
import dev.belay.model.LedgerException;
import dev.belay.model.TransactionalHandler;
import dev.belay.spi.ApplicationTracer;
import dev.belay.spi.DestinationType;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.Target;
import dev.belay.spi.Transport;
import dev.belay.spi.TransportContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Configures and creates a {@link Belay}. Settings are validated by {@link #build}, which reports
 * all errors together. Set exactly one of {@link #dataSource} and the {@code database} key. Not
 * thread-safe.
 */
public final class BelayBuilder {

  private final OptionsBuilder settings = new OptionsBuilder();
  private final Map<String, OptionsBuilder> sources = new LinkedHashMap<>();
  private final Map<String, OptionsBuilder> destinations = new LinkedHashMap<>();
  private final Map<String, Target> handlerTargets = new LinkedHashMap<>();

  private final List<Transport> transports = new ArrayList<>();

  private final List<DestinationType<?>> destinationTypes = new ArrayList<>();
  private @Nullable UnitOfWork unitOfWork;

  private @Nullable DataSource dataSource;
  private @Nullable EventLoopScheduler loop;
  private @Nullable String applicationName;
  private @Nullable ApplicationTracer tracer;

  BelayBuilder() {}

  /**
   * Stores events in the application's PostgreSQL, in the schema that {@code database-schema}
   * names, by default {@code belay}. Belay holds three of the pool's connections for as long as it
   * runs.
   */
  public BelayBuilder dataSource(DataSource dataSource) {
    this.dataSource = dataSource;
    return this;
  }

  /**
   * Sets the application's name, which must be the same on all of its instances. On PostgreSQL,
   * {@link #build} then fails if an application with a different name serves a handler that has the
   * same name as a handler of this application.
   */
  public BelayBuilder applicationName(String applicationName) {
    this.applicationName = applicationName;
    return this;
  }

  /**
   * Sets a top-level key of {@code belay.yaml}, such as {@code retention} or {@code database}.
   *
   * @throws IllegalArgumentException if {@code value} is an array
   */
  public BelayBuilder set(String key, Object value) {
    settings.set(key, value);
    return this;
  }

  /** Adds or changes a source. */
  public BelayBuilder source(String name, Consumer<OptionsBuilder> options) {
    options.accept(sources.computeIfAbsent(name, _ -> new OptionsBuilder()));
    return this;
  }

  /**
   * Adds or changes a destination. A destination with a {@code url} also needs a {@link
   * #transport}.
   */
  public BelayBuilder destination(String name, Consumer<OptionsBuilder> options) {
    options.accept(destinations.computeIfAbsent(name, _ -> new OptionsBuilder()));
    return this;
  }

  /**
   * Adds a destination that runs {@code handler} in this process, with default options.
   *
   * @throws IllegalArgumentException if another handler has this name
   */
  public BelayBuilder handler(String name, Handler handler) {
    return handler(name, _ -> {}, handler);
  }

  /**
   * Adds a destination that runs {@code handler} in this process.
   *
   * @throws IllegalArgumentException if another handler has this name
   */
  public BelayBuilder handler(String name, Consumer<OptionsBuilder> options, Handler handler) {
    return addHandler(name, options, new HandlerTarget.Plain(handler));
  }

  /**
   * Adds a transactional handler with default options. Requires PostgreSQL.
   *
   * @throws IllegalArgumentException if another handler has this name
   */
  public BelayBuilder transactionalHandler(String name, TransactionalHandler handler) {
    return transactionalHandler(name, _ -> {}, handler);
  }

  /**
   * Adds a handler whose writes commit exactly once for each event. Requires PostgreSQL.
   *
   * @throws IllegalArgumentException if another handler has this name
   */
  public BelayBuilder transactionalHandler(
      String name, Consumer<OptionsBuilder> options, TransactionalHandler handler) {
    return addHandler(name, options, new HandlerTarget.Transactional(handler));
  }

  /**
   * Lets a framework manage the transactions of transactional handlers. {@code unitOfWork} must use
   * the same database as Belay.
   */
  public BelayBuilder unitOfWork(UnitOfWork unitOfWork) {
    this.unitOfWork = unitOfWork;
    return this;
  }

  /**
   * Adds a destination type, replacing any type of the same name. Types that {@link ServiceLoader}
   * finds are added automatically.
   */
  public BelayBuilder destinationType(DestinationType<?> type) {
    destinationTypes.add(type);
    return this;
  }

  /**
   * Adds a transport, replacing the default transport of its destination type. The caller must
   * close {@code transport} after closing Belay.
   */
  public BelayBuilder transport(Transport transport) {
    transports.add(transport);
    return this;
  }

  /** Sets the event loop and clock of the dispatcher. By default, Belay starts its own. */
  public BelayBuilder loop(EventLoopScheduler loop) {
    this.loop = loop;
    return this;
  }

  /**
   * Adds spans for received requests, handler runs and publications to the application's traces,
   * unless {@code monitoring} is off. {@code belay-observability} has a tracer for OpenTelemetry.
   */
  public BelayBuilder tracer(ApplicationTracer tracer) {
    this.tracer = tracer;
    return this;
  }

  /**
   * Builds Belay and starts delivery.
   *
   * @throws ConfigException with every error in the configuration
   * @throws LedgerException if the database cannot be opened
   * @throws IllegalStateException as {@link #build} does
   */
  public Belay start() {
    Belay belay = build();
    try {
      belay.start();
      return belay;
    } catch (Throwable failure) {
      try (belay) {
        throw failure;
      }
    }
  }

  /**
   * Opens the database and returns a Belay that can receive and publish events, but delivers none
   * until {@link Belay#start} is called. Blocks.
   *
   * @throws ConfigException with every error in the configuration
   * @throws LedgerException if the database cannot be opened
   * @throws IllegalStateException unless exactly one of {@link #dataSource} and {@code database} is
   *     set; if a transactional handler has no PostgreSQL; or if a key that only the server uses is
   *     set
   * @throws IllegalArgumentException if {@code sources} or {@code destinations} was passed to
   *     {@link #set}
   */
  public Belay build() {
    List<Map<String, Object>> transactionalOptions =
        destinations.entrySet().stream()
            .filter(
                entry -> handlerTargets.get(entry.getKey()) instanceof HandlerTarget.Transactional)
            .map(entry -> entry.getValue().values)
            .toList();
    HandlerConcurrencyPlanner.assignDefaultConcurrency(dataSource, transactionalOptions);
    var types = DestinationTypes.load(destinationTypes);
    EngineConfig config = readConfig(types);
    if (dataSource == null && config.database().findDirectory().isPresent()) {
      if (!transactionalOptions.isEmpty()) {
        throw new IllegalStateException(
            "A transactional handler needs PostgreSQL. Call dataSource(...) on the builder.");
      }
      if (settings.values.containsKey("database-schema")) {
        throw new ConfigException(
            List.of(
                "database-schema needs PostgreSQL, but database is a directory. Remove one of them."));
      }
    }
    var mode = new EngineMode.Embedded(dataSource, getSchema(config), applicationName, unitOfWork);
    var registry =
        TransportRegistry.create(transports, types.all(), new TransportContext(System.getenv()));
    Engine engine = Engine.open(mode, config, registry, loop);
    engine.getIngress().getTracing().setTracer(config.monitoring().enabled() ? tracer : null);
    return new Belay(engine);
  }

  /**
   * Returns the schema name. With a {@code dataSource}, {@code config} has no database URL, so the
   * name is read from {@code settings}.
   */
  private SchemaName getSchema(EngineConfig config) {
    return config.database() instanceof DatabaseLocation.Postgres postgres
        ? postgres.schema()
        : StorageConfigReader.readSchema(ConfigNode.of(settings.values));
  }

  private BelayBuilder addHandler(
      String name, Consumer<OptionsBuilder> options, HandlerTarget target) {
    if (handlerTargets.putIfAbsent(name, target) != null) {
      throw new IllegalArgumentException(
          "Two handlers are named \"%s\". Handler names must be unique.".formatted(name));
    }
    return destination(name, options);
  }

  private EngineConfig readConfig(DestinationTypes types) {
    // The library has no default data directory, because a default would store events in an
    // unexpected location, and lose them when a container is replaced.
    if ((dataSource == null) != settings.values.containsKey("database")) {
      throw new IllegalStateException(
          "Set exactly one of dataSource(...) and set(\"database\", ...): %s set."
              .formatted(dataSource == null ? "neither is" : "both are"));
    }
    if (ConfigReader.SERVER_KEYS.stream().anyMatch(settings.values::containsKey)) {
      throw new IllegalStateException(
          "listen, tls and admin apply only to the server. The library opens no port, so remove them.");
    }
    var rootValues = new LinkedHashMap<>(settings.values);
    putSection(rootValues, "sources", sources);
    putSection(rootValues, "destinations", destinations);
    return ConfigReader.read(ConfigNode.of(rootValues), handlerTargets, types);
  }

  private static void putSection(
      Map<String, Object> rootValues, String key, Map<String, OptionsBuilder> optionsByName) {
    var section = new LinkedHashMap<String, Object>();
    optionsByName.forEach((name, options) -> section.put(name, options.values));
    if (rootValues.put(key, section) != null) {
      throw new IllegalArgumentException(
          key
              + " cannot be passed to set(...). Call source(...) or destination(...) for each entry.");
    }
  }
}
