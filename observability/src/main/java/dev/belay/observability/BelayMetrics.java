package dev.belay.observability;

import dev.belay.monitoring.MonitoringService;
import dev.belay.observability.internal.MicrometerBinder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;

/**
 * Registers Belay's counters, gauges and latency timers with Micrometer. Meters for new sources,
 * destinations and rejection causes are registered as those appear. A timer records only the
 * durations measured after it is bound. Thread-safe.
 */
public final class BelayMetrics implements MeterBinder {
  private final MicrometerBinder delegate;

  /**
   * Creates the binder, which registers nothing until {@link #bindTo} is called.
   *
   * @throws IllegalArgumentException if {@code monitoringService} is not the result of {@code
   *     Belay.watching()}
   */
  public BelayMetrics(MonitoringService monitoringService) {
    delegate = new MicrometerBinder(monitoringService);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    delegate.bindTo(registry);
  }
}
