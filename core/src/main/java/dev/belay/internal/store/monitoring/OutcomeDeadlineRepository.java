package dev.belay.internal.store.monitoring;

import static java.time.Duration.ofDays;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.jdbc.BatchOperation;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.IdCursor;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.MissingOutcome;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the deadlines by which deliveries must get a business outcome, and the deliveries that
 * missed them.
 */
public final class OutcomeDeadlineRepository {
  private static final int CHECK_BATCH_SIZE = 1024;

  /** How often a missing outcome is checked again, in case its delivery was replayed. */
  private static final long MISSING_RECHECK_INTERVAL_MILLIS = ofDays(1).toMillis();

  private static final BulkStatement UPSERT_DEADLINES =
      BulkStatement.insert(
          "belay.awaited_outcomes",
          "delivery_id bigint, destination text, within_ms bigint, due_at bigint, missing int",
          """
          ON CONFLICT (delivery_id) DO UPDATE
          SET within_ms = excluded.within_ms, due_at = excluded.due_at, missing = 0
          """);

  // {@code UPDATE_DEADLINES} and {@link #DELETE_DEADLINES} skip a row whose deadline a new attempt
  // has renewed since the row was read.
  private static final BulkStatement UPDATE_DEADLINES =
      BulkStatement.update(
          "belay.awaited_outcomes",
          "delivery_id bigint, previous_due_at bigint, due_at bigint, missing int",
          "due_at = :due_at, missing = :missing",
          "AND t.due_at = :previous_due_at");
  private static final BulkStatement DELETE_DEADLINES =
      BulkStatement.delete(
          "belay.awaited_outcomes",
          "delivery_id bigint, previous_due_at bigint",
          "AND t.due_at = :previous_due_at");

  private static final String FROM_MISSING_OUTCOMES =
      """
      FROM belay.awaited_outcomes a
      JOIN belay.closed_deliveries d ON d.id = a.delivery_id
      JOIN belay.events e ON e.seq = a.delivery_id >> 12
      WHERE a.missing = 1 AND a.destination = %s AND a.delivery_id <= ?
        AND NOT EXISTS (SELECT 1 FROM belay.outcomes o WHERE o.delivery_id = a.delivery_id)
      ORDER BY a.delivery_id DESC LIMIT ?
      """;

  /**
   * Defines the table {@code destinations}, which lists the destinations that have a missing
   * outcome. It costs one index seek per destination.
   */
  private static final String WITH_DESTINATIONS =
      """
      WITH RECURSIVE destinations (name) AS (
        SELECT min(destination) FROM belay.awaited_outcomes WHERE missing = 1
        UNION ALL
        SELECT (SELECT min(destination) FROM belay.awaited_outcomes WHERE missing = 1 AND destination > name)
        FROM destinations WHERE name IS NOT NULL)
      """;

  private static final String SELECT_DESTINATIONS =
      WITH_DESTINATIONS + "SELECT name FROM destinations WHERE name IS NOT NULL";

  private static final String SELECT_MISSING_COUNTS =
      """
      %s
      SELECT name, (SELECT count(*) FROM (SELECT 1 %s) AS capped) FROM destinations WHERE name IS NOT NULL
      """
          .formatted(WITH_DESTINATIONS, FROM_MISSING_OUTCOMES.formatted("destinations.name"));

  private record ExpectedOutcome(DeliveryId id, String destination, long timeoutMillis) {}

  private record DueDeadline(
      long id, long timeoutMillis, long dueAt, @Nullable Long deliveredAt, boolean resolved) {}

  private final StoreContext store;
  private final RegisterDeadlinesOperation registerOperation = new RegisterDeadlinesOperation();

  public OutcomeDeadlineRepository(StoreContext store) {
    this.store = store;
  }

  /**
   * Called before an attempt, so that the deadline is committed no later than the attempt's result.
   */
  public CompletableFuture<Boolean> registerDeadline(
      DeliveryId id, String destination, Duration timeout) {
    return store
        .writer()
        .submit(registerOperation, new ExpectedOutcome(id, destination, timeout.toMillis()), 0);
  }

  /**
   * Checks one batch of the deadlines that have passed, and returns whether more may remain.
   * Blocking.
   */
  public boolean checkDeadlines(long nowMillis) {
    List<DueDeadline> dueDeadlines =
        store
            .reader()
            .read(sql ->
                sql.queryList(
                    """
                    SELECT a.delivery_id, a.within_ms, a.due_at, d.updated_at,
                      CASE WHEN o.delivery_id IS NULL AND (d.id IS NOT NULL OR p.id IS NOT NULL) THEN 0 ELSE 1 END
                    FROM belay.awaited_outcomes a
                    LEFT JOIN belay.closed_deliveries d ON d.id = a.delivery_id AND d.state = 'delivered'
                    LEFT JOIN belay.open_deliveries p ON p.id = a.delivery_id AND p.state <> 'dead'
                    LEFT JOIN belay.outcomes o ON o.delivery_id = a.delivery_id
                    WHERE a.due_at <= ? ORDER BY a.due_at LIMIT ?
                    """,
                    row ->
                        new DueDeadline(
                            row.readLong(),
                            row.readLong(),
                            row.readLong(),
                            row.readLongOrNull(),
                            row.readInt() == 1),
                    nowMillis,
                    CHECK_BATCH_SIZE));
    if (!dueDeadlines.isEmpty()) {
      Futures.await(store.writer().submit(sql -> updateDeadlines(sql, dueDeadlines, nowMillis)));
    }
    return dueDeadlines.size() == CHECK_BATCH_SIZE;
  }

