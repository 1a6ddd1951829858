package dev.belay.internal.dispatch.queue;

import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.delivery.ClaimParameters;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryMemory;
import dev.belay.internal.store.delivery.JobLoader;

/**
 * Fills a delivery queue's buffer. While the queue has no backlog, ingestion passes new jobs in
 * memory. Otherwise, and always for jobs with an ordering key, they are claimed from the database.
 *
 * <p>A claim sees everything that was committed before its result arrives, so a notification during
 * a claim needs no further claim.
 */
final class JobClaimer {
  private static final long MIN_BACKOFF_MILLIS = 100;
  private static final long MAX_BACKOFF_MILLIS = 30_000;

  private final DispatchContext context;
  private final DeliveryQueue queue;
  private final QueueQuota quota;
  private final JobBuffer buffer;
  private final QueueMemoryReserver memory;
  private final EarliestDeadlineTimer timer;

  /** Whether the database may have due deliveries that are not in the buffer. */
  private boolean needsClaim = true;

  private boolean claimInFlight;
  private boolean memoryExhausted;
  private long nextDueAtMillis = Long.MAX_VALUE;
  private long claimNotBeforeMillis = Long.MIN_VALUE;
  private long backoffMillis = MIN_BACKOFF_MILLIS;
  private long backoffEndMillis = Long.MIN_VALUE;

  /** {@code timer} must call {@link DeliveryQueue#startAndClaimJobs} on {@code queue}. */
  JobClaimer(
      DispatchContext context,
      DeliveryQueue queue,
      QueueQuota quota,
      JobBuffer buffer,
      EarliestDeadlineTimer timer) {
    this.context = context;
    this.queue = queue;
    this.quota = quota;
    this.buffer = buffer;
    this.memory = new QueueMemoryReserver(context.memory(), context.loop());
    this.timer = timer;
  }

  boolean needsClaim() {
    return needsClaim;
  }

  /** Returns whether the database may have a delivery that is due before {@code timeMillis}. */
  boolean hasWorkBefore(long timeMillis) {
    return needsClaim || claimInFlight || nextDueAtMillis < timeMillis;
  }

  /** Returns whether buffered jobs hold the memory or an ordering key that others may need. */
  boolean isBlockedByBufferedJobs() {
    return !claimInFlight && (memoryExhausted || buffer.hasOrderingKeys());
  }

  void requestClaim() {
    needsClaim = true;
  }

  void requestClaimAt(long dueAtMillis) {
    nextDueAtMillis = Math.min(nextDueAtMillis, dueAtMillis);
  }

  /** Requests a claim for the delivery that follows {@code job} in its key queue. */
  void requestClaimForNextInKey(DeliveryJob job) {
    needsClaim |= job.orderKey() != null && !claimInFlight;
  }

  void deferClaimsUntil(long timeMillis) {
    claimNotBeforeMillis = timeMillis;
  }

  /**
   * Defers claims for a jittered delay, which doubles with each call after the previous one has
   * ended.
   */
  void backOff(long nowMillis) {
    if (backoffEndMillis <= nowMillis || backoffEndMillis > nowMillis + MAX_BACKOFF_MILLIS) {
      backoffEndMillis =
          nowMillis + Math.round(backoffMillis * (0.5 + context.jitterSource().getAsDouble() / 2));
      backoffMillis = Math.min(2 * backoffMillis, MAX_BACKOFF_MILLIS);
    }
    deferClaimsUntil(backoffEndMillis);
  }

  void resetBackoff() {
    backoffMillis = MIN_BACKOFF_MILLIS;
  }

  /** Removes a finished job from the buffer, which frees its memory. */
  void releaseJob(DeliveryJob job) {
    buffer.release(job);
    memoryExhausted = false;
    requestClaimForNextInKey(job);
  }

  /** Removes the jobs that have not started from the buffer, and requests a claim for them. */
  void dropPendingJobs() {
    buffer.dropPendingJobs();
    needsClaim = true;
    memoryExhausted = false;
    claimNotBeforeMillis = Long.MIN_VALUE;
  }

  /** Buffers a newly committed job if that is allowed and it fits, or else requests a claim. */
  void offer(DeliveryJob job, boolean isBufferingAllowed) {
    if (!claimInFlight && !needsClaim) {
      needsClaim = !isBufferingAllowed || job.orderKey() != null || !tryBuffer(job);
    }
  }

  private boolean tryBuffer(DeliveryJob job) {
    long heldBytes = buffer.getReservedBytes();
    DeliveryMemory.Reservation reservation =
        memory.tryReserve(job, heldBytes, quota.getFreeBytes(heldBytes));
    return reservation != null && buffer.add(job, reservation);
  }

  /**
   * Requests a claim if a delivery has become due, and sets the timer for the next due time.
   * Returns whether a claim may start now.
   */
  boolean prepareClaim(long nowMillis) {
    if (nextDueAtMillis <= nowMillis) {
      nextDueAtMillis = Long.MAX_VALUE;
      needsClaim = true;
    }
    timer.scheduleNoLaterThan(nextDueAtMillis, nowMillis);
    if (claimInFlight || memoryExhausted || memory.isWaiting()) {
      return false;
    }
    if (claimNotBeforeMillis > nowMillis) {
      timer.scheduleNoLaterThan(claimNotBeforeMillis, nowMillis);
      return false;
    }
    return true;
  }

  /**
   * Claims up to {@code limit} jobs if the quota allows it, and then calls {@link
   * DeliveryQueue#startAndClaimJobs}.
   */
  void claimJobs(DeliveryPolicy policy, Lease lease, int limit, boolean isProbe) {
    QueueQuota.ClaimGrant grant = quota.beginClaim(limit, buffer.getReservedBytes());
    if (grant == null) {
      return;
    }
    claimInFlight = true;
    needsClaim = false;
    JobLoader loader = memory.createLoader(buffer.getReservedBytes());
    context.runOnCompletion(
        context
            .deliveries()
            .claimJobs(buffer.createClaimParameters(policy, limit, grant, isProbe), loader, lease),
        result -> {
          claimInFlight = false;
          needsClaim |= result.hasMore();
          memoryExhausted =
              result.byteLimitReached() && buffer.getJobCount() + result.jobs().size() > 0;
          requestClaimAt(result.nextDueAt());
          if (queue.isClaimCurrent(policy, lease, isProbe)) {
            bufferClaimedJobs(result, loader, isProbe);
          } else {
            queue.dropPendingJobs();
          }
          loader.releaseRemainingReservations();
          quota.endClaim(grant, result);
          queue.startAndClaimJobs();
        },
        () -> {
          loader.releaseRemainingReservations();
          context.loop().schedule(DispatchContext.STORE_RETRY_MILLIS, () -> endFailedClaim(grant));
        });
  }

  private void bufferClaimedJobs(ClaimParameters.Result result, JobLoader loader, boolean isProbe) {
    result.jobs().forEach(job -> buffer.add(job, loader.takeReservation(job)));
    DeliveryMemory.Demand unmetDemand = loader.getUnmetDemand();
    if (unmetDemand != null && buffer.getJobCount() == 0) {
      memory.awaitMemory(unmetDemand, queue::startAndClaimJobs);
    } else if (isProbe && !(result.byteLimitReached() && result.jobs().isEmpty())) {
      queue.selectProbeJob();
    }
  }

  private void endFailedClaim(QueueQuota.ClaimGrant grant) {
    claimInFlight = false;
    needsClaim = true;
    quota.endClaim(grant, null);
    queue.startAndClaimJobs();
  }
}
