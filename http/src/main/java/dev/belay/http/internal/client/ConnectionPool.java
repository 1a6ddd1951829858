package dev.belay.http.internal.client;

import dev.belay.internal.destination.AddressPolicy;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds one destination's idle connections to one origin. It has no wait queue, because the
 * dispatcher limits concurrent attempts.
 */
final class ConnectionPool {
  /**
   * The rules for a host that a tenant or a script has chosen.
   *
   * @param maxSockets the limit for all pools that share {@code idleLimiter}
   */
  record Restrictions(
      AddressPolicy addressPolicy, IdleConnectionLimiter idleLimiter, int maxSockets) {}

  final Route route;
  private final int maxIdleCount;
  private final @Nullable Restrictions restrictions;
  private final Consumer<ConnectionPool> onUnused;
  // Used in LIFO order: the newest connection is the least likely to be stale, and the others can
  // expire.
  private final ArrayDeque<ClientConnection> idleConnections = new ArrayDeque<>();
  private int unusedSinceSweepCount;
  private int inFlightCount;
  private boolean closed;

  /**
   * Creates an empty pool.
   *
   * @param restrictions null for a host that the operator has configured
   * @param onUnused called whenever the pool has no idle connection and no attempt in flight
   */
  ConnectionPool(
      Route route,
      int maxIdleCount,
      @Nullable Restrictions restrictions,
      Consumer<ConnectionPool> onUnused) {
    this.route = route;
    this.maxIdleCount = maxIdleCount;
    this.restrictions = restrictions;
    this.onUnused = onUnused;
  }

  /**
   * Registers the start of an attempt, and returns a reusable idle connection, or null if there is
   * none.
   */
  @Nullable ClientConnection acquire() {
    inFlightCount++;
    ClientConnection connection = null;
    while (connection == null && !idleConnections.isEmpty()) {
      ClientConnection newestConnection = idleConnections.removeFirst();
      removeFromIdleLimiter(newestConnection);
      if (newestConnection.isReusable()) {
        connection = newestConnection;
      } else {
        newestConnection.close();
      }
    }
    unusedSinceSweepCount = Math.min(unusedSinceSweepCount, idleConnections.size());
    if (restrictions != null) {
      restrictions.idleLimiter().onAttemptStarted(restrictions.maxSockets());
    }
    return connection;
  }

  /** Registers the end of an attempt, and pools {@code connection} or closes it. */
  void release(@Nullable ClientConnection connection) {
    inFlightCount--;
    if (restrictions != null) {
      restrictions.idleLimiter().onAttemptFinished();
    }
    if (connection != null
        && connection.isReusable()
        && !closed
        && idleConnections.size() < maxIdleCount) {
      idleConnections.addFirst(connection);
      if (restrictions != null) {
        restrictions.idleLimiter().addIdleConnection(connection, this);
      }
    } else if (connection != null) {
      connection.close();
    }
    notifyIfUnused();
  }

  /** Closes the connections that have not been used since the previous call. */
  void closeUnusedConnections() {
    while (unusedSinceSweepCount > 0) {
      closeOldestConnection();
    }
    unusedSinceSweepCount = idleConnections.size();
  }

  void close() {
    closed = true;
    while (!idleConnections.isEmpty()) {
      closeOldestConnection();
    }
  }

  /** Closes the pool and returns true, unless an attempt is in flight. */
  boolean closeIfUnused() {
    if (inFlightCount == 0) {
      close();
    }
    return closed;
  }

  void closeOldestConnection() {
    ClientConnection oldestConnection = idleConnections.removeLast();
    removeFromIdleLimiter(oldestConnection);
    oldestConnection.close();
    unusedSinceSweepCount = Math.max(0, unusedSinceSweepCount - 1);
    notifyIfUnused();
  }

  private void removeFromIdleLimiter(ClientConnection connection) {
    if (restrictions != null) {
      restrictions.idleLimiter().removeIdleConnection(connection);
    }
  }

  private void notifyIfUnused() {
    if (idleConnections.isEmpty() && inFlightCount == 0) {
      onUnused.accept(this);
    }
  }
}
