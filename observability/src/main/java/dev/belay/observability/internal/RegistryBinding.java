package dev.belay.observability.internal;

import dev.belay.internal.alerting.AlertRule;
import dev.belay.internal.metrics.TrafficCounters;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.internal.store.monitoring.TrafficMetric;
import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.model.operations.MetricScope;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Registers Belay's counters and gauges with one registry. They read the engine's own counters, so
 * they add no cost per event. Tag values are only configured names and constants.
 */
public final class RegistryBinding {
  private final DefaultMonitoringService monitoringService;
  private final MeterRegistry registry;
  private final ReconciliationMeters reconciliationMeters;
  private final Set<List<Object>> registeredKeys = ConcurrentHashMap.newKeySet();

  public RegistryBinding(DefaultMonitoringService monitoringService, MeterRegistry registry) {
    this.monitoringService = monitoringService;
    this.registry = registry;
    this.reconciliationMeters = new ReconciliationMeters(registry);
  }

  /** Registers the meters that are not registered yet. */
  public void bindAll() {
    monitoringService.getCounters().forEach(this::bindCounters);
    monitoringService
        .getBacklog()
        .forEach(queueCounts ->
            bindBacklogGauges(
                monitoringService.getExportedDestinationName(queueCounts.queueName())));
    refreshReconciliationMeters();
    for (AlertRule rule : AlertRule.values()) {
      registerGauge(
          "belay.alerts.firing",
          "Alerts that are firing",
          Tags.of("rule", rule.toString()),
          service ->
              service.getFiringAlerts().stream()
                  .filter(alert -> alert.rule().equals(rule.toString()))
                  .count());
    }
    registerGauge(
        "belay.config.reload.failed",
        "1 if this node's last configuration reload failed",
        Tags.empty(),
        service -> service.getReloadError().isPresent() ? 1 : 0);
    registerGauge(
        "belay.retention.lag.seconds",
        "Time since retention last had nothing left to delete",
        Tags.empty(),
        service -> (double) service.getRetentionLag().toSeconds());
  }

  void refreshReconciliationMeters() {
    reconciliationMeters.updateStatuses(monitoringService.getReconciliationStatuses());
  }

  private static Stream<QueueCounts> filterBacklog(
      DefaultMonitoringService monitoringService, String destination) {
    return monitoringService.getBacklog().stream()
        .filter(queueCounts ->
            monitoringService
                .getExportedDestinationName(queueCounts.queueName())
                .equals(destination));
  }

  void bindCounters(TrafficCounters counters) {
    if (counters.getScope().kind() == MetricScope.Kind.SOURCE) {
      bindSourceMeters(counters);
    } else {
      bindDestinationMeters(counters);
      bindBacklogGauges(counters.getScope().name());
    }
  }

  private void bindSourceMeters(TrafficCounters counters) {
    Tags sourceTags = Tags.of("source", counters.getScope().name());
    Map.of(
            "new",
            TrafficMetric.RECEIVED,
            "duplicate",
            TrafficMetric.DUPLICATES,
            "conflict",
            TrafficMetric.CONFLICTS,
            "refused",
            TrafficMetric.REJECTED)
        .forEach((verdict, metric) ->
            registerCounter(
                "belay.receipts",
                "Events received and requests rejected by this node",
                sourceTags.and("verdict", verdict),
                counters,
                current -> (double) current.get(metric)));
    counters
        .getRejectionsByCause()
        .forEach((cause, count) ->
            registerCounter(
                "belay.refusals",
                "Requests that this node rejected",
                sourceTags.and("cause", cause),
                count,
                Number::doubleValue));
  }

  private void bindDestinationMeters(TrafficCounters counters) {
    Tags destinationTags = Tags.of("destination", counters.getScope().name());
    Map.of("delivered", TrafficMetric.DELIVERED, "failed", TrafficMetric.FAILED)
        .forEach((result, metric) ->
            registerCounter(
                "belay.attempts",
                "Attempts that this node made",
                destinationTags.and("result", result),
                counters,
                current -> (double) current.get(metric)));
    registerCounter(
        "belay.dead.letters",
        "Deliveries that this node dead-lettered",
        destinationTags,
        counters,
        current -> (double) current.get(TrafficMetric.DEAD));
  }

  private void bindBacklogGauges(String destinationName) {
    Tags destinationTags = Tags.of("destination", destinationName);
    Map.<String, ToLongFunction<QueueCounts>>of(
            "waiting", queueCounts -> queueCounts.pendingCount() - queueCounts.retryingCount(),
            "retrying", QueueCounts::retryingCount,
            "held", QueueCounts::heldCount,
            "dead", QueueCounts::deadCount)
        .forEach((state, countFunction) ->
            registerGauge(
                "belay.open.deliveries",
                "The cluster's unfinished deliveries",
                destinationTags.and("state", state),
                service ->
                    (double)
                        filterBacklog(service, destinationName).mapToLong(countFunction).sum()));
    registerGauge(
        "belay.oldest.due.seconds",
        "How long the cluster's most overdue delivery has been due",
        destinationTags,
        service ->
            (double)
                filterBacklog(service, destinationName)
                    .flatMap(queueCounts -> Stream.ofNullable(queueCounts.firstDueAt()))
                    .mapToLong(dueAt -> Duration.between(dueAt, Instant.now()).toSeconds())
                    .reduce(0, Math::max));
  }

  private <T> void registerCounter(
      String name,
      String description,
      Tags tags,
      T stateObject,
      ToDoubleFunction<T> valueFunction) {
    if (registeredKeys.add(List.of(name, tags))) {
      FunctionCounter.builder(name, stateObject, valueFunction)
          .description(description)
          .tags(tags)
          .register(registry);
    }
  }

  private void registerGauge(
      String name,
      String description,
      Tags tags,
      ToDoubleFunction<DefaultMonitoringService> valueFunction) {
    if (registeredKeys.add(List.of(name, tags))) {
      Gauge.builder(name, monitoringService, valueFunction)
          .description(description)
          .tags(tags)
          .register(registry);
    }
  }
}
