package dev.belay.internal.job;

import dev.belay.model.Rate;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * A long-running operation, such as a replay, that runs in steps and stores its progress in the
 * database. An instance is a snapshot of an unfinished job.
 *
 * @param id identifies the job among those of its {@link JobRunner}
 * @param dueAtMillis the stored due time of the next step, which enforces {@code rate} across nodes
 * @param rate the maximum rate of items, or null for no limit
 */
public record Job(String id, long dueAtMillis, @Nullable Rate rate, Step step) {
  /** How far ahead a job with no {@code rate} may be due. */
  public static final long MAX_POLL_DELAY_MILLIS = 10;

  /** Processes the next batch of a job's items. */
  @FunctionalInterface
  public interface Step {
    /**
     * Commits the job's next items together with its cursor and next due time, and returns the
     * names of the queues to refresh. Two nodes may call it for the same stored state, so it must
     * never process an item twice.
     */
    Collection<String> run(Pacing pacing);
  }

  /** The maximum number of items in a step, and the delay from that step until the next is due. */
  public record Pacing(int maxItemCount, long delayMillis) {
    private static final int MAX_ITEMS_PER_STEP = 1_000;
    private static final long RATE_LIMITED_STEP_MILLIS = 100;

    static Pacing of(@Nullable Rate rate) {
      if (rate == null) {
        return new Pacing(MAX_ITEMS_PER_STEP, 0);
      }
      int itemCount =
          (int)
              Math.min(
                  MAX_ITEMS_PER_STEP,
                  Math.ceil(RATE_LIMITED_STEP_MILLIS / rate.getIntervalMillis()));
      return new Pacing(itemCount, Math.round(itemCount * rate.getIntervalMillis()));
    }
  }
}
