package dev.belay.observability.internal;

import dev.belay.model.operations.ReconciliationStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Keeps one registry's meters in step with the sources that are reconciled. Thread-safe. */
final class ReconciliationMeters {
  private final MeterRegistry registry;
  private final Map<String, List<Meter>> metersByLabel = new HashMap<>();
  private volatile Map<String, List<ReconciliationStatus>> statusesByLabel = Map.of();

  ReconciliationMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** The keys are values of the tag {@code source}, of which {@code (other)} has many sources. */
  synchronized void updateStatuses(Map<String, List<ReconciliationStatus>> newStatusesByLabel) {
    metersByLabel.forEach((label, meters) -> {
      if (!newStatusesByLabel.containsKey(label)) {
        meters.forEach(registry::remove);
      }
    });
    metersByLabel.keySet().retainAll(newStatusesByLabel.keySet());
    statusesByLabel = newStatusesByLabel;
    newStatusesByLabel
        .keySet()
        .forEach(label -> metersByLabel.computeIfAbsent(label, this::registerMeters));
  }

  private List<Meter> registerMeters(String label) {
    return List.of(
        registerGauge(
            "belay.reconciliation.verified.timestamp.seconds",
            "The Unix time up to which the source is verified complete",
            label,
            meters -> meters.getVerifiedUntilSeconds(label)),
        registerCounter(
            "belay.reconciliation.missed.events",
            "Events whose webhook did not arrive, in the whole cluster",
            label,
            ReconciliationStatus::missed),
        registerCounter(
            "belay.reconciliation.recovered.events",
            "Missing events that were recovered, in the whole cluster",
            label,
            ReconciliationStatus::recovered),
        registerGauge(
            "belay.reconciliation.outstanding.events",
            "Missing events that are not stored yet",
            label,
            meters -> meters.sumValues(label, ReconciliationStatus::outstanding)),
        registerGauge(
            "belay.reconciliation.failed",
            "1 if the last reconciliation failed",
            label,
            meters ->
                meters.streamStatuses(label).anyMatch(status -> status.error() != null) ? 1 : 0));
  }

  private Meter registerGauge(
      String name,
      String description,
      String label,
      ToDoubleFunction<ReconciliationMeters> valueFunction) {
    return Gauge.builder(name, this, valueFunction)
        .description(description)
        .tag("source", label)
        .register(registry);
  }

  private Meter registerCounter(
      String name,
      String description,
      String label,
      ToLongFunction<ReconciliationStatus> valueFunction) {
    return FunctionCounter.builder(name, this, meters -> meters.sumValues(label, valueFunction))
        .description(description)
        .tag("source", label)
        .register(registry);
  }

  /** Returns NaN until a period has been verified, because zero would look like a long outage. */
  private double getVerifiedUntilSeconds(String label) {
    return streamStatuses(label)
        .flatMap(status -> Stream.ofNullable(status.verifiedUntil()))
        .mapToDouble(Instant::getEpochSecond)
        .min()
        .orElse(Double.NaN);
  }

  private double sumValues(String label, ToLongFunction<ReconciliationStatus> valueFunction) {
    return (double) streamStatuses(label).mapToLong(valueFunction).sum();
  }

  private Stream<ReconciliationStatus> streamStatuses(String label) {
    return statusesByLabel.getOrDefault(label, List.of()).stream();
  }
}
