package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.observability.BelayMetrics;
import dev.belay.observability.OpenTelemetryTracer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.tracing.Tracer;
import io.opentelemetry.api.OpenTelemetry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Connects Belay to the application's meter registries and tracer, if it has any. */
@Configuration(proxyBeanMethods = false)
class ObservabilityConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class MetricsConfiguration {
    @Bean
    MeterBinder belayAutoConfiguredMetrics(ObjectProvider<Belay> belayProvider) {
      // Belay is resolved lazily, since its DataSource or a customizer may need the registry.
      return registry -> {
        var monitoring = belayProvider.getObject().watching();
        if (monitoring.isEnabled()) {
          new BelayMetrics(monitoring).bindTo(registry);
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OpenTelemetry.class)
  static class OpenTelemetryConfiguration {
    @Bean
    @Order(0)
    BelayCustomizer belayOpenTelemetryCustomizer(ObjectProvider<OpenTelemetry> provider) {
      return builder ->
          provider.ifUnique(
              openTelemetry -> builder.tracer(new OpenTelemetryTracer(openTelemetry)));
    }
  }

  /** Takes precedence, since an application on Brave can have OpenTelemetry only for its logs. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Tracer.class)
  static class MicrometerTracingConfiguration {
    @Bean
    @Order(1)
    BelayCustomizer belayMicrometerTracingCustomizer(ObjectProvider<Tracer> provider) {
      return builder ->
          provider.ifUnique(tracer -> {
            if (!tracer.equals(Tracer.NOOP)) {
              builder.tracer(new MicrometerTracer(tracer));
            }
          });
    }
  }
}
