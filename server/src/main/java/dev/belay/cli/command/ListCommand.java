package dev.belay.cli.command;

import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.TablePrinter;
import dev.belay.model.PageRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** The base class of the commands that print one page of a list. */
abstract class ListCommand extends ClientCommand {
  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description =
          "The page size, up to "
              + PageRequest.MAX_LIMIT
              + ". Default: "
              + PageRequest.DEFAULT_LIMIT)
  private int limit = PageRequest.DEFAULT_LIMIT;

  @Option(
      names = "--cursor",
      paramLabel = "CURSOR",
      description = "The cursor that the previous page printed.")
  private String cursor = "";

  final int getLimit() {
    return limit;
  }

  /** Returns an empty string for the first page. */
  final String getCursor() {
    return cursor;
  }

  static Map<String, String> createQuery(Map<String, String> filters, int limit, String cursor) {
    var query = new LinkedHashMap<>(filters);
    query.put("limit", String.valueOf(limit));
    query.put("cursor", cursor);
    return query;
  }

  final void printPage(
      String path, Map<String, String> filters, TablePrinter table, String emptyMessage) {
    JsonNode page = createAdminClient().getPage(path, createQuery(filters, limit, cursor));
    printResult(
        page,
        () -> {
          if (page.path("data").isEmpty()) {
            getContext().printLine(emptyMessage);
          } else {
            table.printRows(getContext(), page.path("data"));
          }
          if (CellFormat.isPresent(page.path("next"))) {
            getContext()
                .printDiagnostic(
                    "There are more. For the next page, add: --cursor "
                        + page.path("next").asString());
          }
        });
  }
}
