package dev.belay.internal.definition;

import dev.belay.config.ConfigException;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.config.DefinitionReader;
import dev.belay.internal.config.yaml.NameValidator;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.masterkey.MasterKeyRing;
import dev.belay.internal.store.definition.DefinitionRepository;
import dev.belay.internal.store.delivery.PauseRepository;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.OperationException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * Validates and stores changes to managed definitions. A change is in force on this node when its
 * method returns. Thread-safe, and every method blocks.
 *
 * <p>A change commits only if no other has committed since it was validated, so no two nodes can
 * together break a rule, such as by deleting a destination and routing a source to it.
 */
public final class DefinitionEditor {
  /** The limit on the JSON of one definition's settings. */
  public static final int MAX_SETTINGS_BYTES = 256 << 10;

  /** Every node keeps all definitions in its heap. An active source needs about 4 KB. */
  private static final long MAX_SOURCE_COUNT = Runtime.getRuntime().maxMemory() / (16 << 10);

  private static final long MAX_TOTAL_BYTES = Runtime.getRuntime().maxMemory() / 16;
  private static final int MAX_DESTINATION_COUNT = 1_000;

  private static final Logger LOG = LoggerFactory.getLogger(DefinitionEditor.class);
  private static final int MAX_COMMIT_ATTEMPTS = 100;
  private static final Duration PROPAGATION_TIME = Duration.ofSeconds(1);
  private static final StoredSettings NO_SETTINGS = new StoredSettings(Map.of(), Set.of());

  /** The stored definition, and whether the change created it. */
  public record PutResult(Definition definition, boolean created) {}

  private final DefinitionRepository repository;
  private final PauseRepository pauseRepository;
  private final MasterKeyProvider masterKeyProvider;
  private final DefinitionReader reader;
  private final ActiveConfig activeConfig;
  private final DefinitionLoader loader;

  DefinitionEditor(
      DefinitionRepository repository,
      PauseRepository pauseRepository,
      MasterKeyProvider masterKeyProvider,
      DefinitionReader reader,
      ActiveConfig activeConfig,
      DefinitionLoader loader) {
    this.repository = repository;
    this.pauseRepository = pauseRepository;
    this.masterKeyProvider = masterKeyProvider;
    this.reader = reader;
    this.activeConfig = activeConfig;
    this.loader = loader;
  }

  /**
   * Creates or replaces a definition. A placeholder from {@link Definition#settings} keeps the
   * stored secret.
   *
   * @param settings nested maps, lists and scalars, with the keys of {@code belay.yaml}
   * @throws ConfigException with every error in {@code settings}
   * @throws Precondition.FailedException if {@code precondition} does not hold
   * @throws OperationException if the file defines the name, a limit is exceeded, or the master key
   *     is unavailable
   */
  public synchronized PutResult putDefinition(
      DefinitionKey key,
      Map<String, ? extends @Nullable Object> settings,
      Precondition precondition) {
    requireNotInFile(key);
    MasterKeyRing masterKeys = masterKeyProvider.requireKeys();
    return commitChange(revision -> {
      Optional<DefinitionRepository.Row> oldRow = findRow(key);
      precondition.check(key, oldRow.map(DefinitionEditor::formatEtag).orElse(null));
      StoredSettings oldSettings = oldRow.flatMap(row -> decryptRow(key, row)).orElse(NO_SETTINGS);
      StoredSettings newSettings =
          validateSettings(key, new SecretPlaceholders(oldSettings).restoreSecrets(settings));
      if (oldRow.isPresent() && newSettings.equals(oldSettings)) {
        return Optional.of(new PutResult(toDefinition(key, oldRow.get()), false));
      }
      DeferredCiphertext ciphertext = newSettings.encrypt(masterKeys, key);
      requireCapacity(key, newSettings.computeCiphertextBytes());
      return writeRow(revision, key, ciphertext, newSettings.describeChanges(oldSettings))
          .map(row -> new PutResult(toDefinition(key, row), oldRow.isEmpty()));
    });
  }

  /**
   * Deletes a managed definition, even one that the file overrides. A source's events stay.
   *
   * @throws Precondition.FailedException if {@code precondition} does not hold
   * @throws OperationException if there is no such managed definition, or if it is a destination
   *     that a source routes to or that has open deliveries
   */
  public void deleteDefinition(DefinitionKey key, Precondition precondition) {
    boolean removesDestination = key.kind() == DefinitionKind.DESTINATION && !isInFile(key);
    if (removesDestination) {
      awaitRoutePropagation(key.name());
    }
    deleteRow(key, precondition);
    if (removesDestination) {
      // Otherwise a new destination of this name would start paused.
      Futures.await(pauseRepository.resume(key.name()));
    }
  }

  /** Waits until no node can still store a delivery through a route that was just removed. */
  private void awaitRoutePropagation(String destinationName) {
    loader.loadChanges();
    try {
      Thread.sleep(
          PROPAGATION_TIME.minus(
              activeConfig.findTimeSinceUnrouted(destinationName).orElse(PROPAGATION_TIME)));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw OperationException.conflict("The deletion was interrupted. Send it again.");
    }
  }

  private synchronized void deleteRow(DefinitionKey key, Precondition precondition) {
    commitChange(revision -> {
      Optional<DefinitionRepository.Row> row = findRow(key);
      if (row.isEmpty()) {
        requireNotInFile(key);
        throw OperationException.notFound(key.kind().getExternalName(), key.name());
      }
      precondition.check(key, formatEtag(row.get()));
      if (key.kind() == DefinitionKind.DESTINATION && !isInFile(key)) {
        requireUnusedDestination(key);
      }
      return writeRow(revision, key, null, null);
    });
  }

