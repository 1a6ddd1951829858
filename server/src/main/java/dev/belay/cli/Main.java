package dev.belay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.command.ApplyCommand;
import dev.belay.cli.command.AuditCommand;
import dev.belay.cli.command.BackupCommand;
import dev.belay.cli.command.BulkActionCommand;
import dev.belay.cli.command.CancelCommand;
import dev.belay.cli.command.CheckCommand;
import dev.belay.cli.command.CopyCommand;
import dev.belay.cli.command.DeadLettersCommand;
import dev.belay.cli.command.DefinitionsCommand;
import dev.belay.cli.command.DeliveriesCommand;
import dev.belay.cli.command.DestinationCommand;
import dev.belay.cli.command.EraseCommand;
import dev.belay.cli.command.EventsCommand;
import dev.belay.cli.command.ExportCommand;
import dev.belay.cli.command.ImportCommand;
import dev.belay.cli.command.KeysCommand;
import dev.belay.cli.command.ListActionsCommand;
import dev.belay.cli.command.ListRejectedRequestsCommand;
import dev.belay.cli.command.ListenCommand;
import dev.belay.cli.command.MigrateCommand;
import dev.belay.cli.command.PreviewCommand;
import dev.belay.cli.command.ProvidersCommand;
import dev.belay.cli.command.ReconcileCommand;
import dev.belay.cli.command.RestoreCommand;
import dev.belay.cli.command.RootCommand;
import dev.belay.cli.command.RotateMasterKeyCommand;
import dev.belay.cli.command.SendCommand;
import dev.belay.cli.command.ServeCommand;
import dev.belay.cli.command.ShowCommand;
import dev.belay.cli.command.StatusCommand;
import dev.belay.cli.demo.DemoCommand;
import dev.belay.cli.output.CommandContext;
import dev.belay.config.ConfigException;
import dev.belay.http.internal.server.ListenException;
import dev.belay.model.LedgerException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The entry point of the {@code belay} command, which dispatches to a subcommand and maps
 * exceptions to exit codes.
 */
@Command(
    name = "belay",
    description = "A webhook gateway that never loses an event. Start with: belay serve",
    versionProvider = Main.VersionProvider.class,
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExit codes: 0 success, 1 failure, 2 invalid usage or configuration.")
public final class Main extends RootCommand {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ServeCommand.class,
          CheckCommand.class,
          SendCommand.class,
          ListenCommand.class,
          ProvidersCommand.class,
          DefinitionsCommand.Sources.class,
          DefinitionsCommand.Destinations.class,
          ApplyCommand.class,
          PreviewCommand.class,
          StatusCommand.class,
          EventsCommand.class,
          ShowCommand.class,
          ExportCommand.class,
          DeadLettersCommand.class,
          DeliveriesCommand.class,
          ListRejectedRequestsCommand.class,
          BulkActionCommand.Replay.class,
          BulkActionCommand.Discard.class,
          EraseCommand.class,
          ReconcileCommand.class,
          ListActionsCommand.class,
          CancelCommand.class,
          DestinationCommand.Pause.class,
          DestinationCommand.Resume.class,
          DestinationCommand.Retry.class,
          KeysCommand.class,
          AuditCommand.class,
          RotateMasterKeyCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          CopyCommand.class,
          ImportCommand.class,
          MigrateCommand.class,
          DemoCommand.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean helpRequested;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean versionRequested;

  private Main(CommandContext context) {
    super(context);
  }

  public static void main(String[] args) {
    // Otherwise HttpURLConnection silently retries a POST whose response was lost, which would
    // start a replay twice.
    System.setProperty("sun.net.http.retryPost", "false");
    System.exit(run(CommandContext.ofCurrentProcess(), args));
  }

  static int run(CommandContext context, String... args) {
    var main = new Main(context);
    var commandLine = new CommandLine(main);
    selectCommands(args).forEach(commandLine::addSubcommand);
    abbreviateSynopses(commandLine);
    return commandLine
        .setUsageHelpWidth(100)
        .setOut(new PrintWriter(context.out(), true, UTF_8))
        .setErr(new PrintWriter(context.err(), true, UTF_8))
        .setColorScheme(
            Help.defaultColorScheme(context.isTerminal() ? Help.Ansi.AUTO : Help.Ansi.OFF))
        .setExpandAtFiles(false)
        .setUsageHelpLongOptionsMaxWidth(26)
        .setParameterExceptionHandler((exception, _) -> main.handleUsageError(exception))
        .setExecutionExceptionHandler((exception, _, _) -> main.handleExecutionError(exception))
        .execute(convertHelpCommandToOption(args));
  }

  /**
   * Returns only the command that {@code args} starts with, if any, because picocli's reflection on
   * each command adds to the startup time.
   */
  private static List<Class<?>> selectCommands(String[] args) {
    for (Class<?> command : COMMANDS) {
      if (args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0])) {
        return List.of(command);
      }
    }
    return COMMANDS;
  }

  private static void abbreviateSynopses(CommandLine parent) {
    for (CommandLine subcommand : parent.getSubcommands().values()) {
      subcommand.getCommandSpec().usageMessage().abbreviateSynopsis(true);
      abbreviateSynopses(subcommand);
    }
  }

  /** Converts {@code belay help COMMAND} to {@code belay COMMAND --help}. */
  private static String[] convertHelpCommandToOption(String[] args) {
    return args.length > 0 && args[0].equals("help")
        ? Stream.concat(Stream.of(args).skip(1), Stream.of("--help")).toArray(String[]::new)
        : args;
  }

  private int handleUsageError(ParameterException exception) {
    CommandLine command = exception.getCommandLine();
    if (command.getParseResult() != null && command.getParseResult().originalArgs().isEmpty()) {
      command.usage(command.getErr());
      return CommandException.EXIT_USAGE;
    }
    context.printDiagnostic("belay: " + exception.getMessage());
    UnmatchedArgumentException.printSuggestions(exception, command.getErr());
    context.printDiagnostic("See: " + command.getCommandSpec().qualifiedName() + " --help");
    return CommandException.EXIT_USAGE;
  }

  private int handleExecutionError(Exception exception) throws Exception {
    return switch (exception) {
      case ConfigException configException -> {
        configException.getErrors().forEach(context::printDiagnostic);
        yield CommandException.EXIT_USAGE;
      }
      case CommandException _, LedgerException _, ListenException _ -> {
        context.printDiagnostic("belay: " + exception.getMessage());
        yield exception instanceof CommandException commandException
            ? commandException.getExitCode()
            : CommandException.EXIT_FAILURE;
      }
      default -> throw exception;
    };
  }

  static final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"belay " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
