package dev.belay.internal.dispatch;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static dev.belay.testing.TestEventBuilder.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.tenant.EndpointResolver;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.TenantLimits;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.internal.store.Databases;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.QueueId;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.TestPostgres;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests tenants' leases with two nodes on one PostgreSQL database, on real threads. */
class TenantLeasesTest {
  private static final int TENANT_CONCURRENCY = 2;
  private static final int TENANT_COUNT = 100;

  private final DatabaseLocation.Postgres location = TestPostgres.createMigratedDatabase();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final List<String> sentDeliveryIds = new CopyOnWriteArrayList<>();
  private final Map<String, Set<Node>> nodesByTenant = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> inFlightCountsByTenant = new ConcurrentHashMap<>();
  private final AtomicInteger peakTenantConcurrency = new AtomicInteger();
  private final CompletableFuture<AttemptResult> response = new CompletableFuture<>();

  private final class Node implements Transport {
    final EventStore store;
    final Cluster cluster;
    final Dispatcher dispatcher;

    Node() {
      var loop = new OffsetClockScheduler();
      var database = PostgresDatabase.open(location);
      ExecutorService writer = Executors.newSingleThreadExecutor();
      cluster = Databases.joinCluster(database, null);
      List.<AutoCloseable>of(database, () -> DaemonThreads.shutdownAndWait(writer), cluster, loop)
          .forEach(resources::push);
      store = new EventStore(database, loop, writer, writer);
      var attemptRunner =
          new AttemptRunner(
              TransportRegistry.of(this), (_, _) -> Headers.NONE, loop, loop, () -> 0.5);
      dispatcher = new Dispatcher(store, cluster, loop, attemptRunner, 64 << 20, () -> 0.5);
      dispatcher.serveEndpoints(
          TenantLeasesTest::resolveEndpoints, new TenantLimits(TENANT_CONCURRENCY, 4096));
      dispatcher.start();
    }

    long countTenantLeases() {
      return Cluster.TENANT_LEASES.stream().filter(cluster::holdsLease).count();
    }

    @Override
    public String getTypeName() {
      return HttpTarget.TYPE_NAME;
    }

    @Override
    public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
      String tenant = destination.queueId().getTenantId();
      nodesByTenant.computeIfAbsent(tenant, _ -> ConcurrentHashMap.newKeySet()).add(this);
      AtomicInteger inFlightCount =
          inFlightCountsByTenant.computeIfAbsent(tenant, _ -> new AtomicInteger());
      peakTenantConcurrency.accumulateAndGet(inFlightCount.incrementAndGet(), Math::max);
      sentDeliveryIds.add(message.delivery().toString());
      return response.whenComplete((_, _) -> inFlightCount.decrementAndGet());
    }
  }

  private static CompletableFuture<Map<String, EndpointResolver.Entry>> resolveEndpoints(
      Set<String> queueNames) {
    var entriesByQueueName = new HashMap<String, EndpointResolver.Entry>();
    for (String name : queueNames) {
      QueueId queueName = new QueueId(name);
      HttpUrl url = HttpUrl.parse("http://receiver.test");
      entriesByQueueName.put(
          name,
          new EndpointResolver.Entry.Enabled(
              OutboundConfig.DEFAULT.createDestination(
                  queueName,
                  new EndpointTarget(
                      url,
                      Headers.NONE,
                      List.of(),
                      OutboundConfig.DEFAULT.createOperatorSettings()),
                  null)));
    }
    return CompletableFuture.completedFuture(entriesByQueueName);
  }

  private static void storeEventForAllEndpoints(Node node, String name) {
    String[] queueNames =
        IntStream.range(0, TENANT_COUNT * 3)
            .mapToObj(i -> QueueId.ofEndpoint("t" + i / 3, "e" + i % 3).name())
            .toArray(String[]::new);
    node.store
        .getEventWriter()
        .storeEvents(List.of(event(name).to(queueNames).toIncomingEvent(Instant.now(), List.of())))
        .join();
  }

  @AfterEach
  void closeResources() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }

  @Test
  void tenantIsServedByOnlyOneNodeWhileNodesJoinAndLeave() {
    var firstNode = new Node();
    storeEventForAllEndpoints(firstNode, "before");
    waitUntilAsserted(() -> assertThat(sentDeliveryIds).hasSize(TENANT_COUNT * TENANT_CONCURRENCY));

    var secondNode = new Node();
    waitUntilAsserted(
        () -> assertThat(firstNode.countTenantLeases()).isLessThan(Cluster.TENANT_LEASES.size()));
    response.complete(FakeReceiver.OK);
    waitUntilAsserted(() -> assertThat(sentDeliveryIds).hasSize(TENANT_COUNT * 3));
    waitUntilAsserted(() ->
        assertThat(firstNode.countTenantLeases() + secondNode.countTenantLeases())
            .isEqualTo(Cluster.TENANT_LEASES.size()));

    nodesByTenant.clear();
    storeEventForAllEndpoints(secondNode, "between");
    waitUntilAsserted(() -> assertThat(sentDeliveryIds).hasSize(TENANT_COUNT * 6));
    assertThat(nodesByTenant.values()).containsOnly(Set.of(firstNode), Set.of(secondNode));

    firstNode.dispatcher.drain().join();
    storeEventForAllEndpoints(firstNode, "after");
    waitUntilAsserted(() -> assertThat(sentDeliveryIds).hasSize(TENANT_COUNT * 9));
    assertThat(sentDeliveryIds).doesNotHaveDuplicates();
    assertThat(peakTenantConcurrency).hasValue(TENANT_CONCURRENCY);
  }
}
