package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import picocli.CommandLine.Command;

/** The parent of the commands that copy another service's settings to a running server. */
@Command(
    name = "import",
    description = "Copy applications and endpoints from another service.",
    synopsisSubcommandLabel = "SERVICE",
    subcommands = ImportSvixCommand.class)
public final class ImportCommand extends ClientCommand {
  @Override
  public void run() {
    throw CommandException.ofUsageError(
        "name the service to import from: " + formatSuggestedCommand("import svix"));
  }
}
