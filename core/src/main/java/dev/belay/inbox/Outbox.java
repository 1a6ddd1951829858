package dev.belay.inbox;

import dev.belay.model.EventId;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Publishes events in the caller's transaction: an event is delivered if and only if that
 * transaction commits. Thread-safe.
 */
public interface Outbox {
  /** The source name of published events. No configured source can have this name. */
  String SOURCE = "(outbox)";

  /**
   * Stores {@code publication} and returns its event id. If its {@link Publication#id} was already
   * published, returns the id of the original event. Blocks. In auto-commit mode, it commits before
   * it returns.
   *
   * @param connection a connection to Belay's database
   * @throws IllegalArgumentException if {@code publication} has no destinations
   * @throws SQLException if the database fails
   */
  EventId publish(Connection connection, Publication publication) throws SQLException;
}
