package dev.belay.internal.store.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.event.AttemptId;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lists the delivery attempts to a tenant's endpoints. */
public final class AttemptSearch {
  private static final String STATUS_EXPRESSION =
      "CASE WHEN a.status BETWEEN 200 AND 299 THEN 0 ELSE 2 END";

  /**
   * The columns of an attempt. The last is nonzero for a manual attempt, which is the first attempt
   * after a replay. The remaining format placeholder is the queue name's SQL expression.
   */
  private static final String COLUMNS =
      """
      a.delivery_id, e.salt, a.number, %s, a.status, a.error, CASE WHEN a.reply IS NULL AND a.status IS NOT NULL THEN 1 ELSE 0 END,
      a.reply, a.duration_ms, a.started_at, a.url,
      (SELECT count(*) FROM belay.notes n
       WHERE n.seq = e.seq AND n.destination = %%s AND n.note_kind = 'replayed' AND n.at <= a.started_at
         AND n.at > coalesce((SELECT b.started_at FROM belay.attempts b
                              WHERE b.delivery_id = a.delivery_id AND b.number = a.number - 1), 0))
      """
          .formatted(STATUS_EXPRESSION);

  /**
   * The outer joins force the join order. The last is effectively an inner join, so its condition
   * uses {@code a.number + 0} to stop the planner from converting it. {@code e.seq} is selected
   * because SQLite stops the scan at the end of the page only if the sort key is among the selected
   * columns.
   */
  private static final String SELECT_BY_ENDPOINT =
      "SELECT "
          + COLUMNS.formatted("coalesce(o.destination, c.destination)")
          + ", e.seq"
          + MessageQueries.FROM_TENANT_EVENTS
          + MessageQueries.JOIN_QUEUE_DELIVERY
          + "LEFT JOIN belay.attempts a ON a.delivery_id = coalesce(o.id, c.id) ";

  private static final String SELECT_BY_MESSAGE =
      "SELECT d.destination, p.url, p.updated_at, "
          + COLUMNS.formatted("d.destination")
          + MessageQueries.FROM_EVENTS
          + "CROSS JOIN "
          + MessageQueries.DELIVERIES_SUBQUERY
          + """
          JOIN belay.attempts a ON a.delivery_id = d.id
          LEFT JOIN belay.endpoints p ON p.tenant = e.tenant AND p.id = substr(d.destination, length(e.tenant) + 3)
          """;

  private final StoreContext store;

  AttemptSearch(StoreContext store) {
    this.store = store;
  }

  /** Sorts by message, and then by attempt number. */
  public Page<EndpointAttempt> listByEndpoint(
      Endpoint endpoint, MessageFilter filter, PageRequest pageRequest) {
    QueryBuilder query =
        applyFilter(
            MessageQueries.createEndpointQuery(SELECT_BY_ENDPOINT, endpoint)
                .where("a.number + 0 IS NOT NULL")
                .where("e.seq >= ?", MessageQueries.findFirstSeq(store, endpoint, Instant.EPOCH)),
            filter);
    String operator = pageRequest.ascending() ? ">" : "<";
    pageRequest
        .parseCursor(AttemptId::parse)
        .ifPresent(cursor ->
            query
                .where("e.seq %s= ?".formatted(operator), cursor.delivery().event().seq())
                .where(
                    "(e.seq, a.number) %s (?, ?)".formatted(operator),
                    cursor.delivery().event().seq(),
                    cursor.number()));
    return queryPage(
        query.orderByAndLimit(
            pageRequest.ascending() ? "e.seq, a.number" : "e.seq DESC, a.number DESC", pageRequest),
        pageRequest,
        row -> readAttempt(row, endpoint.id(), endpoint.settings().url(), endpoint.updatedAt()));
  }

  /**
   * Sorts by attempt number, and then by endpoint. The caller must have verified that the message
   * belongs to the tenant.
   */
  public Page<EndpointAttempt> listByMessage(
      EventId messageId,
      @Nullable String queueName,
      MessageFilter filter,
      PageRequest pageRequest) {
    QueryBuilder query =
        applyFilter(createMessageQuery(messageId), filter).where("d.destination = ?", queueName);
    Long cursorValue =
        pageRequest
            .parseCursor(AttemptId::parse)
            .map(cursor ->
                (long) cursor.number() * DeliveryId.MAX_PER_EVENT + cursor.delivery().ordinal())
            .orElse(null);
    return queryPage(
        query.selectPage("a.number * 4096 + (a.delivery_id & 4095)", cursorValue, pageRequest),
        pageRequest,
        AttemptSearch::readWithEndpoint);
  }

  public Optional<EndpointAttempt> findAttempt(AttemptId id) {
    QueryBuilder query =
        createMessageQuery(id.delivery().event())
            .where("a.delivery_id = ?", id.delivery().toDatabaseKey())
            .where("a.number = ?", id.number());
    return queryPage(query, PageRequest.first(1), AttemptSearch::readWithEndpoint).data().stream()
        .findFirst();
  }

  private static QueryBuilder createMessageQuery(EventId messageId) {
    return MessageQueries.createMessageDeliveriesQuery(SELECT_BY_MESSAGE, messageId)
        .where("e.seq = ?", messageId.seq());
  }

  private static QueryBuilder applyFilter(QueryBuilder query, MessageFilter filter) {
    return MessageQueries.addFilter(query, filter, "a.started_at")
        .where(
            STATUS_EXPRESSION + " = ?", filter.status() == null ? null : filter.status().getCode())
        .where("coalesce(a.status, 0) / 100 * 100 = ?", filter.statusClass());
  }

  private Page<EndpointAttempt> queryPage(
      QueryBuilder query, PageRequest pageRequest, RowCursor.RowMapper<EndpointAttempt> rowMapper) {
    return Page.createWithExclusiveCursor(
        store.reader().read(sql -> query.queryList(sql, rowMapper)),
        pageRequest.limit(),
        EndpointAttempt::id);
  }

  private static EndpointAttempt readWithEndpoint(RowCursor row) throws SQLException {
    return readAttempt(
        row,
        new QueueId(row.readString()).getEndpointId(),
        Objects.requireNonNullElse(row.readStringOrNull(), ""),
        row.readInstant());
  }

  /**
   * An attempt with no stored URL used {@code currentUrl} if it started after {@code updatedAt}.
   */
  private static EndpointAttempt readAttempt(
      RowCursor row, String endpointId, String currentUrl, Instant updatedAt) throws SQLException {
    var id =
        new AttemptId(DeliveryId.fromDatabaseKey(row.readLong(), row.readLong()), row.readInt());
    MessageStatus messageStatus = MessageStatus.ofCode(row.readInt()).orElseThrow();
    int statusCode = row.readInt();
    String error = Objects.requireNonNullElse(row.readStringOrNull(), "");
    String textWithoutBody = row.readInt() == 1 ? EndpointAttempt.ERASED_RESPONSE : error;
    byte[] responseBody = row.readBytesOrNull();
    long durationMillis = row.readLong();
    Instant startedAt = row.readInstant();
    String storedUrl = row.readStringOrNull();
    String url =
        Objects.requireNonNullElse(storedUrl, startedAt.isBefore(updatedAt) ? "" : currentUrl);
    return new EndpointAttempt(
        id.toString(),
        MessageIds.format(id.delivery().event()),
        endpointId,
        url,
        messageStatus,
        statusCode,
        responseBody == null ? textWithoutBody : new String(responseBody, UTF_8),
        storedUrl != null,
        durationMillis,
        row.readLong() > 0,
        startedAt);
  }
}
