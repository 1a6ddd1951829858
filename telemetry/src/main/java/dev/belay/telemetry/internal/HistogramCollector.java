package dev.belay.telemetry.internal;

import dev.belay.internal.metrics.LatencyHistogram;
import dev.belay.internal.metrics.TrafficCounters;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.observability.internal.LatencyMetric;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.stream.Stream;

/**
 * Exports the engine's latency histograms to Prometheus. A Micrometer {@code Timer} would miss
 * earlier durations, because Micrometer is not loaded until the first scrape.
 */
record HistogramCollector(DefaultMonitoringService monitoringService) implements MultiCollector {

  @Override
  public MetricSnapshots collect() {
    return new MetricSnapshots(
        Stream.of(LatencyMetric.values()).map(this::createSnapshot).toList());
  }

  private MetricSnapshot createSnapshot(LatencyMetric metric) {
    var builder =
        HistogramSnapshot.builder()
            .name(metric.meterName.replace('.', '_') + "_seconds")
            .help(metric.description);
    for (TrafficCounters counters : monitoringService.getCounters()) {
      if (counters.getScope().kind() == metric.scopeKind) {
        LatencyHistogram histogram = metric.getHistogram(counters);
        builder.dataPoint(
            HistogramDataPointSnapshot.builder()
                .labels(Labels.of(metric.scopeKind.getExternalName(), counters.getScope().name()))
                .classicHistogramBuckets(
                    ClassicHistogramBuckets.of(
                        LatencyHistogram.getBoundsSeconds(), histogram.getBucketCounts()))
                .sum(histogram.getSumSeconds())
                .build());
      }
    }
    return builder.build();
  }
}
