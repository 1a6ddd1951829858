package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** Queries the deliveries that each replay reopened. */
final class ReplayedDeliveryRepository {

  /** Matches the delivery {@code d} if it belongs to the action whose ID is the parameter. */
  static final String IN_ACTION_CONDITION =
      "d.id IN (SELECT delivery_id FROM belay.replayed_deliveries WHERE action_id = ? AND restored = 0)";

  private static final String COUNT_BY_STATE =
      """
      SELECT CASE WHEN o.state = 'pending' AND o.destination {in} THEN 'held' ELSE coalesce(o.state, c.state) END, count(*)
      FROM belay.replayed_deliveries r
      LEFT JOIN belay.open_deliveries o ON o.id = r.delivery_id
      LEFT JOIN belay.closed_deliveries c ON c.id = r.delivery_id
      WHERE r.action_id = ? AND r.restored = 0 AND coalesce(o.id, c.id) IS NOT NULL GROUP BY 1
      """;

  private ReplayedDeliveryRepository() {}

  /** Returns a count for every state. Pending deliveries in {@code stoppedQueues} count as held. */
  static Map<DeliveryState, Long> countByState(
      SqlConnection sql, long actionId, Set<String> stoppedQueues) throws SQLException {
    var counts = new EnumMap<DeliveryState, Long>(DeliveryState.class);
    for (DeliveryState state : DeliveryState.values()) {
      counts.put(state, 0L);
    }
    sql.queryList(
            COUNT_BY_STATE,
            row -> Map.entry(row.readDeliveryState(), row.readLong()),
            stoppedQueues,
            actionId)
        .forEach(entry -> counts.put(entry.getKey(), entry.getValue()));
    return counts;
  }
}
