package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.QueueId;
import java.sql.SQLException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Reads when each queue has its next delivery due. No instance method blocks. */
public final class DueTimeRepository {
  /** A loose index scan over the destinations, so its cost does not depend on their backlogs. */
  private static final String SELECT_EARLIEST_DUE =
      """
      WITH RECURSIVE queues (destination, queue_number) AS (
        SELECT min(destination), 1 FROM belay.open_deliveries WHERE due_at IS NOT NULL AND destination > ?
        UNION ALL
        SELECT (SELECT min(d.destination) FROM belay.open_deliveries d
                WHERE d.due_at IS NOT NULL AND d.destination > queues.destination), queue_number + 1
        FROM queues WHERE queues.destination < ? AND queue_number < ?)
      SELECT destination, (SELECT min(d.due_at) FROM belay.open_deliveries d
                           WHERE d.destination = queues.destination AND d.due_at IS NOT NULL)
      FROM queues WHERE destination < ?
      """;

  /** Sorts after every destination's name. */
  private static final String NAME_UPPER_BOUND = "~";

  private final ReadExecutor reader;

  public DueTimeRepository(ReadExecutor reader) {
    this.reader = reader;
  }

  /**
   * Returns the earliest due time of each configured destination that has a delivery with a due
   * time.
   */
  public CompletableFuture<Map<String, Long>> readEarliestDueTimes() {
    return reader.readAsync(DueTimeRepository::readEarliestDueTimes);
  }

  /**
   * Returns the earliest due time of the first {@code limit} queues between {@code afterName} and
   * {@code beforeName}, exclusive.
   */
  public CompletableFuture<SortedMap<String, Long>> readEarliestDueTimes(
      String afterName, String beforeName, int limit) {
    return reader.readAsync(sql -> readEarliestDueTimes(sql, afterName, beforeName, limit));
  }

  public static Map<String, Long> readEarliestDueTimes(SqlConnection sql) throws SQLException {
    SortedMap<String, Long> dueTimesByQueue =
        readEarliestDueTimes(sql, "", QueueId.ENDPOINTS_START, Integer.MAX_VALUE);
    // ENDPOINTS_END ("A") is a valid destination name, and the lower bound is exclusive. So use a
    // bound that sorts after every endpoint queue and before "A".
    dueTimesByQueue.putAll(
        readEarliestDueTimes(
            sql, QueueId.ENDPOINTS_START + NAME_UPPER_BOUND, NAME_UPPER_BOUND, Integer.MAX_VALUE));
    return dueTimesByQueue;
  }

  private static SortedMap<String, Long> readEarliestDueTimes(
      SqlConnection sql, String afterName, String beforeName, int limit) throws SQLException {
    var dueTimesByQueue = new TreeMap<String, Long>();
    sql.queryList(
            SELECT_EARLIEST_DUE,
            row -> Map.entry(row.readString(), row.readLong()),
            afterName,
            beforeName,
            limit,
            beforeName)
        .forEach(entry -> dueTimesByQueue.put(entry.getKey(), entry.getValue()));
    return dueTimesByQueue;
  }

  /**
   * Scans the deliveries that have a due time for the lowest {@code queued_at}. Completes with
   * {@link Long#MAX_VALUE} if there are none.
   */
  public CompletableFuture<Long> readOldestQueuedAt(String destination) {
    return reader.readAsync(sql ->
        sql.queryLong(
            "SELECT coalesce(min(queued_at), ?) FROM belay.open_deliveries WHERE destination = ? AND due_at IS NOT NULL",
            Long.MAX_VALUE,
            destination));
  }
}
