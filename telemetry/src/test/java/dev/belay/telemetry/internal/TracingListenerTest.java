package dev.belay.telemetry.internal;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.Traceparent;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.model.Headers;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TracingListenerTest extends TelemetryTestBase {
  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();

  private void startBelay(Sampler rootSampler) {
    var idGenerator = new ExplicitSpanIdGenerator();
    buildBelay(builder -> builder.source("in", source -> source.set("personal-key", true)));
    var provider =
        SdkTracerProvider.builder()
            .setIdGenerator(idGenerator)
            .setSampler(Sampler.parentBased(rootSampler))
            .addSpanProcessor(SimpleSpanProcessor.create(exporter))
            .build();
    var monitoring = DefaultMonitoringService.from(belay.watching());
    monitoring.addListener(new TracingListener(provider, idGenerator, monitoring.getKeyRedactor()));
    belay.start();
  }

  private List<SpanData> waitForSpans(String name, int expectedCount) {
    Supplier<List<SpanData>> matchingSpans =
        () ->
            exporter.getFinishedSpanItems().stream()
                .filter(span -> span.getName().equals(name))
                .toList();
    waitUntilAsserted(() -> assertThat(matchingSpans.get()).hasSize(expectedCount));
    return matchingSpans.get();
  }

  @Test
  void senderTraceIncludesEveryAttemptAcrossRestart() {
    String traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
    startBelay(Sampler.alwaysOff());
    sendEvent(
        "e1",
        "flaky",
        Headers.of("X-Token", TOKEN, "traceparent", "00-" + traceId + "-00f067aa0ba902b7-01"));
    waitForSpans("deliver app", 1);
    belay.close();
    startBelay(Sampler.alwaysOff());
    triggerRetry();

    List<SpanData> attemptSpans = waitForSpans("deliver app", 2);
    SpanData receiveSpan = waitForSpans("receive in", 1).getFirst();
    assertThat(List.of(receiveSpan, attemptSpans.getFirst(), attemptSpans.getLast()))
        .extracting(span -> span.getAttributes().get(AttributeKey.stringKey("belay.aggregate_id")))
        .allSatisfy(key -> assertThat(key).matches("hmac:\\p{XDigit}{24}"));
    assertThat(receiveSpan.getTraceId()).isEqualTo(traceId);
    assertThat(receiveSpan.getParentSpanId()).isEqualTo("00f067aa0ba902b7");
    assertThat(attemptSpans)
        .extracting(SpanData::getParentSpanId)
        .containsOnly(receiveSpan.getSpanId());
    assertThat(attemptSpans)
        .extracting(span -> span.getStatus().getStatusCode())
        .containsExactly(StatusCode.ERROR, StatusCode.UNSET);
    assertThat(attemptSpans)
        .extracting(span -> "00-" + span.getTraceId() + "-" + span.getSpanId() + "-01")
        .doesNotHaveDuplicates()
        .isEqualTo(handledMessages.stream().map(Traceparent::computeForAttempt).toList());
  }

  @Test
  void rootTraceSamplingAppliesToAllItsSpans() {
    startBelay(Sampler.traceIdRatioBased(0.5));
    IntStream.range(0, 60).forEach(i -> sendAcceptedEvent("e" + i, "paid"));
    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(60));
    List<String> sampledTraceIds =
        handledMessages.stream()
            .map(Traceparent::computeForAttempt)
            .filter(traceparent -> traceparent.endsWith("-01"))
            .map(Traceparent::getTraceId)
            .toList();
    assertThat(sampledTraceIds).hasSizeBetween(1, 59);
    assertThat(waitForSpans("deliver app", sampledTraceIds.size()))
        .extracting(SpanData::getTraceId)
        .hasSameElementsAs(sampledTraceIds);
    assertThat(waitForSpans("receive in", sampledTraceIds.size()))
        .allMatch(span ->
            sampledTraceIds.contains(span.getTraceId()) && !span.getParentSpanContext().isValid());
  }
}
