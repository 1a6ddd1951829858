package dev.belay.internal.store.postgres;

import dev.belay.internal.store.jdbc.ContentPurge;
import java.sql.SQLException;
import java.util.List;

/**
 * Recomputes the planner's statistics, one table per step. They contain sample values of each
 * column, which {@code pg_stats} would show until the next automatic analysis.
 */
final class StatisticsPurge implements ContentPurge {
  private static final List<String> TABLES =
      List.of(
          "events",
          "payloads",
          "open_deliveries",
          "closed_deliveries",
          "attempts",
          "outcomes",
          "notes",
          "order_keys",
          "message_details",
          "replayed_deliveries",
          "pull_leases",
          "missing_events",
          "inbox",
          "actions",
          "alerts",
          "destination_errors",
          "rejections");

  private final PostgresDatabase database;
  private int analyzedCount;

  StatisticsPurge(PostgresDatabase database) {
    this.database = database;
  }

  @Override
  public StepResult runStep() throws SQLException {
    database.read(sql -> sql.update("ANALYZE belay." + TABLES.get(analyzedCount)));
    analyzedCount++;
    return new StepResult(100 * analyzedCount / TABLES.size(), 0);
  }
}
