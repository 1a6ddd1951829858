package dev.belay.internal.store.sqlite;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads and syncs the pages of the database file, and zeroes their unused bytes. Thread-safe.
 *
 * <p>Closing any descriptor of a file releases the process's POSIX locks on it, including SQLite's.
 * So this must be closed after the last connection, and it does not use a {@code FileChannel},
 * which an interrupt would close.
 */
final class PageFile implements AutoCloseable {
  private static final int PAGE_SIZE_OFFSET = 16;
  private static final int RESERVED_BYTES_OFFSET = 20;

  /** The header's field at this offset is zero unless {@code auto_vacuum} is on. */
  private static final int LARGEST_ROOT_PAGE_OFFSET = 52;

  private static final int POINTER_MAP_ENTRY_BYTES = 5;

  /** SQLite does not use the page at this offset, and Windows denies access to it. */
  private static final long LOCK_BYTE_OFFSET = 1L << 30;

  private final RandomAccessFile file;
  private final ByteBuffer page;
  private final boolean hasPointerMaps;

  /** {@code path} must be a database that has its header. */
  PageFile(Path path) throws IOException {
    file = new RandomAccessFile(path.toFile(), "rw");
    file.seek(LARGEST_ROOT_PAGE_OFFSET);
    hasPointerMaps = file.readInt() != 0;
    file.seek(PAGE_SIZE_OFFSET);
    int storedSize = file.readUnsignedShort();
    int pageBytes = storedSize == 1 ? 1 << 16 : storedSize;
    file.seek(RESERVED_BYTES_OFFSET);
    page = ByteBuffer.allocate(pageBytes).limit(pageBytes - file.readUnsignedByte());
  }

  synchronized long readPageCount() throws IOException {
    return file.length() / page.capacity();
  }

  /** A concurrent checkpoint can make the result wrong, which is harmless. */
  synchronized boolean hasDirtySlack(long pageNumber, long pageCount) throws IOException {
    return !readDirtyRanges(pageNumber, pageCount).isEmpty();
  }

  /** The caller must ensure that no checkpoint writes to the file during this call. */
  synchronized void zeroSlack(List<Long> pageNumbers) throws IOException {
    long pageCount = readPageCount();
    byte[] zeros = new byte[page.capacity()];
    for (long pageNumber : pageNumbers) {
      for (PageSlack.Range range : readDirtyRanges(pageNumber, pageCount)) {
        file.seek(getOffset(pageNumber) + range.start());
        file.write(zeros, 0, range.end() - range.start());
      }
    }
  }

  synchronized void sync() throws IOException {
    file.getFD().sync();
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }

  private List<PageSlack.Range> readDirtyRanges(long pageNumber, long pageCount)
      throws IOException {
    // Page 1 has the file's header and part of the schema, and no row of a table.
    if (pageNumber == 1
        || pageNumber > pageCount
        || getOffset(pageNumber) == LOCK_BYTE_OFFSET
        || isPointerMap(pageNumber)) {
      return List.of();
    }
    file.seek(getOffset(pageNumber));
    file.readFully(page.array());
    return PageSlack.findDirtyRanges(page, pageCount);
  }

  /**
   * Belay does not enable {@code auto_vacuum}, but an operator can. Its pointer map pages can look
   * like empty b-tree pages.
   */
  private boolean isPointerMap(long pageNumber) {
    long mapPageNumber =
        pageNumber - (pageNumber - 2) % (page.limit() / POINTER_MAP_ENTRY_BYTES + 1);
    return hasPointerMaps
        && pageNumber == mapPageNumber + (getOffset(mapPageNumber) == LOCK_BYTE_OFFSET ? 1 : 0);
  }

  private long getOffset(long pageNumber) {
    return (pageNumber - 1) * page.capacity();
  }
}
