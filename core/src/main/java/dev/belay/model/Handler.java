package dev.belay.model;

import org.jspecify.annotations.Nullable;

/**
 * A destination implemented in Java. It receives each event at least once, with the same retries
 * and ordering as any other destination. It is called concurrently, up to the destination's {@code
 * concurrency}, and may block.
 */
@FunctionalInterface
public interface Handler {
  /**
   * Handles one attempt. Any exception causes a retry, except {@link PermanentFailureException}.
   * The thread is interrupted at the timeout.
   *
   * @return the business outcome, such as {@code order-paid}, or null
   */
  @Nullable String handle(Message message) throws Exception;
}