  /** Counts the missing outcomes by destination, each up to {@code maxCount}. Blocking. */
  public Map<String, Long> countMissingOutcomes(long maxCount) {
    var counts = new TreeMap<String, Long>();
    store
        .reader()
        .read(sql ->
            sql.queryList(
                SELECT_MISSING_COUNTS,
                row -> Map.entry(row.readString(), row.readLong()),
                Long.MAX_VALUE,
                maxCount))
        .forEach(entry -> counts.put(entry.getKey(), entry.getValue()));
    return counts;
  }

  /** Lists the missing outcomes, newest first. Blocking. */
  public Page<MissingOutcome> listMissingOutcomes(
      Predicate<String> destinationFilter, PageRequest pageRequest) {
    long lastId = IdCursor.parseMaxId(pageRequest);
    var missingOutcomes = new ArrayList<MissingOutcome>();
    for (String destination :
        store.reader().read(sql -> sql.queryList(SELECT_DESTINATIONS, RowCursor::readString))) {
      if (destinationFilter.test(destination)) {
        missingOutcomes.addAll(
            store
                .reader()
                .read(sql ->
                    sql.queryList(
                        "SELECT a.delivery_id, e.salt, a.destination, d.updated_at, e.source, e.type, e.key "
                            + FROM_MISSING_OUTCOMES.formatted("?"),
                        OutcomeDeadlineRepository::readMissingOutcome,
                        destination,
                        lastId,
                        pageRequest.getFetchSize())));
      }
    }
    missingOutcomes.sort(
        Comparator.comparingLong(missingOutcome -> -missingOutcome.id().toDatabaseKey()));
    return IdCursor.toPage(
        missingOutcomes, pageRequest, missingOutcome -> missingOutcome.id().toDatabaseKey());
  }

  private static int updateDeadlines(
      SqlConnection sql, List<DueDeadline> dueDeadlines, long nowMillis) throws SQLException {
    var deletedRows = new ArrayList<@Nullable Object[]>();
    var updatedRows = new ArrayList<@Nullable Object[]>();
    for (DueDeadline dueDeadline : dueDeadlines) {
      long deadlineMillis =
          Objects.requireNonNullElse(dueDeadline.deliveredAt(), nowMillis)
              + dueDeadline.timeoutMillis();
      if (dueDeadline.resolved()) {
        deletedRows.add(BulkStatement.toRow(dueDeadline.id(), dueDeadline.dueAt()));
      } else if (deadlineMillis <= nowMillis) {
        updatedRows.add(
            BulkStatement.toRow(
                dueDeadline.id(),
                dueDeadline.dueAt(),
                nowMillis + MISSING_RECHECK_INTERVAL_MILLIS,
                1));
      } else {
        updatedRows.add(
            BulkStatement.toRow(dueDeadline.id(), dueDeadline.dueAt(), deadlineMillis, 0));
      }
    }
    return sql.updateBulk(DELETE_DEADLINES, deletedRows)
        + sql.updateBulk(UPDATE_DEADLINES, updatedRows);
  }

  private static MissingOutcome readMissingOutcome(RowCursor row) throws SQLException {
    DeliveryId id = DeliveryId.fromDatabaseKey(row.readLong(), row.readLong());
    return new MissingOutcome(
        id,
        id.event(),
        row.readString(),
        row.readInstant(),
        row.readString(),
        row.readStringOrNull(),
        row.readStringOrNull());
  }

  private final class RegisterDeadlinesOperation
      implements BatchOperation<ExpectedOutcome, Boolean> {
    @Override
    public Stage getStage() {
      return Stage.RECORD_RESULTS;
    }

    @Override
    public List<Boolean> execute(SqlConnection sql, List<ExpectedOutcome> items)
        throws SQLException {
      long nowMillis = store.clock().millis();
      var rows = new TreeMap<Long, @Nullable Object[]>();
      // After a failover or retention, a sequence number can belong to another event, so the salt
      // is compared too.
      Set<EventId> existingEventIds =
          Set.copyOf(
              sql.queryList(
                  "SELECT seq, salt FROM belay.events WHERE seq {in}",
                  row -> new EventId(row.readLong(), row.readLong()),
                  items.stream().map(item -> item.id().event().seq()).toList()));
      for (ExpectedOutcome item : items) {
        if (existingEventIds.contains(item.id().event())) {
          long id = item.id().toDatabaseKey();
          rows.put(
              id,
              BulkStatement.toRow(
                  id,
                  item.destination(),
                  item.timeoutMillis(),
                  nowMillis + item.timeoutMillis(),
                  0));
        }
      }
      sql.updateBulk(UPSERT_DEADLINES, new ArrayList<>(rows.values()));
      return Collections.nCopies(items.size(), true);
    }
  }
}
