package dev.belay.internal.store.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.SecretFiles;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.model.LedgerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The directory of the embedded database, which only one process can lock at a time. */
public final class DataDirectory implements AutoCloseable {
  /** Disk space reserved for the write-ahead log and for the results of attempts in flight. */
  private static final long MIN_FREE_BYTES = 128L << 20;

  private static final String LOCK_FILE = "lock";

  /**
   * Exists from a directory's first use until its database has tables, so that initialization can
   * resume after a crash.
   */
  private static final String INITIALIZING_MARKER_FILE = "initializing";

  /** Holds the location of the target PostgreSQL database of {@code belay copy}. */
  private static final String MOVED_MARKER_FILE = "moved-to";

  /** Holds the highest committed event sequence number. See {@link LastEventSeqFile}. */
  private static final String LAST_EVENT_SEQ_FILE = "last-event";

  /**
   * The real paths of the directories that this process has locked. On POSIX systems, closing any
   * channel of a file releases the process's lock on it, so a second attempt must not open the lock
   * file.
   */
  private static final Set<Path> LOCKED_PATHS = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final Path realPath;
  private final FileChannel lockChannel;

  private DataDirectory(Path path, Path realPath, FileChannel lockChannel) {
    this.path = path;
    this.realPath = realPath;
    this.lockChannel = lockChannel;
  }

  Path getPath() {
    return path;
  }

  /**
   * Creates the directory if necessary, and locks it. Throws {@link LedgerException} if it is
   * already locked, or contains the {@code moved-to} marker file.
   */
  public static DataDirectory acquire(Path path) {
    try {
      Files.createDirectories(path, createPermissionAttributes(path, "rwx------"));
      requireNotMoved(path);
      if (Stream.of(path.resolve(LOCK_FILE), getDatabaseFile(path), getWalFile(path))
          .allMatch(Files::notExists)) {
        Files.write(path.resolve(INITIALIZING_MARKER_FILE), new byte[0]);
      }
      return lockDirectory(path);
    } catch (IOException exception) {
      throw new LedgerException(
          "Cannot use %s as the data directory: %s".formatted(path, exception), exception);
    }
  }

  private static DataDirectory lockDirectory(Path path) throws IOException {
    Path realPath = path.toRealPath();
    if (!LOCKED_PATHS.add(realPath)) {
      throw createInUseException(path);
    }
    FileChannel lockChannel = null;
    try {
      lockChannel =
          FileChannel.open(
              path.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (!tryLock(lockChannel)) {
        throw createInUseException(path);
      }
      // A copy that held the lock may have finished since the first check.
      requireNotMoved(path);
      return new DataDirectory(path, realPath, lockChannel);
    } catch (IOException | RuntimeException exception) {
      try (var _ = lockChannel) {
        throw exception;
      } finally {
        LOCKED_PATHS.remove(realPath);
      }
    }
  }

  private static LedgerException createInUseException(Path path) {
    return new LedgerException(
        "Another Belay is using the data directory %s. Stop that instance, or set database to a different directory."
            .formatted(path));
  }

  /**
   * Creates the database file on first use. Throws {@link LedgerException} if the directory is
   * already initialized and the file is missing or empty, since events have then been lost.
   */
  void prepareDatabaseFile() throws IOException {
    if (isInitializing()) {
      if (Files.notExists(getDatabaseFile())) {
        // SQLite gives the write-ahead log the permissions of the database file, and both files
        // hold payloads.
        Files.createFile(getDatabaseFile(), createPermissionAttributes(path, "rw-------"));
      }
    } else if (!hasDatabase()) {
      // Checked before SQLite opens the file, because SQLite would delete the write-ahead log.
      throw createDataLossException(Files.exists(getDatabaseFile()) ? "is empty" : "is missing");
    }
  }

  LedgerException createDataLossException(String fileState) {
    return new LedgerException(
        "The database file %s, but the data directory has been used before. Restore the file, or run \"belay restore FILE\" with a backup. To start with no events, rename or move %s."
            .formatted(fileState, path));
  }

  boolean hasDatabase() {
    return getDatabaseFile().toFile().length() > 0;
  }

  boolean isInitializing() {
    return Files.exists(path.resolve(INITIALIZING_MARKER_FILE));
  }

  void finishInitializing() throws IOException {
    Files.deleteIfExists(path.resolve(INITIALIZING_MARKER_FILE));
  }

  /** Makes every later {@link #acquire} fail with a message that names {@code target}. */
  public void markMoved(DatabaseLocation.Postgres target) throws IOException {
    String location = "%s (schema %s)\n".formatted(target, target.schema());
    SecretFiles.createOwnerOnlyFile(
        getMovedMarkerFile(), out -> out.write(location.getBytes(UTF_8)));
    syncDirectory();
  }

  public Path getMovedMarkerFile() {
    return path.resolve(MOVED_MARKER_FILE);
  }

  /** Makes the directory's entries durable. Only POSIX file systems can open a directory. */
  void syncDirectory() throws IOException {
    if (isPosix(path)) {
      try (var directory = FileChannel.open(path)) {
        directory.force(true);
      }
    }
  }

  Path getLastEventSeqFile() {
    return path.resolve(LAST_EVENT_SEQ_FILE);
  }

  Path getWalFile() {
    return getWalFile(path);
  }

  private static Path getWalFile(Path directory) {
    return directory.resolve("belay.db-wal");
  }

  private static void requireNotMoved(Path directory) throws IOException {
    Path markerFile = directory.resolve(MOVED_MARKER_FILE);
    if (Files.exists(markerFile)) {
      throw new LedgerException(
          "The data in %s was copied to %s. Set database to that URL. Using this directory would deliver its events again; to do so anyway, delete %s."
              .formatted(directory, Files.readString(markerFile).strip(), markerFile));
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  public Path getDatabaseFile() {
    return getDatabaseFile(path);
  }

  public static Path getDatabaseFile(Path directory) {
    return directory.resolve("belay.db");
  }

  /** Returns an error message if the disk has less than {@link #MIN_FREE_BYTES} free. */
  Optional<String> findLowSpaceMessage() {
    return path.toFile().getUsableSpace() < MIN_FREE_BYTES
        ? Optional.of(
            "the disk has less than %d MB free. Free some space, or shorten retention"
                .formatted(MIN_FREE_BYTES >> 20))
        : Optional.empty();
  }

  @Override
  public synchronized void close() {
    if (!lockChannel.isOpen()) {
      return;
    }
    try {
      lockChannel.close();
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    } finally {
      LOCKED_PATHS.remove(realPath);
    }
  }

  private static boolean tryLock(FileChannel lockChannel) throws IOException {
    try {
      return lockChannel.tryLock() != null;
    } catch (OverlappingFileLockException _) {
      return false;
    }
  }

  private static FileAttribute<?>[] createPermissionAttributes(Path path, String permissions) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }
}
