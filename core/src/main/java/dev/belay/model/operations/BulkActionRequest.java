package dev.belay.model.operations;

import dev.belay.model.Rate;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request for a replay, a discard or an erasure. An erasure selects events. The others select
 * dead letters unless the filter specifies another state, or {@code to} is set.
 *
 * @param filter values by the names in {@link SearchFilter#NAMES}, as {@link SearchFilter#toMap}
 *     returns them
 * @param all confirms that an empty filter is intended
 * @param reason required, except for a dry run
 * @param dryRun whether to count the matching deliveries without changing them
 * @param rate the rate limit, or null for none
 * @param ignoreOrder whether a replay also sends stale events
 * @param rerun whether a replay runs a transactional handler again for events that it has applied
 * @param preview a dry run's {@link BulkAction#preview}, to select only what that dry run counted
 * @param to makes a replay a backfill: it selects the events that have no delivery to this
 *     destination, and creates one for each
 * @param incremental lets a dry run of an erasure, or with {@code contains}, return after about two
 *     seconds. While its {@link BulkAction#phase} is set, its counts are partial, and repeating the
 *     request with its {@code preview} continues it.
 */
public record BulkActionRequest(
    BulkAction.Kind kind,
    Map<String, String> filter,
    boolean all,
    String reason,
    boolean dryRun,
    @Nullable Rate rate,
    boolean ignoreOrder,
    boolean rerun,
    @Nullable String preview,
    @Nullable String to,
    boolean incremental) {

  /** The maximum number of characters in {@link #reason}. */
  public static final int MAX_REASON_LENGTH = 1000;

  /**
   * Creates a request with {@code ignoreOrder} and {@code rerun} false and no {@code preview}
   * token, so it selects the deliveries that match now.
   */
  public BulkActionRequest(
      BulkAction.Kind kind,
      Map<String, String> filter,
      boolean all,
      String reason,
      boolean dryRun,
      @Nullable Rate rate) {
    this(kind, filter, all, reason, dryRun, rate, false, false, null);
  }

  /** Creates a request with no {@code to}. */
  public BulkActionRequest(
      BulkAction.Kind kind,
      Map<String, String> filter,
      boolean all,
      String reason,
      boolean dryRun,
      @Nullable Rate rate,
      boolean ignoreOrder,
      boolean rerun,
      @Nullable String preview) {
    this(kind, filter, all, reason, dryRun, rate, ignoreOrder, rerun, preview, null);
  }

  /** Creates a request that is not {@code incremental}. */
  public BulkActionRequest(
      BulkAction.Kind kind,
      Map<String, String> filter,
      boolean all,
      String reason,
      boolean dryRun,
      @Nullable Rate rate,
      boolean ignoreOrder,
      boolean rerun,
      @Nullable String preview,
      @Nullable String to) {
    this(kind, filter, all, reason, dryRun, rate, ignoreOrder, rerun, preview, to, false);
  }

  /** Returns a copy whose {@link #preview} is {@code token}. */
  public BulkActionRequest withPreview(@Nullable String token) {
    return new BulkActionRequest(
        kind, filter, all, reason, dryRun, rate, ignoreOrder, rerun, token, to, incremental);
  }

  /** Omits the values of {@link #filter} and {@link #reason}, which may be personal data. */
  @Override
  public String toString() {
    return "BulkActionRequest[kind=%s, filter=%s, dryRun=%s]"
        .formatted(kind, filter.keySet(), dryRun);
  }

  /** Returns a copy whose {@link #to} is {@code destination}. */
  public BulkActionRequest withTo(@Nullable String destination) {
    return new BulkActionRequest(
        kind,
        filter,
        all,
        reason,
        dryRun,
        rate,
        ignoreOrder,
        rerun,
        preview,
        destination,
        incremental);
  }
}
