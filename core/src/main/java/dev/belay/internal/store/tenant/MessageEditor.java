package dev.belay.internal.store.tenant;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.event.AttemptId;
import dev.belay.internal.store.delivery.DeliveryEditor;
import dev.belay.internal.store.delivery.LockedEvent;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Resends and erases individual messages. The caller must have verified that the message belongs to
 * the tenant.
 */
public final class MessageEditor {
  private static final int ERASE_BATCH_SIZE = 16;
  private static final long ERASE_RETRY_DELAY_MILLIS = Duration.ofHours(1).toMillis();

  private record DeliveryRow(long id, DeliveryState state) {}

  private final StoreContext store;

  MessageEditor(StoreContext store) {
    this.store = store;
  }

  /** Locks the message against erasure, and returns whether it still has its content. */
  public boolean lockAndCheckContent(SqlConnection sql, EventId messageId) throws SQLException {
    LockedEvent event = LockedEvent.lockEvents(sql, List.of(messageId.seq())).get(messageId.seq());
    return event != null && event.sizeBytes() > 0;
  }

  /**
   * Reopens the message's delivery in {@code queueName} with a new retry schedule, whatever its
   * state. Returns false if there is no such delivery.
   */
  public boolean reopenDelivery(SqlConnection sql, EventId messageId, String queueName)
      throws SQLException {
    var range = new EventIndex.Range(messageId.seq(), messageId.seq());
    Optional<DeliveryRow> delivery =
        sql.queryFirst(
            """
            SELECT id, state FROM belay.open_deliveries WHERE id BETWEEN ? AND ? AND destination = ?
            UNION ALL SELECT id, state FROM belay.closed_deliveries WHERE id BETWEEN ? AND ? AND destination = ?
            """,
            row -> new DeliveryRow(row.readLong(), row.readDeliveryState()),
            range.getFirstDeliveryId(),
            range.getLastDeliveryId(),
            queueName,
            range.getFirstDeliveryId(),
            range.getLastDeliveryId(),
            queueName);
    if (delivery.isPresent()) {
      new DeliveryEditor(sql, "resent through the sending API", store.clock().millis())
          .replayDeliveries(List.of(delivery.get().id()), delivery.get().state(), _ -> true);
    }
    return delivery.isPresent();
  }

  /**
   * Erases the message's payload and response bodies, and discards its open deliveries. Returns the
   * names of the queues in which the message was still waiting.
   */
  public Set<String> eraseContent(EventId messageId) {
    return store.commitAudited((sql, audit) -> {
      audit.record(AuditAction.MESSAGE_ERASE, AuditTarget.ofEvent(messageId.toString()));
      return new EventEraser(sql, store)
          .eraseContent(List.of(messageId.seq()), "its content was erased");
    });
  }

  public void eraseResponseBody(AttemptId attemptId) {
    store.commitAudited((sql, audit) -> {
      audit.record(
          AuditAction.RESPONSE_ERASE, AuditTarget.ofEvent(attemptId.delivery().event().toString()));
      return sql.update(
          "UPDATE belay.attempts SET reply = NULL WHERE delivery_id = ? AND number = ?",
          attemptId.delivery().toDatabaseKey(),
          attemptId.number());
    });
  }

  /**
   * Erases one batch of expired payloads. Like retention, it skips messages with unfinished
   * deliveries or dead letters. Returns whether more may remain.
   */
  public boolean eraseExpiredPayloads() {
    long nowMillis = store.clock().millis();
    List<Long> dueSeqs =
        store
            .reader()
            .read(sql ->
                sql.queryList(
                    "SELECT seq FROM belay.message_details WHERE erase_at <= ? ORDER BY erase_at LIMIT ?",
                    RowCursor::readLong,
                    nowMillis,
                    ERASE_BATCH_SIZE));
    if (dueSeqs.isEmpty()) {
      return false;
    }
    store.commit(sql -> {
      sql.update(
          "UPDATE belay.message_details SET erase_at = ? WHERE seq {in}",
          nowMillis + ERASE_RETRY_DELAY_MILLIS,
          dueSeqs);
      LockedEvent.lockEvents(sql, dueSeqs);
      List<Long> finishedSeqs =
          sql.queryList(
              """
              SELECT e.seq FROM belay.events e WHERE e.seq {in} AND NOT EXISTS (
                SELECT 1 FROM belay.open_deliveries d WHERE d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095)
                AND NOT EXISTS (SELECT 1 FROM belay.message_details m WHERE m.seq = e.seq AND m.route_at IS NOT NULL)
              ORDER BY e.seq
              """,
              RowCursor::readLong,
              dueSeqs);
      return new EventEraser(sql, store).eraseContent(finishedSeqs, "its content expired");
    });
    return true;
  }
}
