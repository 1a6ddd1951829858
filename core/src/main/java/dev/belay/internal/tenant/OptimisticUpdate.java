package dev.belay.internal.tenant;

import dev.belay.model.OperationException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Retries a read-modify-write on the caller's thread, so that a caller's function never runs on the
 * writer thread.
 */
public final class OptimisticUpdate {
  private static final int MAX_ATTEMPTS = 100;

  private OptimisticUpdate() {}

  /**
   * Runs {@code attempt} until it returns a value. It must return empty if the row changed between
   * its read and its write.
   *
   * @throws OperationException of kind {@code CONFLICT} after {@code MAX_ATTEMPTS} attempts
   */
  public static <T> T retryOnConflict(String resourceName, Supplier<Optional<T>> attempt) {
    for (int attemptCount = 0; attemptCount < MAX_ATTEMPTS; attemptCount++) {
      Optional<T> result = attempt.get();
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw OperationException.conflict(
        "The %s was modified concurrently during each of %d attempts to update it. Try again."
            .formatted(resourceName, MAX_ATTEMPTS));
  }
}
