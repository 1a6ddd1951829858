package dev.belay.cli.importer;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CommandContext;
import dev.belay.cli.output.OutputFormatOption;
import dev.belay.cli.output.ProgressPrinter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Prints each finding when it is made, so that memory does not grow with their number, and counts
 * them for the progress line and the summary. Thread-safe.
 */
public final class ImportReport {
  enum Kind {
    EVENT_TYPES("event_types"),
    APPLICATIONS("applications"),
    ENDPOINTS("endpoints"),
    INTEGRATIONS("integrations"),
    OPERATIONAL_ENDPOINTS("operational_endpoints");

    private final String fieldName;

    Kind(String fieldName) {
      this.fieldName = fieldName;
    }
  }

  private static final class Counts {
    int createdCount;
    int changedCount;
    int unchangedCount;

    int computeTotal() {
      return createdCount + changedCount + unchangedCount;
    }
  }

  private final CommandContext context;
  private final OutputFormatOption outputFormat;
  private final ProgressPrinter progress;
  private final boolean isDryRun;
  private final boolean printsTemplate;
  private final Map<Kind, Counts> countsByKind = new EnumMap<>(Kind.class);
  private int disabledCount;
  private int problemCount;
  private boolean hasProgress;
  private boolean isSuppressingEvents;

  /** If {@code printsTemplate}, standard output has only the template of the secrets file. */
  public ImportReport(
      CommandContext context,
      OutputFormatOption outputFormat,
      boolean isDryRun,
      boolean printsTemplate) {
    this.context = context;
    this.outputFormat = outputFormat;
    this.progress = new ProgressPrinter(context);
    this.isDryRun = isDryRun;
    this.printsTemplate = printsTemplate;
  }

  public boolean isDryRun() {
    return isDryRun;
  }

  /** Counts a resource that was compared with Svix. Only a dry run lists those that are created. */
  synchronized void addResult(Kind kind, String path, boolean isNew, List<String> changedSettings) {
    Counts counts = getCounts(kind);
    if (isNew) {
      counts.createdCount++;
      if (isDryRun) {
        printFinding("create", path, "");
      }
    } else if (changedSettings.isEmpty()) {
      counts.unchangedCount++;
    } else {
      counts.changedCount++;
      printFinding("change", path, String.join(", ", changedSettings));
    }
    hasProgress = true;
    progress.printProgress(
        "%s %d event types, %d applications, %d endpoints. Problems: %d"
            .formatted(
                isDryRun ? "Checked" : "Imported",
                getCounts(Kind.EVENT_TYPES).computeTotal(),
                getCounts(Kind.APPLICATIONS).computeTotal(),
                getCounts(Kind.ENDPOINTS).computeTotal(),
                problemCount));
  }

  /** Reports an endpoint that the import disables, which needs attention. */
  synchronized void addDisabledEndpoint(String path, String reason) {
    disabledCount++;
    problemCount++;
    printFinding("disable", path, reason);
  }

  synchronized void addProblem(String path, String description) {
    problemCount++;
    printFinding("attention", path, description);
  }

  synchronized void addTemplateLines(List<String> lines) {
    if (printsTemplate) {
      progress.eraseProgress();
      lines.forEach(context::printLine);
    }
  }

  synchronized void setSuppressingEvents(boolean isSuppressing) {
    isSuppressingEvents = isSuppressing;
  }

  synchronized void printNotice(String message) {
    progress.printMessage(message);
  }

  public synchronized void printRetry(String message) {
    progress.printProgress(message);
  }

  /** Tells how to continue a run that ends early. */
  public synchronized void printInterruption() {
    progress.eraseProgress();
    if (hasProgress && !isDryRun) {
      progress.printMessage(
          "The import is incomplete. Run the same command again to finish it."
              + (isSuppressingEvents
                  ? " Until then, the imported operational endpoints get no endpoint.* events."
                  : ""));
    }
  }

  public synchronized void printSummary() {
    ObjectNode summary = JsonSettings.createObject().put("dry_run", isDryRun);
    var lines = new ArrayList<String>();
    for (Kind kind : Kind.values()) {
      Counts counts = getCounts(kind);
      String name = kind.fieldName;
      summary
          .putObject(name)
          .put("created", counts.createdCount)
          .put("changed", counts.changedCount)
          .put("unchanged", counts.unchangedCount);
      lines.add(
          (isDryRun
                  ? "%-22s %d to create, %d to change, %d unchanged"
                  : "%-22s %d created, %d changed, %d unchanged")
              .formatted(
                  name.replace('_', ' ') + ":",
                  counts.createdCount,
                  counts.changedCount,
                  counts.unchangedCount));
    }
    summary.put("disabled", disabledCount).put("problems", problemCount);
    lines.add(
        "Problems: %d, of which disabled endpoints: %d.%s"
            .formatted(
                problemCount, disabledCount, isDryRun ? " This dry run changed nothing." : ""));
    printOutput(JsonSettings.createObject().set("summary", summary), lines);
  }

  /** Throws if anything needs attention, so that the exit code is 1. */
  public synchronized void requireNoProblems() {
    if (problemCount > 0) {
      throw CommandException.ofFailure(
          problemCount + (problemCount == 1 ? " problem needs" : " problems need") + " attention.");
    }
  }

  private Counts getCounts(Kind kind) {
    return countsByKind.computeIfAbsent(kind, _ -> new Counts());
  }

  private void printFinding(String action, String path, String detail) {
    if (!printsTemplate || !action.equals("create")) {
      printOutput(
          JsonSettings.createObject().put("action", action).put("path", path).put("detail", detail),
          List.of("%-9s %s%s".formatted(action, path, detail.isEmpty() ? "" : ": " + detail)));
    }
  }

  private void printOutput(JsonNode json, List<String> lines) {
    progress.eraseProgress();
    if (printsTemplate) {
      lines.forEach(context::printDiagnostic);
    } else {
      outputFormat.printResult(context, json, () -> lines.forEach(context::printLine));
    }
  }
}
