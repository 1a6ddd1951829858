package dev.belay.internal.dispatch.attempt;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.ordering.OrderingRules;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.text.DurationFormat;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.broker.BrokerTarget;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a job is attempted, retried, skipped or dead-lettered. It performs no I/O. */
public record DeliveryPolicy(Destination destination, PauseHistory pauses, Downtime downtime) {

  /**
   * The ordering of an unordered destination. Deliveries that were queued by ordering key while it
   * was ordered are still sent in order.
   */
  private static final OrderingPolicy FALLBACK_ORDERING =
      OrderingPolicy.ofArrivalOrder(OrderingPolicy.OnDead.CONTINUE);

  /**
   * A process can crash for unrelated reasons, so one crash must not exhaust a short retry
   * schedule.
   */
  private static final int EXTRA_ATTEMPTS_FOR_CRASHES = 2;

  /** The delay of a job whose handler has no free thread. */
  private static final long BUSY_HANDLER_DELAY_MILLIS = 5_000;

  public DeliveryPolicy(Destination destination, PauseHistory pauses) {
    this(destination, pauses, Downtime.UNKNOWN);
  }

  public DeliveryPolicy withDowntime(Downtime newDowntime) {
    return new DeliveryPolicy(destination, pauses, newDowntime);
  }

  public boolean isTenantEndpoint() {
    return destination.queueId().isEndpoint();
  }

  public OrderingPolicy getOrdering() {
    return Objects.requireNonNullElse(destination.ordering(), FALLBACK_ORDERING);
  }

  /** Returns the time at or before which a queued delivery has exceeded max-age. */
  public long computeMaxAgeCutoffMillis(long nowMillis) {
    return getPeriodsExcludedFromMaxAge(nowMillis)
        .computeCutoff(nowMillis, destination.retry().maxAge());
  }

  private PauseHistory getPeriodsExcludedFromMaxAge(long nowMillis) {
    return pauses.merge(
        downtime.getPeriods(Downtime.getUptimeKey(destination.queueId()), nowMillis));
  }

  public DeliveryResult.Disposition.Dead createExpiredDisposition() {
    return createDeadDisposition(
        "not delivered within the max-age of "
            + DurationFormat.format(destination.retry().maxAge()));
  }

  /**
   * Returns the final result of a job that must not be attempted, or null if it should be
   * attempted.
   */
  @Nullable DeliveryResult findResultWithoutAttempt(DeliveryJob job, long nowMillis) {
    if (job.corruptionReason() != null) {
      return new DeliveryResult(job, null, createDeadDisposition(job.corruptionReason()), null);
    }
    if (job.isStale() && getOrdering().onStale() != OrderingPolicy.OnStale.DELIVER) {
      String staleReason = requireNonNull(job.orderingDecision()).note();
      // The key has already progressed past a stale event, so its dead letter does not hold the
      // key.
      return getOrdering().onStale() == OrderingPolicy.OnStale.SKIP
          ? new DeliveryResult(
              job, null, new DeliveryResult.Disposition.Skipped(), "skipped: " + staleReason)
          : new DeliveryResult(
              job,
              null,
              new DeliveryResult.Disposition.Dead("stale: " + staleReason, ReasonCode.STALE, false),
              "dead as stale: " + staleReason);
    }
    if (isTenantEndpoint() && job.event().payload().body().length == 0) {
      return new DeliveryResult(job, null, createDeadDisposition("its content was erased"), null);
    }
    if (destination.target().runsInProcess()
        && job.failureCount() > destination.retry().delays().size() + EXTRA_ATTEMPTS_FOR_CRASHES) {
      return new DeliveryResult(
          job,
          null,
          createDeadDisposition("retries exhausted; the process crashed during the last attempt"),
          null);
    }
    boolean isExpired =
        nowMillis - job.queuedAt() >= destination.retry().maxAge().toMillis()
            && job.queuedAt() <= computeMaxAgeCutoffMillis(nowMillis);
    return isExpired ? new DeliveryResult(job, null, createExpiredDisposition(), null) : null;
  }

  public boolean isPermanentFailure(AttemptResult result) {
    return switch (result) {
      case AttemptResult.HttpError httpError ->
          destination.retry().permanentStatuses().contains(httpError.status());
      case AttemptResult.Failed failure -> failure.permanent();
      case AttemptResult.Accepted _, AttemptResult.Unreachable _, AttemptResult.NoResponse _ ->
          false;
    };
  }

