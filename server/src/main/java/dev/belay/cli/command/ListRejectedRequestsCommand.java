package dev.belay.cli.command;

import dev.belay.cli.output.TablePrinter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Lists recently rejected webhook requests. */
@Command(
    name = "rejected",
    description = "List recently rejected requests, with the cause of each.")
public final class ListRejectedRequestsCommand extends ListCommand {
  @Option(names = "--source", paramLabel = "NAME", description = "Filter by source.")
  private @Nullable String source;

  @Override
  public void run() {
    var table =
        new TablePrinter()
            .addTimeColumn("TIME", "at")
            .addColumn("SOURCE", "source")
            .addColumn("FROM", "peer")
            .addColumn("STATUS", "status")
            .addColumn("CAUSE", "cause")
            .addColumn("DETAIL", "detail");
    printPage(
        "/rejections",
        source == null ? Map.of() : Map.of("source", source),
        table,
        "No rejected requests.");
  }
}
