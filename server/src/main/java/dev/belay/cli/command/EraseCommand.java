package dev.belay.cli.command;

import dev.belay.model.operations.BulkAction;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** Starts an erasure, and reports its progress. */
@Command(
    name = "erase",
    description =
        "Permanently remove the content of events and messages, and discard their open deliveries.")
public final class EraseCommand extends BulkActionCommand {
  @Mixin private EventFilterOptions filterOptions = new EventFilterOptions();

  @Option(
      names = "--all",
      description = "Select every stored event. Required if there is no ID or filter.")
  private boolean matchAll;

  EraseCommand() {
    super(BulkAction.Kind.ERASE, "/erasures");
  }

  @Override
  Map<String, String> getFilters() {
    return filterOptions.toMap();
  }

  @Override
  Map<String, Object> getExtraRequestFields() {
    return Map.of("all", matchAll);
  }

  @Override
  String describeNoMatch(JsonNode action) {
    return "Nothing matches. An event that is already erased is not selected.";
  }
}
