package dev.belay.server.admin;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.model.DeliveryId;
import dev.belay.model.OperationException;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.BulkActionPermissions;
import dev.belay.server.http.Parameters;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The admin API handlers that change state. Every handler blocks, so none may run on the event
 * loop.
 */
record CommandHandlers(Operations operations, AuditLog auditLog) {
  record PauseResponse(String destination, boolean paused) {}

  record RetryResponse(String destination, long count) {}

  record OutcomeResponse(DeliveryId id, String outcome) {}

  BulkAction startReplay(ApiRequest request) {
    return startBulkAction(BulkAction.Kind.REPLAY, request);
  }

  BulkAction startDiscard(ApiRequest request) {
    return startBulkAction(BulkAction.Kind.DISCARD, request);
  }

  BulkAction startErasure(ApiRequest request) {
    return startBulkAction(BulkAction.Kind.ERASE, request);
  }

  private BulkAction startBulkAction(BulkAction.Kind kind, ApiRequest request) {
    var body = new JsonBody(request);
    boolean all = body.removeBoolean("all");
    boolean dryRun = body.removeBoolean("dry_run");
    String reason = body.removeString("reason").orElse("");
    Rate rate = Parameters.parseRate(body.removeString("rate").orElse(null));
    boolean ignoreOrder = body.removeBoolean("ignore_order");
    boolean rerun = body.removeBoolean("rerun");
    String preview = body.removeString("preview").orElse(null);
    String to = body.removeString("to").orElse(null);
    boolean incremental = body.removeBoolean("incremental");
    BulkAction action =
        operations.startBulkAction(
            new BulkActionRequest(
                kind,
                body.getRemainingFields(),
                all,
                reason,
                dryRun,
                rate,
                ignoreOrder,
                rerun,
                preview,
                to,
                incremental));
    // An action that starts has its own audit entry.
    if (dryRun && action.filter().containsKey(SearchFilter.CONTAINS)) {
      Futures.await(
          auditLog.recordRead(
              AuditAction.BODY_SEARCH, String.valueOf(request.context().request().path()), null));
    }
    return action;
  }

  BulkAction startReconciliation(ApiRequest request) {
    JsonBody body = JsonBody.parseOptionalBody(request);
    String since = body.removeString("since").orElse(null);
    boolean dryRun = body.removeBoolean("dry_run");
    body.rejectRemainingFields(List.of("since", "dry_run"));
    return operations.reconcile(
        new ReconcileRequest(request.getPathParameter("name"), since, dryRun));
  }

  BulkAction cancelAction(ApiRequest request) {
    String id = request.getPathParameter("id");
    return BulkActionPermissions.cancelAction(operations, request.principal(), id)
        .orElseThrow(() -> OperationException.notFound("action", id));
  }

  PauseResponse pauseDestination(ApiRequest request) {
    return new PauseResponse(applyToDestination(request, operations::pause), true);
  }

  PauseResponse resumeDestination(ApiRequest request) {
    return new PauseResponse(applyToDestination(request, operations::resume), false);
  }

  RetryResponse retryDestination(ApiRequest request) {
    String name = request.getPathParameter("name");
    return new RetryResponse(
        name,
        operations
            .retryNow(name)
            .orElseThrow(() -> OperationException.notFound("destination", name)));
  }

  OutcomeResponse reportOutcome(ApiRequest request) {
    String outcome =
        new JsonBody(request)
            .removeString("outcome")
            .orElseThrow(() ->
                OperationException.invalid(
                    "The body needs an outcome, such as {\"outcome\":\"order-paid\"}."));
    String id = request.getPathParameter("id");
    Optional<DeliveryId> deliveryId = DeliveryId.parse(id);
    if (deliveryId.isEmpty() || !operations.reportOutcome(deliveryId.get(), outcome)) {
      throw OperationException.notFound("delivery", id);
    }
    return new OutcomeResponse(deliveryId.get(), outcome);
  }

  /**
   * Calls {@code operation} with the destination name in the request's path, and returns the name.
   * Throws a not-found error if {@code operation} returns false.
   */
  private static String applyToDestination(ApiRequest request, Predicate<String> operation) {
    String name = request.getPathParameter("name");
    if (!operation.test(name)) {
      throw OperationException.notFound("destination", name);
    }
    return name;
  }
}
