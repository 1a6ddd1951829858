package dev.belay.internal.operations;

import dev.belay.internal.event.EventRouter;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.BulkActionRepository.MatchCounts;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.SearchFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Converts the request for a replay, a discard or an erasure to a definition. */
record BulkActionPlanner(
    EventStore store, EventRouter router, RoutingSnapshot routing, Set<String> stoppedQueues) {

  /**
   * A valid request. Its definition has the filter's text. Every method blocks.
   *
   * @param preview the token of the request, if it has one
   */
  record Plan(MatchCounter counter, @Nullable PreviewToken preview) {
    BulkActionState.Definition getDefinition() {
      return counter.definition();
    }

    /** Counts the matches of an action that has no selection. */
    MatchCounts countMatches() {
      return requireWithinPreview(counter.countAllMatches());
    }

    /**
     * Returns a selection that continues an unfinished dry run, or else starts at the beginning.
     */
    Selection createSelection() {
      return preview == null || preview.cursor() == null
          ? new Selection(counter, MatchCounts.NONE, 0)
          : new Selection(counter, preview.counts(), preview.cursor());
    }

    /**
     * Returns {@code counts}.
     *
     * @throws OperationException if they exceed those of a finished dry run
     */
    MatchCounts requireWithinPreview(MatchCounts counts) {
      if (preview != null
          && preview.cursor() == null
          && counts.matchedCount() > preview.counts().matchedCount()) {
        throw OperationException.invalid(
            "The preview counted %d, but %d match now. Nothing was changed. Check the new count and confirm again."
                .formatted(preview.counts().matchedCount(), counts.matchedCount()));
      }
      return counts;
    }

    /** Counts the matches. A selection is left unfinished after {@code timeout}, if that is set. */
    BulkAction runDryRun(@Nullable Duration timeout) {
      if (!getDefinition().hasSelection()) {
        return toDryRunResult(countMatches(), null, 0);
      }
      Selection selection = createSelection();
      long startNanos = System.nanoTime();
      do {
        selection.selectNextItems();
      } while (!selection.isFinished()
          && (timeout == null || System.nanoTime() - startNanos < timeout.toNanos()));
      MatchCounts counts = requireWithinPreview(selection.getCounts());
      return selection.isFinished()
          ? toDryRunResult(counts, null, 0)
          : toDryRunResult(counts, selection.getCursor(), selection.getPercent());
    }

    private BulkAction toDryRunResult(MatchCounts counts, @Nullable Long cursor, int percent) {
      BulkActionState.Definition definition = getDefinition().redactPersonalValues();
      return new BulkAction(
          null,
          definition.kind(),
          definition.filterValues(),
          definition.to(),
          definition.reason(),
          definition.rate(),
          definition.ignoresOrder(),
          definition.reruns(),
          counts.matchedCount(),
          counts.staleCount(),
          counts.alreadyAppliedCount(),
          0,
          0,
          Map.of(),
          new PreviewToken(definition.matchedAt(), definition.lastSeq(), counts, cursor).toString(),
          null,
          cursor == null ? null : BulkAction.Phase.SELECTING,
          percent,
          null,
          null,
          definition.matchedAt(),
          null,
          null);
    }
  }

  /**
   * Validates {@code request}. Blocks.
   *
   * @throws OperationException if the request is invalid
   */
  Plan createPlan(BulkActionRequest request, Instant now) {
    SearchFilter filter = BulkActionValidator.validateAndParseFilter(request, now);
    if (request.kind() == BulkAction.Kind.ERASE) {
      new FilterTypoCheck(store.getContext(), routing.sources()::containsKey)
          .validateFilter(filter);
    }
    PreviewToken preview = request.preview() == null ? null : PreviewToken.parse(request.preview());
    Backfill backfill =
        request.to() == null ? null : new Backfill(store, router, routing, request.to().strip());
    var definition =
        new BulkActionState.Definition(
            request.kind(),
            request.filter(),
            backfill == null ? null : backfill.getDestinationName(),
            request.reason().strip(),
            request.rate(),
            request.ignoreOrder(),
            request.rerun(),
            backfill != null
                || (request.kind() == BulkAction.Kind.REPLAY && isRoutingRequired(filter)),
            preview == null ? now : preview.matchedAt(),
            preview == null ? store.getBulkActionRepository().readLastSeq() : preview.lastSeq());
    if (preview != null
        && preview.cursor() != null
        && !(request.dryRun() && definition.hasSelection())) {
      throw OperationException.invalid(
          "preview is that of an unfinished dry run. Repeat that dry run with this preview until its phase is null.");
    }
    var prechecker = new ReplayPrechecker(store, router);
    return new Plan(
        new MatchCounter(store, definition, prechecker, routing, stoppedQueues, backfill), preview);
  }

  /**
   * Returns whether {@code filter} selects events with no delivery to reopen (unrouted events or a
   * conflict), which a replay must route instead.
   */
  private boolean isRoutingRequired(SearchFilter filter) {
    EventId eventId = filter.eventId();
    return Boolean.TRUE.equals(filter.unrouted())
        || (eventId != null
            && filter.state() == null
            && store
                .getSearchRepository()
                .searchDeliveries(
                    SearchFilter.ofEvent(eventId), stoppedQueues, PageRequest.first(1))
                .data()
                .isEmpty());
  }
}
