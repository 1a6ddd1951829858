package dev.belay.internal.tenant;

import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.PollingTarget;
import dev.belay.internal.dispatch.tenant.EndpointResolver;
import dev.belay.internal.store.tenant.EndpointRepository;
import dev.belay.model.Headers;
import dev.belay.model.QueueId;
import dev.belay.model.Rate;
import dev.belay.model.sending.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads endpoints from the database, and converts them to destinations for the dispatcher. */
public final class StoredEndpointResolver implements EndpointResolver {
  private static final Logger LOG = LoggerFactory.getLogger(StoredEndpointResolver.class);

  private final SendingContext context;
  private final EndpointAutoDisabler autoDisabler;
  private final TransformationStore transformations;

  public StoredEndpointResolver(SendingContext context, EndpointAutoDisabler autoDisabler) {
    this.context = context;
    this.autoDisabler = autoDisabler;
    this.transformations = new TransformationStore(context);
  }

  @Override
  public CompletableFuture<Map<String, Entry>> resolveEndpoints(Set<String> queueNames) {
    return context
        .store()
        .getEndpointRepository()
        .loadDeliverySettings(
            queueNames.stream().map(QueueId::new).filter(QueueId::isEndpoint).toList(),
            deliverySettingsList -> createEntries(queueNames, deliverySettingsList));
  }

  private Map<String, Entry> createEntries(
      Set<String> queueNames, List<EndpointRepository.DeliverySettings> deliverySettingsList) {
    var entriesByQueueName = new HashMap<String, Entry>();
    queueNames.forEach(queueName -> entriesByQueueName.put(queueName, new Entry.Deleted()));
    for (EndpointRepository.DeliverySettings deliverySettings : deliverySettingsList) {
      Endpoint endpoint = deliverySettings.storedEndpoint().endpoint();
      try {
        entriesByQueueName.put(
            endpoint.getQueueName(),
            endpoint.settings().disabled()
                ? new Entry.Disabled(context.config().get().deadLettersHoldKeys())
                : createEnabledEntry(deliverySettings));
      } catch (IllegalStateException exception) {
        entriesByQueueName.remove(endpoint.getQueueName());
        LOG.error(
            "Cannot load endpoint, so its deliveries are suspended: queue={} cause={}",
            endpoint.getQueueName(),
            exception.getMessage());
      }
    }
    entriesByQueueName.forEach((queueName, entry) -> {
      if (entry instanceof Entry.Deleted) {
        autoDisabler.clearFailingMark(queueName);
      }
    });
    return entriesByQueueName;
  }

  private Entry createEnabledEntry(EndpointRepository.DeliverySettings deliverySettings) {
    Endpoint endpoint = deliverySettings.storedEndpoint().endpoint();
    var queueId = QueueId.ofEndpoint(endpoint.tenantId(), endpoint.id());
    SendingConfig config = context.config().get();
    if (endpoint.isPolling()) {
      return new Entry.Enabled(
          config.destinationFactory().createDestination(queueId, new PollingTarget(), null));
    }
    EndpointCredentials credentials =
        EndpointCredentials.decrypt(
            context.masterKeyProvider().requireKeys(), deliverySettings.storedEndpoint());
    if (deliverySettings.failing()) {
      autoDisabler.markFailing(endpoint.getQueueName());
    }
    Long revision = deliverySettings.transformationRevision();
    var target =
        new EndpointTarget(
            HttpUrl.parseStored(endpoint.settings().url()),
            Headers.copyOf(credentials.headers().entrySet()),
            credentials.toSigningKeys(),
            credentials.getOptions().toTlsSettings(),
            EndpointOAuth.toTransportSettings(
                credentials.getOptions(),
                new EndpointCredentialStore(context, endpoint.tenantId()),
                endpoint.id()),
            revision == null ? null : transformations.createLoader(queueId, revision),
            config.operatorSettings());
    Rate rate =
        deliverySettings.rate() == null
            ? null
            : new Rate(deliverySettings.rate(), Duration.ofSeconds(1));
    return new Entry.Enabled(
        config.destinationFactory().createDestination(queueId, target, rate),
        deliverySettings.storedEndpoint().encryptedCredentials().length);
  }
}
