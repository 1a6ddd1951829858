package dev.belay.internal.operations;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.operations.SystemStatus;
import dev.belay.spi.Destination;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a {@link SystemStatus} from the configuration and the database. */
public record SystemStatusReader(
    EventStore store,
    RoutingSnapshot routing,
    Set<String> pausedDestinations,
    Set<String> queuesWithOpenBreaker) {

  public SystemStatus read(List<QueueCounts> backlog, int maxSourceCount, Instant now) {
    var countsByQueue = new LinkedHashMap<String, QueueCounts>();
    Stream.concat(routing.destinations().keySet().stream(), routing.listRemoteOnlyQueues().stream())
        .forEach(queueName ->
            countsByQueue.put(queueName, new QueueCounts(queueName, 0, 0, 0, 0, null)));
    backlog.forEach(queueCounts -> countsByQueue.put(queueCounts.queueName(), queueCounts));
    QueueCounts tenantsCount = countsByQueue.remove(SearchFilter.TENANTS);
    return new SystemStatus(
        routing.sources().values().stream()
            .limit(maxSourceCount)
            .map(source -> readSourceStatus(store, source))
            .toList(),
        routing.sources().size(),
        countsByQueue.values().stream()
            .map(queueCounts -> createDestinationStatus(queueCounts, now))
            .toList(),
        tenantsCount == null
            ? new SystemStatus.TenantTotals(0, 0, 0, 0)
            : new SystemStatus.TenantTotals(
                tenantsCount.pendingCount(),
                tenantsCount.retryingCount(),
                tenantsCount.heldCount(),
                tenantsCount.deadCount()));
  }

  static SystemStatus.SourceStatus readSourceStatus(EventStore store, SourceDefinition source) {
    SearchFilter sourceFilter = SearchFilter.builder().source(source.name()).build();
    return new SystemStatus.SourceStatus(
        source.name(),
        source.provider(),
        findLatestTime(
            store.getSearchRepository().searchEvents(sourceFilter, PageRequest.first(1)),
            EventSummary::receivedAt),
        findLatestTime(
            store.getRejectionRepository().listRejections(source.name(), PageRequest.first(1)),
            Rejection::at),
        source.reconcile() == null
            ? null
            : new ReconciliationRepository(store.getContext())
                .readSnapshot(source.name())
                .status());
  }

  private SystemStatus.DestinationStatus createDestinationStatus(
      QueueCounts queueCounts, Instant now) {
    Instant firstDueAt = queueCounts.firstDueAt();
    String queueName = queueCounts.queueName();
    Destination destination = routing.findDestination(queueName);
    boolean isPaused = pausedDestinations.contains(new QueueId(queueName).getDestinationName());
    boolean isStopped = !routing.isKnownQueue(queueName) || isPaused;
    return new SystemStatus.DestinationStatus(
        queueName,
        destination != null
            ? destination.target().describe()
            : routing.isKnownQueue(queueName) ? "(on another node)" : null,
        isPaused,
        queuesWithOpenBreaker.contains(queueName) ? "open" : "closed",
        isStopped ? 0 : queueCounts.pendingCount(),
        isStopped ? 0 : queueCounts.retryingCount(),
        queueCounts.heldCount() + (isStopped ? queueCounts.pendingCount() : 0),
        queueCounts.deadCount(),
        isStopped || firstDueAt == null || firstDueAt.isAfter(now) ? null : firstDueAt);
  }

  private static <T> @Nullable Instant findLatestTime(
      Page<T> page, Function<T, Instant> timeExtractor) {
    return page.data().isEmpty() ? null : timeExtractor.apply(page.data().getFirst());
  }
}
