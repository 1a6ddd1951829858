package dev.belay.model;

import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** A {@link Handler} whose writes on the supplied connection take effect exactly once. */
@FunctionalInterface
public interface TransactionalHandler {
  /**
   * Handles one attempt. Belay commits when this method returns, and rolls back if it throws.
   * Committing or rolling back {@code connection} throws, and closing it does nothing. Any
   * exception causes a retry, except {@link PermanentFailureException}.
   *
   * @return the business outcome, such as {@code order-paid}, or null
   */
  @Nullable String handle(Message message, Connection connection) throws Exception;
}
