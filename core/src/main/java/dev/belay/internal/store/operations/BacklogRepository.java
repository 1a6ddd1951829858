package dev.belay.internal.store.operations;

import dev.belay.internal.event.DeadLetterReasonRedactor;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.QueueId;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.SearchFilter;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts open deliveries. Each method runs one blocking query, regardless of the number of queues.
 */
public final class BacklogRepository {
  private static final int MAX_KEYS_PER_DESTINATION = 20;

  private static final String DESTINATION_GROUP_EXPRESSION =
      "CASE WHEN d.destination >= '%s' AND d.destination < '%s' THEN '%s' ELSE d.destination END"
          .formatted(QueueId.ENDPOINTS_START, QueueId.ENDPOINTS_END, SearchFilter.TENANTS);

  private static final String SELECT_QUEUE_COUNTS =
      """
      SELECT %s,
             count(*) FILTER (WHERE state = 'pending'),
             count(*) FILTER (WHERE state = 'pending' AND failures > 0),
             count(*) FILTER (WHERE state = 'held'),
             count(*) FILTER (WHERE state = 'dead'),
             min(due_at) FILTER (WHERE state = 'pending')
      FROM belay.open_deliveries d GROUP BY 1
      """
          .formatted(DESTINATION_GROUP_EXPRESSION);

  private static final String SELECT_DEAD_LETTER_GROUPS =
      """
      SELECT %s, %s, count(*), min(updated_at), max(updated_at) FROM belay.open_deliveries d
      WHERE state = 'dead' GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT %d
      """
          .formatted(
              DESTINATION_GROUP_EXPRESSION,
              SearchConditions.CAUSE_EXPRESSION,
              DeadLetterGroup.MAX_LISTED);

  /** Bounds the memory for reasons that have no code, such as those of consumers. */
  private static final int MAX_GROUPS_BY_CODE = 10_000;

  private static final String SELECT_DEAD_LETTER_GROUPS_BY_CODE =
      """
      SELECT %s, min(%s), count(*), min(updated_at), max(updated_at) FROM belay.open_deliveries d
      WHERE state = 'dead' GROUP BY 1, coalesce(reason_code, dead_reason) ORDER BY 3 DESC LIMIT %d
      """
          .formatted(
              DESTINATION_GROUP_EXPRESSION, SearchConditions.CAUSE_EXPRESSION, MAX_GROUPS_BY_CODE);

  private static final String SELECT_KEY_QUEUE_COUNTS =
      """
      SELECT name, held, key_count, (
        SELECT d.id FROM belay.open_deliveries d
        WHERE %1$s = key_queue.name AND d.order_key BETWEEN key_queue.order_key AND key_queue.order_key
        ORDER BY d.order_key, d.id LIMIT 1)
      FROM (
        SELECT %1$s AS name, order_key, count(*) AS held, count(*) OVER (PARTITION BY %1$s) AS key_count,
               row_number() OVER (PARTITION BY %1$s ORDER BY count(*) DESC, order_key) AS position
        FROM belay.open_deliveries d WHERE state = 'held' AND %2$s = destination GROUP BY 1, order_key) AS key_queue
      WHERE position <= %3$d ORDER BY position
      """
          .formatted(
              KeyQueueBatch.DESTINATION_EXPRESSION,
              DESTINATION_GROUP_EXPRESSION,
              MAX_KEYS_PER_DESTINATION);

  /**
   * BETWEEN with ORDER BY makes PostgreSQL use the indexes on {@code destination}. With an
   * equality, the planner expects an early match, and scans the rows of other queues for each queue
   * that has no matching row.
   */
  private static final String SELECT_SAMPLES =
      """
      SELECT names.name,
        (SELECT count(*) FROM (
          SELECT 1 FROM belay.open_deliveries
          WHERE destination = names.name AND due_at IS NOT NULL ORDER BY due_at LIMIT ?) AS capped),
        (SELECT min(queued_at) FROM (
          SELECT queued_at FROM belay.open_deliveries
          WHERE destination = names.name AND due_at IS NOT NULL ORDER BY due_at LIMIT ?) AS capped),
        (SELECT count(*) FROM (
          SELECT 1 FROM belay.open_deliveries
          WHERE destination BETWEEN names.name AND names.name AND state = 'pending' AND failures > 0
          ORDER BY destination LIMIT ?) AS capped),
        (SELECT count(*) FROM (
          SELECT 1 FROM belay.open_deliveries
          WHERE destination BETWEEN names.name AND names.name AND state = 'dead'
          ORDER BY destination LIMIT ?) AS capped),
        dead_letter.dead_reason, dead_letter.reason_code
      FROM names LEFT JOIN belay.open_deliveries dead_letter ON dead_letter.id = (
        SELECT id FROM belay.open_deliveries
        WHERE destination BETWEEN names.name AND names.name AND state = 'dead'
        ORDER BY destination LIMIT 1)
      ORDER BY 1
      """;

