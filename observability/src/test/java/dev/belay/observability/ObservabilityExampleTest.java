package dev.belay.observability;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObservabilityExampleTest {
  private static final String TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";

  @TempDir Path dataDirectory;
  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final OpenTelemetry openTelemetry =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                  .build())
          .build();
  private final List<Span> handlerSpans = new CopyOnWriteArrayList<>();

  /** The handler fails on its first attempt. */
  private BelayBuilder createBuilder() {
    return Belay.builder()
        .set("database", dataDirectory.toString())
        .source("in", source -> source.provider("none").to("app"))
        .handler(
            "app",
            options -> options.retry(Duration.ofHours(1)),
            message -> {
              handlerSpans.add(Span.current());
              if (message.attempt() == 1) {
                throw new IllegalStateException("first attempt");
              }
              return null;
            });
  }

  private Belay startTracedBelay() {
    return createBuilder().tracer(new OpenTelemetryTracer(openTelemetry)).start();
  }

  private static void sendWebhook(Belay belay, Headers headers) {
    assertThat(belay.receive("in", Request.post(headers, new byte[] {'1'})).status())
        .isEqualTo(200);
  }

  private List<SpanData> waitForSpans(String name, int expectedCount) {
    waitUntilAsserted(() -> assertThat(listSpans(name)).hasSize(expectedCount));
    return listSpans(name);
  }

  private List<SpanData> listSpans(String name) {
    return exporter.getFinishedSpanItems().stream()
        .filter(span -> span.getName().equals(name))
        .toList();
  }

  @Test
  void callersTraceIncludesEveryAttemptAcrossRestart() {
    BelayBuilder builder = createBuilder();
    var meterRegistry = new SimpleMeterRegistry();
    Span requestSpan = openTelemetry.getTracer("app").spanBuilder("POST").startSpan();

    Belay belay = builder.tracer(new OpenTelemetryTracer(openTelemetry)).start();
    new BelayMetrics(belay.watching()).bindTo(meterRegistry);
    try (belay;
        var _ = requestSpan.makeCurrent()) {
      sendWebhook(belay, Headers.of("traceparent", "00-" + TRACE_ID + "-00f067aa0ba902b7-01"));
      waitForSpans("handle app", 1);
    }
    try (Belay restarted = startTracedBelay()) {
      restarted.operations().retryNow("app");
      waitForSpans("handle app", 2);
    }

    SpanData receipt = waitForSpans("receive in", 1).getFirst();
    assertThat(receipt.getParentSpanContext()).isEqualTo(requestSpan.getSpanContext());
    assertThat(receipt.getAttributes().get(AttributeKey.stringKey("belay.status")))
        .isEqualTo("200");
    assertThat(listSpans("handle app"))
        .allMatch(span -> span.getParentSpanId().equals(receipt.getSpanId()))
        .allMatch(span -> span.getTraceId().equals(receipt.getTraceId()))
        .extracting(span -> span.getStatus().getStatusCode())
        .containsExactly(StatusCode.ERROR, StatusCode.UNSET);
    assertThat(handlerSpans)
        .extracting(Span::getSpanContext)
        .isEqualTo(listSpans("handle app").stream().map(SpanData::getSpanContext).toList());
    assertThat(
            meterRegistry
                .get("belay.receipts")
                .tags("source", "in", "verdict", "new")
                .functionCounter()
                .count())
        .isEqualTo(1);
  }

  @Test
  void handlerOfUnsampledRequestIsNotSampled() {
    try (Belay belay = startTracedBelay()) {
      sendWebhook(belay, Headers.of("traceparent", "00-" + TRACE_ID + "-00f067aa0ba902b7-00"));
      waitUntilAsserted(() -> assertThat(handlerSpans).hasSize(1));
    }

    assertThat(handlerSpans.getFirst().getSpanContext().getTraceId()).isEqualTo(TRACE_ID);
    assertThat(exporter.getFinishedSpanItems()).isEmpty();
  }

  @Test
  void eventFromNodeWithoutTracerStartsNewTrace() {
    try (Belay belay = createBuilder().build()) {
      sendWebhook(belay, Headers.NONE);
    }
    try (var _ = startTracedBelay()) {
      assertThat(waitForSpans("handle app", 1).getFirst().getParentSpanContext().isValid())
          .isFalse();
    }
  }

  @Test
  void monitoringOffDisablesSpans() {
    try (Belay belay =
        createBuilder()
            .set("monitoring", "off")
            .tracer(new OpenTelemetryTracer(openTelemetry))
            .start()) {
      sendWebhook(belay, Headers.NONE);
      waitUntilAsserted(() -> assertThat(handlerSpans).hasSize(1));
    }

    assertThat(exporter.getFinishedSpanItems()).isEmpty();
  }
}
