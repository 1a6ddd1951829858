package dev.belay.server.console;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.Severity;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Creates the five summary cards of the event page: receipt, retries, failure location, state and
 * business outcome.
 */
record EventSummaryCards(EventDetails details) {

  List<SummaryCard> createCards() {
    return List.of(
        createReceiptCard(),
        createRetriesCard(),
        createFailureLocationCard(),
        createStateCard(),
        createOutcomeCard());
  }

  private SummaryCard createReceiptCard() {
    EventSummary event = details.event();
    if (event.conflictOf() != null) {
      return new SummaryCard(
          "Receipt", "Conflict", "Same provider event ID, different body", Severity.BAD);
    }
    int conflictCount = details.conflicts().size();
    if (event.repeats() == 0 && conflictCount == 0) {
      return new SummaryCard("Receipt", "First receipt", "No duplicates", Severity.PLAIN);
    }
    var description = new StringJoiner(" and ", "First, then ", "");
    if (event.repeats() > 0) {
      description.add(DisplayFormat.formatCount(event.repeats(), "duplicate", "duplicates"));
    }
    if (conflictCount > 0) {
      description.add(
          (conflictCount == EventDetails.MAX_ENTRIES ? "at least " : "")
              + DisplayFormat.formatCount(conflictCount, "conflict", "conflicts"));
    }
    return conflictCount == 0
        ? new SummaryCard(
            "Receipt", description.toString(), "Only the first is delivered", Severity.INFO)
        : new SummaryCard(
            "Receipt",
            description.toString(),
            "Its ID was received again with a different body",
            Severity.WARN);
  }

  private SummaryCard createRetriesCard() {
    long attemptCount = details.deliveries().stream().mapToLong(DeliverySummary::attempts).sum();
    long replayCount = details.deliveries().stream().mapToLong(DeliverySummary::replays).sum();
    long retryCount =
        details.deliveries().stream()
            .mapToLong(delivery -> Math.max(0, delivery.attempts() - delivery.replays() - 1))
            .sum();
    return new SummaryCard(
        "Retries",
        retryCount == 0
            ? "Not retried"
            : "Retried "
                + (retryCount == 1 ? "once" : DisplayFormat.formatCount(retryCount) + " times"),
        DisplayFormat.formatCount(attemptCount, "attempt", "attempts")
            + (replayCount == 0
                ? ""
                : ", " + DisplayFormat.formatCount(replayCount, "replay", "replays")),
        Severity.WARN.orPlainIfZero(retryCount));
  }

  private SummaryCard createFailureLocationCard() {
    String label = "Where it failed";
    DeliverySummary worstDelivery = findDeliveryWithMostSevereState().orElse(null);
    if (worstDelivery == null) {
      return new SummaryCard(
          label,
          "At ingestion",
          details.event().conflictOf() != null
              ? "Stored, but not routed"
              : "It matches no destination",
          Severity.WARN);
    }
    Attempt lastFailedAttempt =
        details.attempts().stream()
            .filter(attempt -> !EventTimeline.isSuccessful(attempt, details))
            .filter(attempt ->
                worstDelivery.state() == DeliveryState.DELIVERED
                    || attempt.deliveryId().equals(worstDelivery.id()))
            .reduce((_, laterAttempt) -> laterAttempt)
            .orElse(null);
    if (lastFailedAttempt != null) {
      boolean isRecovered = worstDelivery.state() == DeliveryState.DELIVERED;
      return new SummaryCard(
          label,
          "At the receiver",
          EventTimeline.formatResult(lastFailedAttempt)
              + (isRecovered ? ", then it recovered" : ""),
          isRecovered ? Severity.PLAIN : Severity.BAD);
    }
    return switch (worstDelivery.state()) {
      case DEAD ->
          new SummaryCard(
              label,
              "In the queue",
              DisplayFormat.toSentenceCase(
                  DisplayFormat.formatText(worstDelivery.deadLetterReason())),
              Severity.BAD);
      case HELD ->
          new SummaryCard(
              label, "Held in the queue", "Blocked by its ordering key, or paused", Severity.WARN);
      case SKIPPED ->
          new SummaryCard(
              label,
              "Skipped",
              EventTimeline.formatSkipReason(details, worstDelivery),
              Severity.PLAIN);
      case PENDING, DELIVERED, DISCARDED ->
          new SummaryCard(label, "Nowhere", "No attempt has failed", Severity.PLAIN);
    };
  }

  private SummaryCard createStateCard() {
    DeliverySummary worstDelivery = findDeliveryWithMostSevereState().orElse(null);
    if (worstDelivery == null) {
      return details.event().erasedAt() == null
          ? new SummaryCard("State", "Not delivered", "Replay it to route it", Severity.WARN)
          : new SummaryCard("State", "Not delivered", "It was erased", Severity.PLAIN);
    }
    long sameStateCount =
        details.deliveries().stream()
            .filter(delivery -> delivery.state() == worstDelivery.state())
            .count();
    String detail =
        details.deliveries().size() > 1
            ? "At %d of %d destinations".formatted(sameStateCount, details.deliveries().size())
            : worstDelivery.state() == DeliveryState.PENDING
                    && worstDelivery.nextAttemptAt() != null
                ? "Due " + DisplayFormat.formatRelativeTime(worstDelivery.nextAttemptAt())
                : DisplayFormat.toSentenceCase(
                    DisplayFormat.formatRelativeTime(worstDelivery.updatedAt()));
    return new SummaryCard(
        "State",
        DisplayFormat.toSentenceCase(worstDelivery.state().toString()),
        detail,
        Severity.of(worstDelivery.state()));
  }

  private SummaryCard createOutcomeCard() {
    String label = "Business outcome";
    List<String> outcomes =
        details.deliveries().stream()
            .map(DeliverySummary::outcome)
            .filter(Objects::nonNull)
            .toList();
    if (!outcomes.isEmpty()) {
      return new SummaryCard(
          label,
          LogSanitizer.sanitize(outcomes.stream().distinct().collect(Collectors.joining(", ")), 60),
          outcomes.size() == details.deliveries().size()
              ? "Reported by the receiver"
              : "From %d of %d destinations"
                  .formatted(outcomes.size(), details.deliveries().size()),
          Severity.INFO);
    }
    return details.deliveries().stream()
            .anyMatch(delivery -> delivery.state() == DeliveryState.DELIVERED)
        ? new SummaryCard(
            label, "None reported", "Accepted, but no outcome was reported", Severity.PLAIN)
        : new SummaryCard(label, "None", "Not accepted anywhere", Severity.PLAIN);
  }

  private Optional<DeliverySummary> findDeliveryWithMostSevereState() {
    return details.deliveries().stream()
        .min(Comparator.comparing(DeliverySummary::state, DeliveryState.MOST_SEVERE_FIRST));
  }
}
