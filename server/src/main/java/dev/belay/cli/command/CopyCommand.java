package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.internal.config.PostgresUrl;
import dev.belay.internal.config.StorageConfigReader;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.SqliteToPostgresCopier;
import dev.belay.internal.text.CountFormat;
import dev.belay.server.config.ServerConfigReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Copies the SQLite database to an unused PostgreSQL database. */
@Command(
    name = "copy",
    description =
        "Copy the SQLite database, including pending deliveries, to PostgreSQL. Stop the server first.")
public final class CopyCommand extends BaseCommand {
  private static final long PROGRESS_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  @Parameters(
      arity = "0..1",
      paramLabel = "URL",
      description = "The URL of an unused PostgreSQL database. Default: from the configuration.")
  private @Nullable String url;

  @Option(
      names = "--from",
      paramLabel = "DIRECTORY",
      description = "The data directory. Default: from the configuration.")
  private @Nullable Path sourceDirectory;

  private long lastProgressNanos = System.nanoTime();

  @Override
  public void run() {
    DatabaseLocation source =
        sourceDirectory == null
            ? readConfiguredLocation()
            : new DatabaseLocation.Sqlite(sourceDirectory.toAbsolutePath());
    DatabaseLocation target = url == null ? readConfiguredLocation() : parseTarget(url);
    if (!(source instanceof DatabaseLocation.Sqlite sqliteLocation)) {
      throw CommandException.ofUsageError(
          "the configuration already names PostgreSQL. Specify the data directory with --from.");
    }
    if (!(target instanceof DatabaseLocation.Postgres postgresLocation)) {
      throw CommandException.ofUsageError(
          "specify the database to copy to, such as " + PostgresUrl.EXAMPLE_URL + ".");
    }
    long eventCount =
        NativeLibraryCleaner.callWithCleanup(() ->
            SqliteToPostgresCopier.copyDatabase(
                sqliteLocation, postgresLocation, this::printProgress));
    getContext()
        .printLine(
            "Copied %s from %s to %s."
                .formatted(
                    CountFormat.format(eventCount, "event", "events"),
                    sqliteLocation,
                    postgresLocation));
    getContext()
        .printLine(
            "Now set database, admin.token and master-key in the configuration, and start the nodes.");
  }

  private DatabaseLocation parseTarget(String text) {
    SchemaName schema =
        hasConfigOption() || Files.exists(getConfigFile())
            ? StorageConfigReader.readSchema(getConfigFile(), getContext().env())
            : SchemaName.DEFAULT;
    try {
      return PostgresUrl.parse(text)
          .orElseThrow(() ->
              CommandException.ofUsageError(
                  "the URL must have the form " + PostgresUrl.EXAMPLE_URL + "."))
          .withSchema(schema);
    } catch (IllegalArgumentException exception) {
      throw CommandException.ofUsageError("the URL " + exception.getMessage());
    }
  }

  private DatabaseLocation readConfiguredLocation() {
    return ServerConfigReader.readConnectionConfig(requireConfigFile(), getContext().env())
        .database();
  }

  private void printProgress(String table, long copiedCount, long totalCount) {
    if (totalCount > 0
        && (copiedCount == totalCount
            || System.nanoTime() - lastProgressNanos > PROGRESS_INTERVAL_NANOS)) {
      lastProgressNanos = System.nanoTime();
      getContext().printDiagnostic("%s: %d of %d".formatted(table, copiedCount, totalCount));
    }
  }
}
