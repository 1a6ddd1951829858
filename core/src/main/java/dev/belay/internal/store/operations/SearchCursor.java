package dev.belay.internal.store.operations;

import dev.belay.model.PageRequest;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The cursor of a search. With only {@code id}, its text is that of an {@code IdCursor}.
 *
 * @param id the highest ID of a page of older items, or the lowest ID of a page of newer items
 * @param scannedCount how many bodies the preceding pages have searched
 */
record SearchCursor(long id, boolean selectsNewer, long scannedCount) {
  private static final SearchCursor FIRST_PAGE = new SearchCursor(Long.MAX_VALUE, false, 0);
  private static final int RADIX = Character.MAX_RADIX;
  private static final String NEWER_PREFIX = "newer_";

  /** With 12 digits at most, a number cannot overflow a long. */
  private static final Pattern SYNTAX =
      Pattern.compile("(" + NEWER_PREFIX + ")?([1-9a-z][0-9a-z]{0,11})(?:_([0-9a-z]{1,12}))?");

  static SearchCursor parse(PageRequest pageRequest) {
    return pageRequest
        .parseCursor(text -> Optional.of(SYNTAX.matcher(text)).filter(Matcher::matches))
        .map(matcher ->
            new SearchCursor(
                Long.parseLong(matcher.group(2), RADIX),
                matcher.group(1) != null,
                matcher.group(3) == null ? 0 : Long.parseLong(matcher.group(3), RADIX)))
        .orElse(FIRST_PAGE);
  }

  /** Returns the cursor of the items on the other side of this one, if there can be any. */
  Optional<SearchCursor> reverse() {
    return id == (selectsNewer ? 1 : Long.MAX_VALUE)
        ? Optional.empty()
        : Optional.of(new SearchCursor(selectsNewer ? id - 1 : id + 1, !selectsNewer, 0));
  }

  String format() {
    return (selectsNewer ? NEWER_PREFIX : "")
        + Long.toString(id, RADIX)
        + (scannedCount == 0 ? "" : "_" + Long.toString(scannedCount, RADIX));
  }
}
