package dev.belay.server.console;

import static java.time.Duration.ofDays;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * Fills an empty database with a month of events, using SQL. Every tenth event belongs to a tenant.
 * The newest fifth have open deliveries, of which 60% wait for a retry, 20% are held and 20% are
 * dead.
 */
final class LargeDatabaseSeeder {
  static final int TENANT_COUNT = 1_000;
  static final int SALT = 7;

  private LargeDatabaseSeeder() {}

  static void seedDatabase(Connection connection, boolean isPostgres, long eventCount)
      throws SQLException {
    long nowMillis = System.currentTimeMillis();
    long intervalMillis = ofDays(29).toMillis() / eventCount;
    String receivedAtSql =
        "(%d + n * %d)".formatted(nowMillis - eventCount * intervalMillis, intervalMillis);
    String tenantSql = "'app_' || (1000000 + n / 10 % " + TENANT_COUNT + ")";
    String destinationSql =
        "CASE WHEN n %% 10 = 0 THEN '@' || %s || '/ep_1' WHEN n %% 10 < 7 THEN 'shop' ELSE 'tracking' END"
            .formatted(tenantSql);
    String toBytesSql = isPostgres ? "convert_to(%s, 'UTF8')" : "CAST(%s AS BLOB)";
    String fromClause = " FROM (SELECT seq AS n FROM belay.events) AS numbered ";
    long closedCount = eventCount * 4 / 5;
    var insertStatements =
        List.of(
            """
            WITH RECURSIVE counted (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counted WHERE n < %d)
            INSERT INTO belay.events (seq, salt, source, tenant, type, key, provider_event_id, received_at, size, unrouted)
            SELECT n, %d, CASE WHEN n %% 10 = 0 THEN '(api)' WHEN n %% 10 < 7 THEN 'stripe' ELSE 'carrier' END,
                   CASE WHEN n %% 10 = 0 THEN %s END, CASE WHEN n < 100 THEN 'old.' WHEN n %% 10 < 7 THEN 'charge.' ELSE 'parcel.' END || (n %% 7),
                   CASE WHEN n %% 1000 = 3 THEN 'regular' ELSE 'key_' || (n / 20) END, 'evt_' || n, %s, 11, 0 FROM counted
            """
                .formatted(eventCount, SALT, tenantSql, receivedAtSql),
            "INSERT INTO belay.payloads (seq, method, sha256, headers, body) SELECT n, 'POST', %1$s, '', %1$s"
                    .formatted(toBytesSql.formatted("'{\"ok\":true}'"))
                + fromClause,
            "INSERT INTO belay.closed_deliveries (id, destination, state, updated_at, attempts, replays) SELECT n << 12, %s, 'delivered', %s, 1, 0 %s WHERE n <= %d"
                .formatted(destinationSql, receivedAtSql, fromClause, closedCount),
            "INSERT INTO belay.attempts (delivery_id, number, started_at, duration_ms, status) SELECT n << 12, 1, %s, 5, CASE WHEN n <= %d THEN 200 ELSE 500 END %s"
                .formatted(receivedAtSql, closedCount, fromClause),
            "INSERT INTO belay.outcomes (delivery_id, outcome, reported_at) SELECT n << 12, 'paid', %s %s WHERE n <= %d AND n %% 10 = 1"
                .formatted(receivedAtSql, fromClause, closedCount),
            """
            INSERT INTO belay.open_deliveries (id, destination, state, due_at, queued_at, updated_at, size, attempts, failures, order_key, dead_reason)
            SELECT n << 12, %1$s, CASE n %% 10 WHEN 7 THEN 'dead' WHEN 8 THEN 'held' WHEN 9 THEN 'held' WHEN 1 THEN 'dead' ELSE 'pending' END,
                   CASE WHEN n %% 10 NOT IN (1, 7, 8, 9) THEN %2$d + 86400000 END, %2$d, %2$d, 11, 1, 1,
                   CASE WHEN n %% 10 >= 7 THEN 'key_' || (n / 20) END,
                   CASE WHEN n %% 10 IN (1, 7) THEN 'the receiver returned HTTP ' || (400 + n %% 3) END %3$s WHERE n > %4$d
            """
                .formatted(destinationSql, nowMillis, fromClause, closedCount),
            """
            INSERT INTO belay.tenants (id, revision, uid, name, metadata, created_at, updated_at)
            SELECT %s, 1, 'uid' || (n / 10), 'Tenant ' || (n / 10), '{}', 0, 0 %s WHERE n <= %d AND n %% 10 = 0
            """
                .formatted(tenantSql, fromClause, TENANT_COUNT * 10));
    try (Statement statement = connection.createStatement()) {
      List<String> indexDefinitions = isPostgres ? dropIndexes(statement) : List.of();
      if (!isPostgres) {
        statement.execute("PRAGMA journal_mode = OFF");
        statement.execute("PRAGMA synchronous = OFF");
      }
      for (String insertSql : insertStatements) {
        statement.execute(isPostgres ? insertSql : insertSql.replace("belay.", ""));
      }
      if (isPostgres) {
        for (String indexDefinition : indexDefinitions) {
          statement.execute(indexDefinition);
        }
        statement.execute("SELECT setval('belay.event_seq', " + eventCount + ")");
        statement.execute("VACUUM ANALYZE");
      } else {
        statement.execute(
            "INSERT INTO tenant_log SELECT seq, tenant FROM events WHERE tenant IS NOT NULL");
      }
    }
  }

  /**
   * Drops the non-unique indexes and returns their definitions. Creating them after the inserts is
   * much faster.
   */
  private static List<String> dropIndexes(Statement statement) throws SQLException {
    var definitionsByName = new LinkedHashMap<String, String>();
    try (ResultSet resultSet =
        statement.executeQuery(
            "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'belay' AND indexdef NOT LIKE '%UNIQUE%'")) {
      while (resultSet.next()) {
        definitionsByName.put(resultSet.getString(1), resultSet.getString(2));
      }
    }
    statement.execute("DROP INDEX belay." + String.join(", belay.", definitionsByName.keySet()));
    return List.copyOf(definitionsByName.values());
  }
}
