package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.DedupeKeyStore;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.TenantMessage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds and lists a tenant's messages. */
public final class MessageSearch {
  static final String COLUMNS =
      "e.seq, e.salt, e.type, e.provider_event_id, m.channels, m.tags, e.received_at, m.deliver_at, m.is_test, e.size";

  /** A page with payloads ends early once they reach this total size. */
  private static final long MAX_PAGE_BYTES = 4 << 20;

  private final StoreContext store;

  MessageSearch(StoreContext store) {
    this.store = store;
  }

  public Optional<TenantMessage> find(String tenantId, EventId id) {
    return store.reader().read(sql -> find(sql, tenantId, id));
  }

  /** Returns the event that holds the dedupe key {@code keyHash}. */
  public Optional<EventId> findEventByDedupeKey(UUID keyHash) {
    return store
        .reader()
        .read(sql -> sql.getDedupeKeyStore().findHolder(sql, keyHash))
        .map(DedupeKeyStore.Holder::eventId);
  }

  public Page<TenantMessage> list(
      String tenantId,
      MessageVisibility visibility,
      MessageFilter filter,
      PageRequest pageRequest) {
    return list(visibility.addCondition(createTenantQuery(tenantId)), filter, pageRequest);
  }

  Page<TenantMessage> list(QueryBuilder query, MessageFilter filter, PageRequest pageRequest) {
    return store
        .reader()
        .read(sql ->
            queryPage(
                sql,
                query,
                filter,
                pageRequest,
                MessageSearch::readMessage,
                message -> message,
                (_, messageWithPayload) -> messageWithPayload));
  }

  static QueryBuilder createTenantQuery(String tenantId) {
    return new QueryBuilder("SELECT " + COLUMNS + MessageQueries.FROM_TENANT_EVENTS)
        .where("e.tenant = ?", tenantId);
  }

  static Optional<TenantMessage> find(SqlConnection sql, String tenantId, EventId id)
      throws SQLException {
    return sql.queryFirst(
        "SELECT "
            + COLUMNS
            + ", p.body"
            + MessageQueries.FROM_EVENTS
            + "JOIN belay.payloads p ON p.seq = e.seq WHERE e.seq = ? AND e.salt = ? AND e.tenant = ?",
        row -> readMessage(row).withPayload(row.readBytes()),
        id.seq(),
        id.salt(),
        tenantId);
  }

  /**
   * Reads a page of items that each contain a message, and adds the payloads if {@code filter} asks
   * for them.
   */
  static <T> Page<T> queryPage(
      SqlConnection sql,
      QueryBuilder query,
      MessageFilter filter,
      PageRequest pageRequest,
      RowCursor.RowMapper<T> rowMapper,
      Function<T, TenantMessage> messageExtractor,
      BiFunction<T, TenantMessage, T> messageReplacer)
      throws SQLException {
    List<T> items =
        MessageQueries.addFilter(query, filter, "e.received_at")
            .selectPage(
                "e.seq",
                pageRequest.parseCursor(MessageIds::parse).map(EventId::seq).orElse(null),
                pageRequest)
            .queryList(sql, rowMapper);
    if (!filter.withContent()) {
      return Page.createWithExclusiveCursor(
          items, pageRequest.limit(), messageExtractor.andThen(TenantMessage::id));
    }
    return loadPayloads(sql, items, pageRequest.limit(), messageExtractor, messageReplacer);
  }

  /** Returns a page of at most {@code limit} of {@code items}, with their payloads. */
  static <T> Page<T> loadPayloads(
      SqlConnection sql,
      List<T> items,
      int limit,
      Function<T, TenantMessage> messageExtractor,
      BiFunction<T, TenantMessage, T> messageReplacer)
      throws SQLException {
    var seqs = new ArrayList<Long>();
    for (long pageBytes = 0;
        seqs.size() < Math.min(items.size(), limit) && pageBytes < MAX_PAGE_BYTES; ) {
      TenantMessage message = messageExtractor.apply(items.get(seqs.size()));
      seqs.add(message.event().seq());
      pageBytes += message.sizeBytes();
    }
    Map<Long, byte[]> payloads =
        sql
            .queryList(
                "SELECT seq, body FROM belay.payloads WHERE seq {in}",
                row -> Map.entry(row.readLong(), row.readBytes()),
                seqs)
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    return Page.createWithExclusiveCursor(
            items, seqs.size(), messageExtractor.andThen(TenantMessage::id))
        .map(item -> {
          TenantMessage message = messageExtractor.apply(item);
          return messageReplacer.apply(
              item, message.withPayload(payloads.getOrDefault(message.event().seq(), new byte[0])));
        });
  }

  static TenantMessage readMessage(RowCursor row) throws SQLException {
    return new TenantMessage(
        new EventId(row.readLong(), row.readLong()),
        row.readString(),
        row.readStringOrNull(),
        ColumnCodec.decodeList(row.readStringOrNull()),
        ColumnCodec.decodeList(row.readStringOrNull()),
        row.readInstant(),
        row.readInstantOrNull(),
        row.readInt() == 1,
        row.readInt(),
        new byte[0]);
  }
}
