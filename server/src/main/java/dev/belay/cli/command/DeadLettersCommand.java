package dev.belay.cli.command;

import dev.belay.cli.output.TablePrinter;
import dev.belay.model.operations.DeliveryState;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Lists dead letters. */
@Command(name = "dead", description = "List the dead letters, with the reason for each.")
public final class DeadLettersCommand extends SearchCommand {
  @Mixin private DeliveryFilterOptions filterOptions = new DeliveryFilterOptions();

  @Override
  public void run() {
    Map<String, String> query = filterOptions.toMap();
    query.put("state", DeliveryState.DEAD.toString());
    var table =
        new TablePrinter()
            .addColumn("EVENT", "event_id")
            .addTimeColumn("DEAD SINCE", "updated_at")
            .addColumn("SOURCE", "source")
            .addColumn("TYPE", "type")
            .addColumn("DESTINATION", "destination")
            .addColumn("ATTEMPTS", "attempts")
            .addColumn("REASON", "dead_letter_reason");
    printSearch(
        "/deliveries",
        query,
        table,
        filterOptions.toMap().isEmpty() ? "No dead letters." : "No dead letters match.");
  }
}