  Optional<Definition> findManagedDefinition(DefinitionKey key) {
    return findRow(key).map(row -> toDefinition(key, row));
  }

  /** Runs {@code change} with the latest revision until it returns a result. */
  private <T> T commitChange(LongFunction<Optional<T>> change) {
    for (int attempt = 0; attempt < MAX_COMMIT_ATTEMPTS; attempt++) {
      Optional<T> result = change.apply(loader.loadChanges());
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw OperationException.conflict(
        "Other nodes kept changing definitions during this change. Send it again.");
  }

  private Optional<DefinitionRepository.Row> writeRow(
      long revision,
      DefinitionKey key,
      @Nullable DeferredCiphertext ciphertext,
      @Nullable String auditDetail) {
    Optional<DefinitionRepository.Row> row =
        repository.tryWrite(
            revision, key.kind().getExternalName(), key.name(), ciphertext, auditDetail);
    if (row.isPresent()) {
      LOG.info(
          "{} the managed definition {}: revision={}",
          ciphertext == null ? "Deleted" : "Stored",
          key,
          row.get().revision());
      loader.loadChanges();
    }
    return row;
  }

  private StoredSettings validateSettings(DefinitionKey key, Map<String, Object> settings) {
    int sizeBytes = JsonMapper.shared().writeValueAsBytes(settings).length;
    if (sizeBytes > MAX_SETTINGS_BYTES) {
      throw new OperationException(
          OperationException.Kind.TOO_LARGE,
          "%s has %d bytes of settings, over the limit of %d KB."
              .formatted(key, sizeBytes, MAX_SETTINGS_BYTES >> 10));
    }
    var destinationNames = new HashSet<>(activeConfig.listFileNames(DefinitionKind.DESTINATION));
    destinationNames.addAll(activeConfig.getDefinitions(DefinitionKind.DESTINATION).keySet());
    return new StoredSettings(
        settings, reader.read(key.kind(), key.name(), settings, destinationNames).secretPaths());
  }

  private void requireCapacity(DefinitionKey key, int sizeBytes) {
    Map<String, ManagedDefinition> definitions = activeConfig.getDefinitions(key.kind());
    ManagedDefinition previous = definitions.get(key.name());
    long maxCount = key.kind() == DefinitionKind.SOURCE ? MAX_SOURCE_COUNT : MAX_DESTINATION_COUNT;
    if (previous == null && definitions.size() >= maxCount) {
      throw OperationException.conflict(
          "There are %d managed %s, which is the limit. Delete one first%s."
              .formatted(
                  definitions.size(),
                  key.kind().getSectionName(),
                  key.kind() == DefinitionKind.SOURCE ? ", or raise the heap (-Xmx)" : ""));
    }
    if (activeConfig.getTotalSizeBytes() + sizeBytes - (previous == null ? 0 : previous.sizeBytes())
        > MAX_TOTAL_BYTES) {
      throw OperationException.conflict(
          "All managed definitions together would exceed the limit of %d MB. Shorten or delete some first, or raise the heap (-Xmx)."
              .formatted(MAX_TOTAL_BYTES >> 20));
    }
  }

  private void requireUnusedDestination(DefinitionKey key) {
    activeConfig
        .getDefinitions(DefinitionKind.SOURCE)
        .forEach((name, source) -> {
          if (source.error() != null) {
            throw OperationException.conflict(
                "%s cannot be deleted, because the managed source %s may route to it and cannot be loaded: %s"
                    .formatted(key, name, source.error()));
          }
        });
    Optional<String> routingError =
        activeConfig.describeManagedSourcesRoutingTo(key.name(), _ -> true);
    if (routingError.isPresent()) {
      throw OperationException.conflict(
          "%s cannot be deleted, because %s".formatted(key, routingError.get()));
    }
    long openCount = repository.countOpenDeliveries(key.name());
    if (openCount > 0) {
      throw OperationException.conflict(
          "%s cannot be deleted, because it has %s (pending, held or dead). Let them be delivered, or discard them with \"belay discard --destination %s --state STATE\"."
              .formatted(
                  key,
                  CountFormat.format(openCount, "open delivery", "open deliveries"),
                  key.name()));
    }
  }

  private boolean isInFile(DefinitionKey key) {
    return activeConfig.listFileNames(key.kind()).contains(key.name());
  }

  private void requireNotInFile(DefinitionKey key) {
    if (isInFile(key)) {
      throw OperationException.conflict(
          key + " is defined in the configuration file. Change it there.");
    }
  }

  private Optional<DefinitionRepository.Row> findRow(DefinitionKey key) {
    return NameValidator.isValidName(key.name())
        ? repository.findRow(key.kind().getExternalName(), key.name())
        : Optional.empty();
  }

  private Optional<StoredSettings> decryptRow(DefinitionKey key, DefinitionRepository.Row row) {
    return masterKeyProvider
        .findKeys()
        .flatMap(masterKeys ->
            StoredSettings.decrypt(masterKeys, key, Objects.requireNonNull(row.ciphertext())));
  }

  private Definition toDefinition(DefinitionKey key, DefinitionRepository.Row row) {
    var placeholders = new SecretPlaceholders(decryptRow(key, row).orElse(NO_SETTINGS));
    return new Definition(
        key,
        formatEtag(row),
        row.updatedAt(),
        placeholders.getRedactedSettings(),
        activeConfig.findLoadError(key).orElse(null));
  }

  private static String formatEtag(DefinitionRepository.Row row) {
    return "\"" + row.revision() + "\"";
  }
}
