package dev.belay.testing;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;

/**
 * Copies a running PostgreSQL with its low-level backup API. The test binaries have no
 * pg_basebackup.
 */
final class BaseBackup {
  /** Files of the running process, and WAL segments, which the standby streams. */
  private static final Pattern EXCLUDED_NAMES =
      Pattern.compile("postmaster\\..*|epg-lock|log|[0-9A-F]{24}.*");

  private BaseBackup() {}

  static void createBackup(Connection connection, Path sourceDirectory, Path targetDirectory)
      throws IOException, SQLException {
    // PostgreSQL 15 renamed both functions.
    boolean hasNewFunctionNames = connection.getMetaData().getDatabaseMajorVersion() >= 15;
    try (Statement statement = connection.createStatement()) {
      statement.execute("ALTER SYSTEM SET wal_keep_size = '1GB'");
      statement.execute("SELECT pg_reload_conf()");
      statement.execute(
          hasNewFunctionNames
              ? "SELECT pg_backup_start('standby', true)"
              : "SELECT pg_start_backup('standby', true, false)");
      copyRecursively(sourceDirectory, targetDirectory);
      try (ResultSet label =
          statement.executeQuery(
              "SELECT labelfile FROM "
                  + (hasNewFunctionNames
                      ? "pg_backup_stop(false)"
                      : "pg_stop_backup(false, false)"))) {
        label.next();
        Files.writeString(targetDirectory.resolve("backup_label"), label.getString(1));
      }
    }
  }

  private static void copyRecursively(Path source, Path target) throws IOException {
    try {
      Files.copy(source, target, StandardCopyOption.COPY_ATTRIBUTES);
      if (Files.isDirectory(target)) {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(source)) {
          for (Path child : children) {
            if (!EXCLUDED_NAMES.matcher(child.getFileName().toString()).matches()) {
              copyRecursively(child, target.resolve(child.getFileName()));
            }
          }
        }
      }
    } catch (NoSuchFileException _) {
      // The server deleted the file during the backup. WAL replay accounts for that.
    }
  }
}
