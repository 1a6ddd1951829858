package dev.belay.cli.command;

import dev.belay.cli.output.TablePrinter;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Lists entries of the audit log. */
@Command(
    name = "audit",
    description = "List who changed what, and who read a body, a secret, an export or a backup.")
public final class AuditCommand extends ListCommand {
  @Option(
      names = "--actor",
      paramLabel = "TEXT",
      description = "Part of the name or id of a key or user.")
  private String actor = "";

  @Option(
      names = "--action",
      paramLabel = "TEXT",
      description = "Part of the action, such as replay or body.read.")
  private String action = "";

  @Option(
      names = "--target",
      paramLabel = "TEXT",
      description = "Part of the target, such as an event's id.")
  private String target = "";

  @Option(names = "--since", paramLabel = "TIME", description = "A time, or an age such as 2h.")
  private String since = "";

  @Option(names = "--until", paramLabel = "TIME", description = "A time, or an age such as 2h.")
  private String until = "";

  @Override
  public void run() {
    var table =
        new TablePrinter()
            .addTimeColumn("TIME", "at")
            .addColumn("ACTOR", "actor")
            .addColumn("ACTION", "action")
            .addColumn("TARGET", "target")
            .addColumn("FROM", "peer")
            .addColumn("DETAIL", "detail");
    printPage(
        "/audit-log",
        Map.of("actor", actor, "action", action, "target", target, "since", since, "until", until),
        table,
        "No entry matches.");
  }
}
