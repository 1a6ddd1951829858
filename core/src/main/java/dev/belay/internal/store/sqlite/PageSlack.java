package dev.belay.internal.store.sqlite;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the unused bytes of a b-tree page that are not zero. The layout is that of section 1.6 of
 * SQLite's "Database File Format".
 */
final class PageSlack {
  private static final int INTERIOR_INDEX = 0x02;
  private static final int INTERIOR_TABLE = 0x05;
  private static final int LEAF_INDEX = 0x0a;
  private static final int LEAF_TABLE = 0x0d;
  private static final int FREEBLOCK_HEADER_BYTES = 4;
  private static final int MAX_PAGE_BYTES = 1 << 16;
  private static final ByteBuffer ZEROS = ByteBuffer.allocate(MAX_PAGE_BYTES);

  /** The bytes of a page from {@code start} to {@code end}, exclusive. */
  record Range(int start, int end) {}

  private PageSlack() {}

  /**
   * Returns the unallocated region and the freeblocks of {@code page} that have a nonzero byte.
   * Returns an empty list unless it is a well-formed b-tree page. It must not be page 1.
   *
   * @param page its limit is the usable size of a page
   * @param pageCount the number of pages in the database
   */
  static List<Range> findDirtyRanges(ByteBuffer page, long pageCount) {
    int headerBytes =
        switch (page.get(0)) {
          case INTERIOR_INDEX, INTERIOR_TABLE -> 12;
          case LEAF_INDEX, LEAF_TABLE -> 8;
          default -> 0;
        };
    // An overflow page or a freelist trunk page starts with a page number, whose first byte can
    // equal a page type in a database of more than 2^25 pages.
    if (headerBytes == 0 || page.getInt(0) <= pageCount) {
      return List.of();
    }
    int pointersEnd = headerBytes + 2 * page.getChar(3);
    int contentStart = page.getChar(5) == 0 ? MAX_PAGE_BYTES : page.getChar(5);
    if (pointersEnd > contentStart || contentStart > page.limit()) {
      return List.of();
    }
    for (int offset = headerBytes; offset < pointersEnd; offset += 2) {
      if (page.getChar(offset) < contentStart) {
        return List.of();
      }
    }
    var ranges = new ArrayList<>(List.of(new Range(pointersEnd, contentStart)));
    int minOffset = contentStart;
    for (int offset = page.getChar(1); offset != 0; offset = page.getChar(offset)) {
      if (offset < minOffset || offset + FREEBLOCK_HEADER_BYTES > page.limit()) {
        return List.of();
      }
      minOffset = offset + page.getChar(offset + 2);
      if (minOffset < offset + FREEBLOCK_HEADER_BYTES || minOffset > page.limit()) {
        return List.of();
      }
      ranges.add(new Range(offset + FREEBLOCK_HEADER_BYTES, minOffset));
    }
    return ranges.stream().filter(range -> !isZero(page, range)).toList();
  }

  private static boolean isZero(ByteBuffer page, Range range) {
    int length = range.end() - range.start();
    return page.slice(range.start(), length).equals(ZEROS.slice(0, length));
  }
}
