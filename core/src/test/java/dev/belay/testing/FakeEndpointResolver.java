package dev.belay.testing;

import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.dispatch.tenant.EndpointResolver;
import dev.belay.model.Headers;
import dev.belay.model.LedgerException;
import dev.belay.model.Message;
import dev.belay.model.QueueId;
import dev.belay.model.Rate;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * An in-memory resolver and transport for tenants' endpoints, each with a scripted receiver on
 * virtual time.
 */
public final class FakeEndpointResolver implements EndpointResolver, Transport {
  private final VirtualScheduler clock;
  private final Map<String, Entry> entriesByQueueName = new HashMap<>();
  private final Map<String, FakeReceiver> receiversByPath = new HashMap<>();
  public OutboundConfig outboundConfig = OutboundConfig.DEFAULT;
  public boolean failsLookups;
  public int lookupCount;
  public int inFlightCount;
  public int peakConcurrency;

  public FakeEndpointResolver(VirtualScheduler clock) {
    this.clock = clock;
  }

  /** Parses {@code settings} as the entries of the YAML {@code outbound} map. */
  public void configure(String settings) {
    outboundConfig =
        ConfigReader.read("outbound: {" + settings + "}", Path.of("belay.yaml"), Map.of())
            .outbound();
  }

  /** Adds an endpoint, or moves it to a new receiver at a new URL. Returns its queue name. */
  public String putEndpoint(String tenantId, String endpointId, FakeReceiver receiver) {
    return putEndpoint(tenantId, endpointId, receiver, null);
  }

  public String putEndpoint(String tenantId, String endpointId, FakeReceiver receiver, Rate rate) {
    var queueId = QueueId.ofEndpoint(tenantId, endpointId);
    HttpUrl url = HttpUrl.parse("http://receiver.test/" + receiversByPath.size());
    receiversByPath.put(url.requestTarget(), receiver);
    putEntry(
        queueId.name(),
        new Entry.Enabled(
            outboundConfig.createDestination(
                queueId,
                new EndpointTarget(
                    url, Headers.NONE, List.of(), outboundConfig.createOperatorSettings()),
                rate)));
    return queueId.name();
  }

  public void putEntry(String queueName, Entry entry) {
    entriesByQueueName.put(queueName, entry);
  }

  @Override
  public CompletableFuture<Map<String, Entry>> resolveEndpoints(Set<String> queueNames) {
    if (failsLookups) {
      return CompletableFuture.failedFuture(
          new LedgerException("injected endpoint lookup failure"));
    }
    lookupCount += queueNames.size();
    var resolvedEntries = new HashMap<String, Entry>();
    queueNames.forEach(queueName ->
        resolvedEntries.put(
            queueName, entriesByQueueName.getOrDefault(queueName, new Entry.Deleted())));
    var future = new CompletableFuture<Map<String, Entry>>();
    clock.schedule(2, () -> future.complete(resolvedEntries));
    return future;
  }

  @Override
  public String getTypeName() {
    return HttpTarget.TYPE_NAME;
  }

  @Override
  public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
    peakConcurrency = Math.max(peakConcurrency, ++inFlightCount);
    return receiversByPath
        .get(((EndpointTarget) destination.target()).url().requestTarget())
        .send(destination, message)
        .whenComplete((_, _) -> inFlightCount--);
  }
}
