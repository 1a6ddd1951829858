package dev.belay.internal.store.cluster;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** This node's exclusive right to run one unit of work, such as a destination's delivery queue. */
public final class Lease {
  /** How long a stored lease lasts unless it is renewed. */
  public static final int DURATION_SECONDS = 10;

  /** The lease of a process that is the only user of its database. It never expires. */
  public static final Lease PERMANENT = new Lease(null);

  private final @Nullable UUID token;
  private volatile long validUntilNanos = System.nanoTime();
  private volatile boolean assigned = true;

  public Lease(@Nullable UUID token) {
    this.token = token;
  }

  /**
   * Returns whether new work may start. Do not cache the result: a lease can expire while the
   * process is suspended.
   */
  public boolean isUsable() {
    return token == null || (assigned && System.nanoTime() - validUntilNanos < 0);
  }

  /**
   * Returns whether the lease is still assigned to this node. If not, the node must release it
   * after recording the results of the work in flight.
   */
  public boolean isAssigned() {
    return assigned;
  }

  public @Nullable UUID getToken() {
    return token;
  }

  public void renew(long validUntilNanos, boolean assigned) {
    this.validUntilNanos = validUntilNanos;
    this.assigned = assigned;
  }

  /**
   * Returns those of {@code leases} that are still held. No node can take them over until this
   * transaction ends.
   */
  public static Set<Lease> lockValidLeases(SqlConnection sql, Collection<Lease> leases)
      throws SQLException {
    var validLeases = new HashSet<>(leases);
    List<UUID> tokens = validLeases.stream().map(Lease::getToken).filter(Objects::nonNull).toList();
    if (!tokens.isEmpty()) {
      List<UUID> storedTokens =
          sql.queryList(
              "SELECT token FROM belay.leases WHERE token {in} FOR KEY SHARE",
              RowCursor::readUuid,
              tokens);
      validLeases.removeIf(lease -> lease.token != null && !storedTokens.contains(lease.token));
    }
    return validLeases;
  }
}
