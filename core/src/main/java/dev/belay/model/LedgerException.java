package dev.belay.model;

/** Thrown when the database cannot be opened, read or written. The message is safe to show. */
public final class LedgerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception with no cause. {@code message} must contain no credentials. */
  public LedgerException(String message) {
    super(message);
  }

  /** Wraps a database or I/O failure. {@code message} must contain no credentials. */
  public LedgerException(String message, Throwable cause) {
    super(message, cause);
  }
}
