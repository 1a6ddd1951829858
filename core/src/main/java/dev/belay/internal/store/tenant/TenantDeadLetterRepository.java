package dev.belay.internal.store.tenant;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.store.delivery.DeadLetterRepository;
import dev.belay.internal.store.delivery.DeliveryEditor;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliveryState;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Maintenance of the dead letters that hold ordering keys at tenants' endpoints. Each method
 * blocks.
 */
public final class TenantDeadLetterRepository {
  private static final int BATCH_SIZE = 256;

  private record MissedDelivery(long id, String queueName) {}

  private final StoreContext store;
  private final DeadLetterRepository deadLetterRepository;

  TenantDeadLetterRepository(StoreContext store, DeadLetterRepository deadLetterRepository) {
    this.store = store;
    this.deadLetterRepository = deadLetterRepository;
  }

  /**
   * Discards one batch of the messages that were queued for a disabled endpoint at or before {@code
   * cutoffMillis}, so that retention can delete them and an abandoned endpoint cannot fill the
   * disk. Returns their queues' names.
   */
  public Set<String> discardExpiredMissedMessages(long cutoffMillis) {
    List<MissedDelivery> expiredDeliveries =
        store
            .reader()
            .read(sql ->
                sql.queryList(
                    "SELECT id, destination FROM belay.open_deliveries WHERE state = 'dead' AND reason_code = ? AND queued_at <= ? ORDER BY id LIMIT ?",
                    row -> new MissedDelivery(row.readLong(), row.readString()),
                    ReasonCode.ENDPOINT_DISABLED_HOLDING_KEY,
                    cutoffMillis,
                    BATCH_SIZE));
    if (!expiredDeliveries.isEmpty()) {
      List<Long> ids = expiredDeliveries.stream().map(MissedDelivery::id).toList();
      store.commit(sql -> {
        new DeliveryEditor(sql, "not recovered within retention", store.clock().millis())
            .discardDeliveries(ids, DeliveryState.DEAD);
        // Retention counts from updated_at, so backdate it to avoid a second retention period.
        return sql.update(
            "UPDATE belay.closed_deliveries SET updated_at = ? WHERE id {in} AND state = 'discarded'",
            cutoffMillis,
            ids);
      });
    }
    return expiredDeliveries.stream().map(MissedDelivery::queueName).collect(Collectors.toSet());
  }

  /** Discards all dead letters of a queue, in batches. */
  public void discardDeadLetters(String queueName, String reason) {
    for (int discardedCount = 1; discardedCount > 0; ) {
      discardedCount =
          store.commit(sql ->
              new DeliveryEditor(sql, reason, store.clock().millis())
                  .discardDeliveries(
                      sql.queryList(
                          "SELECT id FROM belay.open_deliveries WHERE destination = ? AND state = 'dead' LIMIT ?",
                          RowCursor::readLong,
                          queueName,
                          BATCH_SIZE),
                      DeliveryState.DEAD));
    }
  }

  /**
   * Releases the keys that dead letters hold at one batch of endpoints, and returns their queues'
   * names.
   */
  public Set<String> releaseOrderingKeys() {
    Set<String> queueNames =
        Set.copyOf(
            store
                .reader()
                .read(sql ->
                    sql.queryList(
                        "SELECT destination FROM belay.open_deliveries d WHERE %1$s >= ? AND %1$s < ? AND order_key IS NOT NULL AND state = 'dead' LIMIT ?"
                            .formatted(KeyQueueBatch.DESTINATION_EXPRESSION),
                        RowCursor::readString,
                        QueueId.ENDPOINTS_START,
                        QueueId.ENDPOINTS_END,
                        BATCH_SIZE)));
    queueNames.forEach(
        queueName -> Futures.await(deadLetterRepository.releaseDeadLetterKeys(queueName)));
    return queueNames;
  }
}
