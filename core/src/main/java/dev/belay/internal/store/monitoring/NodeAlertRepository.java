package dev.belay.internal.store.monitoring;

import dev.belay.internal.store.jdbc.StoreContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Stores the alerts that each node detects locally, so that the node that sends notifications can
 * read them.
 */
public final class NodeAlertRepository {
  public record NodeAlert(String rule, String summary) {}

  private final StoreContext store;

  public NodeAlertRepository(StoreContext store) {
    this.store = store;
  }

  /** Returns the unexpired alerts of all nodes except {@code nodeId}. Blocking. */
  public List<NodeAlert> readOtherNodesAlerts(String nodeId, long nowMillis) {
    // SQLite has only one node, so a row with another node ID is from an earlier run.
    return store.database().isShared()
        ? store
            .reader()
            .read(sql ->
                sql.queryList(
                    "SELECT rule, summary FROM belay.node_alerts WHERE node <> ? AND expires_at > ? ORDER BY node",
                    row -> new NodeAlert(row.readString(), row.readString()),
                    nodeId,
                    nowMillis))
        : List.of();
  }

  /** Replaces the alerts of {@code nodeId} with {@code summaryByRule}, and deletes expired rows. */
  public CompletableFuture<?> replaceAlerts(
      String nodeId, Map<String, String> summaryByRule, long nowMillis, long expiresAt) {
    return store
        .writer()
        .submit(sql -> {
          sql.update(
              "DELETE FROM belay.node_alerts WHERE node = ? OR expires_at <= ?", nodeId, nowMillis);
          for (var alert : summaryByRule.entrySet()) {
            sql.update(
                "INSERT INTO belay.node_alerts (node, rule, summary, expires_at) VALUES (?, ?, ?, ?)",
                nodeId,
                alert.getKey(),
                alert.getValue(),
                expiresAt);
          }
          return summaryByRule.size();
        });
  }
}
