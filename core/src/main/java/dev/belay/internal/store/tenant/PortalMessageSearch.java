package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointStats;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.TenantMessage;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queries of a tenant's portal. */
public final class PortalMessageSearch {
  /** The format argument is a further condition on the delivery {@code x}. */
  private static final String HAS_DELIVERY_TEMPLATE =
      """
      (EXISTS (SELECT 1 FROM belay.open_deliveries x WHERE x.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095 %1$s)
       OR EXISTS (SELECT 1 FROM belay.closed_deliveries x WHERE x.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095 %1$s))
      """;

  /** The format argument is a table of deliveries. */
  private static final String SELECT_FAILURE_REASONS =
      """
      SELECT d.destination, coalesce(d.dead_reason,
        (SELECT coalesce(a.error, 'the receiver returned HTTP ' || a.status) FROM belay.attempts a
         WHERE a.delivery_id = d.id ORDER BY a.number DESC LIMIT 1), '')
      FROM belay.%s d WHERE d.id BETWEEN ? AND ? AND d.state <> 'delivered'
      """;

  private final StoreContext store;

  PortalMessageSearch(StoreContext store) {
    this.store = store;
  }

  /**
   * Lists the messages that have a delivery to {@code endpoint} with {@code status}, where null
   * matches any. Examines at most {@code scanLimit} messages, so a page that has a next page may be
   * short or empty.
   */
  public Page<TenantMessage> listByDelivery(
      String tenantId,
      MessageVisibility visibility,
      @Nullable Endpoint endpoint,
      @Nullable MessageStatus status,
      PageRequest pageRequest,
      int scanLimit) {
    long firstSeq =
        endpoint == null ? 0 : MessageQueries.findFirstSeq(store, endpoint, Instant.EPOCH);
    Optional<EventId> scanEnd =
        findMessageAtOffset(
                tenantId, pageRequest.parseCursor(MessageIds::parse).orElse(null), scanLimit - 1)
            .filter(id -> id.seq() > firstSeq);
    // The concatenation keeps the planner on the primary key.
    String condition =
        (endpoint == null ? "" : " AND x.destination || '' = ?")
            + (status == null
                ? ""
                : " AND %s = %d"
                    .formatted(
                        MessageQueries.STATUS_TEMPLATE.formatted(
                            "x.state", "x.reason_code", "x.attempts"),
                        status.getCode()));
    QueryBuilder query =
        visibility
            .addCondition(MessageSearch.createTenantQuery(tenantId))
            .where("e.seq >= ?", scanEnd.map(EventId::seq).orElse(firstSeq))
            .where(
                HAS_DELIVERY_TEMPLATE.formatted(condition),
                endpoint == null
                    ? new Object[0]
                    : Collections.nCopies(2, endpoint.getQueueName()).toArray());
    Page<TenantMessage> page = new MessageSearch(store).list(query, MessageFilter.ANY, pageRequest);
    return page.next() != null
        ? page
        : new Page<>(page.data(), scanEnd.map(MessageIds::format).orElse(null));
  }

  /**
   * Returns the dead-letter reason, or else the last error, of each delivery of a message that is
   * not delivered, by endpoint ID. It is empty for a delivery that has neither.
   */
  public Map<String, String> readFailureReasons(EventId id) {
    var range = new EventIndex.Range(id.seq(), id.seq());
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                SELECT_FAILURE_REASONS.formatted("open_deliveries")
                    + "UNION ALL "
                    + SELECT_FAILURE_REASONS.formatted("closed_deliveries"),
                row -> Map.entry(new QueueId(row.readString()), row.readString()),
                range.getFirstDeliveryId(),
                range.getLastDeliveryId(),
                range.getFirstDeliveryId(),
                range.getLastDeliveryId()))
        .stream()
        .filter(entry -> entry.getKey().isEndpoint())
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().getEndpointId(), Map.Entry::getValue, (first, _) -> first));
  }

  /** Counts the deliveries to {@code endpoint} of its tenant's latest {@code messageCount}. */
  public EndpointStats readRecentStats(Endpoint endpoint, int messageCount) {
    QueryBuilder query =
        MessageQueries.createEndpointQuery(
                "SELECT %s, count(*) FROM {events by tenant} e %s"
                    .formatted(
                        MessageQueries.QUEUE_STATUS_EXPRESSION, MessageQueries.JOIN_QUEUE_DELIVERY),
                endpoint)
            .where(
                "e.seq >= ?",
                findMessageAtOffset(endpoint.tenantId(), null, messageCount - 1)
                    .map(EventId::seq)
                    .orElse(null))
            .where("coalesce(o.id, c.id) IS NOT NULL")
            .append("GROUP BY 1");
    Map<Integer, Long> counts =
        store
            .reader()
            .read(sql -> query.queryList(sql, row -> Map.entry(row.readInt(), row.readLong())))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    return new EndpointStats(
        counts.getOrDefault(MessageStatus.SUCCESS.getCode(), 0L),
        counts.getOrDefault(MessageStatus.PENDING.getCode(), 0L),
        counts.getOrDefault(MessageStatus.SENDING.getCode(), 0L),
        counts.getOrDefault(MessageStatus.FAIL.getCode(), 0L),
        counts.getOrDefault(MessageStatus.CANCELED.getCode(), 0L));
  }

  /**
   * Lists the event types that are not archived, by name. They have no schemas, and only the start
   * of their descriptions.
   */
  public List<EventType> listActiveTypes() {
    QueryBuilder query =
        new QueryBuilder(
                """
                SELECT name, substr(description, 1, 200), deprecated, group_name, feature_flags, created_at, updated_at
                FROM belay.event_types
                """)
            .where("archived = 0")
            .append("ORDER BY name");
    return store
        .reader()
        .read(sql ->
            query.queryList(
                sql,
                row ->
                    new EventType(
                        row.readString(),
                        new EventTypeSettings(
                            row.readString(),
                            null,
                            false,
                            row.readInt() == 1,
                            row.readStringOrNull(),
                            ColumnCodec.decodeList(row.readString())),
                        row.readInstant(),
                        row.readInstant())));
  }

  /** Returns the tenant's message that is {@code offset} after the newest before {@code cursor}. */
  private Optional<EventId> findMessageAtOffset(
      String tenantId, @Nullable EventId cursor, int offset) {
    QueryBuilder query =
        new QueryBuilder("SELECT e.seq, e.salt FROM {events by tenant} e")
            .where("e.tenant = ?", tenantId)
            .where("e.seq < ?", cursor == null ? null : cursor.seq())
            .append("ORDER BY e.seq DESC LIMIT 1 OFFSET ?", offset);
    return store
        .reader()
        .read(sql -> query.queryList(sql, row -> new EventId(row.readLong(), row.readLong())))
        .stream()
        .findFirst();
  }
}
