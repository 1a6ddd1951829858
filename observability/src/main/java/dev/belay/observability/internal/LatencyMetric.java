package dev.belay.observability.internal;

import dev.belay.internal.metrics.LatencyHistogram;
import dev.belay.internal.metrics.TrafficCounters;
import dev.belay.model.operations.MetricScope;

/** The exported latency histograms. */
public enum LatencyMetric {
  INGRESS(
      "belay.ingress",
      MetricScope.Kind.SOURCE,
      "Time from the end of a request until its event is committed"),
  ATTEMPT("belay.attempt", MetricScope.Kind.DESTINATION, "Duration of delivery attempts"),
  DELIVERY(
      "belay.delivery",
      MetricScope.Kind.DESTINATION,
      "Time from enqueueing to successful delivery, including retries");

  public final String meterName;
  public final MetricScope.Kind scopeKind;
  public final String description;

  LatencyMetric(String meterName, MetricScope.Kind scopeKind, String description) {
    this.meterName = meterName;
    this.scopeKind = scopeKind;
    this.description = description;
  }

  public LatencyHistogram getHistogram(TrafficCounters counters) {
    return this == DELIVERY
        ? counters.getDeliveryLatencyHistogram()
        : counters.getProcessingTimeHistogram();
  }
}
