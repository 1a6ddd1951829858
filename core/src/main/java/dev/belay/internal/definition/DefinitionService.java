package dev.belay.internal.definition;

import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.config.DefinitionReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.store.definition.DefinitionRepository;
import dev.belay.internal.store.delivery.PauseRepository;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.LedgerException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.spi.Destination;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the sources and destinations, and keeps this node's managed ones current. Blocks. */
public final class DefinitionService implements LifecycleComponent {
  private final ActiveConfig activeConfig;
  private final DefinitionLoader loader;
  private final DefinitionEditor editor;
  private final InstantSource clock;
  private final boolean isDatabaseShared;
  private final boolean isEnabled;
  private volatile long lastRefreshMillis = Long.MIN_VALUE / 2;

  /**
   * Creates the service, without loading any definition.
   *
   * @param isEnabled false for a process that ignores managed definitions
   */
  public DefinitionService(
      StoreContext store,
      PauseRepository pauseRepository,
      MasterKeyProvider masterKeyProvider,
      DefinitionReader reader,
      ActiveConfig activeConfig,
      boolean isEnabled) {
    this.activeConfig = activeConfig;
    this.isEnabled = isEnabled;
    var repository = new DefinitionRepository(store);
    clock = store.clock();
    isDatabaseShared = store.database().isShared();
    loader = new DefinitionLoader(repository, masterKeyProvider, reader, activeConfig);
    editor =
        new DefinitionEditor(
            repository, pauseRepository, masterKeyProvider, reader, activeConfig, loader);
  }

  public DefinitionEditor getEditor() {
    return editor;
  }

  /** Returns the definition in the file, or else the managed one. */
  public Optional<Definition> findDefinition(DefinitionKey key) {
    if (activeConfig.listFileNames(key.kind()).contains(key.name())) {
      SourceDefinition source =
          key.kind() == DefinitionKind.SOURCE
              ? activeConfig.getFileConfig().sources().get(key.name())
              : null;
      var settings = new LinkedHashMap<String, Object>();
      if (source != null) {
        settings.put("provider", source.provider());
        settings.put("to", source.destinationNames());
      }
      return Optional.of(new Definition(key, null, null, settings, null));
    }
    return editor.findManagedDefinition(key);
  }

  /**
   * Lists the file's and the managed definitions whose names start with {@code prefix}, by name.
   */
  public Page<Definition> listDefinitions(
      DefinitionKind kind, String prefix, PageRequest pageRequest) {
    refresh();
    String cursor = Objects.requireNonNullElse(pageRequest.cursor(), "");
    String firstName = cursor.compareTo(prefix) > 0 ? cursor : prefix;
    List<String> names =
        Stream.concat(
                activeConfig.listFileNames(kind).stream()
                    .filter(name -> name.compareTo(firstName) >= 0),
                activeConfig.getDefinitions(kind).tailMap(firstName).keySet().stream()
                    .limit(pageRequest.getFetchSize()))
            .filter(name -> name.startsWith(prefix))
            .distinct()
            .sorted()
            .toList();
    Page<String> page = Page.createWithInclusiveCursor(names, pageRequest.limit(), name -> name);
    return new Page<>(
        page.data().stream()
            .flatMap(name -> findDefinition(new DefinitionKey(kind, name)).stream())
            .toList(),
        page.next());
  }

  /** Returns the file's and the managed definitions that are in force on this node. */
  public EngineConfig getConfig() {
    return activeConfig.getConfig();
  }

  /** Returns the source that is in force on this node. Does not block. */
  public Optional<SourceDefinition> findSource(String name) {
    return Optional.ofNullable(activeConfig.getConfig().sources().get(name));
  }

  /** Returns the URL of the source {@code name}, with any credentials redacted. Does not block. */
  public String formatIngressUrl(String publicBaseUrl, String name) {
    return findSource(name)
        .map(SourceDefinition::publicUrl)
        .map(SecretPlaceholders::redactUserAndQuery)
        .orElseGet(() -> publicBaseUrl + "/in/" + name);
  }

  /**
   * Returns the destination that is in force on this node, or its first partition. Does not block.
   */
  public Optional<Destination> findDestination(String name) {
    return activeConfig.getConfig().destinations().values().stream()
        .filter(destination -> destination.getConfiguredName().equals(name))
        .findFirst();
  }

  /** Applies the changes that other nodes have committed. */
  public void refresh() {
    if (isEnabled) {
      long startMillis = clock.millis();
      loader.loadChanges();
      lastRefreshMillis = startMillis;
    }
  }

  /**
   * Replaces polling in a process that has no background threads. If the database is unavailable,
   * the loaded definitions stay in force. Returns whether they are current.
   */
  public boolean refreshIfStale() {
    try {
      if (Math.abs(clock.millis() - lastRefreshMillis) >= DefinitionLoader.POLL_INTERVAL_MILLIS) {
        refresh();
      }
      return true;
    } catch (LedgerException _) {
      return false;
    }
  }

  /** Like {@link #refreshIfStale}, but makes no query for a source that the file defines. */
  public boolean refreshSource(String name) {
    return activeConfig.listFileNames(DefinitionKind.SOURCE).contains(name) || refreshIfStale();
  }

  @Override
  public List<BackgroundTask> createBackgroundTasks() {
    return needsPolling()
        ? List.of(
            BackgroundTask.onEveryNode(
                "definitions", DefinitionLoader.POLL_INTERVAL_MILLIS, this::poll))
        : List.of();
  }

  private boolean needsPolling() {
    return isEnabled && (isDatabaseShared || loader.isWaitingForKey());
  }

  private long poll() {
    refresh();
    return needsPolling() ? DefinitionLoader.POLL_INTERVAL_MILLIS : BackgroundTask.DONE;
  }
}
