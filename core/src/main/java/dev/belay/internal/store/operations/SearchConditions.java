package dev.belay.internal.store.operations;

import dev.belay.internal.store.delivery.ExistingDeliveries;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.SqlDialect;
import dev.belay.internal.store.jdbc.TextPattern;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventIdPrefix;
import dev.belay.model.OperationException;
import dev.belay.model.QueueId;
import dev.belay.model.operations.SearchFilter;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Translates a {@link SearchFilter} to conditions on {@code events e}, a delivery table {@code d}
 * and {@code outcomes o}.
 */
final class SearchConditions {
  /** Groups all stale events under one cause, since each has a reason that names its version. */
  static final String CAUSE_EXPRESSION =
      "CASE WHEN d.reason_code = 'stale' THEN 'stale' ELSE coalesce(d.dead_reason, 'unknown') END";

  /** The kind is an SQL literal, because a partial index is not used for a bound parameter. */
  static final String SELECT_RECOVERED_SEQS =
      "SELECT n.seq FROM belay.notes n WHERE n.note_kind = 'recovered'";

  private SearchConditions() {}

  /** Returns the table or view to use as {@code e} with the conditions of {@code filter}. */
  static String getEventsTable(SearchFilter filter) {
    return filter.tenant() == null ? "belay.events" : SqlDialect.EVENTS_BY_TENANT;
  }

  /** Returns whether {@code filter} has a condition on the event, and not only on the delivery. */
  static boolean hasEventConditions(SearchFilter filter) {
    return !filter.toBuilder()
        .state(null)
        .destination(null)
        .outcome(null)
        .cause(null)
        .actionId(null)
        .build()
        .equals(SearchFilter.ANY);
  }

  /** SQL cannot test {@code contains}, and ignoring it would select too much. */
  static void rejectContains(SearchFilter filter) {
    if (filter.contains() != null) {
      throw OperationException.invalid("This operation does not support the filter contains.");
    }
  }

  /** Matches the events in {@code range} that match {@code filter}. */
  static QueryBuilder addEventRangeAndFilter(
      QueryBuilder query, EventIndex index, SearchFilter filter, EventIndex.Range range) {
    addSeqRange(query, filter, range.firstSeq(), range.lastSeq());
    return addEventFilter(query, index, filter, range);
  }

  /**
   * Matches the deliveries from {@code firstId} to {@code lastId} whose events match {@code
   * filter}.
   */
  static QueryBuilder addDeliveryRangeAndEventFilter(
      QueryBuilder query, EventIndex index, SearchFilter filter, long firstId, long lastId) {
    var range =
        new EventIndex.Range(firstId >> DeliveryId.ORDINAL_BITS, lastId >> DeliveryId.ORDINAL_BITS);
    addEventFilter(
        query.where("d.id >= ?", firstId).where("d.id <= ?", lastId), index, filter, range);
    if (filter.key() != null
        || filter.providerEventId() != null
        || filter.tenant() != null
        || Boolean.TRUE.equals(filter.recovered())) {
      // Repeats the join condition in reverse, so that the planner can start from the few matching
      // events.
      query.where("d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095");
      addSeqRange(query, filter, range.firstSeq(), range.lastSeq());
    }
    return query;
  }

  /** {@code stoppedQueues} names the queues whose pending deliveries count as held. */
  static QueryBuilder addDeliveryFilter(
      QueryBuilder query, SearchFilter filter, Set<String> stoppedQueues) {
    query.where(
        "d.id = ?", filter.deliveryId() == null ? null : filter.deliveryId().toDatabaseKey());
    addDestinationFilter(query, filter.destination())
        .where(CAUSE_EXPRESSION + " = ?", filter.cause())
        .where(ReplayedDeliveryRepository.IN_ACTION_CONDITION, filter.actionId())
        .where("o.outcome = ?", filter.outcome());
    // States are SQL literals, because a partial index is not used for a bound parameter.
    return switch (filter.state()) {
      case null -> query;
      case PENDING ->
          query.where("d.state = 'pending' AND NOT (d.destination {in})", stoppedQueues);
      case HELD ->
          stoppedQueues.isEmpty()
              ? query.where("d.state = 'held'")
              : query.where(
                  "(d.state = 'held' OR d.state = 'pending' AND d.destination {in})",
                  stoppedQueues);
      case DEAD -> query.where("d.state = 'dead'");
      case DELIVERED -> query.where("d.state = 'delivered'");
      case SKIPPED, DISCARDED ->
          query.where("d.state <> 'delivered' AND d.state = ?", filter.state());
    };
  }

