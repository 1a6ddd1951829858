package dev.belay.internal.operations;

import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.TenantMessage;
import java.time.Instant;
import java.util.List;

/** Rejects replays, discards and erasures whose options are incomplete or contradictory. */
final class BulkActionValidator {
  private static final List<String> DELIVERY_FILTER_NAMES =
      List.of("state", "destination", "outcome", "cause", "action_id");

  private BulkActionValidator() {}

  /**
   * Validates {@code request} and returns its parsed filter.
   *
   * @throws OperationException if the request is invalid
   */
  static SearchFilter validateAndParseFilter(BulkActionRequest request, Instant now) {
    rejectIf(
        request.kind() == BulkAction.Kind.RECONCILE,
        "kind is reconcile, which takes a ReconcileRequest. Call reconcile instead.");
    SearchFilter searchFilter = SearchFilter.parse(request.filter(), now);
    rejectIf(
        request.reason().length() > BulkActionRequest.MAX_REASON_LENGTH,
        "The reason is longer than " + BulkActionRequest.MAX_REASON_LENGTH + " characters.");
    if (request.kind() == BulkAction.Kind.ERASE) {
      validateErasure(request);
      return searchFilter;
    }
    DeliveryState state = searchFilter.state();
    boolean isReplay = request.kind() == BulkAction.Kind.REPLAY;
    boolean isUnrouted = Boolean.TRUE.equals(searchFilter.unrouted());
    if (request.to() != null) {
      validateBackfill(request, request.to(), searchFilter);
    }
    rejectIf(
        request.filter().isEmpty() && !request.all(),
        "A " + request.kind() + " needs a filter, or \"all\" to select every dead letter.");
    rejectIf(
        request.reason().isBlank() && !request.dryRun(),
        "A " + request.kind() + " needs a reason, which is recorded with each event.");
    rejectIf(
        isReplay && state != null && state.isOpen() && state != DeliveryState.DEAD,
        "A "
            + state
            + " delivery is still in progress, so it cannot be replayed. Retry or resume its destination.");
    rejectIf(
        !isReplay && state != null && !state.isOpen(),
        "A " + state + " delivery is already finished, so it cannot be discarded.");
    rejectIf(
        !isReplay && isUnrouted,
        "An unrouted event has no delivery to discard. It is deleted when its retention period ends.");
    rejectIf(
        isUnrouted
            && (state != null
                || searchFilter.outcome() != null
                || searchFilter.cause() != null
                || searchFilter.actionId() != null),
        "An unrouted event has no delivery, so it has no state, outcome, cause or action_id.");
    rejectIf(
        !isReplay && (request.ignoreOrder() || request.rerun()),
        "ignore_order and rerun apply to a replay, not to a discard.");
    rejectIf(
        isReplay && Boolean.TRUE.equals(searchFilter.conflict()) && searchFilter.eventId() == null,
        "A conflict may be a forgery, so it can only be replayed individually, by its event_id.");
    return searchFilter;
  }

  private static void validateErasure(BulkActionRequest request) {
    rejectIf(
        request.filter().isEmpty() && !request.all(),
        "An erasure needs a filter, or \"all\" to select every stored event.");
    rejectIf(
        request.reason().isBlank() && !request.dryRun(),
        "An erasure needs a reason, which is recorded with each event.");
    rejectIf(
        request.to() != null || request.ignoreOrder() || request.rerun(),
        "to, ignore_order and rerun apply to a replay, not to an erasure.");
    for (String name : DELIVERY_FILTER_NAMES) {
      rejectIf(
          request.filter().containsKey(name),
          "An erasure selects events with all their deliveries, but %s is a filter of deliveries. Omit it."
              .formatted(name));
    }
  }

  private static void validateBackfill(BulkActionRequest request, String to, SearchFilter filter) {
    rejectIf(request.kind() != BulkAction.Kind.REPLAY, "to applies to a replay, not to a discard.");
    rejectIf(to.isBlank(), "to is empty. Name a destination or omit it.");
    rejectIf(
        request.filter().isEmpty() && !request.all(),
        "A replay with to needs a filter, or \"all\" to select every stored event.");
    for (String name : DELIVERY_FILTER_NAMES) {
      rejectIf(
          request.filter().containsKey(name),
          "A replay with to selects events, whatever their other deliveries, but %s is a filter of deliveries. Omit one of the two."
              .formatted(name));
    }
    rejectIf(
        filter.tenant() != null || TenantMessage.SOURCE.equals(filter.source()),
        "A tenant's messages go only to its endpoints, so a replay with to cannot select them.");
  }

  private static void rejectIf(boolean isInvalid, String message) {
    if (isInvalid) {
      throw OperationException.invalid(message);
    }
  }
}
