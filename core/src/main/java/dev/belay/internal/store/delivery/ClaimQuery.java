package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Selects the next jobs of a delivery queue. A claim does not mark its jobs as claimed: it writes
 * only which deliveries are held behind their key. A claimed job can therefore be dropped without a
 * write.
 */
final class ClaimQuery {
  /** How many rows a claim may read beyond its limit, in order to mark them as held. */
  private static final int MAX_EXTRA_ROWS = 1024;

  private static final int PROBE_CANDIDATE_COUNT = 32;

  private static final String SELECT_OLDEST_DUE =
      DueDelivery.SELECT_DELIVERIES
          + "WHERE destination = ? AND due_at <= ? AND NOT (id {in}) ORDER BY due_at, id LIMIT ? + 0";

  private static final String SELECT_NEWEST_DUE =
      DueDelivery.SELECT_DELIVERIES
          + "WHERE destination = ? AND due_at <= ? AND NOT (id {in}) ORDER BY due_at DESC, id DESC LIMIT ?";

  private final SqlConnection sql;
  private final ClaimParameters parameters;
  private final long nowMillis;
  private final Set<Long> selectedIds = new LinkedHashSet<>();
  private final Map<Long, KeyOrderResolver.NextDelivery> orderingResultsById = new HashMap<>();
  private long selectedBytes;
  private boolean limitReached;

  private ClaimQuery(SqlConnection sql, ClaimParameters parameters, long nowMillis) {
    this.sql = sql;
    this.parameters = parameters;
    this.nowMillis = nowMillis;
  }

  static ClaimParameters.Result execute(
      SqlConnection sql, ClaimParameters parameters, JobLoader loader, long nowMillis)
      throws SQLException {
    var query = new ClaimQuery(sql, parameters, nowMillis);
    boolean hasMore =
        parameters.probe() ? query.selectProbeDelivery() : query.selectDueDeliveries();
    long nextDueAt =
        hasMore
            ? Long.MAX_VALUE
            : sql.queryFirst(
                    "SELECT due_at FROM belay.open_deliveries WHERE destination = ? AND due_at > ? ORDER BY due_at LIMIT 1",
                    RowCursor::readLong,
                    parameters.destination(),
                    nowMillis)
                .orElse(Long.MAX_VALUE);
    List<DeliveryJob> jobs =
        loader.loadJobs(
            sql,
            List.copyOf(query.selectedIds),
            parameters.maxBytes(),
            parameters.allowsOversizeJob());
    boolean byteLimitReached =
        loader.isByteLimitReached()
            || (query.limitReached && query.selectedIds.size() < parameters.maxJobs());
    return new ClaimParameters.Result(
        jobs.stream().map(query::attachOrderingDecision).toList(),
        hasMore || byteLimitReached,
        byteLimitReached,
        nextDueAt);
  }

  /**
   * Reads up to {@code maxJobs} due deliveries, and up to {@link #MAX_EXTRA_ROWS} more if at least
   * half of them became held. Returns whether more may be due.
   */
  private boolean selectDueDeliveries() throws SQLException {
    boolean hasMore = selectOldestDue(parameters.maxJobs());
    boolean mostlyHeld = hasMore && !limitReached && selectedIds.size() <= parameters.maxJobs() / 2;
    return mostlyHeld ? selectOldestDue(parameters.maxJobs() + MAX_EXTRA_ROWS) : hasMore;
  }

  private boolean selectOldestDue(int rowLimit) throws SQLException {
    List<DueDelivery> dueDeliveries =
        sql.queryList(
            SELECT_OLDEST_DUE,
            DueDelivery::read,
            parameters.destination(),
            nowMillis,
            parameters.bufferedIds(),
            rowLimit);
    selectedIds.clear();
    selectedBytes = 0;
    selectDeliveries(dueDeliveries);
    return limitReached || dueDeliveries.size() == rowLimit;
  }

  /**
   * Selects the delivery with the fewest attempts among the oldest and the newest. Successive
   * probes therefore use different deliveries, so a poison message cannot prevent detecting that
   * the destination has recovered.
   */
  private boolean selectProbeDelivery() throws SQLException {

    var candidates =
        new LinkedHashSet<>(
            sql.queryList(
                SELECT_OLDEST_DUE,
                DueDelivery::read,
                parameters.destination(),
                Long.MAX_VALUE,
                parameters.bufferedIds(),
                PROBE_CANDIDATE_COUNT));
    candidates.addAll(
        sql.queryList(
            SELECT_NEWEST_DUE,
            DueDelivery::read,
            parameters.destination(),
            nowMillis,
            parameters.bufferedIds(),
            PROBE_CANDIDATE_COUNT));
    selectDeliveries(
        candidates.stream()
            .sorted(
                Comparator.comparingInt(DueDelivery::attemptCount)
                    .thenComparing(DueDelivery::id, Comparator.reverseOrder()))
            .toList());
    return true;
  }

  private void selectDeliveries(List<DueDelivery> dueDeliveries) throws SQLException {
    var candidates = new ArrayList<DueDelivery>();
    var deliveriesByKey = new LinkedHashMap<String, List<DueDelivery>>();
    for (DueDelivery delivery : dueDeliveries) {

      String key = delivery.orderKey();
      if (key == null || !deliveriesByKey.containsKey(key)) {
        candidates.add(delivery);
      }
      if (key != null) {
        deliveriesByKey.computeIfAbsent(key, _ -> new ArrayList<>()).add(delivery);
      }
    }
    Map<String, KeyOrderResolver.NextDelivery> nextByKey =
        KeyOrderResolver.resolveNextDeliveries(sql, parameters, deliveriesByKey, nowMillis);
    for (DueDelivery candidate : candidates) {
      if (candidate.orderKey() == null) {
        selectIfWithinLimits(candidate.id(), candidate.sizeBytes());
        continue;
      }
      KeyOrderResolver.NextDelivery nextDelivery = nextByKey.get(candidate.orderKey());
      if (nextDelivery != null) {
        orderingResultsById.put(nextDelivery.decision().delivery().id(), nextDelivery);
        selectIfWithinLimits(nextDelivery.decision().delivery().id(), nextDelivery.sizeBytes());
      }
    }
  }

  private void selectIfWithinLimits(long id, int sizeBytes) {
    selectedBytes += sizeBytes + (long) DeliveryJob.OVERHEAD_BYTES;
    boolean isOversizeAllowed = selectedIds.isEmpty() && parameters.allowsOversizeJob();
    limitReached |=
        selectedIds.size() == parameters.maxJobs()
            || (selectedBytes > parameters.maxBytes() && !isOversizeAllowed);
    if (!limitReached) {
      selectedIds.add(id);
    }
  }

  private DeliveryJob attachOrderingDecision(DeliveryJob job) {
    KeyOrderResolver.NextDelivery nextDelivery = orderingResultsById.get(job.id().toDatabaseKey());
    return nextDelivery == null
        ? job
        : job.withOrderingDecision(
            nextDelivery.decision(), nextDelivery.resumedAt(), job.attemptCount());
  }
}