  static QueryBuilder addDestinationFilter(QueryBuilder query, @Nullable String destination) {
    if (destination == null) {
      return query;
    }
    if (destination.equals(SearchFilter.TENANTS)) {
      return query.where(
          "d.destination >= ? AND d.destination < ?",
          QueueId.ENDPOINTS_START,
          QueueId.ENDPOINTS_END);
    }
    // A colon sorts directly after the digits of a partition number. The range comes first, because
    // it excludes most rows with one comparison.
    String partitionPrefix = destination + QueueId.PARTITION_SEPARATOR;
    return query
        .where("d.destination >= ? AND d.destination < ?", destination, partitionPrefix + ":")
        .where("(d.destination = ? OR d.destination > ?)", destination, partitionPrefix);
  }

  /**
   * Matches the events that have no delivery to {@code destination}, except tenants' messages. A
   * conflict matches only by its id. An event of an internal source, such as {@code (alerts)},
   * matches only by its id or its source.
   */
  static QueryBuilder addBackfillConditions(
      QueryBuilder query, SearchFilter filter, String destination) {
    query.where("e.tenant IS NULL");
    if (filter.findEventId().isEmpty()) {
      query.where("e.conflict_seq IS NULL");
      if (filter.source() == null) {
        query.where("e.source NOT LIKE '(%'");
      }
    }
    return query.where(ExistingDeliveries.NO_DELIVERY_CONDITION, destination, destination);
  }

  private static void addSeqRange(
      QueryBuilder query, SearchFilter filter, long firstSeq, long lastSeq) {
    int rangeBits = EventIndex.SEQ_RANGE_BITS;
    if ((filter.key() != null || filter.providerEventId() != null)
        && firstSeq >> rangeBits == lastSeq >> rangeBits) {
      // The bounds imply this, but PostgreSQL uses the indexes on key and provider_event_id only if
      // it is explicit.
      query.where("e.seq >> " + rangeBits + " = ?", firstSeq >> rangeBits);
    }
    query.where("e.seq >= ?", firstSeq).where("e.seq <= ?", lastSeq);
  }

  /** {@code range} only bounds a subquery. The caller restricts the events to it. */
  private static QueryBuilder addEventFilter(
      QueryBuilder query, EventIndex index, SearchFilter filter, EventIndex.Range range) {
    rejectContains(filter);
    addPatternConditions(query, index, filter);
    if (filter.unrouted() != null) {
      query.where(filter.unrouted() ? "e.unrouted = 1" : "e.unrouted = 0");
    }
    if (filter.conflict() != null) {
      query.where(
          filter.conflict()
              ? "e.seq IN (SELECT seq FROM belay.events WHERE conflict_seq > 0)"
              : "e.conflict_seq IS NULL");
    }
    if (Boolean.TRUE.equals(filter.recovered())) {
      query.where(
          "e.seq IN (" + SELECT_RECOVERED_SEQS + " AND n.seq BETWEEN ? AND ?)",
          range.firstSeq(),
          range.lastSeq());
    } else if (Boolean.FALSE.equals(filter.recovered())) {
      query.where("NOT EXISTS (" + SELECT_RECOVERED_SEQS + " AND n.seq = e.seq)");
    }
    return query
        .where("e.salt = ?", filter.eventId() == null ? null : filter.eventId().salt())
        .where(
            "e.salt = ?", filter.deliveryId() == null ? null : filter.deliveryId().event().salt())
        .where("{indexed e.source}", filter.source(), filter.source())
        .where(
            "e.tenant = coalesce((SELECT id FROM belay.tenants WHERE uid = ?), ?)",
            filter.tenant(),
            filter.tenant())
        .where("{indexed e.key}", filter.key(), filter.key())
        .where("{indexed e.provider_event_id}", filter.providerEventId(), filter.providerEventId())
        .where("e.received_at >= ?", filter.since())
        .where("e.received_at <= ?", filter.until());
  }

  private static void addPatternConditions(
      QueryBuilder query, EventIndex index, SearchFilter filter) {
    if (filter.type() != null) {
      TextPattern type = TextPattern.parseWildcards(filter.type());
      if (type.hasWildcard()) {
        // As in routing, the type of an event that has none is the empty string.
        index.addPatternCondition(
            query, type.getPrefix().isEmpty() ? "coalesce(e.type, '')" : "e.type", type);
      } else {
        query.where("{indexed e.type}", type.getPrefix(), type.getPrefix());
      }
    }
    if (filter.keyPrefix() != null) {
      index.addPatternCondition(query, "e.key", TextPattern.ofPrefix(filter.keyPrefix()));
    }
    if (filter.providerEventIdPrefix() != null) {
      index.addPatternCondition(
          query, "e.provider_event_id", TextPattern.ofPrefix(filter.providerEventIdPrefix()));
    }
    EventIdPrefix idPrefix = filter.eventIdPrefix();
    if (idPrefix != null) {
      // The addition keeps SQLite from choosing these bounds over the narrower ones of the query.
      query
          .where("e.salt BETWEEN ? AND ?", idPrefix.getMinSalt(), idPrefix.getMaxSalt())
          .where("e.seq + 0 BETWEEN ? AND ?", idPrefix.getMinSeq(), idPrefix.getMaxSeq());
    }
  }
}
