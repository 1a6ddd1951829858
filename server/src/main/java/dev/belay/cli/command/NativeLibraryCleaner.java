package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * Deletes the SQLite driver's native library once it is loaded. The driver extracts about 1 MB at
 * each start and deletes it only on a normal JVM exit, but the server ends with {@code
 * Runtime.halt}.
 */
public final class NativeLibraryCleaner {
  private static final String DIRECTORY_PROPERTY = "org.sqlite.tmpdir";

  private NativeLibraryCleaner() {}

  /** Calls {@code action}, which loads the driver, and then deletes the extracted files. */
  public static <T> T callWithCleanup(Supplier<T> action) {
    Path parent =
        Path.of(System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir")));
    try (var directory = TemporaryDirectory.createIn(parent)) {
      System.setProperty(DIRECTORY_PROPERTY, directory.path().toString());
      return action.get();
    } catch (IOException exception) {
      throw CommandException.ofFailure(
          "cannot unpack SQLite in %s: %s. Specify a writable directory with BELAY_JAVA_OPTS=-Djava.io.tmpdir=DIRECTORY."
              .formatted(parent, CommandException.describeCause(exception)));
    } finally {
      // Restore the property: the temporary directory is now deleted, and a later call in this
      // process needs its parent.
      System.setProperty(DIRECTORY_PROPERTY, parent.toString());
    }
  }
}
