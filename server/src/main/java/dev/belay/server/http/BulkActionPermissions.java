package dev.belay.server.http;

import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import java.util.Optional;

/** Maps each kind of bulk action to the permission that starts or cancels it. */
public final class BulkActionPermissions {
  private BulkActionPermissions() {}

  public static Permission getRequiredPermission(BulkAction.Kind kind) {
    return kind == BulkAction.Kind.ERASE ? Permission.ERASE : Permission.OPERATE;
  }

  /**
   * Cancels the action {@code id} for {@code principal}. Returns empty if there is no such action.
   *
   * @throws HttpStatusException if {@code principal} may not cancel an action of its kind
   */
  public static Optional<BulkAction> cancelAction(
      Operations operations, Principal principal, String id) {
    Optional<Long> actionId = SearchFilter.parseActionId(id);
    actionId
        .flatMap(operations::findBulkAction)
        .ifPresent(action -> principal.requirePermission(getRequiredPermission(action.kind())));
    return actionId.flatMap(operations::cancelBulkAction);
  }
}
