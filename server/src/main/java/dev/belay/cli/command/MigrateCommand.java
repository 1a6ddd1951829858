package dev.belay.cli.command;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.DatabaseMigrator;
import dev.belay.server.config.ServerConfigReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Applies or prints the pending database migrations. */
@Command(
    name = "migrate",
    description = "Apply the pending database migrations, without starting the server.")
public final class MigrateCommand extends BaseCommand {
  @Option(names = "--sql", description = "Print the pending migrations, and change nothing.")
  private boolean printSql;

  @Override
  public void run() {
    DatabaseLocation database =
        ServerConfigReader.readConnectionConfig(requireConfigFile(), getContext().env()).database();
    String script =
        database.findDirectory().isPresent()
            ? NativeLibraryCleaner.callWithCleanup(
                () -> renderAndOptionallyApplyMigrations(database))
            : renderAndOptionallyApplyMigrations(database);
    if (script.isEmpty()) {
      String message =
          "%s already has format %d. Nothing needs migrating."
              .formatted(database, DatabaseMigrator.getLatestFormat());
      getContext().printLine(printSql ? "-- " + message : message);
    } else if (printSql) {
      getContext().out().print(script);
    } else {
      getContext()
          .printLine(
              "Migrated %s to format %d.".formatted(database, DatabaseMigrator.getLatestFormat()));
    }
  }

  /**
   * Returns the SQL script of the pending migrations, and applies them unless {@code --sql} is set.
   */
  private String renderAndOptionallyApplyMigrations(DatabaseLocation database) {
    String script = DatabaseMigrator.renderPendingMigrations(database);
    if (!printSql && !script.isEmpty()) {
      DatabaseMigrator.migrate(database);
    }
    return script;
  }
}
