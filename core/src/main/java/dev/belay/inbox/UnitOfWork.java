package dev.belay.inbox;

import org.jspecify.annotations.Nullable;

/** Runs work in a transaction that a framework manages, such as Spring's. */
@FunctionalInterface
public interface UnitOfWork {
  /**
   * Runs {@code effect}. Commits and returns its result, or rolls back and rethrows its exception.
   */
  @Nullable String run(Inbox.Effect<Exception> effect) throws Exception;
}
