package dev.belay.cli.output;

import dev.belay.internal.text.CountFormat;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.operations.BulkAction;
import java.util.Optional;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;

/** Describes a replay, a discard or an erasure, given the admin API's JSON of it. */
public final class BulkActionFormat {
  private BulkActionFormat() {}

  /** Returns the kind of {@code action} as a noun. */
  public static String formatName(JsonNode action) {
    return isErasure(action) ? "erasure" : action.path("kind").asString();
  }

  public static boolean isErasure(JsonNode action) {
    return action.path("kind").asString().equals(BulkAction.Kind.ERASE.toString());
  }

  /** Returns whether the count of {@code action} is not yet final. */
  public static boolean isSelecting(JsonNode action) {
    return findPhase(action).filter(BulkAction.Phase.SELECTING::equals).isPresent();
  }

  public static String formatStart(JsonNode action) {
    return "Started %s %s%s."
        .formatted(
            formatName(action),
            action.path("id").asString(),
            isSelecting(action) ? "" : ", of " + formatSelection(action, "count"));
  }

  public static String formatProgress(JsonNode action) {
    int percent = action.path("phase_percent").asInt(0);
    long count = action.path("count").asLong();
    return switch (findPhase(action).orElse(BulkAction.Phase.ERASING)) {
      case SELECTING ->
          "Selecting: %d%% searched, %s"
              .formatted(percent, CountFormat.format(count, "match", "matches"));
      case ERASING -> action.path("done").asLong() + " of " + count;
      case ERASING_NOTIFICATIONS, REINDEXING, PURGING ->
          "Removing the database's other copies: " + percent + "%";
    };
  }

  /** Describes a dry run, or an action that has finished or was cancelled. */
  public static String formatResult(JsonNode action) {
    String kind = action.path("kind").asString();
    if (!CellFormat.isPresent(action.path("id"))) {
      return "Would %s %s. Nothing was changed.".formatted(kind, formatSelection(action, "count"));
    }
    boolean hasError = CellFormat.isPresent(action.path("error"));
    if (hasError || CellFormat.isPresent(action.path("cancelled_at"))) {
      return "The %s %s after %d of %s."
          .formatted(
              formatName(action),
              hasError ? "failed" : "was cancelled",
              action.path("done").asLong(),
              formatSelection(action, "count"));
    }
    String verb = isErasure(action) ? "Erased" : kind.equals("replay") ? "Replayed" : "Discarded";
    return verb + " " + formatSelection(action, "done") + ".";
  }

  public static String formatStaleAndAppliedWarnings(JsonNode action) {
    long staleCount = action.path("ignore_order").asBoolean() ? 0 : action.path("stale").asLong();
    long appliedCount =
        action.path("rerun").asBoolean() ? 0 : action.path("already_applied").asLong();
    return (staleCount == 0
            ? ""
            : " %d stale: the destination's ordered.stale applies, unless you add --ignore-order."
                .formatted(staleCount))
        + (appliedCount == 0
            ? ""
            : " %d already applied: the handler does not run again, unless you add --rerun."
                .formatted(appliedCount));
  }

  /**
   * Returns the number of a replay's deliveries in each state, such as {@code 20 delivered, 5
   * dead}.
   */
  public static String formatDeliveryCountsByState(JsonNode action) {
    var counts = new StringJoiner(", ").setEmptyValue("-");
    action
        .path("deliveries")
        .forEachEntry((state, count) -> {
          if (count.asLong() > 0) {
            counts.add(count.asLong() + " " + state);
          }
        });
    return counts.toString();
  }

  private static Optional<BulkAction.Phase> findPhase(JsonNode action) {
    return ExternallyNamed.findConstant(
        BulkAction.Phase.class, action.path("phase").stringValue(""));
  }

  /** Returns text such as {@code 3 deliveries}, or {@code 3 events to fraud} for a backfill. */
  private static String formatSelection(JsonNode action, String countField) {
    long count = action.path(countField).asLong();
    if (CellFormat.isPresent(action.path("to"))) {
      return CountFormat.format(count, "event", "events") + " to " + action.path("to").asString();
    }
    return isErasure(action)
        ? CountFormat.format(count, "event", "events")
        : CountFormat.format(count, "delivery", "deliveries");
  }
}
