package dev.belay.cli.command;

import dev.belay.cli.output.TablePrinter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Lists the deliveries that match the filter options. */
@Command(name = "deliveries", description = "Search the deliveries, in any state.")
public final class DeliveriesCommand extends SearchCommand {
  @Mixin
  private DeliveryFilterOptions.WithState filterOptions = new DeliveryFilterOptions.WithState();

  @Override
  public void run() {
    var table =
        new TablePrinter()
            .addColumn("ID", "id")
            .addTimeColumn("UPDATED", "updated_at")
            .addColumn("TYPE", "type")
            .addColumn("DESTINATION", "destination")
            .addColumn("STATE", "state")
            .addColumn("ATTEMPTS", "attempts")
            .addTimeColumn("NEXT ATTEMPT", "next_attempt_at")
            .addColumn("OUTCOME", "outcome");
    printSearch("/deliveries", filterOptions.toMap(), table, "No deliveries match.");
  }
}
