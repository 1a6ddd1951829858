package dev.belay.internal.redaction;

import static dev.belay.internal.access.Actor.HIDDEN;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import java.util.ArrayList;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Searches deliveries by their redacted cause. Matching the stored cause would tell the caller
 * whether a guess of its hidden part is right.
 */
record RedactedCauseSearch(Operations operations) {
  /** After this many full pages, the result is a short page whose cursor continues the search. */
  private static final int MAX_SCANNED_PAGES = 50;

  /** Returns unredacted deliveries. */
  Page<DeliverySummary> searchDeliveries(SearchFilter filter, PageRequest pageRequest) {
    String cause = DiagnosticRedactor.redactFailureOrNull(filter.cause());
    if (cause == null || !cause.contains(HIDDEN)) {
      return operations.searchDeliveries(filter, pageRequest);
    }
    SearchFilter candidateFilter =
        filter.toBuilder()
            .cause(null)
            .state(Objects.requireNonNullElse(filter.state(), DeliveryState.DEAD))
            .build();
    Predicate<DeliverySummary> hasCause =
        delivery ->
            cause.equals(DiagnosticRedactor.redactFailureOrNull(delivery.deadLetterReason()));
    var matches = new ArrayList<DeliverySummary>();
    String cursor = pageRequest.cursor();
    for (int pageCount = 0; pageCount < MAX_SCANNED_PAGES; pageCount++) {
      Page<DeliverySummary> page =
          readCandidates(candidateFilter, cursor, hasCause, pageRequest.limit() - matches.size());
      page.data().stream().filter(hasCause).forEach(matches::add);
      cursor = page.next();
      if (cursor == null || matches.size() == pageRequest.limit()) {
        break;
      }
    }
    return new Page<>(matches, cursor);
  }

  /** Reads as long a page as possible that has at most {@code maxMatchCount} matches. */
  private Page<DeliverySummary> readCandidates(
      SearchFilter filter,
      @Nullable String cursor,
      Predicate<DeliverySummary> hasCause,
      int maxMatchCount) {
    int limit = PageRequest.MAX_LIMIT;
    while (true) {
      Page<DeliverySummary> page =
          operations.searchDeliveries(filter, PageRequest.of(limit, cursor));
      OptionalInt excessIndex =
          IntStream.range(0, page.data().size())
              .filter(index -> hasCause.test(page.data().get(index)))
              .skip(maxMatchCount)
              .findFirst();
      if (excessIndex.isEmpty()) {
        return page;
      }
      limit = excessIndex.getAsInt();
    }
  }
}
