package dev.belay.telemetry.internal;

import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.monitoring.MonitoringService;
import dev.belay.observability.internal.RegistryBinding;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;

/**
 * Renders metrics in the Prometheus text format. It can be created lazily at the first scrape,
 * because the counters that it reads accumulate from process start.
 */
public final class PrometheusExporter {
  /** The media type of {@link #scrape}'s result. */
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final RegistryBinding binding;

  /** Exports the metrics of {@code monitoringService}, {@code logWriter} and the JVM. */
  public PrometheusExporter(MonitoringService monitoringService, AsyncLogWriter logWriter) {
    var monitoring = DefaultMonitoringService.from(monitoringService);
    binding = new RegistryBinding(monitoring, registry);
    registry.getPrometheusRegistry().register(new HistogramCollector(monitoring));
    FunctionCounter.builder(
            "belay.log.lines.dropped", logWriter, writer -> (double) writer.getDroppedCount())
        .description("Log lines that were dropped because the output was not read")
        .register(registry);
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new FileDescriptorMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  /** Returns the current value of every metric. */
  public synchronized String scrape() {
    binding.bindAll();
    return registry.scrape();
  }
}