  /**
   * Returns a failure to record before the attempt starts. The real result replaces it, unless the
   * process crashes first. This bounds the retries of an attempt that crashes the process.
   */
  public DeliveryResult createProvisionalResult(DeliveryJob job, long nowMillis) {
    var attempt =
        new DeliveryResult.AttemptRecord(
            nowMillis,
            0,
            new AttemptResult.NoResponse(
                "the attempt is in flight, or the process crashed during it"),
            null);
    return new DeliveryResult(
        job,
        attempt,
        new DeliveryResult.Disposition.Retry(job.dueAt(), job.failureCount() + 1),
        null);
  }

  DeliveryResult createResult(
      DeliveryJob job,
      DeliveryResult.AttemptRecord attempt,
      boolean isReceiverDown,
      long nowMillis,
      double jitter) {
    OrderingRules.Decision.Deliver decision = job.orderingDecision();
    String note = decision == null || job.attemptCount() > 0 ? null : decision.note();
    return new DeliveryResult(
        job,
        attempt,
        computeDisposition(job, attempt, isReceiverDown, nowMillis, jitter),
        note != null && job.isStale() ? "sent as stale: " + note : note);
  }

  private DeliveryResult.Disposition computeDisposition(
      DeliveryJob job,
      DeliveryResult.AttemptRecord attempt,
      boolean isReceiverDown,
      long nowMillis,
      double jitter) {
    AttemptResult result = attempt.result();
    if (result instanceof AttemptResult.Accepted) {
      return BrokerTarget.hasWorker(destination.target())
          ? new DeliveryResult.Disposition.Relayed(
              computeExpiresAtMillis(job, nowMillis), job.failureCount(), null)
          : new DeliveryResult.Disposition.Delivered();
    }
    if (isPermanentFailure(result)) {
      return createDeadDisposition(result.describe() + ", which is not retried");
    }
    if (isExemptFromSchedule(job, result, isReceiverDown)) {
      long dueAtMillis = Objects.requireNonNullElse(job.scheduledAt(), job.dueAt());
      // If the clock stepped back during the attempt, dueAtMillis is too late by that step.
      dueAtMillis -= Math.max(0, attempt.startedAt() - nowMillis);
      return createRetry(
          job,
          Math.max(
              nowMillis + (isHandlerBusy(result) ? BUSY_HANDLER_DELAY_MILLIS : 0), dueAtMillis),
          job.failureCount(),
          nowMillis);
    }
    int failureCount = job.failureCount() + 1;
    Optional<Duration> retryDelay =
        destination
            .retry()
            .computeDelay(
                failureCount,
                result instanceof AttemptResult.HttpError httpError ? httpError.retryAfter() : null,
                jitter);
    if (retryDelay.isEmpty()) {
      return createDeadDisposition("retries exhausted; last error: " + result.describe());
    }
    return createRetry(job, nowMillis + retryDelay.get().toMillis(), failureCount, nowMillis);
  }

  /**
   * Returns a retry at {@code retryAtMillis}. An endpoint's delivery is due at its max-age if that
   * is earlier, because an endpoint with nothing due has no active queue to expire it. If a pause
   * or downtime postpones the expiry, the delivery then gets an extra attempt.
   */
  private DeliveryResult.Disposition.Retry createRetry(
      DeliveryJob job, long retryAtMillis, int failureCount, long nowMillis) {
    long dueAtMillis =
        isTenantEndpoint()
            ? Math.max(nowMillis, computeExpiresAtMillis(job, nowMillis))
            : retryAtMillis;
    return dueAtMillis < retryAtMillis
        ? new DeliveryResult.Disposition.Retry(dueAtMillis, failureCount, retryAtMillis)
        : new DeliveryResult.Disposition.Retry(retryAtMillis, failureCount);
  }

  /**
   * Returns whether a failure consumes no retry: the receiver was down or had no free thread, or
   * the attempt was made ahead of schedule.
   */
  private boolean isExemptFromSchedule(
      DeliveryJob job, AttemptResult result, boolean isReceiverDown) {
    return isReceiverDown || isHandlerBusy(result) || job.scheduledAt() != null;
  }

  private boolean isHandlerBusy(AttemptResult result) {
    return result instanceof AttemptResult.Unreachable && destination.target().runsInProcess();
  }

  /** Returns when the job passes max-age, if there is no further pause or downtime. */
  public long computeExpiresAtMillis(DeliveryJob job, long nowMillis) {
    return nowMillis
        + destination.retry().maxAge().toMillis()
        - getPeriodsExcludedFromMaxAge(nowMillis).computeUnpausedMillis(job.queuedAt(), nowMillis);
  }

  /** Returns whether a dead letter blocks the later deliveries of its ordering key. */
  public boolean holdsKeyOnDead() {
    return getOrdering().onDead() == OrderingPolicy.OnDead.HOLD;
  }

  public DeliveryResult.Disposition.Dead createDeadDisposition(String reason) {
    return new DeliveryResult.Disposition.Dead(reason, holdsKeyOnDead());
  }
}
