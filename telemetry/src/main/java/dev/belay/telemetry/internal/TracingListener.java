package dev.belay.telemetry.internal;

import dev.belay.internal.admission.IngestRecord;
import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.metrics.EngineListener;
import dev.belay.internal.metrics.KeyRedactor;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Message;
import dev.belay.model.operations.MetricScope;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Creates a span for each ingested event, and a child span for each attempt. A span is created
 * after its work is committed, with ids derived from the event id, so a trace continues across
 * restarts.
 */
final class TracingListener implements EngineListener {
  private final Tracer tracer;
  private final Sampler sampler;
  private final ExplicitSpanIdGenerator idGenerator;
  private final KeyRedactor keyRedactor;

  TracingListener(
      SdkTracerProvider provider, ExplicitSpanIdGenerator idGenerator, KeyRedactor keyRedactor) {
    this.tracer = provider.get("dev.belay");
    this.sampler = provider.getSampler();
    this.idGenerator = idGenerator;
    this.keyRedactor = keyRedactor;
  }

  @Override
  public void onIngested(IngestRecord ingestRecord) {
    Event event = ingestRecord.incomingEvent().event();
    EventId id = ingestRecord.result().eventId();
    String traceparent = Traceparent.computeForEvent(event, id);
    Instant endTime = Instant.now();
    SpanBuilder spanBuilder =
        createSpanBuilder("receive " + event.source(), event, id)
            .setSpanKind(SpanKind.SERVER)
            .setParent(createSenderContext(traceparent))
            .setStartTimestamp(endTime.minusNanos(ingestRecord.ingressNanos()))
            .setAttribute("belay.verdict", ResultLabels.of(ingestRecord))
            .setAttribute("belay.signature_verified", ingestRecord.verified());
    // A duplicate has the original's event id, but needs its own span id.
    String spanId =
        ingestRecord.result().status() == AdmissionResult.Status.NEW
            ? Traceparent.computeIngestSpanId(id)
            : idGenerator.generateSpanId();
    idGenerator.startSpan(spanBuilder, Traceparent.getTraceId(traceparent), spanId).end(endTime);
  }

  /** Sets the sampled flag in the {@code traceparent} that the receiver gets. */
  @Override
  public Message onSending(Destination destination, Message message) {
    String traceparent = Traceparent.computeForEvent(message.event(), message.id());
    String sampledTraceparent =
        traceparent.substring(0, traceparent.length() - 2) + computeTraceFlags(traceparent).asHex();
    if (sampledTraceparent.equals(traceparent)) {
      return message;
    }
    return message.withEvent(message.event().toBuilder().traceparent(sampledTraceparent).build());
  }

  @Override
  public void onResultRecorded(Destination destination, DeliveryResult result) {
    DeliveryResult.AttemptRecord attempt = result.attempt();
    if (attempt == null) {
      return;
    }
    DeliveryJob job = result.job();
    EventId id = job.id().event();
    String traceparent = Traceparent.computeForEvent(job.event(), id);
    SpanBuilder builder =
        createSpanBuilder(
                "deliver " + MetricScope.toDestinationName(destination.name()), job.event(), id)
            .setSpanKind(SpanKind.CLIENT)
            .setParent(
                createParentContext(
                    traceparent,
                    Traceparent.computeIngestSpanId(id),
                    computeTraceFlags(traceparent)))
            .setStartTimestamp(Instant.ofEpochMilli(attempt.startedAt()))
            .setAttribute("belay.destination", destination.name())
            .setAttribute("belay.delivery_id", job.id().toString())
            .setAttribute("belay.attempt", result.getAttemptCount())
            .setAttribute("belay.verdict", ResultLabels.of(result));
    Span span =
        idGenerator.startSpan(
            builder,
            Traceparent.getTraceId(traceparent),
            Traceparent.computeAttemptSpanId(job.id(), result.getAttemptCount()));
    int status = ResultLabels.getHttpStatus(attempt.result());
    if (status > 0) {
      span.setAttribute("http.response.status_code", status);
    }
    if (attempt.result() instanceof AttemptResult.Accepted accepted) {
      Optional.ofNullable(accepted.outcome())
          .ifPresent(value -> span.setAttribute("belay.outcome", value));
    } else {
      span.setStatus(StatusCode.ERROR, attempt.result().describe());
    }
    span.end(Instant.ofEpochMilli(attempt.startedAt() + attempt.durationMillis()));
  }

  private SpanBuilder createSpanBuilder(String name, Event event, EventId id) {
    SpanBuilder spanBuilder =
        tracer
            .spanBuilder(name)
            .setAttribute("belay.event_id", id.toString())
            .setAttribute("belay.source", event.source());
    Optional.ofNullable(event.type())
        .ifPresent(value -> spanBuilder.setAttribute("belay.type", value));
    Optional.ofNullable(event.tenant())
        .ifPresent(value -> spanBuilder.setAttribute("belay.tenant_id", value));
    Optional.ofNullable(keyRedactor.redactKey(event))
        .ifPresent(value -> spanBuilder.setAttribute("belay.aggregate_id", value));
    Optional.ofNullable(event.providerEventId())
        .ifPresent(value -> spanBuilder.setAttribute("belay.provider_event_id", value));
    return spanBuilder;
  }

  /**
   * Returns the sampling decision for {@code traceparent}. The standard samplers depend only on the
   * parent and the trace id, so the result equals the decision made at ingestion.
   */
  private TraceFlags computeTraceFlags(String traceparent) {
    SamplingDecision decision =
        sampler
            .shouldSample(
                createSenderContext(traceparent),
                Traceparent.getTraceId(traceparent),
                "receive",
                SpanKind.SERVER,
                Attributes.empty(),
                List.of())
            .getDecision();
    return decision == SamplingDecision.RECORD_AND_SAMPLE
        ? TraceFlags.getSampled()
        : TraceFlags.getDefault();
  }

  private static Context createSenderContext(String traceparent) {
    return Traceparent.isCreatedByBelay(traceparent)
        ? Context.root()
        : createParentContext(
            traceparent,
            Traceparent.getSpanId(traceparent),
            TraceFlags.fromHex(traceparent, traceparent.length() - 2));
  }

  private static Context createParentContext(String traceparent, String spanId, TraceFlags flags) {
    return Context.root()
        .with(
            Span.wrap(
                SpanContext.createFromRemoteParent(
                    Traceparent.getTraceId(traceparent), spanId, flags, TraceState.getDefault())));
  }
}
