package dev.belay.internal.alerting;

import dev.belay.internal.store.operations.SearchRepository;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the events that match a filter within a rule's window. Counting runs a search, which is
 * more expensive than the reads of other rules, so counts are cached across evaluations.
 */
final class RecentEventCounter {
  private static final long CACHE_TTL_MILLIS = 7_000;

  private record CachedCount(long count, long countedAtMillis) {}

  private final SearchRepository search;
  private final Map<SearchFilter, CachedCount> countsByFilter = new HashMap<>();

  RecentEventCounter(SearchRepository search) {
    this.search = search;
  }

  /**
   * Counts the events that match {@code filter} within the rule's window, stopping once {@link
   * RuleEvaluation#computeCountCap} is reached. May block.
   */
  long countEvents(RuleEvaluation evaluation, SearchFilter filter, RuleSettings ruleSettings) {
    // Use the absolute age, because the clock can move backwards.
    countsByFilter
        .values()
        .removeIf(cached ->
            Math.abs(evaluation.nowMillis - cached.countedAtMillis()) >= CACHE_TTL_MILLIS);
    SearchFilter windowFilter =
        filter.toBuilder().since(evaluation.getWindowStart(ruleSettings)).build();
    return countsByFilter
        .computeIfAbsent(
            windowFilter,
            _ ->
                new CachedCount(
                    countMatches(windowFilter, evaluation.computeCountCap()), evaluation.nowMillis))
        .count();
  }

  private long countMatches(SearchFilter filter, long maxCount) {
    long count = 0;
    String cursor = null;
    do {
      Page<?> page = search.searchEvents(filter, PageRequest.of(PageRequest.MAX_LIMIT, cursor));
      count += page.data().size();
      cursor = page.next();
    } while (cursor != null && count < maxCount);
    return count;
  }
}
