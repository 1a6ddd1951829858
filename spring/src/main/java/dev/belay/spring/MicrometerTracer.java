package dev.belay.spring;

import dev.belay.spi.ApplicationTracer;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import org.jspecify.annotations.Nullable;

/** Creates Belay's spans with Micrometer Tracing, over either OpenTelemetry or Brave. */
record MicrometerTracer(Tracer tracer) implements ApplicationTracer {
  private static final int TRACE_ID_LENGTH = 32;

  @Override
  public boolean hasCurrentSpan() {
    return tracer.currentSpan() != null;
  }

  @Override
  public Span startSpan(String name, SpanKind kind, @Nullable RemoteParent parent) {
    var builder =
        tracer
            .spanBuilder()
            .name(name)
            .kind(
                switch (kind) {
                  case SERVER -> io.micrometer.tracing.Span.Kind.SERVER;
                  case PRODUCER -> io.micrometer.tracing.Span.Kind.PRODUCER;
                  case CONSUMER -> io.micrometer.tracing.Span.Kind.CONSUMER;
                });
    TraceContext parentContext =
        parent == null
            ? tracer.currentTraceContext().context()
            : tracer
                .traceContextBuilder()
                .traceId(parent.traceId())
                .spanId(parent.spanId())
                .sampled(parent.sampled())
                .build();
    if (parentContext != null) {
      builder = builder.setParent(parentContext);
    }
    return new SpanAdapter(tracer, builder.start());
  }

  private record SpanAdapter(Tracer tracer, io.micrometer.tracing.Span span) implements Span {
    @Override
    public String getTraceparent() {
      TraceContext context = span.context();
      // A trace ID of Brave can have 16 digits.
      String traceId = "0".repeat(TRACE_ID_LENGTH - context.traceId().length()) + context.traceId();
      String flags = Boolean.TRUE.equals(context.sampled()) ? "01" : "00";
      return String.join("-", "00", traceId, context.spanId(), flags);
    }

    @Override
    public void setAttribute(String name, String value) {
      span.tag(name, value);
    }

    @Override
    public void recordFailure(Throwable failure) {
      span.error(failure);
    }

    @Override
    public Scope makeCurrent() {
      return tracer.withSpan(span)::close;
    }

    @Override
    public void end() {
      span.end();
    }
  }
}
