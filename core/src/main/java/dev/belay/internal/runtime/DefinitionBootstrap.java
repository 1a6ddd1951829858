package dev.belay.internal.runtime;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.DefinitionReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.definition.ActiveConfig;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.operations.DestinationRenameCheck;
import dev.belay.internal.store.EventStore;
import java.util.List;

/** Loads the managed definitions in the way that an {@link EngineMode} needs. */
final class DefinitionBootstrap {
  private DefinitionBootstrap() {}

  /**
   * Creates the service, and applies the stored definitions to {@code activeConfig}. A serverless
   * function loads them later, if a call needs them. An application without a master key ignores
   * them, since it may only share its database with a server.
   *
   * @throws ConfigException if the configuration renames an ordered destination
   */
  static DefinitionService openDefinitions(
      EngineMode mode,
      EventStore store,
      MasterKeyProvider masterKeyProvider,
      ActiveConfig activeConfig) {
    var definitions =
        new DefinitionService(
            store.getContext(),
            store.getPauseRepository(),
            masterKeyProvider,
            new DefinitionReader(
                /* allowsUninstalledTypes= */ !(mode instanceof EngineMode.Server)),
            activeConfig,
            /* isEnabled= */ masterKeyProvider.hasKeySource()
                || !(mode instanceof EngineMode.Embedded));
    if (!(mode instanceof EngineMode.Serverless)) {
      definitions.refresh();
      activeConfig.warnOfUnknownDestinations();
    }
    // A destination that could not be loaded would look like one that was removed.
    if (activeConfig.hasAllDestinations()) {
      EngineConfig config = activeConfig.getConfig();
      List<String> errors =
          DestinationRenameCheck.findErrorsAtStartup(
              store,
              store.getContext().database().isShared(),
              config.sources(),
              config.destinations());
      if (!errors.isEmpty()) {
        throw new ConfigException(errors);
      }
    }
    return definitions;
  }
}
