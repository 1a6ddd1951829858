package dev.belay.internal.store.monitoring;

import static java.time.Duration.ofDays;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores the traffic statistics of the cluster, to which each node adds its own counts. Reads
 * block.
 */
public final class TrafficRepository {
  public static final Duration RETENTION = ofDays(3);

  private static final Duration LAST_ACTIVITY_RETENTION = ofDays(400);
  private static final int DELETE_BATCH_SIZE = 2048;

  private static final String AGGREGATE_COLUMNS =
      joinColumns(metric ->
          (metric == TrafficMetric.BACKLOG ? "max(%s)" : "sum(%s)")
              .formatted(metric.getColumnName()));

  private static final BulkStatement UPSERT_TRAFFIC =
      BulkStatement.insert(
          "belay.traffic",
          "at bigint, subject text, " + joinColumns(metric -> metric.getColumnName() + " bigint"),
          "ON CONFLICT (at, subject) DO UPDATE SET "
              + joinColumns(TrafficRepository::formatMergeAssignment));

  private static final BulkStatement UPSERT_LAST_ACTIVITY =
      BulkStatement.insert(
          "belay.pulses",
          "subject text, known_since bigint, worked_at bigint, unauthorized bigint, updated_at bigint",
          """
          ON CONFLICT (subject) DO UPDATE SET
            worked_at = coalesce(excluded.worked_at, pulses.worked_at),
            unauthorized = excluded.unauthorized
              + CASE WHEN excluded.worked_at IS NULL THEN pulses.unauthorized ELSE 0 END,
            updated_at = excluded.updated_at
          """);

  /** The values to add to the period that starts at {@code periodStartMillis}. */
  public record TrafficDelta(long periodStartMillis, String subject, TrafficValues values) {}

  private final StoreContext store;

  public TrafficRepository(StoreContext store) {
    this.store = store;
  }

  /**
   * Adds {@code deltas} to the stored totals, and merges {@code activities}. Rows are written in
   * sorted order, so that two nodes cannot deadlock.
   */
  public CompletableFuture<Integer> addTraffic(
      List<TrafficDelta> deltas, List<LastActivity> activities) {
    var trafficRows = new ArrayList<@Nullable Object[]>();
    deltas.stream()
        .sorted(
            Comparator.comparingLong(TrafficDelta::periodStartMillis)
                .thenComparing(TrafficDelta::subject))
        .forEach(delta -> trafficRows.add(toRow(delta)));
    var activityRows = new ArrayList<@Nullable Object[]>();
    activities.stream()
        .sorted(Comparator.comparing(LastActivity::subject))
        .forEach(activity ->
            activityRows.add(
                BulkStatement.toRow(
                    activity.subject(),
                    activity.knownSince(),
                    activity.lastSuccessAt(),
                    activity.unauthorizedCount(),
                    activity.updatedAt())));
    return store
        .writer()
        .submit(sql ->
            sql.updateBulk(UPSERT_TRAFFIC, trafficRows)
                + sql.updateBulk(UPSERT_LAST_ACTIVITY, activityRows));
  }

  /**
   * Returns the totals by subject of the periods that start in [{@code fromMillis}, {@code
   * toMillis}).
   */
  public Map<String, TrafficValues> readTotals(long fromMillis, long toMillis) {
    return queryMap(
        "SELECT subject, "
            + AGGREGATE_COLUMNS
            + " FROM belay.traffic WHERE at >= ? AND at < ? GROUP BY subject",
        row -> Map.entry(row.readString(), TrafficValues.read(row)),
        fromMillis,
        toMillis);
  }

  /**
   * Returns the values of {@code subject} by step index, counted from {@code fromMillis}. Empty
   * steps are omitted.
   */
  public Map<Long, TrafficValues> readTimeSeries(
      String subject, long fromMillis, long toMillis, long stepMillis) {
    return queryMap(
        "SELECT (at - ?) / ?, "
            + AGGREGATE_COLUMNS
            + " FROM belay.traffic WHERE subject = ? AND at >= ? AND at < ? GROUP BY 1",
        row -> Map.entry(row.readLong(), TrafficValues.read(row)),
        fromMillis,
        stepMillis,
        subject,
        fromMillis,
        toMillis);
  }

  public Map<String, LastActivity> readLastActivities() {
    return queryMap(
        "SELECT subject, known_since, worked_at, unauthorized, updated_at FROM belay.pulses",
        row -> {
          var activity =
              new LastActivity(
                  row.readString(),
                  row.readLong(),
                  row.readLongOrNull(),
                  row.readLong(),
                  row.readLong());
          return Map.entry(activity.subject(), activity);
        });
  }

  /** Deletes one batch of expired rows, and returns whether more may remain. Blocking. */
  public boolean deleteExpired(long nowMillis) {
    return Futures.await(
        store
            .writer()
            .submit(sql -> {
              sql.update(
                  "DELETE FROM belay.pulses WHERE updated_at < ?",
                  nowMillis - LAST_ACTIVITY_RETENTION.toMillis());
              return sql.update(
                      """
                      DELETE FROM belay.traffic WHERE (at, subject) IN (
                        SELECT at, subject FROM belay.traffic WHERE at < ? LIMIT ?)
                      """,
                      nowMillis - RETENTION.toMillis(),
                      DELETE_BATCH_SIZE)
                  == DELETE_BATCH_SIZE;
            }));
  }

  private <K, V> Map<K, V> queryMap(
      String query, RowCursor.RowMapper<Map.Entry<K, V>> rowMapper, Object... values) {
    return store.reader().read(sql -> sql.queryList(query, rowMapper, values)).stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Object[] toRow(TrafficDelta delta) {
    return Stream.<Object>concat(
            Stream.of(delta.periodStartMillis(), delta.subject()),
            Stream.of(TrafficMetric.values()).map(delta.values()::get))
        .toArray();
  }

  private static String formatMergeAssignment(TrafficMetric metric) {
    String template =
        metric == TrafficMetric.BACKLOG
            ? "# = CASE WHEN excluded.# > traffic.# THEN excluded.# ELSE traffic.# END"
            : "# = traffic.# + excluded.#";
    return template.replace("#", metric.getColumnName());
  }

  private static String joinColumns(Function<TrafficMetric, String> formatter) {
    return Stream.of(TrafficMetric.values()).map(formatter).collect(Collectors.joining(", "));
  }
}
