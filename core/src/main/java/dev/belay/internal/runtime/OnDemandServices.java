package dev.belay.internal.runtime;

import dev.belay.internal.apikey.ApiKeyService;
import dev.belay.internal.definition.ActiveConfig;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.internal.destination.PullTarget;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.ingest.IngestService;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.listen.ListenService;
import dev.belay.internal.operations.ExportService;
import dev.belay.internal.preview.DestinationPreviewer;
import dev.belay.internal.pull.PullService;
import dev.belay.internal.store.EventStore;
import dev.belay.spi.Destination;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The services that most engines never use. Each is created on first use. Thread-safe. */
public final class OnDemandServices {
  private final EventStore store;
  private final ActiveConfig activeConfig;
  private final DefinitionService definitions;
  private final IngestService ingestService;
  private final AttemptRunner attemptRunner;
  private final Dispatcher dispatcher;
  private @Nullable DestinationPreviewer previewer;
  private @Nullable PullService pullService;
  private @Nullable ListenService listenService;
  private @Nullable ApiKeyService apiKeyService;
  private @Nullable ExportService exportService;
  private volatile boolean stopped;

  OnDemandServices(
      EventStore store,
      ActiveConfig activeConfig,
      DefinitionService definitions,
      IngestService ingestService,
      AttemptRunner attemptRunner,
      Dispatcher dispatcher) {
    this.store = store;
    this.activeConfig = activeConfig;
    this.definitions = definitions;
    this.ingestService = ingestService;
    this.attemptRunner = attemptRunner;
    this.dispatcher = dispatcher;
  }

  public synchronized DestinationPreviewer getPreviewer() {
    if (previewer == null) {
      previewer =
          new DestinationPreviewer(
              ingestService::reroute,
              ingestService::getSourceFormat,
              () -> activeConfig.getConfig().outbound().addressPolicy());
    }
    return previewer;
  }

  public synchronized PullService getPullService() {
    if (pullService == null) {
      pullService =
          new PullService(
              store, attemptRunner, dispatcher, () -> activeConfig.getConfig().destinations());
      if (stopped) {
        pullService.stop();
      }
    }
    return pullService;
  }

  public synchronized ExportService getExportService() {
    if (exportService == null) {
      exportService =
          new ExportService(
              store.getContext(),
              ingestService.getMemoryBudget(),
              new StoredCredentialRedactor(definitions::findSource));
    }
    return exportService;
  }

  public synchronized ListenService getListenService() {
    if (listenService == null) {
      listenService =
          new ListenService(store.getContext(), definitions, ingestService, () -> stopped);
    }
    return listenService;
  }

  synchronized ApiKeyService getApiKeyService() {
    if (apiKeyService == null) {
      apiKeyService =
          new ApiKeyService(
              store.getContext(),
              () ->
                  activeConfig.getConfig().destinations().values().stream()
                      .filter(destination -> destination.target() instanceof PullTarget)
                      .map(Destination::name)
                      .collect(Collectors.toSet()));
    }
    return apiKeyService;
  }

  /** Ends the long polls, and rejects new ones. */
  synchronized void stop() {
    stopped = true;
    if (pullService != null) {
      pullService.stop();
    }
  }
}
