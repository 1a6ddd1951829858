package dev.belay.observability;

import dev.belay.spi.ApplicationTracer;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import org.jspecify.annotations.Nullable;

/**
 * Creates Belay's spans with the application's OpenTelemetry instance, and so with its sampler and
 * exporters. Pass it to {@link dev.belay.BelayBuilder#tracer}. Thread-safe.
 */
public final class OpenTelemetryTracer implements ApplicationTracer {
  private final Tracer tracer;

  /** Creates a tracer whose instrumentation scope is {@code dev.belay}. */
  public OpenTelemetryTracer(OpenTelemetry openTelemetry) {
    tracer = openTelemetry.getTracer("dev.belay");
  }

  @Override
  public boolean hasCurrentSpan() {
    return io.opentelemetry.api.trace.Span.current().getSpanContext().isValid();
  }

  @Override
  public Span startSpan(String name, SpanKind kind, @Nullable RemoteParent parent) {
    SpanBuilder builder =
        tracer
            .spanBuilder(name)
            .setSpanKind(
                switch (kind) {
                  case SERVER -> io.opentelemetry.api.trace.SpanKind.SERVER;
                  case PRODUCER -> io.opentelemetry.api.trace.SpanKind.PRODUCER;
                  case CONSUMER -> io.opentelemetry.api.trace.SpanKind.CONSUMER;
                });
    if (parent != null) {
      TraceFlags flags = parent.sampled() ? TraceFlags.getSampled() : TraceFlags.getDefault();
      SpanContext parentContext =
          SpanContext.createFromRemoteParent(
              parent.traceId(), parent.spanId(), flags, TraceState.getDefault());
      builder.setParent(Context.root().with(io.opentelemetry.api.trace.Span.wrap(parentContext)));
    }
    return new SpanAdapter(builder.startSpan());
  }

  private record SpanAdapter(io.opentelemetry.api.trace.Span span) implements Span {
    @Override
    public String getTraceparent() {
      SpanContext context = span.getSpanContext();
      return String.join(
          "-", "00", context.getTraceId(), context.getSpanId(), context.getTraceFlags().asHex());
    }

    @Override
    public void setAttribute(String name, String value) {
      span.setAttribute(name, value);
    }

    @Override
    public void recordFailure(Throwable failure) {
      span.recordException(failure).setStatus(StatusCode.ERROR);
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The caller closes the result.
    public Scope makeCurrent() {
      return span.makeCurrent()::close;
    }

    @Override
    public void end() {
      span.end();
    }
  }
}
