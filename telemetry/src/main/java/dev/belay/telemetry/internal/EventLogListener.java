package dev.belay.telemetry.internal;

import dev.belay.internal.admission.IngestRecord;
import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.DeadLetterReasonRedactor;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.Route;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.metrics.EngineListener;
import dev.belay.internal.metrics.KeyRedactor;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.operations.Rejection;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the lines of the {@link EventLog}. No line contains a body or a header. */
final class EventLogListener implements EngineListener {
  private static final int ABSENT = -1;

  private final AsyncLogWriter logWriter;
  private final KeyRedactor keyRedactor;

  EventLogListener(AsyncLogWriter logWriter, KeyRedactor keyRedactor) {
    this.logWriter = logWriter;
    this.keyRedactor = keyRedactor;
  }

  @Override
  public void onIngested(IngestRecord ingestRecord) {
    IncomingEvent incomingEvent = ingestRecord.incomingEvent();
    EventId id = ingestRecord.result().eventId();
    boolean isNew = ingestRecord.result().status() == AdmissionResult.Status.NEW;
    LogLineEncoder line =
        logWriter
            .startEventLine("receipt")
            .appendText(LogField.VERDICT, ResultLabels.of(ingestRecord));
    logWriter.write(
        appendEventFields(line, incomingEvent.event(), id)
            .appendUuid(LogField.DEDUPE_KEY, findIdentityHash(incomingEvent))
            .appendBoolean(LogField.SIGNATURE_VERIFIED, ingestRecord.verified())
            .appendNumber(LogField.BYTES, incomingEvent.event().payload().body().length)
            .appendNumber(LogField.DELIVERIES, isNew ? incomingEvent.routes().size() : 0)
            .appendText(
                LogField.DEAD_LETTER_REASON, isNew ? findDeadLetterReason(incomingEvent) : null)
            .appendNanosAsMillis(LogField.INGRESS_LATENCY_MS, ingestRecord.ingressNanos())
            .appendNanosAsMillis(LogField.QUEUE_ENQUEUE_LATENCY_MS, ingestRecord.commitNanos()));
  }

  /**
   * Logs {@code signature_verified} only for a 401, because other statuses imply nothing about the
   * signature.
   */
  @Override
  public void onRejected(Rejection rejection) {
    LogLineEncoder line =
        logWriter
            .startEventLine("receipt")
            .appendText(LogField.VERDICT, "refused")
            .appendText(LogField.SOURCE, rejection.source())
            .appendNumber(LogField.STATUS, rejection.status())
            .appendText(LogField.CAUSE, rejection.cause())
            .appendText(LogField.PEER, rejection.peer());
    logWriter.write(
        rejection.status() == 401
            ? line.appendBoolean(LogField.SIGNATURE_VERIFIED, false)
            : line.appendText(LogField.SIGNATURE_VERIFIED, null));
  }

  @Override
  public void onResultRecorded(Destination destination, DeliveryResult result) {
    DeliveryJob job = result.job();
    DeliveryResult.AttemptRecord attempt = result.attempt();
    DeliveryResult.Disposition disposition = result.disposition();
    AttemptResult attemptResult = attempt == null ? null : attempt.result();
    AttemptResult.Accepted accepted =
        attemptResult instanceof AttemptResult.Accepted acceptedResult ? acceptedResult : null;
    LogLineEncoder line =
        logWriter
            .startEventLine("attempt")
            .appendText(LogField.VERDICT, ResultLabels.of(result))
            .appendText(LogField.DESTINATION, destination.name())
            .appendText(LogField.DELIVERY_ID, job.id().toString());
    logWriter.write(
        appendEventFields(line, job.event(), job.id().event())
            .appendNumber(LogField.RETRY_COUNT, job.attemptCount())
            .appendNumber(LogField.STATUS, ResultLabels.getHttpStatus(attemptResult))
            .appendText(
                LogField.ERROR,
                attemptResult == null || accepted != null ? null : attemptResult.describe())
            .appendNumber(
                LogField.QUEUE_WAIT_MS,
                attempt == null ? ABSENT : Math.max(0, attempt.startedAt() - job.dueAt()))
            .appendNumber(
                LogField.WORKER_PROCESSING_LATENCY_MS,
                attempt == null ? ABSENT : attempt.durationMillis())
            .appendNumber(
                LogField.RETRY_IN_MS,
                attempt != null
                        && accepted == null
                        && disposition instanceof DeliveryResult.Disposition.Pending pending
                    ? Math.max(
                        0, pending.getRetryAt() - attempt.startedAt() - attempt.durationMillis())
                    : ABSENT)
            .appendText(
                LogField.DEAD_LETTER_REASON,
                disposition instanceof DeliveryResult.Disposition.Dead dead
                    ? DeadLetterReasonRedactor.redact(dead.reason(), dead.reasonCode())
                    : null)
            .appendText(
                LogField.FINAL_BUSINESS_OUTCOME, accepted == null ? null : accepted.outcome()));
  }

  @Override
  public void onExpired(Destination destination, List<DeliveryId> deliveryIds, String reason) {
    for (DeliveryId deliveryId : deliveryIds) {
      logWriter.write(
          logWriter
              .startEventLine("expiry")
              .appendText(LogField.VERDICT, "dead")
              .appendText(LogField.DESTINATION, destination.name())
              .appendText(LogField.DELIVERY_ID, deliveryId.toString())
              .appendText(LogField.EVENT_ID, deliveryId.event().toString())
              .appendText(LogField.DEAD_LETTER_REASON, reason));
    }
  }

  @Override
  public void onOutcomeReported(DeliveryId deliveryId, String outcome) {
    logWriter.write(
        logWriter
            .startEventLine("outcome")
            .appendText(LogField.DELIVERY_ID, deliveryId.toString())
            .appendText(LogField.EVENT_ID, deliveryId.event().toString())
            .appendText(LogField.FINAL_BUSINESS_OUTCOME, outcome));
  }

  private LogLineEncoder appendEventFields(LogLineEncoder line, Event event, EventId id) {
    String traceparent = event.traceparent();
    return line.appendText(LogField.EVENT_ID, id.toString())
        .appendText(LogField.SOURCE, event.source())
        .appendText(LogField.TYPE, event.type())
        .appendText(LogField.PROVIDER_EVENT_ID, event.providerEventId())
        .appendText(LogField.TENANT_ID, event.tenant())
        .appendText(LogField.AGGREGATE_ID, keyRedactor.redactKey(event))
        .appendText(
            LogField.TRACE_ID,
            Traceparent.getTraceId(
                traceparent == null ? Traceparent.computeForEvent(event, id) : traceparent));
  }

  private static @Nullable UUID findIdentityHash(IncomingEvent incomingEvent) {
    for (DedupeKey key : incomingEvent.dedupeKeys()) {
      if (key.role() == DedupeKey.Role.IDENTITY) {
        return key.hash();
      }
    }
    return null;
  }

  private static @Nullable String findDeadLetterReason(IncomingEvent incomingEvent) {
    for (Route route : incomingEvent.routes()) {
      if (route.deadReason() != null) {
        return DeadLetterReasonRedactor.redact(route.deadReason(), route.reasonCode());
      }
    }
    return null;
  }
}
