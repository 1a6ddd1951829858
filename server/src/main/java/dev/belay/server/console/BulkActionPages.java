package dev.belay.server.console;

import static java.util.Objects.requireNonNull;

import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.QueueId;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.operations.SystemStatus;
import dev.belay.operations.Operations;
import dev.belay.server.http.BulkActionPermissions;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Parameters;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The console pages that list dead letters, that preview and start replays, discards and erasures,
 * and that list and cancel actions of every kind.
 */
final class BulkActionPages {
  private static final Duration DRY_RUN_WAIT_TIMEOUT = Duration.ofMillis(100);

  private final Operations operations;
  private final DryRunCache dryRunCache;

  BulkActionPages(Operations operations) {
    this.operations = operations;
    this.dryRunCache = new DryRunCache(operations::startBulkAction, DRY_RUN_WAIT_TIMEOUT);
  }

  PageResponse showDeadLetters() {
    return PageResponse.ofTemplate("console/deadLetters")
        .with("groups", operations.listDeadLetterGroups());
  }

  PageResponse listActions(PageRequestContext request) {
    return PageResponse.ofTemplate("console/actions")
        .with("page", operations.listBulkActions(request.parsePagination()));
  }

  PageResponse showPreview(BulkAction.Kind kind, PageRequestContext request) {
    if (kind == BulkAction.Kind.ERASE) {
      requireOnlyFilters(request);
    }
    if (request.isChecked("backfill") && request.findParameter("to") == null) {
      return createDestinationChoicePage(request);
    }
    Optional<BulkAction> result =
        dryRunCache.pollResult(createDryRunRequest(kind, request, null, /* incremental= */ true));
    return result
        .filter(action -> action.phase() == null)
        .map(action -> createConfirmationPage(action, request))
        .orElseGet(() ->
            PageResponse.ofTemplate("console/actionPreviewPending")
                .with("kind", kind)
                .with("partialResult", result));
  }

  /** A missing, blank or misspelt filter would select more events than the URL's author expects. */
  private static void requireOnlyFilters(PageRequestContext request) {
    for (String name : request.parameters().values().keySet()) {
      if (!request.getFilters().containsKey(name)) {
        throw OperationException.invalid(
            SearchFilter.NAMES.contains(name)
                ? "The filter " + name + " is empty."
                : name + " is not a filter.");
      }
    }
    if (request.getFilters().isEmpty()) {
      throw OperationException.invalid("An erasure needs a filter. Search for the events first.");
    }
  }

  private PageResponse createDestinationChoicePage(PageRequestContext request) {
    return PageResponse.ofTemplate("console/backfill")
        .with("filters", readFilters(request))
        .with(
            "destinationNames",
            operations.getStatus().sumPartitions().stream()
                .filter(destination -> destination.target() != null)
                .map(SystemStatus.DestinationStatus::name)
                .filter(name -> !new QueueId(name).isAlertChannel())
                .sorted()
                .toList());
  }

  private static BulkActionRequest createDryRunRequest(
      BulkAction.Kind kind,
      PageRequestContext request,
      @Nullable String preview,
      boolean incremental) {
    return new BulkActionRequest(
        kind,
        request.getFilters(),
        true,
        "",
        true,
        null,
        false,
        false,
        preview,
        request.findParameter("to"),
        incremental);
  }

  private static ListFilters readFilters(PageRequestContext request) {
    return ListFilters.of(request, request.getFilters());
  }

  private static PageResponse.Page createConfirmationPage(
      BulkAction action, PageRequestContext request) {
    boolean isErasure = action.kind() == BulkAction.Kind.ERASE;
    return PageResponse.ofTemplate(
            isErasure ? "console/actionPreviewErasure" : "console/actionPreview")
        .with("action", action)
        .with("filters", readFilters(request))
        .with("reason", request.getParameter("reason"))
        .with("rate", request.getParameter("rate"))
        .with("ignoreOrder", request.isChecked("ignore_order"))
        .with("rerun", request.isChecked("rerun"));
  }

  PageResponse startAction(BulkAction.Kind kind, PageRequestContext request) {
    Map<String, String> filters = request.getFilters();
    BulkAction action;
    try {
      if (kind == BulkAction.Kind.ERASE
          && !(request.isChecked("confirmed") && request.findParameter("preview") != null)) {
        throw OperationException.invalid(
            "Check the count, and confirm that the erasure cannot be undone.");
      }
      action =
          operations.startBulkAction(
              new BulkActionRequest(
                  kind,
                  filters,
                  true,
                  request.getParameter("reason"),
                  false,
                  Parameters.parseRate(request.findParameter("rate")),
                  request.isChecked("ignore_order"),
                  request.isChecked("rerun"),
                  request.findParameter("preview"),
                  request.findParameter("to")));
    } catch (OperationException | HttpStatusException exception) {
      return createConfirmationPage(repeatDryRun(kind, request), request).withError(exception);
    }
    EventId eventId = SearchFilter.parse(filters, action.createdAt()).findEventId().orElse(null);
    // Redirect to the actions page unless the action targeted a single event and processed it. That
    // page explains why a delivery was skipped.
    if (eventId == null
        || kind == BulkAction.Kind.ERASE
        || action.done() == 0
        || action.stale() + action.alreadyApplied() > 0) {
      return new PageResponse.Redirect("/console/actions");
    }
    return (kind == BulkAction.Kind.REPLAY ? FlashMessage.REPLAYED : FlashMessage.DISCARDED)
        .redirectTo(PageUrls.forEvent(eventId));
  }

  /**
   * Repeats the dry run with the form's {@code preview} token, so that correcting a field does not
   * add deliveries that were not previewed. If the token is no longer valid, runs a new dry run.
   */
  private BulkAction repeatDryRun(BulkAction.Kind kind, PageRequestContext request) {
    try {
      return operations.startBulkAction(
          createDryRunRequest(kind, request, request.findParameter("preview"), false));
    } catch (OperationException exception) {
      return operations.startBulkAction(createDryRunRequest(kind, request, null, false));
    }
  }

  PageResponse cancelAction(PageRequestContext request) {
    BulkAction action =
        BulkActionPermissions.cancelAction(
                operations, request.getPrincipal(), request.getPathParameter("id"))
            .orElseThrow(() -> HttpStatusException.notFound("action"));
    boolean isReconciliation = action.kind() == BulkAction.Kind.RECONCILE;
    String path =
        isReconciliation ? PageUrls.forAction(requireNonNull(action.id())) : "/console/actions";
    if (action.cancelledAt() == null) {
      return FlashMessage.NOTHING_TO_CANCEL.redirectTo(path);
    }
    FlashMessage message =
        switch (action.kind()) {
          case RECONCILE -> FlashMessage.RECONCILIATION_CANCELLED;
          case ERASE -> FlashMessage.ERASURE_CANCELLED;
          case REPLAY, DISCARD -> FlashMessage.CANCELLED;
        };
    return message.redirectTo(path);
  }
}
