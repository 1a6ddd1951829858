package dev.belay.model;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param data the items of this page
 * @param next the {@link PageRequest#cursor} of the next page, or null on the last page
 * @param previous in a search of events or deliveries, the cursor of the newer page; null on the
 *     first page and in every other list
 * @param scan in a search with {@code contains}, how far it has advanced; otherwise null. Such a
 *     page can be short or empty although {@code next} is set.
 */
public record Page<T>(
    List<T> data, @Nullable String next, @Nullable String previous, @Nullable ScanProgress scan) {
  /** Creates a page that has no {@code previous} and no {@code scan}. */
  public Page(List<T> data, @Nullable String next) {
    this(data, next, null, null);
  }

  /**
   * Returns a page with the first {@code limit} of {@code items}. If more items follow, the cursor
   * is {@code cursorFormatter} applied to the last item of this page.
   */
  public static <T> Page<T> createWithExclusiveCursor(
      List<T> items, int limit, Function<T, String> cursorFormatter) {
    return truncate(items, limit, limit - 1, cursorFormatter);
  }

  /**
   * Returns a page with the first {@code limit} of {@code items}. If more items follow, the cursor
   * is {@code cursorFormatter} applied to the first item of the next page.
   */
  public static <T> Page<T> createWithInclusiveCursor(
      List<T> items, int limit, Function<T, String> cursorFormatter) {
    return truncate(items, limit, limit, cursorFormatter);
  }

  /** Returns a page with the same cursors, and {@code mapper} applied to each item. */
  public <U> Page<U> map(Function<T, U> mapper) {
    return new Page<>(data.stream().map(mapper).toList(), next, previous, scan);
  }

  private static <T> Page<T> truncate(
      List<T> items, int limit, int cursorIndex, Function<T, String> cursorFormatter) {
    return items.size() <= limit
        ? new Page<>(List.copyOf(items), null)
        : new Page<>(
            List.copyOf(items.subList(0, limit)), cursorFormatter.apply(items.get(cursorIndex)));
  }
}
