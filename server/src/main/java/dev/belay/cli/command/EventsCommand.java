package dev.belay.cli.command;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.TablePrinter;
import dev.belay.internal.text.CountFormat;
import java.time.Duration;
import java.util.Map;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** Lists the events that match the filter options. */
@Command(name = "events", description = "Search the events, newest first.")
public final class EventsCommand extends SearchCommand {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  @Mixin private EventFilterOptions filterOptions = new EventFilterOptions();

  @Option(names = "--follow", description = "Print new events as they arrive, until Ctrl-C.")
  private boolean follows;

  @Override
  public void run() {
    var table =
        new TablePrinter()
            .addColumn("ID", "id")
            .addTimeColumn("RECEIVED", "received_at")
            .addColumn("SOURCE", "source")
            .addColumn("TENANT", "tenant")
            .addColumn("TYPE", "type")
            .addColumn("KEY", "key")
            .addColumn("PROVIDER EVENT ID", "provider_event_id")
            .addColumn("NOTE", EventsCommand::formatNotes);
    if (follows) {
      followEvents(table);
      return;
    }
    printSearch(
        "/events",
        filterOptions.toMap(),
        table,
        filterOptions.toMap().isEmpty()
            ? "No events. Send a test event with: " + formatSuggestedCommand("send SOURCE")
            : "No events match.");
  }

  private void followEvents(TablePrinter table) {
    if (hasCountOption() || !getCursor().isEmpty()) {
      throw CommandException.ofUsageError("--follow accepts neither --count nor --cursor.");
    }
    AdminClient adminClient = createAdminClient();
    Map<String, String> query = createQuery(filterOptions.toMap(), getLimit(), "");
    query.put("after", "now");
    query.put("after", adminClient.getPage("/events", query).path("next").asString());
    getContext().printDiagnostic("Waiting for events. Press Ctrl-C to stop.");
    try {
      while (true) {
        JsonNode page = adminClient.getPage("/events", query);
        JsonNode events = page.path("data");
        if (!events.isEmpty()) {
          printResult(page, () -> table.appendRows(getContext(), events));
        }
        query.put("after", page.path("next").asString());
        Thread.sleep(events.size() < getLimit() ? POLL_INTERVAL : Duration.ZERO);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static String formatNotes(JsonNode event) {
    var notes = new StringJoiner(", ").setEmptyValue(CellFormat.EMPTY_CELL);
    if (CellFormat.isPresent(event.path("erased_at"))) {
      notes.add("erased");
    }
    if (event.path("unrouted").asBoolean()) {
      notes.add("unrouted");
    }
    if (CellFormat.isPresent(event.path("conflict_of"))) {
      notes.add("conflict");
    }
    if (event.path("repeats").asInt() > 0) {
      notes.add(CountFormat.format(event.path("repeats").asInt(), "duplicate", "duplicates"));
    }
    return notes.toString();
  }
}
