package dev.belay.internal.store.tenant;

import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The SQL that the queries on a tenant's messages share, over {@code events e} and {@code
 * message_details m}.
 */
final class MessageQueries {
  private static final String JOIN_DETAILS =
      " e LEFT JOIN belay.message_details m ON m.seq = e.seq ";

  static final String FROM_EVENTS = " FROM belay.events" + JOIN_DETAILS;

  static final String FROM_TENANT_EVENTS = " FROM {events by tenant}" + JOIN_DETAILS;

  /**
   * Joins each message to its delivery in one queue, whose name is bound twice: open {@code o} or
   * closed {@code c}. The subqueries and the concatenation force the planner to use the primary
   * keys.
   */
  static final String JOIN_QUEUE_DELIVERY =
      """
      LEFT JOIN belay.open_deliveries o ON o.id = (
        SELECT min(x.id) FROM belay.open_deliveries x
        WHERE x.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095 AND x.destination || '' = ?)
      LEFT JOIN belay.closed_deliveries c ON c.id = (
        SELECT min(x.id) FROM belay.closed_deliveries x
        WHERE x.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095 AND x.destination || '' = ?)
      """;

  /**
   * Selects the open and closed deliveries in an ID range, as {@code d}. The range's bounds are
   * bound twice.
   */
  static final String DELIVERIES_SUBQUERY =
      """
      (SELECT id, destination, state, attempts, reason_code, due_at, order_key FROM belay.open_deliveries WHERE id BETWEEN ? AND ?
       UNION ALL
       SELECT id, destination, state, attempts, reason_code, NULL, NULL FROM belay.closed_deliveries WHERE id BETWEEN ? AND ?) AS d
      """;

  /** The code of a {@link MessageStatus}, from a delivery's state, reason code and attempts. */
  static final String STATUS_TEMPLATE =
      "CASE WHEN %1$s = 'delivered' THEN 0 WHEN %1$s = 'dead' OR %2$s = '"
          + ReasonCode.ENDPOINT_DISABLED.getExternalName()
          + "' THEN 2 WHEN %1$s IN ('discarded', 'skipped') THEN 4 WHEN %3$s = 0 THEN 1 ELSE 3 END";

  static final String QUEUE_STATUS_EXPRESSION =
      STATUS_TEMPLATE.formatted("coalesce(o.state, c.state)", "c.reason_code", "o.attempts");

  /**
   * The margin before an endpoint's creation in which its messages can be dated. A message is
   * timestamped before its commit, and that commit may route it to an endpoint that was created in
   * between.
   */
  private static final Duration MAX_COMMIT_DELAY = Duration.ofMinutes(10);

  private MessageQueries() {}

  /**
   * Starts a query that contains {@link #DELIVERIES_SUBQUERY}, and binds that subquery to the
   * deliveries of {@code messageId}.
   */
  static QueryBuilder createMessageDeliveriesQuery(String selectFrom, EventId messageId) {
    var range = new EventIndex.Range(messageId.seq(), messageId.seq());
    return new QueryBuilder(
        selectFrom,
        range.getFirstDeliveryId(),
        range.getLastDeliveryId(),
        range.getFirstDeliveryId(),
        range.getLastDeliveryId());
  }

  /**
   * Starts a query on the tenant's messages that contains {@link #JOIN_QUEUE_DELIVERY}, and binds
   * that join to the queue of {@code endpoint}.
   */
  static QueryBuilder createEndpointQuery(String selectFrom, Endpoint endpoint) {
    return new QueryBuilder(selectFrom, endpoint.getQueueName(), endpoint.getQueueName())
        .where("e.tenant = ?", endpoint.tenantId());
  }

  /**
   * Adds the conditions of {@code filter}, except for its statuses. The filter's time range applies
   * to {@code timeColumn}.
   */
  static QueryBuilder addFilter(QueryBuilder query, MessageFilter filter, String timeColumn) {
    query.where("e.type {in}", filter.eventTypes().isEmpty() ? null : filter.eventTypes());
    addListContainsCondition(query, "m.channels", Stream.ofNullable(filter.channel()).toList());
    addListContainsCondition(query, "m.tags", Stream.ofNullable(filter.tag()).toList());
    return query
        .where(timeColumn + " >= ?", filter.after())
        .where(timeColumn + " < ?", filter.before());
  }

  /**
   * Returns a lower bound for the sequence numbers of the messages to {@code endpoint} from {@code
   * since} on. Without it, listing a new endpoint's messages would scan its tenant's whole history.
   */
  static long findFirstSeq(StoreContext store, Endpoint endpoint, Instant since) {
    Instant cappedSince = Collections.min(List.of(since, store.clock().instant()));
    Instant oldestMessageAt =
        store
            .reader()
            .read(sql ->
                sql.queryFirst(
                    "SELECT oldest_message_at FROM belay.endpoints WHERE tenant = ? AND id = ? AND oldest_message_at IS NOT NULL",
                    RowCursor::readInstant,
                    endpoint.tenantId(),
                    endpoint.id()))
            .orElse(endpoint.createdAt());
    return findFirstSeq(
        store, Collections.max(List.of(cappedSince, oldestMessageAt.minus(MAX_COMMIT_DELAY))));
  }

  /**
   * Returns a lower bound for the sequence numbers of the messages from {@code earliestTime} on.
   */
  static long findFirstSeq(StoreContext store, Instant earliestTime) {
    SearchFilter filter = SearchFilter.builder().since(earliestTime).build();
    return store
        .reader()
        .read(sql -> store.database().getEventIndex().findCandidateRanges(sql, filter))
        .getFirst()
        .firstSeq();
  }

  /**
   * Requires the comma-separated {@code column} to contain one of {@code names}, unless there is
   * none. Avoids LIKE, which treats an underscore as a wildcard and ignores case on SQLite.
   */
  static QueryBuilder addListContainsCondition(
      QueryBuilder query, String column, List<String> names) {
    String condition = "replace(',' || %1$s || ',', ?, '') <> ',' || %1$s || ','".formatted(column);
    return names.isEmpty()
        ? query
        : query.where(
            "(" + String.join(" OR ", Collections.nCopies(names.size(), condition)) + ")",
            names.stream().map(name -> "," + name + ",").toArray());
  }
}
