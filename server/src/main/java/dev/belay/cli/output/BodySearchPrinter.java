package dev.belay.cli.output;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Prints the pages of a search in bodies: as rows when each page arrives, or as one JSON page at
 * the end. Thread-safe, so that a shutdown hook can close it.
 */
public final class BodySearchPrinter implements AutoCloseable {
  private final CommandContext context;
  private final OutputFormatOption outputFormat;
  private final TablePrinter table;
  private final String emptyMessage;
  private final ProgressPrinter progressPrinter;

  /** The matches of all pages, with the cursor and the progress of the last. */
  private @Nullable ObjectNode mergedPage;

  private boolean isClosed;

  public BodySearchPrinter(
      CommandContext context,
      OutputFormatOption outputFormat,
      TablePrinter table,
      String emptyMessage) {
    this.context = context;
    this.outputFormat = outputFormat;
    this.table = table;
    this.emptyMessage = emptyMessage;
    this.progressPrinter = new ProgressPrinter(context);
  }

  public synchronized void printPage(JsonNode page) {
    if (isClosed) {
      return;
    }
    progressPrinter.eraseProgress();
    if (!outputFormat.isJson() && !page.path("data").isEmpty()) {
      table.appendRows(context, page.path("data"));
    }
    if (mergedPage == null) {
      mergedPage = (ObjectNode) page;
    } else {
      page.path("data").forEach(mergedPage.withArrayProperty("data")::add);
      mergedPage.set("next", page.path("next")).set("scan", page.path("scan"));
    }
    if (context.isTerminal() && CellFormat.isPresent(page.path("next"))) {
      progressPrinter.printProgress(describeProgress(page.path("scan")));
    }
  }

  /** Prints how far the search has advanced, and how to continue it if it is unfinished. */
  @Override
  public synchronized void close() {
    JsonNode page = mergedPage;
    if (isClosed || page == null) {
      return;
    }
    isClosed = true;
    progressPrinter.eraseProgress();
    boolean isFinished = !CellFormat.isPresent(page.path("next"));
    outputFormat.printResult(
        context,
        page,
        () -> {
          if (isFinished && page.path("data").isEmpty()) {
            context.printLine(emptyMessage);
          }
        });
    if (!isFinished) {
      context.printDiagnostic(
          "%s To continue, add: --cursor %s"
              .formatted(describeProgress(page.path("scan")), page.path("next").asString()));
    }
  }

  private static String describeProgress(JsonNode scan) {
    return String.format(
        Locale.ROOT,
        "Searched %,d (%d%%), back to %s.",
        scan.path("scanned").asLong(),
        (int) (100 * scan.path("progress").asDouble()),
        CellFormat.formatTime(scan.path("reached_at")));
  }
}
