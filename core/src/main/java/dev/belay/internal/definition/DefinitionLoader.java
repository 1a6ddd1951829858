package dev.belay.internal.definition;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.config.DefinitionReader;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.masterkey.MasterKeyRing;
import dev.belay.internal.store.definition.DefinitionRepository;
import dev.belay.model.ExternallyNamed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the stored definitions that have changed, and applies them to this node. Blocks. */
final class DefinitionLoader {
  /**
   * Polling needs no signal, which could be lost, to apply a change on every node within a second.
   */
  static final long POLL_INTERVAL_MILLIS = 250;

  private static final Logger LOG = LoggerFactory.getLogger(DefinitionLoader.class);
  private static final int ROWS_PER_QUERY = 100;
  private static final String NO_KEY_ERROR =
      "master-key is missing or wrong, so its settings cannot be decrypted.";

  private final DefinitionRepository repository;
  private final MasterKeyProvider masterKeyProvider;
  private final DefinitionReader reader;
  private final ActiveConfig activeConfig;
  private long revision;
  private volatile boolean waitsForKey;

  DefinitionLoader(
      DefinitionRepository repository,
      MasterKeyProvider masterKeyProvider,
      DefinitionReader reader,
      ActiveConfig activeConfig) {
    this.repository = repository;
    this.masterKeyProvider = masterKeyProvider;
    this.reader = reader;
    this.activeConfig = activeConfig;
  }

  /** Returns whether definitions could not be loaded for lack of the master key. */
  boolean isWaitingForKey() {
    return waitsForKey;
  }

  /** Applies all committed changes as one, and returns the latest revision. */
  synchronized long loadChanges() {
    boolean hasRecoveredKey = waitsForKey && masterKeyProvider.findKeys().isPresent();
    boolean lacksKey = waitsForKey && !hasRecoveredKey;
    long lastRevision = hasRecoveredKey ? 0 : revision;
    var changes = new LinkedHashMap<DefinitionKey, @Nullable ManagedDefinition>();
    List<DefinitionRepository.Row> rows;
    do {
      rows = repository.listChangesAfter(lastRevision, ROWS_PER_QUERY);
      MasterKeyRing masterKeys = rows.isEmpty() ? null : findCurrentKeys().orElse(null);
      for (DefinitionRepository.Row row : rows) {
        lastRevision = row.revision();
        lacksKey |= masterKeys == null;
        ExternallyNamed.findConstant(DefinitionKind.class, row.kind())
            .map(kind -> new DefinitionKey(kind, row.name()))
            .ifPresent(key -> changes.put(key, parseRow(key, row.ciphertext(), masterKeys)));
      }
    } while (rows.size() == ROWS_PER_QUERY);
    if (!changes.isEmpty()) {
      activeConfig.applyDefinitions(changes);
    }
    if (lacksKey && !waitsForKey) {
      LOG.error(
          "Managed sources respond with 503, and managed destinations wait: {}", NO_KEY_ERROR);
    }
    waitsForKey = lacksKey;
    revision = lastRevision;
    return revision;
  }

  /** A row that another node encrypted with a newer key must not be reported as damaged. */
  private Optional<MasterKeyRing> findCurrentKeys() {
    masterKeyProvider.refreshKeys();
    return masterKeyProvider.findKeys();
  }

  private @Nullable ManagedDefinition parseRow(
      DefinitionKey key, byte @Nullable [] ciphertext, @Nullable MasterKeyRing masterKeys) {
    if (ciphertext == null) {
      return null;
    }
    if (masterKeys == null) {
      return new ManagedDefinition(ciphertext.length, null, NO_KEY_ERROR);
    }
    try {
      StoredSettings stored =
          StoredSettings.decrypt(masterKeys, key, ciphertext)
              .orElseThrow(() -> new ConfigException(List.of("its stored settings are damaged.")));
      // A source may route to a destination that only another node's file defines.
      return new ManagedDefinition(
          ciphertext.length,
          reader.read(key.kind(), key.name(), stored.settings(), null).definition(),
          null);
    } catch (RuntimeException exception) {
      String error =
          exception instanceof ConfigException invalid
              ? String.join(" ", invalid.getErrors())
              : "internal error; see the log.";
      LOG.error(
          "Cannot load the managed definition {}: {}",
          key,
          error,
          exception instanceof ConfigException ? null : exception);
      return new ManagedDefinition(ciphertext.length, null, error);
    }
  }
}
