package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.dispatch.queue.DispatchContext;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads endpoints' settings from the {@link EndpointResolver}, one batch at a time, and applies
 * them.
 */
final class EndpointLoader {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointLoader.class);
  private static final int MAX_BATCH_SIZE = 256;

  private final DispatchContext context;
  private final ActiveEndpointRegistry registry;
  private final EndpointQueueCleaner queueCleaner;
  private final FairQueue pendingEndpoints = new FairQueue();
  private final Map<ActiveEndpoint, Long> inFlightSettingsVersions = new LinkedHashMap<>();
  private boolean loading;
  private volatile boolean lastLoadFailed;
  private boolean lastLoadWasEmpty;

  EndpointLoader(DispatchContext context, ActiveEndpointRegistry registry) {
    this.context = context;
    this.registry = registry;
    this.queueCleaner = new EndpointQueueCleaner(context, registry);
  }

  void requestLoad(ActiveEndpoint endpoint) {
    if (endpoint.isEvicted() || inFlightSettingsVersions.containsKey(endpoint)) {
      return;
    }
    pendingEndpoints.add(endpoint);
    if (!loading) {
      loading = true;
      // Deferred, so that all endpoints that one commit activates share a batch.
      context.loop().execute(this::loadNextBatch);
    }
  }

  /** Returns whether the latest lookup resolved at least one endpoint. */
  boolean isHealthy() {
    return !lastLoadFailed && !lastLoadWasEmpty;
  }

  void removeEndpoint(ActiveEndpoint endpoint) {
    pendingEndpoints.remove(endpoint);
    queueCleaner.removeEndpoint(endpoint);
  }

  private void loadNextBatch() {
    EndpointResolver resolver = registry.getResolver();
    if (pendingEndpoints.isEmpty() || resolver == null) {
      loading = false;
      return;
    }
    var queueNames = new LinkedHashSet<String>();
    while (!pendingEndpoints.isEmpty() && queueNames.size() < MAX_BATCH_SIZE) {
      ActiveEndpoint endpoint = pendingEndpoints.removeNext();
      inFlightSettingsVersions.put(endpoint, registry.getSettingsVersion(endpoint.tenant));
      queueNames.add(endpoint.queueName);
    }
    long requestedAtMillis = context.loop().millis();
    context.runOnCompletion(
        CompletableFuture.completedFuture(queueNames)
            .thenCompose(resolver::resolveEndpoints)
            .whenComplete((_, failure) -> recordLoadStatus(failure)),
        entriesByQueueName -> {
          applyEntries(entriesByQueueName, requestedAtMillis);
          loadNextBatch();
        },
        () -> {
          inFlightSettingsVersions.keySet().forEach(pendingEndpoints::add);
          inFlightSettingsVersions.clear();
          context.loop().schedule(DispatchContext.STORE_RETRY_MILLIS, this::loadNextBatch);
        });
  }

  /**
   * An endpoint that is missing from the entries is requested again when the scanner next finds its
   * deliveries.
   */
  private void applyEntries(
      Map<String, EndpointResolver.Entry> entriesByQueueName, long requestedAtMillis) {
    lastLoadWasEmpty = entriesByQueueName.isEmpty();
    var versionsByEndpoint = new LinkedHashMap<>(inFlightSettingsVersions);
    inFlightSettingsVersions.clear();
    versionsByEndpoint.forEach((endpoint, version) -> {
      EndpointResolver.Entry entry = entriesByQueueName.get(endpoint.queueName);
      if (endpoint.isEvicted() || entry == null) {
        return;
      }
      if (version != registry.getSettingsVersion(endpoint.tenant)) {
        requestLoad(endpoint);
      } else if (entry instanceof EndpointResolver.Entry.Enabled enabled) {
        endpoint.updateSettings(enabled.destination(), requestedAtMillis, version);
        registry.setCredentialBytes(endpoint, enabled.credentialBytes());
      } else {
        endpoint.updateSettings(null, requestedAtMillis, version);
        queueCleaner.requestCleanup(endpoint, entry, requestedAtMillis);
      }
    });
  }

  private void recordLoadStatus(@Nullable Throwable failure) {
    if (failure != null && !lastLoadFailed) {
      LOG.warn(
          "Could not load endpoint settings. Deliveries to tenants wait until they can be loaded.",
          failure);
    }
    lastLoadFailed = failure != null;
  }
}
