package dev.belay.model;

/**
 * Thrown by a handler when a retry cannot succeed. The delivery becomes a dead letter immediately.
 */
public final class PermanentFailureException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose {@code reason} is recorded with the dead letter. */
  public PermanentFailureException(String reason) {
    super(reason);
  }

  /**
   * Wraps {@code cause}, so that the delivery is not retried. {@code reason} is recorded with the
   * dead letter.
   */
  public PermanentFailureException(String reason, Throwable cause) {
    super(reason, cause);
  }
}
