package dev.belay.internal.store.postgres;

import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The lease statements that both the node heartbeat and the short-term leases use. */
final class LeaseStatements {
  static final String TRANSACTION_SETTINGS =
      "SET LOCAL lock_timeout = '1s'; SET LOCAL idle_in_transaction_session_timeout = '3s'";

  private LeaseStatements() {}

  /**
   * Acquires those of {@code leaseNames} that are free or expired, and returns their tokens by
   * name.
   */
  static Map<String, UUID> acquireLeases(SqlConnection sql, UUID nodeId, List<String> leaseNames)
      throws SQLException {
    // Locked rows are skipped: a transaction under the old lease may still be open, and this node's
    // renewals must not wait for that transaction.
    sql.update(
        """
        DELETE FROM belay.leases WHERE share IN (
          SELECT share FROM belay.leases WHERE share {in} AND expires_at <= clock_timestamp() FOR UPDATE SKIP LOCKED)
        """,
        leaseNames);
    return queryTokens(
        sql,
        """
        INSERT INTO belay.leases (share, node, token, expires_at)
        SELECT lease_name, ?, gen_random_uuid(), now() + ? * interval '1 second' FROM unnest(?::text[]) AS lease_name
        WHERE NOT EXISTS (SELECT 1 FROM belay.leases WHERE share = lease_name)
        ON CONFLICT DO NOTHING RETURNING share, token
        """,
        nodeId,
        Lease.DURATION_SECONDS,
        leaseNames);
  }

  /**
   * Renews the leases of {@code nodeId}, and returns their tokens by name. An expired lease that no
   * other node acquired keeps its token, so results that were waiting are still accepted.
   */
  static Map<String, UUID> renewLeases(SqlConnection sql, UUID nodeId) throws SQLException {
    return queryTokens(
        sql,
        "UPDATE belay.leases SET expires_at = now() + ? * interval '1 second' WHERE node = ? RETURNING share, token",
        Lease.DURATION_SECONDS,
        nodeId);
  }

  static int deleteExpiredNodes(SqlConnection sql) throws SQLException {
    return sql.update(
        "DELETE FROM belay.nodes WHERE id IN (SELECT id FROM belay.nodes WHERE expires_at < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)");
  }

  private static Map<String, UUID> queryTokens(
      SqlConnection sql, String statement, Object... values) throws SQLException {
    var tokens = new HashMap<String, UUID>();
    sql.queryList(statement, row -> Map.entry(row.readString(), row.readUuid()), values)
        .forEach(entry -> tokens.put(entry.getKey(), entry.getValue()));
    return tokens;
  }
}
