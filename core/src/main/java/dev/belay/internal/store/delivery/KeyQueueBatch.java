package dev.belay.internal.store.delivery;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.Route;
import dev.belay.internal.ordering.KeyProgress;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.QueueId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Collects one commit's changes to key queues. A key queue is the open deliveries that share an
 * ordering key at an ordered destination.
 *
 * <p>Ingestion makes every delivery due and locks no key. A claim marks those that are not next in
 * order as held, and the commit that ends a delivery makes the head of its key queue due. So every
 * key queue has an entry with a due time, unless a dead letter blocks it, and a blocked key queue
 * does not slow down the others.
 */
public final class KeyQueueBatch {

  /**
   * The destination of {@code open_deliveries d}, without its partition. This expression is the
   * first column of the index {@code deliveries_by_order_key}, which a query can use only if it
   * contains the same expression.
   */
  public static final String DESTINATION_EXPRESSION = formatDestinationExpression("d");

  /**
   * Matches one key's deliveries in {@code open_deliveries d}, over all partitions. Using BETWEEN
   * instead of an equality forces the planner to use the index {@code deliveries_by_order_key}.
   */
  static final String KEY_QUEUE_CONDITION =
      DESTINATION_EXPRESSION
          + " = :destination AND d.order_key BETWEEN :order_key AND :order_key ORDER BY d.order_key, d.id";

  // The row lock serializes an operator's change on another node with the lease owner's claim.
  private static final BulkStatement SELECT_HEAD_IF_HELD =
      BulkStatement.select(
          "destination text, order_key text",
          "SELECT CASE d.state WHEN 'held' THEN d.id END FROM belay.open_deliveries d WHERE "
              + KEY_QUEUE_CONDITION
              + " LIMIT 1 {lock d}");

  private static final BulkStatement SELECT_HEAD_PARTITION =
      BulkStatement.select(
          "destination text, order_key text",
          "SELECT d.destination, d.order_key FROM belay.open_deliveries d WHERE "
              + KEY_QUEUE_CONDITION
              + " LIMIT 1 {lock d}");

  private static final BulkStatement UPSERT_PROGRESS =
      BulkStatement.insert(
          "belay.order_keys",
          "destination text, order_key text, version text, stage text, updated_at bigint",
          """
          ON CONFLICT (destination, order_key) DO UPDATE
          SET version = excluded.version, stage = excluded.stage, updated_at = excluded.updated_at
          """);

  private static final BulkStatement UPSERT_RESUMED_AT =
      BulkStatement.insert(
          "belay.order_keys",
          "destination text, order_key text, resumed_at bigint, updated_at bigint",
          """
          ON CONFLICT (destination, order_key) DO UPDATE
          SET resumed_at = excluded.resumed_at, updated_at = excluded.updated_at
          """);

  private record KeyQueueId(String destination, String orderKey) {
    KeyQueueId {
      destination = new QueueId(destination).getDestinationName();
    }
  }

  private final long nowMillis;
  private final Set<KeyQueueId> releasedKeys = new LinkedHashSet<>();
  private final Set<KeyQueueId> resumedKeys = new LinkedHashSet<>();
  private final Map<KeyQueueId, KeyProgress> progressByKey = new LinkedHashMap<>();

  public KeyQueueBatch(long nowMillis) {
    this.nowMillis = nowMillis;
  }

  /** Returns {@link #DESTINATION_EXPRESSION} for another alias of {@code open_deliveries}. */
  public static String formatDestinationExpression(String alias) {
    return "(CASE WHEN # LIKE '%~%' THEN rtrim(rtrim(#, '0123456789'), '~') ELSE # END)"
        .replace("#", alias + ".destination");
  }

  /**
   * Returns a function that moves each of {@code routes} to the partition that has its key's first
   * open delivery. Only that partition tracks whether the key has an attempt in flight, so a
   * delivery that becomes the new head of the key queue must be in the same partition.
   */
  static UnaryOperator<Route> readPartitionRemapper(SqlConnection sql, List<Route> routes)
      throws SQLException {
    var queueNames = new HashMap<KeyQueueId, String>();
    sql.queryBulk(
            SELECT_HEAD_PARTITION,
            routes.stream()
                .filter(route -> route.orderKey() != null)
                .map(KeyQueueBatch::toKeyQueueId)
                .distinct()
                .map(keyQueueId ->
                    BulkStatement.toRow(keyQueueId.destination(), keyQueueId.orderKey()))
                .toList(),
            row -> Map.entry(row.readString(), row.readString()))
        .forEach(
            head -> queueNames.put(new KeyQueueId(head.getKey(), head.getValue()), head.getKey()));
    return route ->
        route.orderKey() == null
            ? route
            : new Route(
                queueNames.getOrDefault(toKeyQueueId(route), route.destination()),
                route.orderKey(),
                route.version(),
                route.deadReason(),
                route.reasonCode());
  }

  private static KeyQueueId toKeyQueueId(Route route) {
    return new KeyQueueId(
        route.destination(), requireNonNull(ColumnCodec.encodeKey(route.orderKey())));
  }

  /** Records that a delivery left its key queue. Does nothing if {@code orderKey} is null. */
  public void releaseKey(String destination, @Nullable String orderKey) {
    if (orderKey != null) {
      releasedKeys.add(new KeyQueueId(destination, orderKey));
    }
  }

  /**
   * Records that a dead letter no longer blocks its key queue. The blocked time does not count
   * toward max-age.
   */
  void resumeKey(String destination, @Nullable String orderKey) {
    if (orderKey != null) {
      resumedKeys.add(new KeyQueueId(destination, orderKey));
    }
    releaseKey(destination, orderKey);
  }

  void recordKeyProgress(String destination, String orderKey, KeyProgress progress) {
    progressByKey.put(new KeyQueueId(destination, orderKey), progress);
  }

  /**
   * Stores the keys' progress and makes each released key's head due. Call it after the deliveries
   * have been changed.
   */
  public void write(SqlConnection sql) throws SQLException {
    if (releasedKeys.isEmpty() && progressByKey.isEmpty()) {
      return;
    }
    var progressRows = new ArrayList<@Nullable Object[]>();
    progressByKey.forEach((keyQueueId, keyProgress) ->
        progressRows.add(
            BulkStatement.toRow(
                keyQueueId.destination(),
                keyQueueId.orderKey(),
                keyProgress.version(),
                keyProgress.stage(),
                nowMillis)));
    sql.updateBulk(UPSERT_PROGRESS, progressRows);
    sql.updateBulk(
        UPSERT_RESUMED_AT,
        resumedKeys.stream()
            .map(keyQueueId ->
                BulkStatement.toRow(
                    keyQueueId.destination(), keyQueueId.orderKey(), nowMillis, nowMillis))
            .toList());
    List<Long> heldIds =
        sql
            .queryBulk(
                SELECT_HEAD_IF_HELD,
                releasedKeys.stream()
                    .map(keyQueueId ->
                        BulkStatement.toRow(keyQueueId.destination(), keyQueueId.orderKey()))
                    .toList(),
                RowCursor::readLong)
            .stream()
            .filter(id -> id != 0)
            .toList();
    if (!heldIds.isEmpty()) {
      sql.update(
          "UPDATE belay.open_deliveries SET state = 'pending', due_at = queued_at WHERE id {in}",
          heldIds);
    }
  }
}
