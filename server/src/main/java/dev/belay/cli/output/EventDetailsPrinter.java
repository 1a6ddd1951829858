package dev.belay.cli.output;

import dev.belay.internal.text.CountFormat;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.server.console.EventTimeline;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints an event's attributes, headers, timeline and delivery states as text. */
public record EventDetailsPrinter(CommandContext context, EventDetails details) {
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
  private static final int MAX_RESPONSE_LENGTH = 200;

  public void printDetails() {
    EventSummary event = details.event();
    context.printLine("Event " + event.id());
    printField("Source", event.source());
    printField("Tenant", event.tenant());
    printField("Type", event.type());
    printField("Ordering key", event.key());
    printField("Provider event id", event.providerEventId());
    printField("Occurred", event.occurredAt());
    printField("Method", details.method());
    printField("Path", details.path());
    printField("Query", details.query());
    printField("Bytes", event.size());
    printField("SHA-256", event.erasedAt() == null ? details.sha256() : null);
    printField("Erased", event.erasedAt());
    var headerLines = new ArrayList<String>();
    details.headers().forEach((name, value) -> headerLines.add(name + ": " + value));
    printSection("Headers", headerLines.stream());
    printSection(
        "Timeline",
        EventTimeline.of(details).entries().stream().map(EventDetailsPrinter::formatEntry));
    printSection(
        "Current state",
        Stream.concat(
            details.deliveries().stream().map(EventDetailsPrinter::formatDelivery),
            listRoutingNotes().stream()));
  }

  private void printField(String label, @Nullable Object value) {
    if (value != null) {
      context.printLine("  %-17s %s".formatted(label, value));
    }
  }

  private void printSection(String heading, Stream<String> content) {
    List<String> lines = content.toList();
    if (!lines.isEmpty()) {
      context.printLine("");
      context.printLine(heading);
      lines.forEach(line -> context.printLine("  " + line));
    }
  }

  private static String formatEntry(EventTimeline.Entry entry) {
    var text =
        new StringJoiner(". ", TIME_FORMAT.format(entry.time()) + "  ", "").add(entry.title());
    if (!entry.detail().isEmpty()) {
      text.add(entry.detail());
    }
    String body = entry.responseBody();
    if (body != null && !body.isBlank()) {
      text.add(
          "Response: "
              + LogSanitizer.sanitize(body.strip().replaceAll("\\s+", " "), MAX_RESPONSE_LENGTH));
    }
    return text.toString();
  }

  private static String formatDelivery(DeliverySummary delivery) {
    var text = new StringJoiner(", ", delivery.destination() + ": ", " (" + delivery.id() + ")");
    text.add(
        delivery.state()
            + " after "
            + CountFormat.format(delivery.attempts(), "attempt", "attempts"));
    if (delivery.nextAttemptAt() != null) {
      text.add("next at " + delivery.nextAttemptAt().truncatedTo(ChronoUnit.SECONDS));
    }
    if (delivery.deadLetterReason() != null) {
      text.add("reason: " + delivery.deadLetterReason());
    }
    if (delivery.outcome() != null) {
      text.add("outcome: " + delivery.outcome());
    }
    return text.toString();
  }

  private List<String> listRoutingNotes() {
    var notes = new ArrayList<String>();
    if (details.event().erasedAt() != null) {
      notes.add(
          "Erased: its body, headers, query, keys and responses were removed, and it cannot be delivered again.");
    }
    if (details.event().unrouted()) {
      notes.add(
          "Unrouted: it matched no destination. After you add a route for it, replay it by its id.");
    }
    if (details.event().conflictOf() != null) {
      notes.add(
          "Conflict: it has the same provider event id as %s but different content. It is delivered only if you replay it by its id."
              .formatted(details.event().conflictOf()));
    }
    for (EventId conflictId : details.conflicts()) {
      notes.add(
          "Its provider event id was received again with different content, stored as "
              + conflictId);
    }
    return notes;
  }
}
