package dev.belay.model.operations;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.Rate;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A replay, a discard, an erasure or a reconciliation, with its progress.
 *
 * @param id null for the dry run of a replay, a discard or an erasure
 * @param filter the filter as it was requested, with {@link #REDACTED_VALUE} for the text of {@code
 *     contains}, and for an erasure's keys and provider event IDs
 * @param to the destination of a backfill, or null for any other action
 * @param ignoreOrder whether a replay also sends stale events
 * @param rerun whether a replay runs a transactional handler again
 * @param count how many deliveries or events matched at the time of the request
 * @param stale how many of those were behind their key's version or stage
 * @param alreadyApplied how many of those a transactional handler had applied
 * @param done how many have been requeued, discarded or erased so far
 * @param restored how many of those a cancellation returned to their previous state
 * @param deliveries the current states of the deliveries that a replay queued and did not restore
 * @param preview a token that is set for a dry run; a request with this token affects only what the
 *     dry run counted
 * @param reconciliation the details of a reconciliation, or null for any other action
 * @param phase what an unfinished erasure is doing, or {@link Phase#SELECTING} while another action
 *     searches bodies; otherwise null
 * @param phasePercent the progress of the phases {@link Phase#SELECTING} and {@link Phase#PURGING},
 *     from 0 to 99
 * @param error why the action did not process what it was started for, or null
 * @param startedBy who started it, such as {@code key:NAME}; null for a dry run, and for an action
 *     from before storage format 12
 */
public record BulkAction(
    @Nullable Long id,
    Kind kind,
    Map<String, String> filter,
    @Nullable String to,
    String reason,
    @Nullable Rate rate,
    boolean ignoreOrder,
    boolean rerun,
    long count,
    long stale,
    long alreadyApplied,
    long done,
    long restored,
    Map<DeliveryState, Long> deliveries,
    @Nullable String preview,
    @Nullable ReconcileProgress reconciliation,
    @Nullable Phase phase,
    int phasePercent,
    @Nullable String error,
    @Nullable String startedBy,
    Instant createdAt,
    @Nullable Instant cancelledAt,
    @Nullable Instant finishedAt) {

  /** Replaces a value that may be personal data in {@link #filter} and in {@link #reason}. */
  public static final String REDACTED_VALUE = "(redacted)";

  /** The phases of an erasure, in order. */
  public enum Phase implements ExternallyNamed {
    /** Finds the matches. Nothing has been changed, and {@link BulkAction#count} is not final. */
    SELECTING("selecting"),
    /** Erases the selected events. */
    ERASING("erasing"),
    /** Erases Belay's own events that may quote an erased event. */
    ERASING_NOTIFICATIONS("erasing-notifications"),
    /** Removes the erased values from the search index. */
    REINDEXING("reindexing"),
    /** Removes the copies that the database keeps outside its rows. */
    PURGING("purging");

    private final String externalName;

    Phase(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }

    @Override
    public String toString() {
      return externalName;
    }
  }

  /** What an action does to the deliveries that it selects. */
  public enum Kind implements ExternallyNamed {
    /** Queues them again, with a fresh retry schedule. */
    REPLAY("replay"),
    /** Ends them without delivering them. */
    DISCARD("discard"),
    /** Selects events, removes their content permanently, and discards their open deliveries. */
    ERASE("erase"),
    /** Selects no deliveries, but recovers a source's missing events from its provider. */
    RECONCILE("reconcile");

    private final String externalName;

    Kind(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }

    @Override
    public String toString() {
      return externalName;
    }
  }

  /** Returns how many of {@link #deliveries} are in {@code state}, which may be zero. */
  public long countDeliveries(DeliveryState state) {
    return deliveries.getOrDefault(state, 0L);
  }

  /**
   * Returns whether the action is still running, or has queued deliveries that are still waiting.
   * An erasure cannot be cancelled after it has erased its last event.
   */
  public boolean canBeCancelled() {
    return cancelledAt == null
        && (phase == null || phase == Phase.SELECTING || phase == Phase.ERASING)
        && (finishedAt == null
            || countDeliveries(DeliveryState.PENDING) + countDeliveries(DeliveryState.HELD) > 0);
  }
}