  private static final String SELECT_HELD_COUNTS =
      """
      SELECT names.name, (SELECT count(*) FROM (
        SELECT 1 FROM belay.open_deliveries d
        WHERE %s = names.name AND d.order_key IS NOT NULL AND d.state = 'held' LIMIT ?) AS capped)
      FROM names
      """
          .formatted(KeyQueueBatch.DESTINATION_EXPRESSION);

  /**
   * The held deliveries of one key, over all partitions.
   *
   * @param keyCount how many keys of {@code destination} have held deliveries, including the keys
   *     that are not listed
   * @param firstDeliveryId the key's first open delivery
   */
  public record KeyQueueCount(
      String destination, long heldCount, long keyCount, long firstDeliveryId) {}

  private final ReadExecutor reader;

  public BacklogRepository(StoreContext store) {
    this.reader = store.reader();
  }

  /** Returns whether more than {@code count} deliveries are open. Reads at most that many. */
  public boolean hasMoreOpenDeliveriesThan(int count) {
    return reader.read(
            sql -> sql.queryLong("SELECT 1 FROM belay.open_deliveries LIMIT 1 OFFSET " + count))
        == 1;
  }

  public long countFinishedErasures() {
    return reader.read(sql ->
        sql.queryLong(
            "SELECT count(*) FROM belay.actions WHERE kind = ? AND finished_at IS NOT NULL",
            BulkAction.Kind.ERASE));
  }

  public List<QueueCounts> countByQueue() {
    return queryList(
        SELECT_QUEUE_COUNTS,
        row ->
            new QueueCounts(
                row.readString(),
                row.readLong(),
                row.readLong(),
                row.readLong(),
                row.readLong(),
                row.readInstantOrNull()));
  }

  public List<DeadLetterGroup> countDeadLettersByCause() {
    return queryDeadLetterGroups(SELECT_DEAD_LETTER_GROUPS);
  }

  /** Puts all reasons that have the same code in one group, whose cause is one of them. */
  public List<DeadLetterGroup> countDeadLettersByCode() {
    return queryDeadLetterGroups(SELECT_DEAD_LETTER_GROUPS_BY_CODE);
  }

  private List<DeadLetterGroup> queryDeadLetterGroups(String query) {
    return queryList(
        query,
        row ->
            new DeadLetterGroup(
                row.readString(),
                row.readString(),
                row.readLong(),
                row.readInstant(),
                row.readInstant()));
  }

  public List<KeyQueueCount> countHeldByKey() {
    return queryList(
        SELECT_KEY_QUEUE_COUNTS,
        row -> new KeyQueueCount(row.readString(), row.readLong(), row.readLong(), row.readLong()));
  }

  /** Returns a sample of each queue, sorted by name. Each count stops at {@code maxCount}. */
  public List<QueueSample> sampleQueues(Collection<String> queueNames, long maxCount) {
    return queryWithNamesTable(
        queueNames,
        SELECT_SAMPLES,
        row ->
            new QueueSample(
                row.readString(),
                row.readLong(),
                row.readLong(),
                row.readLong(),
                row.readLong(),
                DeadLetterReasonRedactor.redact(
                    row.readStringOrNull(), row.readConstantOrNull(ReasonCode.class))),
        maxCount,
        maxCount,
        maxCount,
        maxCount);
  }

  /** Counts each destination's held deliveries over all partitions, up to {@code maxCount}. */
  public Map<String, Long> countHeldDeliveries(Collection<String> destinationNames, long maxCount) {
    return queryWithNamesTable(
            destinationNames,
            SELECT_HELD_COUNTS,
            row -> Map.entry(row.readString(), row.readLong()),
            maxCount)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Runs {@code query} with a table {@code names} that has a row for each of {@code names}. */
  private <T> List<T> queryWithNamesTable(
      Collection<String> names,
      String query,
      RowCursor.RowMapper<T> rowMapper,
      Object... parameters) {
    if (names.isEmpty()) {
      return List.of();
    }
    String rows = String.join(", ", Collections.nCopies(names.size(), "(?)"));
    return queryList(
        "WITH names (name) AS (VALUES " + rows + ") " + query,
        rowMapper,
        Stream.concat(names.stream(), Stream.of(parameters)).toArray());
  }

  private <T> List<T> queryList(
      String query, RowCursor.RowMapper<T> rowMapper, Object... parameters) {
    return reader.read(sql -> sql.queryList(query, rowMapper, parameters));
  }
}
