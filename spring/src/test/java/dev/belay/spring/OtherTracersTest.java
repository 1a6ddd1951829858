package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** Tests the tracers that {@link ObservabilityTest} does not. */
class OtherTracersTest {
  static class BraveApplication extends SpanHandler {
    final Map<String, MutableSpan> spansByName = new ConcurrentHashMap<>();

    @Override
    public boolean end(TraceContext context, MutableSpan span, Cause cause) {
      spansByName.put(span.name(), span);
      return true;
    }

    @Bean
    Tracing tracing() {
      return Tracing.newBuilder().addSpanHandler(this).build();
    }

    @Bean
    Tracer tracer(Tracing tracing) {
      return new BraveTracer(
          tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
    }

    @Bean
    OpenTelemetry openTelemetry() {
      return OpenTelemetry.noop();
    }

    @WebhookHandler("app")
    void handleEvent() {}
  }

  static class OpenTelemetryApplication {
    final InMemorySpanExporter exporter = InMemorySpanExporter.create();

    @Bean
    OpenTelemetrySdk openTelemetry() {
      return OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                  .build())
          .build();
    }

    @Bean
    Tracer tracer() {
      return Tracer.NOOP;
    }

    @WebhookHandler("app")
    void handleEvent() {}
  }

  @Test
  void braveTakesPrecedenceOverOpenTelemetry() {
    try (var app = TestApplications.startMinimal(BraveApplication.class)) {
      TestApplications.sendWebhook(app, "{}");

      Map<String, MutableSpan> spans = app.getBean(BraveApplication.class).spansByName;
      waitUntilAsserted(() -> assertThat(spans).containsOnlyKeys("receive in", "handle app"));
      assertThat(spans.get("handle app").traceId()).isEqualTo(spans.get("receive in").traceId());
      assertThat(spans.get("handle app").parentId()).isEqualTo(spans.get("receive in").id());
    }
  }

  @Test
  void openTelemetryIsUsedWithoutMicrometerTracer() {
    try (var app = TestApplications.startMinimal(OpenTelemetryApplication.class)) {
      TestApplications.sendWebhook(app, "{}");

      waitUntilAsserted(() ->
          assertThat(app.getBean(OpenTelemetryApplication.class).exporter.getFinishedSpanItems())
              .extracting(SpanData::getName)
              .containsExactlyInAnyOrder("receive in", "handle app"));
    }
  }
}
