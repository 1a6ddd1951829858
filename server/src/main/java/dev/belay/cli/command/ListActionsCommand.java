package dev.belay.cli.command;

import dev.belay.cli.output.BulkActionFormat;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.TablePrinter;
import java.util.Map;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import tools.jackson.databind.JsonNode;

/** Lists replays, discards, erasures and reconciliations. */
@Command(
    name = "actions",
    description =
        "List the replays, discards, erasures and reconciliations, with who started them and why.")
public final class ListActionsCommand extends ListCommand {
  @Override
  public void run() {
    var table =
        new TablePrinter()
            .addColumn("ID", "id")
            .addTimeColumn("STARTED", "created_at")
            .addColumn("BY", "started_by")
            .addColumn("KIND", "kind")
            .addColumn("FILTER", ListActionsCommand::formatFilter)
            .addColumn("RATE", "rate")
            .addColumn("DONE", ListActionsCommand::formatProgress)
            .addColumn("STATE", ListActionsCommand::formatState)
            .addColumn("DELIVERIES", BulkActionFormat::formatDeliveryCountsByState)
            .addColumn("REASON", ListActionsCommand::formatReason);
    printPage(
        "/actions",
        Map.of(),
        table,
        "Nothing has been replayed, discarded, erased or reconciled on request.");
  }

  private static String formatState(JsonNode action) {
    if (CellFormat.isPresent(action.path("error"))) {
      return "failed";
    }
    if (CellFormat.isPresent(action.path("cancelled_at"))) {
      return "cancelled";
    }
    boolean hasError = CellFormat.isPresent(action.path("reconciliation").path("error"));
    if (CellFormat.isPresent(action.path("finished_at"))) {
      return hasError ? "failed" : "finished";
    }
    return hasError ? "waiting" : action.path("phase").stringValue("running");
  }

  private static String formatProgress(JsonNode action) {
    long count = action.path("count").asLong();
    return action.path("reconciliation").path("dry_run").asBoolean(false)
        ? count + " missing (dry run)"
        : action.path("done").asLong() + " of " + count;
  }

  /** A reconciliation has no operator's reason, so this shows why it failed or is waiting. */
  private static String formatReason(JsonNode action) {
    JsonNode reconciliation = action.path("reconciliation");
    return CellFormat.formatText(
        CellFormat.isPresent(reconciliation)
            ? reconciliation.path("error")
            : action.path("reason"));
  }

  private static String formatFilter(JsonNode action) {
    var filters = new StringJoiner(" ").setEmptyValue("all");
    action.path("filter").forEachEntry((name, value) -> filters.add(name + "=" + value.asString()));
    return CellFormat.isPresent(action.path("to"))
        ? filters + " to=" + action.path("to").asString()
        : filters.toString();
  }
}
