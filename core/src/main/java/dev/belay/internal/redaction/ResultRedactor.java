package dev.belay.internal.redaction;

import static dev.belay.internal.access.Actor.HIDDEN;
import static dev.belay.internal.redaction.DiagnosticRedactor.redactFailure;
import static dev.belay.internal.redaction.DiagnosticRedactor.redactFailureOrNull;
import static dev.belay.internal.redaction.DiagnosticRedactor.redactReconciliationError;

import dev.belay.model.Headers;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.AuditNote;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.model.operations.ReconciliationStatus;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SystemStatus;
import dev.belay.model.operations.SystemStatus.SourceStatus;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Creates copies of query results that reveal no body, header or response. */
final class ResultRedactor {
  /** The filters that match only what every reader may see. */
  static final Set<String> VISIBLE_FILTER_NAMES =
      Set.of(
          "source",
          "tenant",
          "type",
          "key",
          "provider_event_id",
          "since",
          "until",
          "unrouted",
          "conflict",
          "recovered",
          "event_id",
          "delivery_id",
          "state",
          "destination",
          "action_id",
          "event_id_prefix",
          "provider_event_id_prefix",
          "key_prefix");

  /** The causes of rejections whose detail quotes neither a header nor the body. */
  private static final Set<String> VISIBLE_REJECTION_CAUSES =
      Set.of(
          "address-not-allowed",
          "bad-certificate",
          "bad-handshake",
          "bad-path",
          "bad-signature",
          "body-mismatch",
          "headers-too-large",
          "malformed-request",
          "malformed-token",
          "missing-signature",
          "over-rate",
          "overloaded",
          "internal-error",
          "secret-not-set",
          "source-unavailable",
          "stale-timestamp",
          "token-reused",
          "too-large",
          "too-many-offers",
          "too-slow",
          "unknown-path",
          "unknown-source",
          "url-too-long",
          "wrong-method");

  private ResultRedactor() {}

  /** Also hides the body's digest, with which a guessed body could be confirmed. */
  static EventDetails redactDetails(EventDetails details) {
    return new EventDetails(
        details.event(),
        HIDDEN,
        details.method(),
        hideIfPresent(details.path()),
        hideIfPresent(details.query()),
        Headers.of(HIDDEN, HIDDEN),
        details.deliveries().stream().map(ResultRedactor::redactDelivery).toList(),
        details.attempts().stream().map(ResultRedactor::redactAttempt).toList(),
        details.notes().stream().map(ResultRedactor::redactNote).toList(),
        details.conflicts());
  }

  /** A business outcome is a part of the receiver's response. */
  static DeliverySummary redactDelivery(DeliverySummary delivery) {
    return new DeliverySummary(
        delivery.id(),
        delivery.eventId(),
        delivery.destination(),
        delivery.state(),
        delivery.attempts(),
        delivery.replays(),
        delivery.nextAttemptAt(),
        redactFailureOrNull(delivery.deadLetterReason()),
        hideIfPresent(delivery.outcome()),
        delivery.updatedAt(),
        delivery.source(),
        delivery.type(),
        delivery.key());
  }

  /** Merges the groups whose redacted causes are equal. Returns the largest group first. */
  static List<DeadLetterGroup> redactGroups(List<DeadLetterGroup> groups) {
    var mergedGroups = new LinkedHashMap<List<String>, DeadLetterGroup>();
    for (DeadLetterGroup group : groups) {
      String cause = redactFailure(group.cause());
      mergedGroups.merge(
          List.of(group.destination(), cause),
          new DeadLetterGroup(
              group.destination(), cause, group.count(), group.firstAt(), group.lastAt()),
          ResultRedactor::mergeGroups);
    }
    return mergedGroups.values().stream()
        .sorted(
            Comparator.comparingLong(DeadLetterGroup::count)
                .reversed()
                .thenComparing(DeadLetterGroup::destination)
                .thenComparing(DeadLetterGroup::cause))
        .limit(DeadLetterGroup.MAX_LISTED)
        .toList();
  }

  static Rejection redactRejection(Rejection rejection) {
    return VISIBLE_REJECTION_CAUSES.contains(rejection.cause())
        ? rejection
        : new Rejection(
            rejection.at(),
            rejection.source(),
            rejection.status(),
            rejection.cause(),
            HIDDEN,
            rejection.peer());
  }

  static BulkAction redactAction(BulkAction action) {
    var filter = new LinkedHashMap<>(action.filter());
    filter.replaceAll((name, value) ->
        VISIBLE_FILTER_NAMES.contains(name)
            ? value
            : name.equals("cause") ? redactFailure(value) : HIDDEN);
    ReconcileProgress progress = action.reconciliation();
    return new BulkAction(
        action.id(),
        action.kind(),
        filter,
        action.to(),
        action.reason(),
        action.rate(),
        action.ignoreOrder(),
        action.rerun(),
        action.count(),
        action.stale(),
        action.alreadyApplied(),
        action.done(),
        action.restored(),
        action.deliveries(),
        action.preview(),
        progress == null ? null : progress.withError(redactReconciliationError(progress.error())),
        action.phase(),
        action.phasePercent(),
        action.error(),
        action.startedBy(),
        action.createdAt(),
        action.cancelledAt(),
        action.finishedAt());
  }

  static SystemStatus redactStatus(SystemStatus status) {
    return new SystemStatus(
        status.sources().stream().map(ResultRedactor::redactSourceStatus).toList(),
        status.sourceCount(),
        status.destinations(),
        status.tenants());
  }

  static SourceStatus redactSourceStatus(SourceStatus source) {
    ReconciliationStatus status = source.reconciliation();
    return status == null
        ? source
        : new SourceStatus(
            source.name(),
            source.provider(),
            source.lastEventAt(),
            source.lastRejectionAt(),
            redactReconciliation(status));
  }

  static ReconciliationStatus redactReconciliation(ReconciliationStatus status) {
    return new ReconciliationStatus(
        status.verifiedSince(),
        status.verifiedUntil(),
        status.lastRunAt(),
        status.nextRunAt(),
        status.missed(),
        status.recovered(),
        status.outstanding(),
        redactReconciliationError(status.outstandingReason()),
        status.lastMissedAt(),
        status.lastMissedCount(),
        redactReconciliationError(status.error()));
  }

  private static Attempt redactAttempt(Attempt attempt) {
    return new Attempt(
        attempt.deliveryId(),
        attempt.number(),
        attempt.startedAt(),
        attempt.durationMs(),
        attempt.status(),
        redactFailureOrNull(attempt.error()),
        hideIfPresent(attempt.reply()));
  }

  private static AuditNote redactNote(AuditNote note) {
    return new AuditNote(note.at(), note.destination(), DiagnosticRedactor.redactNote(note.text()));
  }

  private static DeadLetterGroup mergeGroups(DeadLetterGroup first, DeadLetterGroup second) {
    return new DeadLetterGroup(
        first.destination(),
        first.cause(),
        first.count() + second.count(),
        Collections.min(List.of(first.firstAt(), second.firstAt())),
        Collections.max(List.of(first.lastAt(), second.lastAt())));
  }

  private static @Nullable String hideIfPresent(@Nullable String text) {
    return text == null || text.isEmpty() ? text : HIDDEN;
  }
}
