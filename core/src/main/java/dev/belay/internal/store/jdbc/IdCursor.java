package dev.belay.internal.store.jdbc;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * The cursor of a list that is sorted by descending numeric ID: the next page's highest ID, in base
 * 36.
 */
public final class IdCursor {
  /** With 12 digits at most, a cursor cannot overflow a long. */
  private static final Predicate<String> IS_VALID =
      Pattern.compile("[1-9a-z][0-9a-z]{0,11}").asMatchPredicate();

  private IdCursor() {}

  /** Returns the highest ID that the requested page may contain. */
  public static long parseMaxId(PageRequest pageRequest) {
    return pageRequest
        .parseCursor(text -> Optional.of(text).filter(IS_VALID))
        .map(text -> Long.parseLong(text, Character.MAX_RADIX))
        .orElse(Long.MAX_VALUE);
  }

  public static <T> Page<T> toPage(
      List<T> rows, PageRequest pageRequest, ToLongFunction<T> idExtractor) {
    return Page.createWithInclusiveCursor(
        rows,
        pageRequest.limit(),
        row -> Long.toString(idExtractor.applyAsLong(row), Character.MAX_RADIX));
  }
}
