package dev.belay.internal.alerting;

import dev.belay.internal.operations.BacklogStatistics;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.internal.store.operations.QueueSample;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.SearchFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the {@link DestinationState} of each configured destination. Excludes tenants' endpoints.
 */
final class DestinationStateReader {
  private final EventStore store;
  private final BacklogStatistics backlogStatistics;
  private final Supplier<Set<String>> queuesWithOpenBreaker;
  private final Map<String, Long> lastPausedMillisByDestination = new HashMap<>();

  DestinationStateReader(
      EventStore store,
      BacklogStatistics backlogStatistics,
      Supplier<Set<String>> queuesWithOpenBreaker) {
    this.store = store;
    this.backlogStatistics = backlogStatistics;
    this.queuesWithOpenBreaker = queuesWithOpenBreaker;
  }

  /** Returns the state of each destination. Blocks for a fixed number of queries. */
  List<DestinationState> readStates(RuleEvaluation evaluation) {
    AlertContext context = evaluation.context;
    Set<String> pausedDestinations = store.getPauseRepository().readPausedDestinations();
    pausedDestinations.forEach(
        name -> lastPausedMillisByDestination.put(name, evaluation.nowMillis));
    Set<String> openBreakerQueues = queuesWithOpenBreaker.get();
    long countCap = evaluation.computeCountCap();
    Map<String, List<QueueSample>> samplesByDestination =
        backlogStatistics.sampleQueues(listQueueNames(context), countCap).stream()
            .collect(
                Collectors.groupingBy(
                    sample -> MetricScope.toDestinationName(sample.queueName()),
                    TreeMap::new,
                    Collectors.toList()));
    Map<String, Long> heldCountsOfUnknownDestinations =
        backlogStatistics.sampleHeldCounts(
            samplesByDestination.keySet().stream()
                .filter(name -> !context.isConfiguredOnAnyNode(name))
                .toList(),
            countCap);
    var states = new ArrayList<DestinationState>();
    samplesByDestination.forEach((name, samples) -> {
      Long heldCount = heldCountsOfUnknownDestinations.get(name);
      if (heldCount != null) {
        long waitingCount = samples.stream().mapToLong(QueueSample::waitingCount).sum();
        states.add(new DestinationState(name, samples, 0, null, waitingCount, heldCount));
      } else if (pausedDestinations.contains(name)) {
        states.add(new DestinationState(name, samples, 0, null, 0, 0));
      } else {
        states.add(createActiveState(name, samples, openBreakerQueues));
      }
    });
    return states;
  }

  /**
   * Lists the local queues, the queues in the cached counts, and the queues that have scheduled
   * deliveries. The last are read from the database, because the cached counts may lack a new
   * queue.
   */
  private List<String> listQueueNames(AlertContext context) {
    return Stream.of(
            context.getLocalQueueNames().stream(),
            backlogStatistics.getCachedQueueCounts().stream().map(QueueCounts::queueName),
            store.getSearchRepository().listDestinationsWithWaitingDeliveries().stream())
        .flatMap(Function.identity())
        .distinct()
        .filter(queueName -> !MetricScope.toDestinationName(queueName).equals(SearchFilter.TENANTS))
        .toList();
  }

  private DestinationState createActiveState(
      String name, List<QueueSample> samples, Set<String> openBreakerQueues) {
    long awaitingRetryCount = 0;
    Long waitingSinceMillis = null;
    for (QueueSample sample : samples) {
      if (sample.waitingCount() > 0) {
        awaitingRetryCount +=
            openBreakerQueues.contains(sample.queueName())
                ? sample.waitingCount()
                : sample.retryingCount();
        long sinceMillis =
            Math.max(sample.oldestQueuedAt(), lastPausedMillisByDestination.getOrDefault(name, 0L));
        waitingSinceMillis =
            waitingSinceMillis == null ? sinceMillis : Math.min(waitingSinceMillis, sinceMillis);
      }
    }
    return new DestinationState(name, samples, awaitingRetryCount, waitingSinceMillis, 0, 0);
  }
}
