package dev.belay.internal.store.sqlite;

import dev.belay.internal.store.jdbc.ContentPurge;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Zeroes the unused bytes of every b-tree page, and then empties the write-ahead log.
 *
 * <p>{@code secure_delete} zeroes a row when it is deleted. But when SQLite moves rows between
 * pages to balance a tree, it can leave their old bytes in the page's unallocated region, so a
 * deleted row can have such copies. SQLite 3.55 zeroes them too, but 3.53 does not, and neither
 * does a connection without {@code secure_delete}. So they can come from an earlier version of
 * Belay, from a backup, or from an application's older driver. Only {@code VACUUM} removes them
 * through SQL, and it blocks the writer until it has rewritten the whole file. This class instead
 * searches the file without a lock, and blocks the writer only to zero one batch of pages.
 */
final class SlackPurge implements ContentPurge {
  /**
   * Balancing can also swap the numbers of two pages, and so move a page behind the cursor. To be
   * missed, a page would have to do that in both passes.
   */
  private static final int PASS_COUNT = 2;

  private static final int MAX_SCANNED_PAGES_PER_STEP = 512;
  private static final int MAX_ZEROED_PAGES_PER_STEP = 512;

  private final PageFile file;
  private final WalCheckpointer checkpointer;
  private final SqlConnection writer;
  private final WalTruncator truncator;
  private final List<Long> dirtyPageNumbers = new ArrayList<>();

  /** The first checkpoint puts the erased rows' pages into the file, where the scan reads them. */
  private boolean needsCheckpoint = true;

  private int finishedPassCount;
  private long pageCount;
  private long scannedCount;
  private boolean logTruncated;
  private long writerBlockedNanos;

  SlackPurge(
      PageFile file, WalCheckpointer checkpointer, SqlConnection writer, WalTruncator truncator) {
    this.file = file;
    this.checkpointer = checkpointer;
    this.writer = writer;
    this.truncator = truncator;
  }

  @Override
  public StepResult runStep() throws SQLException {
    writerBlockedNanos = 0;
    PlatformThreads.call(() -> {
      try {
        runNextOperation();
        return true;
      } catch (IOException exception) {
        throw new SQLException("cannot overwrite erased content: " + exception, exception);
      }
    });
    long passPercent = pageCount == 0 ? 0 : 100 * scannedCount / pageCount;
    int percent = (int) Math.min(99, (100L * finishedPassCount + passPercent) / PASS_COUNT);
    return new StepResult(logTruncated ? 100 : percent, writerBlockedNanos);
  }

  private void runNextOperation() throws SQLException, IOException {
    if (needsCheckpoint) {
      writerBlockedNanos = checkpointer.runWithWriterLock(this::tryZeroDirtyPages);
    } else if (finishedPassCount < PASS_COUNT) {
      scanNextPages();
    } else {
      file.sync();
      writerBlockedNanos =
          checkpointer.runWithWriterLock(() -> logTruncated = truncator.tryTruncate());
    }
  }

  private void scanNextPages() throws IOException {
    long currentPageCount = file.readPageCount();
    if (scannedCount == 0) {
      pageCount = currentPageCount;
    }
    long lastPageNumber = Math.min(pageCount, scannedCount + MAX_SCANNED_PAGES_PER_STEP);
    while (scannedCount < lastPageNumber && dirtyPageNumbers.size() < MAX_ZEROED_PAGES_PER_STEP) {
      scannedCount++;
      if (file.hasDirtySlack(scannedCount, currentPageCount)) {
        dirtyPageNumbers.add(scannedCount);
      }
    }
    boolean isPassFinished = scannedCount == pageCount;
    needsCheckpoint = isPassFinished || dirtyPageNumbers.size() == MAX_ZEROED_PAGES_PER_STEP;
    if (isPassFinished) {
      finishedPassCount++;
      scannedCount = 0;
    }
  }

  /**
   * The empty transaction excludes the writers of other processes too. Once the whole log is
   * copied, no checkpoint has anything to write, and the file has the latest version of each page.
   * Does nothing if a reader prevents that copy.
   */
  private void tryZeroDirtyPages() throws SQLException {
    needsCheckpoint =
        !SqliteDatabase.runTransaction(
            writer, _ -> checkpointer.tryCopyWholeLog() && zeroDirtyPages());
    // The writer's cache has the old bytes, which it would write again with a page's next change.
    SchemaMigrator.executeScript(writer, "PRAGMA shrink_memory");
  }

  private boolean zeroDirtyPages() throws SQLException {
    try {
      file.zeroSlack(dirtyPageNumbers);
    } catch (IOException exception) {
      throw new SQLException("cannot overwrite erased content: " + exception, exception);
    }
    dirtyPageNumbers.clear();
    return true;
  }
}
