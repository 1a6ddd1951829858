package dev.belay.cli.command;

import dev.belay.cli.client.ActionPoller;
import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.ProgressPrinter;
import dev.belay.cli.output.ReconciliationPrinter;
import dev.belay.internal.text.CountFormat;
import dev.belay.server.http.UrlEncoding;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** Starts a reconciliation, follows it, and prints its result. */
@Command(
    name = "reconcile",
    description =
        "Find the events whose webhook never arrived, and recover them from the provider.")
public final class ReconcileCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "SOURCE", description = "A source that has reconcile set.")
  private String source = "";

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Start at a time (2030-01-31T09:00:00Z), a date in UTC, or an age (2d). Default: where the next scheduled run would start.")
  private @Nullable String since;

  @Option(names = "--dry-run", description = "Only list the missing events.")
  private boolean dryRun;

  @Option(names = "--no-wait", description = "Do not follow the action. The server continues it.")
  private boolean noWait;

  /** Null until the server has responded. The shutdown hook reads it. */
  private volatile @Nullable String actionId;

  @Override
  public void run() {
    if (source.isBlank()) {
      throw CommandException.ofUsageError(
          "SOURCE is empty. List the sources with: " + formatSuggestedCommand("sources"));
    }
    JsonNode action = runAction(createAdminClient());
    printResult(action, () -> printAction(action));
    Optional<String> failure = findFailure(action);
    if (failure.isPresent()) {
      throw CommandException.ofFailure(failure.get());
    }
  }

  private JsonNode runAction(AdminClient adminClient) {
    var progressPrinter = new ProgressPrinter(getContext());
    try (var _ =
        ShutdownHook.register(() -> progressPrinter.printMessage(describeContinuation()))) {
      JsonNode action = startAction(adminClient);
      actionId = action.path("id").asString();
      return noWait || isFinished(action)
          ? action
          : followAction(adminClient, action, progressPrinter);
    } finally {
      progressPrinter.eraseProgress();
    }
  }

  private JsonNode startAction(AdminClient adminClient) {
    var body = new LinkedHashMap<String, Object>(Map.of("dry_run", dryRun));
    if (since != null) {
      body.put("since", since);
    }
    return adminClient.post(
        "/sources/" + UrlEncoding.encodePathSegment(source.strip()) + "/reconcile", body);
  }

  private JsonNode followAction(
      AdminClient adminClient, JsonNode initialAction, ProgressPrinter progressPrinter) {
    String id = initialAction.path("id").asString();
    progressPrinter.printMessage("Reconciling %s as action %s.".formatted(source.strip(), id));
    var poller = new ActionPoller(adminClient, id, progressPrinter::printMessage);
    JsonNode action = initialAction;
    for (String printedReason = ""; !isFinished(action); action = poller.pollAction()) {
      JsonNode reconciliation = action.path("reconciliation");
      JsonNode waitReason = reconciliation.path("error");
      boolean isWaiting = CellFormat.isPresent(waitReason);
      if (isWaiting && !waitReason.asString().equals(printedReason)) {
        printedReason = waitReason.asString();
        progressPrinter.printMessage(printedReason);
      }
      boolean isRecovering = !dryRun && reconciliation.path("listing_finished").asBoolean();
      String phase = isRecovering ? "Recovering" : "Listing";
      progressPrinter.printProgress(
          (isWaiting ? "Waiting" : phase) + ": " + ReconciliationPrinter.formatCounts(action));
    }
    return action;
  }

  private String describeContinuation() {
    String id = actionId;
    return id == null
        ? "The server may have started the action, which then continues. Find it with \"%s\", and stop it with: %s"
            .formatted(formatSuggestedCommand("actions"), formatSuggestedCommand("cancel ID"))
        : "Action %s continues on the server. See its progress with \"%s\", or stop it with: %s"
            .formatted(
                id, formatSuggestedCommand("actions"), formatSuggestedCommand("cancel " + id));
  }

  private void printAction(JsonNode action) {
    new ReconciliationPrinter(getContext()).printAction(action);
    if (!isFinished(action)) {
      getContext().printLine(describeContinuation());
    } else if (dryRun && action.path("count").asLong() > 0) {
      getContext().printLine("Nothing was changed. To recover the events, omit --dry-run.");
    } else if (action.path("done").asLong() > 0) {
      getContext()
          .printDiagnostic(
              "List the recovered events with: "
                  + formatSuggestedCommand("events --source " + source.strip() + " --recovered"));
    }
  }

  private Optional<String> findFailure(JsonNode action) {
    if (!isFinished(action)) {
      return Optional.empty();
    }
    JsonNode error = action.path("reconciliation").path("error");
    long missingCount = dryRun ? 0 : action.path("count").asLong() - action.path("done").asLong();
    String reason = CellFormat.isPresent(error) ? " " + error.asString() : "";
    if (CellFormat.isPresent(action.path("cancelled_at"))) {
      return Optional.of("action %s was cancelled.".formatted(actionId));
    } else if (missingCount > 0) {
      return Optional.of(
          CountFormat.format(missingCount, "event was", "events were")
              + " not recovered."
              + reason);
    }
    return reason.isEmpty() ? Optional.empty() : Optional.of("the reconciliation failed." + reason);
  }

  private static boolean isFinished(JsonNode action) {
    return CellFormat.isPresent(action.path("finished_at"));
  }
}
