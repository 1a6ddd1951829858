package dev.belay.server.console;

import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.server.web.Severity;

/**
 * The badge that shows a bulk action's state. A replay is {@link #DELIVERED} only if all deliveries
 * that it queued were delivered.
 */
public enum BulkActionBadge {
  RUNNING("running", Severity.INFO),
  CANCELLED("cancelled", Severity.PLAIN),
  HAS_FAILURES("has failures", Severity.BAD),
  DELIVERING("delivering", Severity.INFO),
  DELIVERED("delivered", Severity.GOOD),
  WAITING("waiting", Severity.WARN),
  FAILED("failed", Severity.BAD),
  EVENTS_MISSING("events missing", Severity.WARN),
  NOTHING_MISSING("nothing missing", Severity.GOOD),
  RECOVERED("recovered", Severity.GOOD),
  FINISHED("finished", Severity.PLAIN);

  public final String label;
  public final Severity severity;

  BulkActionBadge(String label, Severity severity) {
    this.label = label;
    this.severity = severity;
  }

  public static BulkActionBadge of(BulkAction action) {
    if (action.error() != null) {
      return FAILED;
    }
    if (action.cancelledAt() != null) {
      return CANCELLED;
    }
    if (action.reconciliation() != null) {
      return ofReconciliation(action, action.reconciliation());
    }
    if (action.finishedAt() == null) {
      return RUNNING;
    }
    if (action.countDeliveries(DeliveryState.DEAD) > 0) {
      return HAS_FAILURES;
    }
    if (action.canBeCancelled()) {
      return DELIVERING;
    }
    long deliveredCount = action.countDeliveries(DeliveryState.DELIVERED);
    long totalCount = action.deliveries().values().stream().mapToLong(Long::longValue).sum();
    return deliveredCount > 0 && deliveredCount >= Math.max(totalCount, action.done())
        ? DELIVERED
        : FINISHED;
  }

  private static BulkActionBadge ofReconciliation(BulkAction action, ReconcileProgress progress) {
    if (action.finishedAt() == null) {
      return progress.error() == null ? RUNNING : WAITING;
    }
    if (progress.listingFinished() && action.done() < action.count()) {
      return EVENTS_MISSING;
    }
    if (progress.error() != null) {
      return FAILED;
    }
    if (action.count() > 0) {
      return progress.dryRun() ? FINISHED : RECOVERED;
    }
    // An empty period is no evidence that nothing is missing.
    return progress.since().isBefore(progress.until()) ? NOTHING_MISSING : FINISHED;
  }
}
