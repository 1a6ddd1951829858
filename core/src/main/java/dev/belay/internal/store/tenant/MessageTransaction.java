package dev.belay.internal.store.tenant;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.delivery.DeliveryEditor;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.ingest.EventInsertBatch;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.DedupeKeyStore;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.sending.TenantMessage;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The data operations of one transaction that publishes messages. Not thread-safe. */
public final class MessageTransaction {
  private static final BulkStatement INSERT_DETAILS =
      BulkStatement.insert(
          "belay.message_details",
          "seq bigint, channels text, tags text, erase_at bigint, is_test int, deliver_at bigint, route_at bigint",
          "");

  private static final String COUNT_WAITING =
      """
      SELECT count(*) FROM (
        SELECT 1 FROM belay.open_deliveries WHERE destination >= ? AND destination < ? AND due_at IS NOT NULL
        UNION ALL
        SELECT 1 FROM belay.open_deliveries d
        WHERE %1$s >= ? AND %1$s < ? AND order_key IS NOT NULL AND due_at IS NULL AND state = 'held'
        LIMIT ?) AS waiting
      """
          .formatted(KeyQueueBatch.DESTINATION_EXPRESSION);

  private final SqlConnection sql;
  private final StoreContext store;
  private final long nowMillis;
  private final List<DeliveryJob> newJobs = new ArrayList<>();

  /**
   * A message's event, and the fields that only a tenant's message has.
   *
   * @param routeAt null unless the message gets its deliveries later
   */
  public record MessageRow(
      IncomingEvent incomingEvent,
      List<String> channels,
      List<String> tags,
      @Nullable Instant eraseAt,
      boolean isTest,
      @Nullable Instant deliverAt,
      @Nullable Instant routeAt) {
    private boolean hasDetails() {
      return isTest
          || deliverAt != null
          || !channels.isEmpty()
          || !tags.isEmpty()
          || eraseAt != null;
    }
  }

  MessageTransaction(SqlConnection sql, StoreContext store) {
    this.sql = sql;
    this.store = store;
    this.nowMillis = store.clock().millis();
  }

  public long getNowMillis() {
    return nowMillis;
  }

  /** Returns the current revisions of those of {@code tenantIds} that exist. */
  public List<Long> readTenantRevisions(List<String> tenantIds) throws SQLException {
    return sql.queryList(
        "SELECT revision FROM belay.tenants WHERE id {in}", RowCursor::readLong, tenantIds);
  }

  /**
   * Returns subscriptions by tenant ID or uid, for those of {@code references} that match a tenant.
   */
  public Map<String, TenantSubscriptions> readSubscriptions(List<String> references)
      throws SQLException {
    return TenantSubscriptions.readByReference(sql, references);
  }

  /** Counts a tenant's waiting deliveries, up to {@code limit}. */
  public long countWaitingDeliveries(String tenantId, int limit) throws SQLException {
    return countWaitingDeliveries(sql, tenantId, limit);
  }

  /** Counts on a read connection, so that this transaction does not wait. */
  public CompletableFuture<Long> countWaitingDeliveriesAsync(String tenantId, int limit) {
    return store
        .reader()
        .readAsync(readConnection -> countWaitingDeliveries(readConnection, tenantId, limit));
  }

  /** Returns the event that holds {@code key}, unless the key has expired. */
  public Optional<EventId> findDedupeKeyHolder(DedupeKey key) throws SQLException {
    return sql.getDedupeKeyStore()
        .findHolder(sql, key.hash())
        .filter(holder -> holder.expiresAt() > nowMillis)
        .map(DedupeKeyStore.Holder::eventId);
  }

  /** Expires {@code key} if the event {@code holderId} holds it. */
  public void expireDedupeKey(DedupeKey key, EventId holderId) throws SQLException {
    if (findDedupeKeyHolder(key).filter(holderId::equals).isPresent()) {
      var expiredHolder =
          new DedupeKeyStore.Holder(key.hash(), holderId, key.contentFingerprint(), 0);
      sql.getDedupeKeyStore().write(sql, List.of(expiredHolder), List.of());
    }
  }

  /**
   * Inserts those of {@code messages} whose dedupe keys are free, and returns a result for each.
   */
  public List<AdmissionResult> insertMessages(List<MessageRow> messages) throws SQLException {
    List<EventInsertBatch.Result> results =
        EventInsertBatch.storeEvents(
            sql,
            store.database().getEventIndex(),
            messages.stream().map(MessageRow::incomingEvent).toList(),
            nowMillis);
    var admissionResults = new ArrayList<AdmissionResult>(results.size());
    var detailRows = new ArrayList<@Nullable Object[]>();
    for (int i = 0; i < messages.size(); i++) {
      MessageRow message = messages.get(i);
      AdmissionResult result = results.get(i).admissionResult();
      admissionResults.add(result);
      newJobs.addAll(results.get(i).jobs());
      if (result.status() == AdmissionResult.Status.NEW && message.hasDetails()) {
        detailRows.add(
            BulkStatement.toRow(
                result.eventId().seq(),
                ColumnCodec.encodeList(message.channels()),
                ColumnCodec.encodeList(message.tags()),
                message.eraseAt(),
                message.isTest() ? 1 : 0,
                message.deliverAt(),
                message.routeAt()));
      }
    }
    sql.updateBulk(INSERT_DETAILS, detailRows);
    return admissionResults;
  }

  public void discardDeadLetters(List<Long> deliveryIds, String reason) throws SQLException {
    if (!deliveryIds.isEmpty()) {
      new DeliveryEditor(sql, reason, nowMillis).discardDeliveries(deliveryIds, DeliveryState.DEAD);
    }
  }

  public Optional<TenantMessage> findMessage(String tenantId, EventId id) throws SQLException {
    return MessageSearch.find(sql, tenantId, id);
  }

  public Optional<String> findOrderingKey(EventId id) throws SQLException {
    return sql.queryFirst(
        "SELECT key FROM belay.events WHERE seq = ? AND key IS NOT NULL",
        RowCursor::readString,
        id.seq());
  }

  List<DeliveryJob> getNewJobs() {
    return newJobs;
  }

  private static long countWaitingDeliveries(SqlConnection sql, String tenantId, int limit)
      throws SQLException {
    String rangeStart = QueueId.getTenantRangeStart(tenantId);
    String rangeEnd = QueueId.getTenantRangeEnd(tenantId);
    return sql.queryLong(COUNT_WAITING, rangeStart, rangeEnd, rangeStart, rangeEnd, limit);
  }
}
