package dev.belay.telemetry.internal;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.sdk.trace.IdGenerator;

/** Assigns a span the ids that Belay has already stored or sent, instead of random ones. */
final class ExplicitSpanIdGenerator implements IdGenerator {
  private record SpanIds(String traceId, String spanId) {}

  private static final ThreadLocal<SpanIds> NEXT_IDS = new ThreadLocal<>();

  Span startSpan(SpanBuilder builder, String traceId, String spanId) {
    NEXT_IDS.set(new SpanIds(traceId, spanId));
    try {
      return builder.startSpan();
    } finally {
      NEXT_IDS.remove();
    }
  }

  @Override
  public String generateSpanId() {
    SpanIds ids = NEXT_IDS.get();
    return ids == null ? IdGenerator.random().generateSpanId() : ids.spanId();
  }

  @Override
  public String generateTraceId() {
    SpanIds ids = NEXT_IDS.get();
    return ids == null ? IdGenerator.random().generateTraceId() : ids.traceId();
  }
}
