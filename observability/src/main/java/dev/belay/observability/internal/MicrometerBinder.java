package dev.belay.observability.internal;

import dev.belay.internal.metrics.LatencyHistogram;
import dev.belay.internal.metrics.TrafficCounters;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.model.operations.MetricScope;
import dev.belay.monitoring.MonitoringService;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Registers every meter with Micrometer registries, including those of scopes that appear later.
 */
public final class MicrometerBinder implements MeterBinder {
  /** Shared by all binders, since an application can declare one besides the starter's. */
  private static final Map<LatencyHistogram, Set<Timer>> TIMERS_BY_HISTOGRAM = new WeakHashMap<>();

  private final DefaultMonitoringService monitoringService;
  private final Map<MeterRegistry, RegistryBinding> bindings = new HashMap<>();

  public MicrometerBinder(MonitoringService monitoringService) {
    this.monitoringService = DefaultMonitoringService.from(monitoringService);
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    bindings.computeIfAbsent(registry, this::subscribe).bindAll();
    monitoringService.getCounters().forEach(counters -> bindTimers(registry, counters));
  }

  private RegistryBinding subscribe(MeterRegistry registry) {
    var binding = new RegistryBinding(monitoringService, registry);
    monitoringService.addCounterListener(counters -> {
      binding.bindCounters(counters);
      bindTimers(registry, counters);
    });
    monitoringService.addReconciliationListener(binding::refreshReconciliationMeters);
    return binding;
  }

  private void bindTimers(MeterRegistry registry, TrafficCounters counters) {
    MetricScope scope = counters.getScope();
    for (LatencyMetric metric : LatencyMetric.values()) {
      if (metric.scopeKind == scope.kind()) {
        Timer timer =
            Timer.builder(metric.meterName)
                .description(metric.description)
                .tag(scope.kind().getExternalName(), scope.name())
                .serviceLevelObjectives(LatencyHistogram.BOUNDS.toArray(Duration[]::new))
                .register(registry);
        subscribeOnce(metric.getHistogram(counters), timer);
      }
    }
  }

  private static synchronized void subscribeOnce(LatencyHistogram histogram, Timer timer) {
    // Timers of different registries are equal if their names and tags are.
    if (TIMERS_BY_HISTOGRAM
        .computeIfAbsent(histogram, _ -> Collections.newSetFromMap(new IdentityHashMap<>()))
        .add(timer)) {
      histogram.addListener(micros -> timer.record(micros, TimeUnit.MICROSECONDS));
    }
  }
}
