package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Marks waiting deliveries as dead or discards them without an attempt, and releases the ordering
 * keys that dead letters block. No method blocks.
 */
public final class DeadLetterRepository {
  /** The maximum rows that a bulk change updates in one commit. */
  private static final int MAX_ROWS_PER_COMMIT = 1000;

  /** A waiting delivery either has a due time or is held in its key queue. */
  private static final List<String> SELECT_WAITING_QUERIES =
      List.of(
          "SELECT id FROM belay.open_deliveries WHERE destination = ? AND due_at IS NOT NULL AND queued_at < ? LIMIT ?",
          "SELECT id FROM belay.open_deliveries d WHERE "
              + KeyQueueBatch.DESTINATION_EXPRESSION
              + " = ? AND order_key IS NOT NULL AND state = 'held' AND queued_at < ? LIMIT ?");

  private static final String SELECT_EXPIRED =
      """
      SELECT id FROM belay.open_deliveries d
      WHERE destination = ? AND due_at IS NOT NULL AND queued_at <= ?
        AND NOT EXISTS (
          SELECT 1 FROM belay.order_keys k
          WHERE k.destination = %s AND k.order_key = d.order_key AND k.resumed_at > ?)
        AND NOT EXISTS (SELECT 1 FROM belay.pull_leases l WHERE l.delivery_id = d.id AND l.expires_at > ?)
      LIMIT ?
      """
          .formatted(KeyQueueBatch.DESTINATION_EXPRESSION);

  private record KeyedDelivery(long id, @Nullable String orderKey) {
    static KeyedDelivery read(RowCursor row) throws SQLException {
      return new KeyedDelivery(row.readLong(), row.readStringOrNull());
    }
  }

  private final StoreContext store;
  private volatile EndpointResultListener listener = new EndpointResultListener() {};

  public DeadLetterRepository(StoreContext store) {
    this.store = store;
  }

  public void setListener(EndpointResultListener listener) {
    this.listener = listener;
  }

  EndpointResultListener getListener() {
    return listener;
  }

  /**
   * Marks one batch of the waiting deliveries queued before {@code beforeMillis} as dead, and
   * completes with their count.
   */
  public CompletableFuture<Integer> markWaitingAsDead(
      String destination, long beforeMillis, String reason, boolean holdsKeys) {
    return store
        .writer()
        .submit(sql -> {
          List<KeyedDelivery> deadLetters =
              sql.queryList(
                  """
                  UPDATE belay.open_deliveries SET state = 'dead', due_at = NULL, dead_reason = ?, updated_at = ?
                  WHERE id {in} AND state <> 'dead' RETURNING id, order_key
                  """,
                  KeyedDelivery::read,
                  reason,
                  store.clock().millis(),
                  listWaitingIds(sql, destination, beforeMillis));
          return holdsKeys
              ? deadLetters.size()
              : removeFromKeyQueues(
                  sql, deadLetters, (keyQueues, key) -> keyQueues.releaseKey(destination, key));
        });
  }

  /**
   * Discards one batch of the waiting deliveries queued before {@code beforeMillis}, and completes
   * with their count.
   */
  public CompletableFuture<Integer> discardWaiting(
      String destination, long beforeMillis, String reason) {
    return store
        .writer()
        .submit(sql ->
            new DeliveryEditor(sql, reason, store.clock().millis())
                .discardDeliveries(
                    listWaitingIds(sql, destination, beforeMillis), DeliveryState.PENDING));
  }

  /**
   * Returns one batch of the deliveries that were queued at or before {@code cutoffMillis}, except
   * those that a pull consumer holds.
   */
  public CompletableFuture<List<Long>> listExpiredIds(String destination, long cutoffMillis) {
    return store
        .reader()
        .readAsync(sql ->
            sql.queryList(
                SELECT_EXPIRED,
                RowCursor::readLong,
                destination,
                cutoffMillis,
                cutoffMillis,
                store.clock().millis(),
                MAX_ROWS_PER_COMMIT));
  }

