package dev.belay.model;

import dev.belay.internal.text.LogSanitizer;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Selects one page of a list.
 *
 * @param limit the maximum number of items, from 1 to {@link #MAX_LIMIT}
 * @param cursor the {@link Page#next} or {@link Page#previous} of another page, or null for the
 *     first page
 * @param ascending whether a list of the sending services starts with its oldest item, or for event
 *     types with the lowest name; other lists have a fixed order
 */
public record PageRequest(int limit, @Nullable String cursor, boolean ascending) {
  /** The page size for an HTTP request or a command that sets no limit. */
  public static final int DEFAULT_LIMIT = 50;

  /** The highest valid limit. */
  public static final int MAX_LIMIT = 1000;

  /** The {@link OperationException#getField} of an invalid cursor. */
  public static final String CURSOR_FIELD = "cursor";

  /**
   * Creates a request.
   *
   * @throws OperationException if {@code limit} is out of range
   */
  public PageRequest {
    validateLimit(limit, MAX_LIMIT);
  }

  /** Selects the first page, newest first. */
  public static PageRequest first(int limit) {
    return of(limit, null);
  }

  /** Selects the page at {@code cursor}, newest first. */
  public static PageRequest of(int limit, @Nullable String cursor) {
    return new PageRequest(limit, cursor, false);
  }

  /**
   * Validates and returns {@code limit}.
   *
   * @throws OperationException if {@code limit} is not from 1 to {@code maxLimit}
   */
  public static int validateLimit(int limit, int maxLimit) {
    if (limit < 1 || limit > maxLimit) {
      throw OperationException.invalidField("limit", "must be from 1 to " + maxLimit + ".");
    }
    return limit;
  }

  /**
   * Returns {@code limit + 1}, the number of items to read. The extra item shows whether another
   * page follows.
   */
  public int getFetchSize() {
    return limit + 1;
  }

  /** Throws an {@link OperationException} if there is a cursor and it fails {@code isValid}. */
  public void validateCursor(Predicate<String> isValid) {
    parseCursor(text -> Optional.of(text).filter(isValid));
  }

  /**
   * Returns the cursor parsed by {@code parser}, or empty for the first page.
   *
   * @throws OperationException if {@code parser} returns empty
   */
  public <T> Optional<T> parseCursor(Function<String, Optional<T>> parser) {
    return Optional.ofNullable(cursor)
        .map(text -> parser.apply(text).orElseThrow(() -> createCursorException(text)));
  }

  private static OperationException createCursorException(String cursor) {
    return OperationException.invalidField(
        CURSOR_FIELD,
        "is \"%s\", but must be the \"next\" of an earlier page. Omit it for the first page."
            .formatted(LogSanitizer.sanitize(cursor, 60)));
  }
}
