package dev.belay.internal.store.postgres;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A node's periodic transaction, which registers the node, renews its leases and acquires free
 * ones.
 */
record NodeHeartbeat(
    UUID nodeId,
    @Nullable String masterKeyId,
    Set<String> requestedLeases,
    Set<String> openBreakers,
    Set<String> releasedLeases) {

  record Peer(UUID id, Set<String> requestedLeases, Set<String> openBreakers) {}

  /**
   * The cluster state that a heartbeat read.
   *
   * @param tokensByLease the tokens of the leases that this node holds, by lease name
   * @param assignedLeases the names of the leases that this node should hold
   */
  record Result(Map<String, UUID> tokensByLease, Set<String> assignedLeases, List<Peer> peers) {}

  Result run(SqlConnection sql) throws SQLException {

    sql.update(
        """
        INSERT INTO belay.nodes (id, master_key_id, shares, open_breakers, expires_at)
        VALUES (?, ?, ?, ?, now() + ? * interval '1 second')
        ON CONFLICT (id) DO UPDATE
        SET master_key_id = excluded.master_key_id, shares = excluded.shares,
          open_breakers = excluded.open_breakers, expires_at = excluded.expires_at
        """,
        nodeId,
        masterKeyId,
        requestedLeases,
        openBreakers,
        Lease.DURATION_SECONDS);
    List<Peer> peers =
        sql.queryList(
            "SELECT id, shares, open_breakers FROM belay.nodes WHERE expires_at > now() AND id <> ?",
            row -> new Peer(row.readUuid(), row.readStringSet(), row.readStringSet()),
            nodeId);
    Set<String> assignedLeases =
        requestedLeases.stream()
            .filter(leaseName -> isAssignedToThisNode(leaseName, peers))
            .collect(Collectors.toSet());
    if (!releasedLeases.isEmpty()) {
      sql.update("DELETE FROM belay.leases WHERE node = ? AND share {in}", nodeId, releasedLeases);
    }
    Map<String, UUID> tokensByLease = LeaseStatements.renewLeases(sql, nodeId);
    List<String> missingLeases =
        assignedLeases.stream()
            .filter(leaseName -> !tokensByLease.containsKey(leaseName))
            .sorted()
            .toList();
    if (!missingLeases.isEmpty()) {
      LeaseStatements.deleteExpiredNodes(sql);
      tokensByLease.putAll(LeaseStatements.acquireLeases(sql, nodeId, missingLeases));
    }
    return new Result(tokensByLease, assignedLeases, peers);
  }

  /**
   * Rendezvous hashing: every node computes the same assignment, and few leases move when a node
   * joins or leaves.
   */
  private boolean isAssignedToThisNode(String leaseName, List<Peer> peers) {
    long ownRank = computeRank(leaseName, nodeId);
    return peers.stream()
        .noneMatch(peer ->
            peer.requestedLeases().contains(leaseName)
                && computeRank(leaseName, peer.id()) > ownRank);
  }

  private static long computeRank(String leaseName, UUID nodeId) {
    return ByteBuffer.wrap(Sha256.hashStrings(leaseName, nodeId.toString())).getLong();
  }
}
