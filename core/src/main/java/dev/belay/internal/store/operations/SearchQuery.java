package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.SearchFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Selects the events or deliveries that match a filter, from {@code firstId} to {@code lastId}
 * inclusive.
 *
 * @param stoppedQueues the queues whose pending deliveries count as held
 * @param excludedPeriod a delivery that entered its current state during this period is not
 *     selected. It is set only for a bulk action, which does not select erased events either.
 */
public record SearchQuery(
    SearchFilter filter,
    Set<String> stoppedQueues,
    long firstId,
    long lastId,
    boolean newestFirst,
    @Nullable Period excludedPeriod) {
  record Period(Instant start, Instant end) {}

  /** Allows for commits in progress, and for differences between the clocks of nodes. */
  private static final Duration CLOCK_MARGIN = Duration.ofMinutes(1);

  public static SearchQuery createNewestFirst(
      SearchFilter filter, Set<String> stoppedQueues, long lastId) {
    return new SearchQuery(filter, stoppedQueues, 0, lastId, true, null);
  }

  /** Returns the part of this query that follows {@code id} in its order. */
  public SearchQuery startAfter(long id) {
    return newestFirst ? restrictIds(firstId, id - 1) : restrictIds(id + 1, lastId);
  }

  /** Returns the part of this query from {@code minId} to {@code maxId} inclusive. */
  SearchQuery restrictIds(long minId, long maxId) {
    return new SearchQuery(
        filter,
        stoppedQueues,
        Math.max(firstId, minId),
        Math.min(lastId, maxId),
        newestFirst,
        excludedPeriod);
  }

  /** Returns the query for the candidates whose bodies a {@link BodyScanner} tests. */
  SearchQuery withoutContains() {
    SearchFilter candidateFilter = filter.toBuilder().contains(null).build();
    return new SearchQuery(
        candidateFilter, stoppedQueues, firstId, lastId, newestFirst, excludedPeriod);
  }

  /** Returns whether the filter needs the events table or the outcomes table. */
  boolean requiresJoin() {
    return SearchConditions.hasEventConditions(filter) || filter.outcome() != null;
  }

  /** Returns the prefixes of the delivery tables that can have a match. */
  List<String> getTablePrefixes() {
    DeliveryState state = filter.state();
    return state == null ? List.of("open", "closed") : List.of(state.isOpen() ? "open" : "closed");
  }

  String formatOrderBy(String column, int limit) {
    return "ORDER BY %s %s LIMIT %d".formatted(column, newestFirst ? "DESC" : "ASC", limit);
  }

  /** Returns the lowest delivery ID in {@code range} that this query may select. */
  long getFirstDeliveryId(EventIndex.Range range) {
    return Math.max(firstId, range.getFirstDeliveryId());
  }

  long getLastDeliveryId(EventIndex.Range range) {
    return Math.min(lastId, range.getLastDeliveryId());
  }

  /** Adds all conditions of this query, for the deliveries in {@code range}. */
  QueryBuilder addConditions(QueryBuilder builder, EventIndex index, EventIndex.Range range) {
    SearchConditions.addDeliveryRangeAndEventFilter(
        builder, index, filter, getFirstDeliveryId(range), getLastDeliveryId(range));
    return addDeliveryConditions(builder);
  }

  /**
   * Excludes the event {@code seqExpression} if it is erased, and this is a bulk action's query.
   */
  void addNotErasedCondition(QueryBuilder builder, String seqExpression) {
    if (excludedPeriod != null) {
      builder.where(
          "(SELECT x.erased_at FROM belay.events x WHERE x.seq = " + seqExpression + ") IS NULL");
    }
  }

  /** Adds the conditions on the delivery, but not those on its event. */
  QueryBuilder addDeliveryConditions(QueryBuilder builder) {
    SearchConditions.addDeliveryFilter(builder, filter, stoppedQueues);
    if (excludedPeriod == null) {
      return builder;
    }
    if (filter.state() != null && !filter.state().isOpen()) {
      addNotErasedCondition(builder, "d.id >> 12");
    }
    // Each attempt updates a pending or held delivery, so queued_at is compared for those states.
    boolean isWaiting =
        filter.state() == DeliveryState.PENDING || filter.state() == DeliveryState.HELD;
    // A time after the period was written before the clock stepped back, so it is not a recent
    // change.
    return builder.where(
        "(d.%1$s <= ? OR d.%1$s > ?)".formatted(isWaiting ? "queued_at" : "updated_at"),
        excludedPeriod.start(),
        excludedPeriod.end().plus(CLOCK_MARGIN));
  }
}
