package dev.belay.cli.command;

import dev.belay.cli.client.ActionPoller;
import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.BulkActionFormat;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.ProgressPrinter;
import dev.belay.model.DeliveryId;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.SearchFilter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** Starts a replay, a discard or an erasure, and reports its progress. */
public abstract class BulkActionCommand extends ClientCommand {
  private final BulkAction.Kind kind;
  private final String path;

  @Parameters(paramLabel = "ID", description = "The ids of events, messages or deliveries.")
  private List<String> ids = new ArrayList<>();

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "The reason, for the audit trail. Required, except for a dry run.")
  private String reason = "";

  @Option(names = "--dry-run", description = "Only count the matches.")
  private boolean dryRun;

  @Option(
      names = "--preview",
      paramLabel = "VALUE",
      description =
          "Apply only to what a dry run counted. VALUE is the preview field in the output of --dry-run --json.")
  private @Nullable String previewToken;

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      description = "The rate limit, such as 50/s. Default: as fast as possible.")
  private @Nullable String rate;

  @Option(names = "--no-wait", description = "Return immediately. The server continues the action.")
  private boolean noWait;

  /** {@code path} is that of the admin API's route. */
  BulkActionCommand(BulkAction.Kind kind, String path) {
    this.kind = kind;
    this.path = path;
  }

  /** The options of the actions that select deliveries. */
  abstract static class DeliveryActionCommand extends BulkActionCommand {
    @Mixin
    private DeliveryFilterOptions.WithState filterOptions = new DeliveryFilterOptions.WithState();

    @Option(
        names = "--all",
        description =
            "Select every dead letter, or every delivery in --state. Required if there is no ID or filter.")
    private boolean matchAll;

    DeliveryActionCommand(BulkAction.Kind kind) {
      super(kind, "/" + kind + "s");
    }

    @Override
    final Map<String, String> getFilters() {
      return filterOptions.toMap();
    }

    @Override
    Map<String, Object> getExtraRequestFields() {
      return Map.of("all", matchAll);
    }

    @Override
    final String describeNoMatch(JsonNode action) {
      if (CellFormat.isPresent(action.path("to"))) {
        return "Nothing matches. An event is not selected if it already has a delivery to %s, is not among its types, or is a tenant's message."
            .formatted(action.path("to").asString());
      }
      return getFilters().containsKey("state")
          ? "Nothing matches."
          : "Nothing matches. Only dead letters are selected, unless --state names another state.";
    }
  }

  @Command(
      name = "replay",
      description = "Deliver events again. Selects dead letters, unless --state or --to is set.")
  public static final class Replay extends DeliveryActionCommand {
    @Option(
        names = "--to",
        paramLabel = "NAME",
        description =
            "Backfill this destination: send it the matching events that have no delivery to it. With --all, that is every stored event.")
    private @Nullable String to;

    @Option(
        names = "--ignore-order",
        description =
            "Also send stale events: those older than an event already delivered for their ordering key.")
    private boolean ignoreOrder;

    @Option(
        names = "--rerun",
        description = "Run a transactional handler again for events that it has already applied.")
    private boolean rerun;

    Replay() {
      super(BulkAction.Kind.REPLAY);
    }

    @Override
    Map<String, Object> getExtraRequestFields() {
      var fields = new LinkedHashMap<>(super.getExtraRequestFields());
      fields.putAll(Map.of("ignore_order", ignoreOrder, "rerun", rerun));
      if (to != null) {
        fields.put("to", to);
      }
      return fields;
    }
  }

  @Command(
      name = "discard",
      description = "Stop delivering events. Selects dead letters, unless --state is set.")
  public static final class Discard extends DeliveryActionCommand {
    Discard() {
      super(BulkAction.Kind.DISCARD);
    }
  }

  /** Returns a mutable copy of the filters that are set. */
  abstract Map<String, String> getFilters();

  /** Returns the request fields that only this kind of action has. */
  abstract Map<String, Object> getExtraRequestFields();

  abstract String describeNoMatch(JsonNode action);

  @Override
  public final void run() {
    // Parse all ids before starting any action, so that a mistyped id changes nothing.
    List<Map<String, String>> requestFilters =
        ids.isEmpty()
            ? List.of(getFilters())
            : ids.stream().map(String::strip).distinct().map(this::createIdFilter).toList();
    AdminClient adminClient = createAdminClient();
    var unmatchedIds = new ArrayList<String>();
    for (Map<String, String> filter : requestFilters) {
      JsonNode action =
          dryRun
              ? runDryRun(adminClient, filter)
              : waitForCompletion(adminClient, postRequest(adminClient, createRequestBody(filter)));
      printResult(action, () -> getContext().printLine(formatSummary(action)));
      if (CellFormat.isPresent(action.path("error"))) {
        throw CommandException.ofFailure(action.path("error").asString());
      }
      if (kind == BulkAction.Kind.ERASE && CellFormat.isPresent(action.path("cancelled_at"))) {
        throw CommandException.ofFailure("the erasure is incomplete, because it was cancelled.");
      }
      if (hasNoMatch(action) && !ids.isEmpty() && !dryRun) {
        unmatchedIds.add(filter.getOrDefault("delivery_id", filter.get("event_id")));
      }
    }
    if (!unmatchedIds.isEmpty()) {
      throw CommandException.ofFailure(
          "%s matched nothing. See why with: %s"
              .formatted(
                  String.join(", ", unmatchedIds),
                  formatSuggestedCommand("show " + unmatchedIds.getFirst())));
    }
  }

  /** A dry run that searches bodies takes several requests, so that none of them times out. */
  private JsonNode runDryRun(AdminClient adminClient, Map<String, String> filter) {
    Map<String, Object> body = createRequestBody(filter);
    if (kind == BulkAction.Kind.ERASE || filter.containsKey(SearchFilter.CONTAINS)) {
      body.put("incremental", true);
    }
    var progressPrinter = new ProgressPrinter(getContext());
    try {
      JsonNode action = postRequest(adminClient, body);
      while (CellFormat.isPresent(action.path("phase"))) {
        progressPrinter.printProgress(BulkActionFormat.formatProgress(action));
        body.put("preview", action.path("preview").asString());
        action = postRequest(adminClient, body);
      }
      return action;
    } finally {
      progressPrinter.eraseProgress();
    }
  }

  private JsonNode postRequest(AdminClient adminClient, Map<String, Object> body) {
    try {
      return adminClient.post(path, body);
    } catch (CommandException exception) {
      // The server's message names JSON fields, so append the equivalent command-line syntax.
      throw exception.getExitCode() != CommandException.EXIT_USAGE
          ? exception
          : CommandException.ofUsageError(
              "%s Usage: belay %s (ID... | FILTER... | --all) --reason TEXT"
                  .formatted(exception.getMessage(), kind));
    }
  }

  private Map<String, String> createIdFilter(String id) {
    Map<String, String> filter = getFilters();
    if (SearchFilter.parseEventOrMessageId(id).isPresent()) {
      filter.put("event_id", id);
    } else if (DeliveryId.parse(id).isPresent()) {
      filter.put("delivery_id", id);
    } else {
      throw CommandException.ofUsageError(
          "\"%s\" is not one of Belay's event or delivery ids. For a provider's own id, use --provider-event-id. Quote an option's value that has a space."
              .formatted(id));
    }
    return filter;
  }

  private Map<String, Object> createRequestBody(Map<String, String> filter) {
    var body = new LinkedHashMap<String, Object>(filter);
    body.putAll(Map.of("reason", reason, "dry_run", dryRun));
    body.putAll(getExtraRequestFields());
    if (previewToken != null) {
      body.put("preview", previewToken);
    }
    if (rate != null) {
      body.put("rate", rate);
    }
    return body;
  }

  private JsonNode waitForCompletion(AdminClient adminClient, JsonNode initialAction) {
    if (noWait || !isRunning(initialAction)) {
      return initialAction;
    }
    String id = initialAction.path("id").asString();
    getContext()
        .printDiagnostic(
            "Started %s %s. It continues if you exit this command, and %s. Stop it with: %s"
                .formatted(
                    BulkActionFormat.formatName(initialAction),
                    id,
                    BulkActionFormat.isSelecting(initialAction)
                        ? "once it has selected its matches, after a server restart"
                        : "after a server restart",
                    formatSuggestedCommand("cancel " + id)));
    var poller = new ActionPoller(adminClient, id, getContext()::printDiagnostic);
    JsonNode action = initialAction;
    for (String printedProgress = ""; isRunning(action); action = poller.pollAction()) {
      String progress = BulkActionFormat.formatProgress(action);
      if (!progress.equals(printedProgress)) {
        printedProgress = progress;
        getContext().printDiagnostic("  " + progress);
      }
    }
    return action;
  }

  private boolean isRunning(JsonNode action) {
    return !dryRun && !CellFormat.isPresent(action.path("finished_at"));
  }

  private static boolean hasNoMatch(JsonNode action) {
    return action.path("count").asLong() == 0
        && !BulkActionFormat.isSelecting(action)
        && !CellFormat.isPresent(action.path("cancelled_at"));
  }

  private String formatSummary(JsonNode action) {
    if (hasNoMatch(action)) {
      return describeNoMatch(action);
    }
    String summary =
        isRunning(action) && !CellFormat.isPresent(action.path("cancelled_at"))
            ? BulkActionFormat.formatStart(action)
                + " See its progress with: "
                + formatSuggestedCommand("actions")
            : BulkActionFormat.formatResult(action);
    return summary + BulkActionFormat.formatStaleAndAppliedWarnings(action);
  }
}
