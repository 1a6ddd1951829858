package dev.belay.internal.store.delivery;

import dev.belay.spi.OrderingPolicy;
import java.util.List;
import java.util.Map;

/**
 * The parameters with which a delivery queue claims its next jobs.
 *
 * @param maxBytes the maximum total memory of the claimed jobs
 * @param bufferedIds the deliveries that the queue already has in memory
 * @param bufferedIdsByKey the same deliveries, by ordering key
 * @param probe requests the one delivery that is most likely to succeed, even if it is not yet due
 * @param allowsOversizeJob whether the first job may be larger than {@code maxBytes}
 */
public record ClaimParameters(
    String destination,
    OrderingPolicy ordering,
    int maxJobs,
    long maxBytes,
    List<Long> bufferedIds,
    Map<String, Long> bufferedIdsByKey,
    boolean probe,
    boolean allowsOversizeJob) {

  /**
   * The result of a claim.
   *
   * @param hasMore whether more deliveries may already be due
   * @param nextDueAt when the next delivery becomes due, or {@link Long#MAX_VALUE}
   */
  public record Result(
      List<DeliveryJob> jobs, boolean hasMore, boolean byteLimitReached, long nextDueAt) {}
}
