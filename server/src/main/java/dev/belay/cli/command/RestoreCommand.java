package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.sqlite.BackupRestorer;
import dev.belay.internal.text.CountFormat;
import dev.belay.server.config.ServerConfigReader;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Restores a SQLite backup, and its master key, into the configured data directory. */
@Command(
    name = "restore",
    description = "Restore a backup and its master key into a data directory that has no database.")
public final class RestoreCommand extends BaseCommand {
  @Parameters(paramLabel = "FILE", description = "A file that belay backup wrote.")
  private Path file = Path.of("");

  @Override
  public void run() {
    DatabaseLocation database =
        ServerConfigReader.readConnectionConfig(requireConfigFile(), getContext().env()).database();
    Path dataDirectory =
        database
            .findDirectory()
            .orElseThrow(() ->
                CommandException.ofUsageError(
                    "database is %s, but restore needs a data directory. Restore to a directory, and then run belay copy."
                        .formatted(database)));
    if (!Files.isRegularFile(file)) {
      throw CommandException.ofFailure("there is no file " + file + ".");
    }
    Path keyFile = BackupCommand.getMasterKeyFile(file);
    boolean hasKeyFile = Files.exists(keyFile);
    BackupRestorer.Result result =
        NativeLibraryCleaner.callWithCleanup(
            () -> BackupRestorer.restoreBackup(file, hasKeyFile ? keyFile : null, dataDirectory));
    getContext()
        .printLine(
            "Restored %s%s to %s."
                .formatted(
                    CountFormat.format(result.eventCount(), "event", "events"),
                    hasKeyFile ? " and the master key" : "",
                    database));
    if (result.hasEncryptedData() && !hasKeyFile) {
      getContext()
          .printDiagnostic(
              "There is no %s. Delivery to tenants needs the same master-key as before, in the configuration or in the data directory."
                  .formatted(keyFile));
    }
  }
}
