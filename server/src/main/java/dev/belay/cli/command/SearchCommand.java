package dev.belay.cli.command;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.output.BodySearchPrinter;
import dev.belay.cli.output.TablePrinter;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.SearchFilter;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** The base class of the commands that search events or deliveries. */
abstract class SearchCommand extends ListCommand {
  @Option(
      names = "--count",
      description = "Print only the number of matches, up to " + MatchCount.MAX_COUNT + ".")
  private boolean printsCount;

  final boolean hasCountOption() {
    return printsCount;
  }

  final void printSearch(
      String path, Map<String, String> filters, TablePrinter table, String emptyMessage) {
    if (printsCount) {
      printCount(path, filters);
    } else if (filters.containsKey(SearchFilter.CONTAINS)) {
      searchBodies(path, filters, table, emptyMessage);
    } else {
      printPage(path, filters, table, emptyMessage);
    }
  }

  private void printCount(String path, Map<String, String> filters) {
    var query = new LinkedHashMap<>(filters);
    query.put("total", "true");
    JsonNode total = createAdminClient().getPage(path, createQuery(query, 1, "")).path("total");
    String qualifier = total.path("exact").asBoolean() ? "" : "at least ";
    printResult(total, () -> getContext().printLine(qualifier + total.path("count").asLong()));
  }

  /** Requests pages until the limit or the end. On any exit, it says how far it has searched. */
  private void searchBodies(
      String path, Map<String, String> filters, TablePrinter table, String emptyMessage) {
    AdminClient adminClient = createAdminClient();
    var printer = new BodySearchPrinter(getContext(), getOutputFormat(), table, emptyMessage);
    try (printer;
        var _ = ShutdownHook.register(printer::close)) {
      int remainingCount = getLimit();
      String cursor = getCursor();
      do {
        JsonNode page = adminClient.getPage(path, createQuery(filters, remainingCount, cursor));
        printer.printPage(page);
        remainingCount -= page.path("data").size();
        cursor = page.path("next").asString("");
      } while (remainingCount > 0 && !cursor.isEmpty());
    }
  }
}
