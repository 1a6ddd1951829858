package dev.belay.cli.command;

import static java.util.Objects.requireNonNull;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CommandContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/**
 * The base class of all subcommands, with access to the context and the configuration file. A
 * command reports failure by throwing.
 */
public abstract class BaseCommand implements Runnable {
  private static final Path DEFAULT_CONFIG_FILE = Path.of("belay.yaml");

  @ParentCommand private @Nullable RootCommand root;

  public final CommandContext getContext() {
    return requireNonNull(root).context;
  }

  final boolean hasConfigOption() {
    return requireNonNull(root).configFile != null;
  }

  final Path getConfigFile() {
    return Objects.requireNonNullElse(requireNonNull(root).configFile, DEFAULT_CONFIG_FILE);
  }

  final Path requireConfigFile() {
    if (!hasConfigOption() && !Files.exists(DEFAULT_CONFIG_FILE)) {
      throw CommandException.ofUsageError(
          "there is no belay.yaml in this directory. Specify the file with --config, or run \"%s serve\" to create one."
              .formatted(getContext().getProgramName()));
    }
    return getConfigFile();
  }

  /**
   * Returns a command line with {@code arguments} for the user to paste. It repeats this command's
   * {@code --config} option, if any.
   */
  final String formatSuggestedCommand(String arguments) {
    String file = getConfigFile().toString();
    String quotedFile = file.matches("[\\w./-]+") ? file : "'" + file.replace("'", "'\\''") + "'";
    return getContext().getProgramName()
        + " "
        + arguments
        + (hasConfigOption() ? " --config " + quotedFile : "");
  }
}
