package dev.belay.server.console;

import dev.belay.model.DeliveryId;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.AuditNote;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.Severity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An event's history in chronological order, as the console and {@code belay show} display it.
 *
 * @param omittedCount the number of older entries omitted after the first entry
 */
public record EventTimeline(List<Entry> entries, int omittedCount) {

  /** One timeline entry. {@code responseBody} is the start of the receiver's response body. */
  public record Entry(
      Instant time, Severity severity, String title, String detail, @Nullable String responseBody) {

    /** Returns a value that identifies this entry in each refresh of the page. */
    public String computeKey() {
      return "%d-%x".formatted(time.toEpochMilli(), Objects.hash(title, detail));
    }
  }

  public static EventTimeline of(EventDetails details) {
    EventSummary event = details.event();
    var entries = new ArrayList<Entry>();
    if (event.lastRepeatAt() != null) {
      entries.add(
          new Entry(
              event.lastRepeatAt(),
              Severity.INFO,
              event.repeats() == 1
                  ? "Received again"
                  : "Received " + DisplayFormat.formatCount(event.repeats()) + " more times",
              event.repeats() == 1
                  ? "Acknowledged as a duplicate"
                  : "Acknowledged as duplicates. This is the latest.",
              null));
    }
    for (AuditNote note : details.notes()) {
      entries.add(
          new Entry(
              note.at(),
              Severity.PLAIN,
              DisplayFormat.toSentenceCase(DisplayFormat.formatText(note.text())),
              note.destination() == null
                  ? ""
                  : "Destination: " + DisplayFormat.formatDestination(note.destination()),
              null));
    }
    Map<DeliveryId, String> destinationsByDeliveryId =
        details.deliveries().stream()
            .collect(Collectors.toMap(DeliverySummary::id, DeliverySummary::destination));
    for (Attempt attempt : details.attempts()) {
      entries.add(
          new Entry(
              attempt.startedAt(),
              isSuccessful(attempt, details) ? Severity.GOOD : Severity.BAD,
              "Attempt %d: %s".formatted(attempt.number(), formatResult(attempt)),
              "To %s, took %s"
                  .formatted(
                      DisplayFormat.formatDestination(
                          destinationsByDeliveryId.get(attempt.deliveryId())),
                      DisplayFormat.formatDurationMillis(attempt.durationMs())),
              attempt.reply()));
    }
    details
        .deliveries()
        .forEach(delivery -> createFinalStateEntry(delivery).ifPresent(entries::add));
    entries.sort(Comparator.comparing(Entry::time));

    entries.addFirst(
        new Entry(
            event.receivedAt(),
            Severity.INFO,
            "Received and stored",
            (event.erasedAt() == null
                    ? DisplayFormat.formatBytes(event.size()) + " from "
                    : "From ")
                + DisplayFormat.formatText(event.source()),
            null));
    return new EventTimeline(entries, 0);
  }

  /**
   * Returns a timeline with the first entry and at most the last {@code maxLaterEntries} of the
   * other entries.
   */
  EventTimeline truncate(int maxLaterEntries) {
    int excessCount = Math.max(0, entries.size() - 1 - maxLaterEntries);
    var retainedEntries = new ArrayList<>(entries);
    retainedEntries.subList(1, 1 + excessCount).clear();
    return new EventTimeline(retainedEntries, omittedCount + excessCount);
  }

  /** Returns why {@code delivery} was skipped, which is the last note about its destination. */
  public static String formatSkipReason(EventDetails details, DeliverySummary delivery) {
    return DisplayFormat.toSentenceCase(
        DisplayFormat.formatText(
            details.notes().stream()
                .filter(note -> delivery.destination().equals(note.destination()))
                .reduce((_, laterNote) -> laterNote)
                .map(note -> note.text().replaceFirst("^skipped: ", ""))
                .orElse(null)));
  }

  /** With {@code success-on}, the attempt that ended a delivery may have any status. */
  static boolean isSuccessful(Attempt attempt, EventDetails details) {
    return attempt.error() == null
        && (attempt.status() == null
            || attempt.status() / 100 == 2
            || details.deliveries().stream()
                .anyMatch(delivery ->
                    delivery.id().equals(attempt.deliveryId())
                        && delivery.state() == DeliveryState.DELIVERED
                        && delivery.attempts() == attempt.number()));
  }

  static String formatResult(Attempt attempt) {
    if (attempt.status() != null) {
      return "HTTP " + attempt.status();
    }
    return attempt.error() == null ? "accepted" : DisplayFormat.formatText(attempt.error());
  }

  private static Optional<Entry> createFinalStateEntry(DeliverySummary delivery) {
    String destinationLabel = DisplayFormat.formatDestination(delivery.destination());
    return Optional.ofNullable(
        switch (delivery.state()) {
          case DEAD ->
              new Entry(
                  delivery.updatedAt(),
                  Severity.BAD,
                  "Dead letter at " + destinationLabel,
                  DisplayFormat.toSentenceCase(
                      DisplayFormat.formatText(delivery.deadLetterReason())),
                  null);
          case DELIVERED ->
              new Entry(
                  delivery.updatedAt(),
                  Severity.GOOD,
                  "Delivered to " + destinationLabel,
                  delivery.outcome() == null
                      ? ""
                      : "Business outcome: " + DisplayFormat.formatText(delivery.outcome()),
                  null);
          // A skip or a discard is shown by its audit note. Pending and held deliveries have no
          // final state yet.
          case SKIPPED, DISCARDED, PENDING, HELD -> null;
        });
  }
}
