package dev.belay.cli.command;

import dev.belay.cli.output.CommandContext;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The parent of every {@link BaseCommand}, with the state that they share. */
public abstract class RootCommand {
  protected final CommandContext context;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The configuration file. Default: belay.yaml")
  @Nullable Path configFile;

  protected RootCommand(CommandContext context) {
    this.context = context;
  }
}
