package dev.belay.telemetry.internal;

import dev.belay.internal.admission.IngestRecord;
import dev.belay.internal.metrics.EngineListener;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.spi.AttemptResult;
import org.jspecify.annotations.Nullable;

/** The labels for ingestion and delivery results, which log lines and spans share. */
final class ResultLabels {
  private ResultLabels() {}

  static String of(IngestRecord ingestRecord) {
    return switch (ingestRecord.result().status()) {
      case NEW -> ingestRecord.incomingEvent().routes().isEmpty() ? "unrouted" : "new";
      case DUPLICATE -> "duplicate";
      case CONFLICT -> "conflict";
      case REJECTED -> "refused";
    };
  }

  static String of(DeliveryResult result) {
    return switch (result.disposition()) {
      case DeliveryResult.Disposition.Delivered _ -> "delivered";
      case DeliveryResult.Disposition.Pending _ ->
          EngineListener.isFailedAttempt(result) ? "retry" : "relayed";
      case DeliveryResult.Disposition.Dead _ -> "dead";
      case DeliveryResult.Disposition.Skipped _ -> "skipped";
    };
  }

  /** Returns the HTTP status, or -1 if there was no HTTP response. */
  static int getHttpStatus(@Nullable AttemptResult attemptResult) {
    return switch (attemptResult) {
      case AttemptResult.Accepted accepted
          when accepted.status() != AttemptResult.Accepted.NO_STATUS ->
          accepted.status();
      case AttemptResult.HttpError httpError -> httpError.status();
      case null, default -> -1;
    };
  }
}
