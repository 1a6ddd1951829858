package dev.belay.internal.store.sqlite;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Detects that an open database's files were deleted, replaced or emptied. SQLite continues to
 * write to its file descriptors, and reports commits that the next start cannot read. Once a file
 * is lost, every check fails until the process restarts.
 */
final class SqliteFileMonitor {
  /** The coarsest resolution of modification times that a file system may have. */
  static final Duration TIMESTAMP_RESOLUTION = Duration.ofSeconds(2);

  private record OpenFile(Path path, @Nullable Object fileKey) {
    OpenFile(Path path) throws IOException {
      this(path, Files.readAttributes(path, BasicFileAttributes.class).fileKey());
    }
  }

  private final OpenFile databaseFile;
  private final OpenFile walFile;
  private final File directory;
  private final LongSupplier nanoClock;
  private long directoryModifiedAt;
  private long directoryChangeSeenNanos;

  /**
   * Whether both files were checked more than {@link #TIMESTAMP_RESOLUTION} after the directory's
   * last change. Any further change must then update the directory's timestamp.
   */
  private boolean canSkipFileChecks;

  private volatile Optional<String> failureMessage = Optional.empty();

  /** Both files must exist in one directory, and the database file must not be empty. */
  SqliteFileMonitor(Path databasePath, Path walPath, LongSupplier nanoClock) throws IOException {
    this.databaseFile = new OpenFile(databasePath);
    this.walFile = new OpenFile(walPath);
    this.directory = walPath.toAbsolutePath().resolveSibling(".").toFile();
    this.nanoClock = nanoClock;
    this.directoryChangeSeenNanos = nanoClock.getAsLong();
  }

  void checkDatabaseFile() throws SQLException {
    checkFile(databaseFile, 1);
  }

  /**
   * Checks that neither file was deleted or replaced, using the modification time of their
   * directory. Reading the write-ahead log's own attributes at each commit would make Linux update
   * its inode at each write, which slows commits by about 7%.
   */
  synchronized void checkDirectory() throws SQLException {
    long modifiedAt = directory.lastModified();
    long nowNanos = nanoClock.getAsLong();
    if (modifiedAt != directoryModifiedAt) {
      directoryModifiedAt = modifiedAt;
      directoryChangeSeenNanos = nowNanos;
      canSkipFileChecks = false;
    }
    if (!canSkipFileChecks) {
      checkDatabaseFile();
      checkFile(walFile, 0);
      canSkipFileChecks = nowNanos - directoryChangeSeenNanos > TIMESTAMP_RESOLUTION.toNanos();
    }
  }

  Optional<String> getFailureMessage() {
    return failureMessage;
  }

  private void checkFile(OpenFile file, long minSizeBytes) throws SQLException {
    if (failureMessage.isEmpty()) {
      findChange(file, minSizeBytes).ifPresent(change -> recordFailure(file, change));
    }
    if (failureMessage.isPresent()) {
      throw new SQLException(failureMessage.get());
    }
  }

  private void recordFailure(OpenFile file, String change) {
    failureMessage =
        Optional.of(
            "%s was %s while Belay was using it. Stop Belay, and restore a backup"
                .formatted(file.path(), change));
  }

  private static Optional<String> findChange(OpenFile file, long minSizeBytes) throws SQLException {
    try {
      var attributes = Files.readAttributes(file.path(), BasicFileAttributes.class);
      if (!Objects.equals(attributes.fileKey(), file.fileKey())) {
        return Optional.of("replaced");
      }
      return attributes.size() < minSizeBytes ? Optional.of("emptied") : Optional.empty();
    } catch (NoSuchFileException _) {
      return Optional.of("deleted");
    } catch (IOException exception) {
      throw new SQLException(
          "cannot read the attributes of %s: %s".formatted(file.path(), exception), exception);
    }
  }
}
