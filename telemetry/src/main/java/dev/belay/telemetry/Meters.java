package dev.belay.telemetry;

import dev.belay.monitoring.MonitoringService;
import dev.belay.observability.BelayMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;

/**
 * The same as {@link BelayMetrics}, whose module brings no mail or tracing library. Thread-safe.
 */
public final class Meters implements MeterBinder {
  private final BelayMetrics delegate;

  /**
   * Creates the binder, which registers nothing until {@link #bindTo} is called.
   *
   * @throws IllegalArgumentException if {@code monitoringService} is not the result of {@code
   *     Belay.watching()}
   */
  public Meters(MonitoringService monitoringService) {
    delegate = new BelayMetrics(monitoringService);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    delegate.bindTo(registry);
  }
}
