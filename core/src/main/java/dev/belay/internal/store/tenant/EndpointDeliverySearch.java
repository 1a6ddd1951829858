package dev.belay.internal.store.tenant;

import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointStats;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.TenantMessage;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Lists and counts the deliveries of a tenant's messages to its endpoints. */
public final class EndpointDeliverySearch {
  /**
   * The last columns of an {@link EndpointDelivery}. The format argument is the alias of an open
   * delivery.
   */
  private static final String HOLD_COLUMNS =
      """
      %1$s.due_at, CASE WHEN %1$s.state = 'dead' AND %1$s.order_key IS NOT NULL THEN 1 ELSE 0 END, holder.seq, holder.salt
      """;

  /** Joins the message whose dead letter is first in the key queue of the aliased delivery. */
  private static final String JOIN_KEY_HOLDER =
      """
      LEFT JOIN belay.events holder ON %1$s.state <> 'dead' AND holder.seq = (
        SELECT CASE WHEN h.state = 'dead' THEN h.id >> 12 END FROM belay.open_deliveries h
        WHERE %2$s = %1$s.destination AND h.order_key BETWEEN %1$s.order_key AND %1$s.order_key
        ORDER BY h.order_key, h.id LIMIT 1)
      """;

  private final StoreContext store;

  EndpointDeliverySearch(StoreContext store) {
    this.store = store;
  }

  public Page<EndpointDelivery> listByEndpoint(
      Endpoint endpoint, MessageFilter filter, PageRequest pageRequest) {
    String selectFrom =
        "SELECT %s, %s, %s"
                .formatted(
                    MessageSearch.COLUMNS,
                    MessageQueries.QUEUE_STATUS_EXPRESSION,
                    HOLD_COLUMNS.formatted("o"))
            + MessageQueries.FROM_TENANT_EVENTS
            + MessageQueries.JOIN_QUEUE_DELIVERY
            + formatKeyHolderJoin("o");
    QueryBuilder query =
        createDeliveriesQuery(selectFrom, endpoint, Instant.EPOCH)
            .where(
                MessageQueries.QUEUE_STATUS_EXPRESSION + " = ?",
                filter.status() == null ? null : filter.status().getCode());
    return store
        .reader()
        .read(sql ->
            MessageSearch.queryPage(
                sql,
                query,
                filter,
                pageRequest,
                row -> readDelivery(row, MessageSearch.readMessage(row), endpoint.id()),
                EndpointDelivery::message,
                EndpointDelivery::withMessage));
  }

  /** Returns the deliveries of {@code message}, sorted by endpoint ID. */
  public List<EndpointDelivery> listByMessage(TenantMessage message) {
    String selectFrom =
        "SELECT d.destination, %s, %s FROM %s %s"
            .formatted(
                MessageQueries.STATUS_TEMPLATE.formatted("d.state", "d.reason_code", "d.attempts"),
                HOLD_COLUMNS.formatted("d"),
                MessageQueries.DELIVERIES_SUBQUERY,
                formatKeyHolderJoin("d"));
    QueryBuilder query =
        MessageQueries.createMessageDeliveriesQuery(selectFrom, message.event())
            .where("d.destination LIKE ?", QueueId.ENDPOINTS_START + "%")
            .append("ORDER BY d.destination");
    return store
        .reader()
        .read(sql ->
            query.queryList(
                sql,
                row -> readDelivery(row, message, new QueueId(row.readString()).getEndpointId())));
  }

  public EndpointStats readEndpointStats(Endpoint endpoint, Instant since, Instant until) {
    String selectFrom =
        "SELECT "
            + MessageQueries.QUEUE_STATUS_EXPRESSION
            + ", count(*) FROM {events by tenant} e "
            + MessageQueries.JOIN_QUEUE_DELIVERY;
    QueryBuilder query =
        createDeliveriesQuery(selectFrom, endpoint, since)
            .where("e.received_at BETWEEN ? AND ?", since, until)
            .append("GROUP BY 1");
    Map<MessageStatus, Long> counts =
        store
            .reader()
            .read(sql -> query.queryList(sql, row -> Map.entry(readStatus(row), row.readLong())))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    return new EndpointStats(
        counts.getOrDefault(MessageStatus.SUCCESS, 0L),
        counts.getOrDefault(MessageStatus.PENDING, 0L),
        counts.getOrDefault(MessageStatus.SENDING, 0L),
        counts.getOrDefault(MessageStatus.FAIL, 0L),
        counts.getOrDefault(MessageStatus.CANCELED, 0L));
  }

  /**
   * Selects the messages that have a delivery to {@code endpoint}, skipping most of those before
   * {@code since}.
   */
  private QueryBuilder createDeliveriesQuery(String selectFrom, Endpoint endpoint, Instant since) {
    return MessageQueries.createEndpointQuery(selectFrom, endpoint)
        .where("e.seq >= ?", MessageQueries.findFirstSeq(store, endpoint, since))
        .where("coalesce(o.id, c.id) IS NOT NULL");
  }

  private static String formatKeyHolderJoin(String deliveryAlias) {
    return JOIN_KEY_HOLDER.formatted(deliveryAlias, KeyQueueBatch.formatDestinationExpression("h"));
  }

  private static EndpointDelivery readDelivery(
      RowCursor row, TenantMessage message, String endpointId) throws SQLException {
    MessageStatus status = readStatus(row);
    Instant nextAttemptAt = row.readInstantOrNull();
    boolean holdsKey = row.readInt() == 1;
    Long holderSeq = row.readLongOrNull();
    String heldBy =
        holderSeq == null ? null : MessageIds.format(new EventId(holderSeq, row.readLong()));
    return new EndpointDelivery(
        message, endpointId, status, heldBy == null ? nextAttemptAt : null, heldBy, holdsKey);
  }

  private static MessageStatus readStatus(RowCursor row) throws SQLException {
    return MessageStatus.ofCode(row.readInt()).orElseThrow();
  }

  /** Counts the endpoints at which one of the messages {@code seqs} awaits its first result. */
  public long countWaitingEndpoints(List<Long> seqs) {
    return store
        .reader()
        .read(sql ->
            sql.queryLong(
                """
                SELECT count(DISTINCT d.destination)
                FROM belay.events e CROSS JOIN belay.open_deliveries d
                WHERE e.seq {in} AND d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095
                  AND d.attempts = 0 AND d.state || '' = 'pending'
                """,
                seqs));
  }
}
