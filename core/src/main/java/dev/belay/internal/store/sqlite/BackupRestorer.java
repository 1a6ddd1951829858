package dev.belay.internal.store.sqlite;

import dev.belay.internal.crypto.SecretFiles;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.LedgerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Restores a backup into a data directory that has no database. It overwrites no file. */
public final class BackupRestorer {
  /** The file in the data directory that holds the generated master key. */
  public static final String MASTER_KEY_FILE = "master-key";

  /**
   * The content of the restored backup. If {@code hasEncryptedData}, the database needs its
   * original master key.
   */
  public record Result(long eventCount, boolean hasEncryptedData) {}

  private BackupRestorer() {}

  /** Throws {@link LedgerException} if the backup is invalid or the directory is in use. */
  public static Result restoreBackup(
      Path backupFile, @Nullable Path masterKeyFile, Path dataDirectory) {
    Result result = validateBackup(backupFile);
    try (var directory = DataDirectory.acquire(dataDirectory)) {
      if (directory.hasDatabase()) {
        throw new LedgerException(
            "%s already exists, and may hold events that the backup lacks. Rename or move %s, and restore again."
                .formatted(directory.getDatabaseFile(), dataDirectory));
      }
      // Otherwise SQLite would apply the lost database's write-ahead log to the restored database.
      renameIfExists(directory.getWalFile());
      Files.deleteIfExists(directory.getDatabaseFile());
      Files.deleteIfExists(directory.getLastEventSeqFile());
      Path keyTarget = dataDirectory.resolve(MASTER_KEY_FILE);
      if (masterKeyFile != null
          && (Files.notExists(keyTarget) || Files.mismatch(masterKeyFile, keyTarget) >= 0)) {
        renameIfExists(keyTarget);
        SecretFiles.createOwnerOnlyFile(keyTarget, out -> Files.copy(masterKeyFile, out));
      }
      // Delete the initialization marker before copying, so that an interrupted restore is not
      // treated as a first start.
      directory.finishInitializing();
      SecretFiles.createOwnerOnlyFile(
          directory.getDatabaseFile(), out -> Files.copy(backupFile, out));
      directory.syncDirectory();
      return result;
    } catch (IOException exception) {
      throw new LedgerException(
          "Cannot restore %s to %s: %s".formatted(backupFile, dataDirectory, exception), exception);
    }
  }

  private static Result validateBackup(Path backupFile) {
    try {
      if (Path.of(backupFile + "-wal").toFile().length() > 0) {
        throw new SQLException(
            "part of its data is in " + backupFile + "-wal. Use a file that belay backup wrote");
      }
      SqlConnection sql = SqliteDatabase.connect(backupFile, new SqliteDialect(), true);
      try (var _ = sql.getConnection()) {
        long format = SchemaMigrator.readSqliteFormat(sql);
        if (format == 0) {
          throw new SQLException("it has none of Belay's tables");
        }
        SchemaMigrator.requireSupportedFormat(format);
        String integrityResult =
            sql.queryFirst("PRAGMA quick_check(1)", RowCursor::readString).orElseThrow();
        if (!integrityResult.equals("ok")) {
          throw new SQLException(integrityResult);
        }
        return new Result(
            sql.queryLong("SELECT count(*) FROM events"),
            format >= 2 && sql.queryLong("SELECT count(*) FROM master_key_proof") > 0);
      }
    } catch (SQLException exception) {
      throw new LedgerException(
          "%s is not a usable backup: %s".formatted(backupFile, exception.getMessage()), exception);
    }
  }

  private static void renameIfExists(Path file) throws IOException {
    if (Files.exists(file)) {
      Files.move(
          file,
          file.resolveSibling(file.getFileName() + ".replaced-" + System.currentTimeMillis()));
    }
  }
}
