package dev.belay.internal.access;

/** An {@link Actor} that may not read payloads made a request whose result would reveal one. */
public final class PayloadAccessException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code subject} names what was refused, such as {@code The filter outcome}. */
  public PayloadAccessException(String subject) {
    super(subject, null, false, false);
  }
}