  /**
   * Marks as dead those of {@code ids} that are still waiting and were queued at or before {@code
   * cutoffMillis}. Completes with their IDs.
   */
  public CompletableFuture<List<DeliveryId>> expireDeliveries(
      String destination,
      List<Long> ids,
      long cutoffMillis,
      DeliveryResult.Disposition.Dead disposition) {
    return store
        .writer()
        .submit(sql -> {
          List<KeyedDelivery> expiredDeliveries =
              sql.queryList(
                  """
                  UPDATE belay.open_deliveries SET state = 'dead', due_at = NULL, dead_reason = ?, updated_at = ?
                  WHERE id {in} AND destination = ? AND due_at IS NOT NULL AND queued_at <= ?
                  RETURNING id, order_key
                  """,
                  KeyedDelivery::read,
                  disposition.reason(),
                  store.clock().millis(),
                  ids,
                  destination,
                  // The clock may have stepped back since cutoffMillis was computed.
                  cutoffMillis < store.clock().millis() ? cutoffMillis : Long.MIN_VALUE);
          if (!disposition.holdsKey()) {
            removeFromKeyQueues(
                sql, expiredDeliveries, (keyQueues, key) -> keyQueues.releaseKey(destination, key));
          }
          if (new QueueId(destination).isEndpoint()) {
            listener.onExpired(sql, expiredDeliveries.stream().map(KeyedDelivery::id).toList());
          }
          return sql.queryList(
              """
              SELECT d.id, e.salt FROM belay.open_deliveries d JOIN belay.events e ON e.seq = d.id >> 12
              WHERE d.id {in}
              """,
              row -> DeliveryId.fromDatabaseKey(row.readLong(), row.readLong()),
              expiredDeliveries.stream().map(KeyedDelivery::id).toList());
        });
  }

  /**
   * Releases the ordering keys that dead letters block, after {@code destination} stopped using
   * {@code on-dead: hold}. Completes with the count of those dead letters.
   */
  public CompletableFuture<Long> releaseDeadLetterKeys(String destination) {
    return store
        .reader()
        .readAsync(sql ->
            sql.queryList(
                """
                SELECT id, order_key FROM belay.open_deliveries d
                WHERE %s = ? AND order_key IS NOT NULL AND state = 'dead' LIMIT ?
                """
                    .formatted(KeyQueueBatch.DESTINATION_EXPRESSION),
                KeyedDelivery::read,
                new QueueId(destination).getDestinationName(),
                MAX_ROWS_PER_COMMIT))
        .thenCompose(deadLetters ->
            deadLetters.isEmpty()
                ? CompletableFuture.completedFuture(0L)
                : store
                    .writer()
                    .submit(sql ->
                        removeFromKeyQueues(
                            sql,
                            deadLetters,
                            (keyQueues, key) -> keyQueues.resumeKey(destination, key)))
                    .thenCompose(releasedCount ->
                        releaseDeadLetterKeys(destination)
                            .thenApply(laterReleasedCount -> laterReleasedCount + releasedCount)));
  }

  private static List<Long> listWaitingIds(SqlConnection sql, String destination, long beforeMillis)
      throws SQLException {
    var ids = new ArrayList<Long>();
    for (String query : SELECT_WAITING_QUERIES) {
      ids.addAll(
          sql.queryList(
              query, RowCursor::readLong, destination, beforeMillis, MAX_ROWS_PER_COMMIT / 4));
    }
    return ids;
  }

  private int removeFromKeyQueues(
      SqlConnection sql,
      List<KeyedDelivery> deadLetters,
      BiConsumer<KeyQueueBatch, @Nullable String> releaseAction)
      throws SQLException {
    var keyQueues = new KeyQueueBatch(store.clock().millis());
    deadLetters.forEach(delivery -> releaseAction.accept(keyQueues, delivery.orderKey()));
    int removedCount =
        sql.update(
            "UPDATE belay.open_deliveries SET order_key = NULL WHERE id {in} AND state = 'dead'",
            deadLetters.stream().map(KeyedDelivery::id).toList());
    keyQueues.write(sql);
    return removedCount;
  }
}
