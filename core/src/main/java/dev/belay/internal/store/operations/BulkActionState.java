package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.SearchFilter;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A stored replay, discard or erasure, with its progress.
 *
 * @param cursor the ID of the last event or delivery that it has processed
 * @param nextStepAt the earliest time of its next step, which enforces its rate on every node
 * @param phaseAt when its selection last stored its progress
 */
public record BulkActionState(
    long id,
    Definition definition,
    long cursor,
    long nextStepAt,
    BulkAction.@Nullable Phase phase,
    long phaseAt,
    boolean cancelled,
    boolean finished) {

  /**
   * The parameters of an action. It processes only what matched at {@code matchedAt}, so a discard
   * never includes a dead letter that its operator could not have seen.
   *
   * @param to the destination of a backfill, or null for any other action
   * @param routesEvents whether it selects events and creates deliveries for them, instead of
   *     changing deliveries
   * @param lastSeq the newest event at {@code matchedAt}
   */
  public record Definition(
      BulkAction.Kind kind,
      Map<String, String> filterValues,
      @Nullable String to,
      String reason,
      @Nullable Rate rate,
      boolean ignoresOrder,
      boolean reruns,
      boolean routesEvents,
      Instant matchedAt,
      long lastSeq) {
    /** The filters whose values neither an erasure nor the audit log stores. */
    public static final Set<String> PERSONAL_FILTER_NAMES =
        Set.of(
            SearchFilter.CONTAINS,
            "key",
            "key_prefix",
            "provider_event_id",
            "provider_event_id_prefix");

    /** Returns whether its matches are stored before its first step, because its filter is not. */
    public boolean hasSelection() {
      return kind == BulkAction.Kind.ERASE || filterValues.containsKey(SearchFilter.CONTAINS);
    }

    /** Returns whether its cursor and its matches are events instead of deliveries. */
    public boolean selectsEvents() {
      return routesEvents || kind == BulkAction.Kind.ERASE;
    }

    /**
     * Returns a copy without the values that must not be stored, in the filter or as a whole word
     * in the reason.
     */
    public Definition redactPersonalValues() {
      var values = new LinkedHashMap<>(filterValues);
      String redactedReason = reason;
      for (var entry : values.entrySet()) {
        if (kind == BulkAction.Kind.ERASE
            ? PERSONAL_FILTER_NAMES.contains(entry.getKey())
            : entry.getKey().equals(SearchFilter.CONTAINS)) {
          redactedReason = redactWord(redactedReason, entry.getValue().strip());
          entry.setValue(BulkAction.REDACTED_VALUE);
        }
      }
      return new Definition(
          kind,
          values,
          to,
          redactedReason,
          rate,
          ignoresOrder,
          reruns,
          routesEvents,
          matchedAt,
          lastSeq);
    }

    /** A value that is too long to occur by chance is also redacted within a word. */
    private static String redactWord(String text, String word) {
      String pattern =
          word.length() >= 6
              ? Pattern.quote(word)
              : "(?<![\\p{L}\\p{N}])" + Pattern.quote(word) + "(?![\\p{L}\\p{N}])";
      return word.isEmpty() ? text : text.replaceAll("(?iu)" + pattern, BulkAction.REDACTED_VALUE);
    }

    /**
     * Returns the parsed filter. For an action on deliveries, the filter's state defaults to {@code
     * DEAD}.
     */
    public SearchFilter parseFilter() {
      SearchFilter filter = SearchFilter.parse(filterValues, matchedAt);
      return selectsEvents() || filter.state() != null
          ? filter
          : filter.toBuilder().state(DeliveryState.DEAD).build();
    }

    /** Returns the query for the matches after the ID {@code cursor}, oldest first. */
    public SearchQuery createQueryAfterCursor(long cursor, Set<String> stoppedQueues, Instant now) {
      long lastId =
          selectsEvents() ? lastSeq : new EventIndex.Range(0, lastSeq).getLastDeliveryId();
      return new SearchQuery(
          parseFilter(),
          stoppedQueues,
          cursor + 1,
          lastId,
          false,
          new SearchQuery.Period(matchedAt, now));
    }
  }
}
