package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.BulkActionFormat;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.ReconciliationPrinter;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.operations.SearchFilter;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** Cancels a replay, a discard, an erasure or a reconciliation. */
@Command(
    name = "cancel",
    description =
        "Stop a replay, a discard, an erasure or a reconciliation. A replay's waiting deliveries return to their earlier state.")
public final class CancelCommand extends ClientCommand {
  @Parameters(paramLabel = "ID", description = "The id that the actions command lists.")
  private String id = "";

  @Override
  public void run() {
    long actionId =
        SearchFilter.parseActionId(id.strip())
            .orElseThrow(() ->
                CommandException.ofUsageError(
                    "ID is \"%s\", but must be an action's number. List them with: %s"
                        .formatted(id, formatSuggestedCommand("actions"))));
    JsonNode action = createAdminClient().post("/actions/" + actionId + "/cancel", Map.of());
    printResult(action, () -> getContext().printLine(describeResult(action)));
  }

  private static String describeResult(JsonNode action) {
    JsonNode reconciliation = action.path("reconciliation");
    boolean isReconciliation = CellFormat.isPresent(reconciliation);
    boolean isErasure = BulkActionFormat.isErasure(action);
    String name =
        (isReconciliation ? "reconciliation" : BulkActionFormat.formatName(action))
            + " "
            + action.path("id").asString();
    if (!CellFormat.isPresent(action.path("cancelled_at"))) {
      return "Nothing to cancel: %s has %s."
          .formatted(name, isErasure ? "erased all its events" : "finished");
    } else if (isErasure) {
      return "Cancelled %s after %d of %d. The erased events stay erased."
          .formatted(name, action.path("done").asLong(), action.path("count").asLong());
    } else if (isReconciliation) {
      return "Cancelled %s: %s.%s"
          .formatted(
              name,
              ReconciliationPrinter.formatCounts(action),
              action.path("done").asLong() == 0 ? "" : " The recovered events are kept.");
    }
    return "Cancelled %s after %d of %d. %s returned to the earlier state."
        .formatted(
            name,
            action.path("done").asLong(),
            action.path("count").asLong(),
            CountFormat.format(action.path("restored").asLong(), "delivery", "deliveries"));
  }
}
