package dev.belay.internal.store.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.event.Route;
import dev.belay.internal.store.delivery.DeliveryEditor;
import dev.belay.internal.store.delivery.EventRoutes;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives deliveries to messages that were stored earlier, within one transaction. */
record LateMessageRouter(SqlConnection sql, StoreContext store) {
  private static final BulkStatement UPDATE_OLDEST_MESSAGE =
      BulkStatement.update(
          "belay.endpoints",
          "tenant text, id text, at bigint",
          "oldest_message_at = :at",
          "AND t.id = :id AND coalesce(t.oldest_message_at, t.created_at) > :at");

  private static final String SELECT_MISSED =
      """
      SELECT d.id FROM belay.events e JOIN belay.open_deliveries d ON d.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095
      WHERE e.seq {in} AND d.reason_code = ?
      """;

  /** The routes to add to a message that was published at {@code publishedAt}. */
  record MessageRoutes(EventRoutes eventRoutes, Instant publishedAt) {}

  /** Skips erased messages. Returns the names of the queues that may have new deliveries. */
  Set<String> addDeliveries(List<MessageRoutes> messages, String reason) throws SQLException {
    var oldestByQueue = new TreeMap<String, Instant>();
    var missedReasonsBySeq = new HashMap<Long, String>();
    for (MessageRoutes message : messages) {
      for (Route route : message.eventRoutes().routes()) {
        oldestByQueue.merge(
            route.destination(), message.publishedAt(), BinaryOperator.minBy(Instant::compareTo));
        if (route.reasonCode() == ReasonCode.ENDPOINT_DISABLED) {
          missedReasonsBySeq.put(
              message.eventRoutes().id().seq(), requireNonNull(route.deadReason()));
        }
      }
    }
    long nowMillis = store.clock().millis();
    new DeliveryEditor(sql, reason, nowMillis)
        .routeEvents(
            messages.stream().map(MessageRoutes::eventRoutes).toList(),
            store.database().getEventIndex());
    if (!missedReasonsBySeq.isEmpty()) {
      new DeliveryEditor(sql, missedReasonsBySeq.values().iterator().next(), nowMillis)
          .discardDeliveries(
              sql.queryList(
                  SELECT_MISSED,
                  RowCursor::readLong,
                  missedReasonsBySeq.keySet(),
                  ReasonCode.ENDPOINT_DISABLED),
              DeliveryState.DEAD);
    }
    var endpointRows = new ArrayList<@Nullable Object[]>();
    oldestByQueue.forEach((queueName, publishedAt) -> {
      var queueId = new QueueId(queueName);
      endpointRows.add(
          BulkStatement.toRow(queueId.getTenantId(), queueId.getEndpointId(), publishedAt));
    });
    sql.updateBulk(UPDATE_OLDEST_MESSAGE, endpointRows);
    return oldestByQueue.keySet();
  }
}
