package dev.belay.internal.store.delivery;

import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stores when each destination was last served, and its downtime: the earlier periods in which no
 * process served it. A forward step of the clock is recorded as downtime.
 */
public final class UptimeRepository {
  /**
   * The maximum downtime periods stored per destination. At this limit, all time before the oldest
   * retained period counts as downtime.
   */
  private static final int MAX_PERIODS = 32;

  private static final BulkStatement UPSERT_UPTIME =
      BulkStatement.insert(
          "belay.destination_uptime",
          "destination text, served_at bigint, downtime text",
          "ON CONFLICT (destination) DO UPDATE SET served_at = excluded.served_at, downtime = excluded.downtime");

  private record Uptime(long servedAt, List<PauseHistory.Interval> downtime) {}

  /** The destinations' downtime, as of {@code recordedAt}. */
  public record DowntimeSnapshot(long recordedAt, Map<String, PauseHistory> downtime) {}

  private final StoreContext store;

  public UptimeRepository(StoreContext store) {
    this.store = store;
  }

  /**
   * Records that the destinations in {@code maxGapMillis} are served now, and completes with their
   * downtime.
   *
   * @param maxGapMillis for each destination, the longest interval since its last record that still
   *     counts as uptime
   * @param earliestClockMillis the lowest time that the clock showed after a backward step since
   *     the last call, or {@link Long#MAX_VALUE}. Deliveries may have been queued at that time.
   */
  public CompletableFuture<DowntimeSnapshot> recordUptime(
      Map<String, Long> maxGapMillis, long earliestClockMillis) {
    return store.writer().submit(sql -> writeUptime(sql, maxGapMillis, earliestClockMillis));
  }

  /** Returns when each destination was last served, in epoch milliseconds. Blocking. */
  public Map<String, Long> readLastServedTimes() {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT destination, served_at FROM belay.destination_uptime",
                row -> Map.entry(row.readString(), row.readLong())))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private DowntimeSnapshot writeUptime(
      SqlConnection sql, Map<String, Long> maxGapMillis, long earliestClockMillis)
      throws SQLException {
    var storedUptimes = new HashMap<String, Uptime>();
    var destinations = new TreeSet<>(maxGapMillis.keySet());
    sql.queryList(
            "SELECT destination, served_at, downtime FROM belay.destination_uptime u WHERE destination {in} ORDER BY destination {lock u}",
            row ->
                Map.entry(
                    row.readString(), new Uptime(row.readLong(), parsePeriods(row.readString()))),
            destinations)
        .forEach(entry -> storedUptimes.put(entry.getKey(), entry.getValue()));
    long nowMillis = store.clock().millis();
    var rows = new ArrayList<@Nullable Object[]>();
    var downtime = new HashMap<String, PauseHistory>();
    for (String destination : destinations) {
      Uptime uptime = storedUptimes.getOrDefault(destination, new Uptime(0, List.of()));
      long servedUntil = Math.min(uptime.servedAt(), earliestClockMillis);
      boolean wasDown = nowMillis - servedUntil > maxGapMillis.getOrDefault(destination, 0L);
      var periods = new ArrayList<PauseHistory.Interval>();
      if (wasDown) {
        periods.add(new PauseHistory.Interval(servedUntil, nowMillis));
      }
      for (PauseHistory.Interval period : uptime.downtime()) {
        // A backward step of the clock leaves periods in the future.
        long end =
            Math.min(period.getEndMillisOrElse(nowMillis), wasDown ? servedUntil : nowMillis);
        if (period.startMillis() < end && periods.size() < MAX_PERIODS) {
          periods.add(
              new PauseHistory.Interval(
                  periods.size() == MAX_PERIODS - 1 ? 0 : period.startMillis(), end));
        }
      }
      rows.add(BulkStatement.toRow(destination, nowMillis, formatPeriods(periods)));
      downtime.put(destination, new PauseHistory(List.copyOf(periods)));
    }
    sql.updateBulk(UPSERT_UPTIME, rows);
    return new DowntimeSnapshot(nowMillis, downtime);
  }

  private static List<PauseHistory.Interval> parsePeriods(String text) {
    return ColumnCodec.decodeList(text).stream()
        .map(period -> period.split(":", 2))
        .map(bounds ->
            new PauseHistory.Interval(Long.parseLong(bounds[0]), Long.parseLong(bounds[1])))
        .toList();
  }

  private static String formatPeriods(List<PauseHistory.Interval> periods) {
    return ColumnCodec.encodeList(
        periods.stream().map(period -> period.startMillis() + ":" + period.endMillis()).toList());
  }
}
