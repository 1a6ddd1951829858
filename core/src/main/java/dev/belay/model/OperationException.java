package dev.belay.model;

import dev.belay.internal.text.LogSanitizer;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when Belay rejects a call to its operations or sending API. The message gives the reason,
 * and is safe to show to the caller.
 */
public final class OperationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why a call was rejected. */
  public enum Kind {
    /** A resource that the call names does not exist. */
    NOT_FOUND,
    /** An argument is invalid. */
    INVALID,
    /** The call conflicts with the current state of a resource. */
    CONFLICT,
    /** A payload exceeds the size limit. */
    TOO_LARGE,
    /**
     * The tenant has too many undelivered messages or waiting scripts. The call may succeed later.
     */
    BACKLOG_FULL,
    /** The operation needs the master key, which is missing or wrong. */
    MASTER_KEY_UNAVAILABLE,
    /** A polling consumer has a lease on messages that it has not committed. */
    LOCKED
  }

  private final Kind kind;
  private final @Nullable String field;

  /** Creates an exception that names no field. */
  public OperationException(Kind kind, String message) {
    this(kind, null, message);
  }

  private OperationException(Kind kind, @Nullable String field, String message) {
    // BACKLOG_FULL can be thrown at the full publish rate, so it has no stack trace.
    super(message, null, false, kind != Kind.BACKLOG_FULL);
    this.kind = kind;
    this.field = field;
  }

  /**
   * Returns an exception of kind {@link Kind#NOT_FOUND}.
   *
   * @param resourceName the type of resource, such as {@code endpoint}
   * @param reference the id or name that was not found
   */
  public static OperationException notFound(String resourceName, String reference) {
    return new OperationException(
        Kind.NOT_FOUND,
        "There is no %s \"%s\".".formatted(resourceName, LogSanitizer.sanitize(reference, 80)));
  }

  /** Returns an exception of kind {@link Kind#INVALID} that names no field. */
  public static OperationException invalid(String message) {
    return new OperationException(Kind.INVALID, message);
  }

  /**
   * Returns an exception of kind {@link Kind#INVALID} whose message is {@code field} followed by
   * {@code problem}, such as "is required."
   */
  public static OperationException invalidField(String field, String problem) {
    return new OperationException(Kind.INVALID, field, field + " " + problem);
  }

  /** Returns a copy that names {@code newField}, if this names {@code oldField}, or else this. */
  public OperationException renameField(String oldField, String newField) {
    return oldField.equals(field)
        ? invalidField(newField, String.valueOf(getMessage()).substring(oldField.length() + 1))
        : this;
  }

  /** Returns an exception of kind {@link Kind#CONFLICT}. */
  public static OperationException conflict(String message) {
    return new OperationException(Kind.CONFLICT, message);
  }

  /** Returns why the call was rejected. */
  public Kind getKind() {
    return kind;
  }

  /** Returns the name of the invalid field, or null. Dots separate nested names. */
  public @Nullable String getField() {
    return field;
  }
}
