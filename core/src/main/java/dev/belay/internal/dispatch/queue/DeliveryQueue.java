package dev.belay.internal.dispatch.queue;

import dev.belay.internal.destination.PullTarget;
import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.delivery.ClockRepair;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.spi.AttemptResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Schedules one destination's attempts on the event loop: it starts the jobs that its {@link
 * JobClaimer} buffers, as fast as the throttle, the circuit breaker and the quota allow.
 */
public final class DeliveryQueue {

  private static final int MAX_BUFFERED_JOBS_FOR_OFFER = 2048;

  /** If the throttle's delay is longer than this, a large body is dropped from memory. */
  private static final long MAX_BUFFERED_WAIT_MILLIS = 1_000;

  /**
   * With a shared database, pending jobs are claimed again after this time. Another node may have
   * discarded or erased them, and its signal can be lost.
   */
  private static final long MAX_PENDING_JOB_AGE_MILLIS = 5_000;

  private final DispatchContext context;
  private final QueueQuota quota;
  private final JobBuffer buffer;
  private final JobClaimer claimer;
  private final ReceiverHealth health;
  private final CircuitBreaker breaker;
  private final AdaptiveThrottle throttle;
  private final MaxAgeSweeper maxAgeSweeper;
  private final EarliestDeadlineTimer timer;
  private final BatchLimitReporter batchLimitReporter;
  private final DeliveryModeSwitch modeSwitch;
  private DeliveryPolicy policy;
  private Lease lease;
  private boolean serving;

  /** The number of started jobs whose results are not yet committed. */
  private int inFlightCount;

  private long lastClockReadingMillis = Long.MIN_VALUE;

  /** Since when the buffer has continuously had pending jobs, or {@code Long.MAX_VALUE}. */
  private long pendingSinceMillis = Long.MAX_VALUE;

  /** The job that will probe a receiver that appears to be down. */
  private @Nullable DeliveryJob probeJob;

  public DeliveryQueue(
      DispatchContext context, QueueQuota quota, DeliveryPolicy policy, Lease lease) {
    this.context = context;
    this.quota = quota;
    this.buffer = new JobBuffer(quota);

    this.health = new ReceiverHealth(policy.destination().profile());
    this.breaker = health.breaker;
    this.throttle = health.throttle;
    this.maxAgeSweeper = new MaxAgeSweeper(context, this);
    this.timer = new EarliestDeadlineTimer(context.loop(), this::startAndClaimJobs);
    this.claimer = new JobClaimer(context, this, quota, buffer, timer);
    this.batchLimitReporter = new BatchLimitReporter(context.attemptRunner());
    this.modeSwitch = new DeliveryModeSwitch(context, this);
    this.policy = policy.withDowntime(context.clockMonitor());
    this.lease = lease;
  }

  public DeliveryPolicy getPolicy() {
    return policy;
  }

  public MaxAgeSweeper getMaxAgeSweeper() {
    return maxAgeSweeper;
  }

  public boolean isBreakerOpen() {
    return breaker.isOpen();
  }

  public boolean isIdle() {
    return inFlightCount == 0;
  }

  List<Long> listBufferedDeliveryNumbers() {
    return buffer.listDeliveryNumbers();
  }

  /**
   * Returns whether deliveries may be waiting in the database, where they could exceed max-age
   * undetected.
   */
  public boolean hasWaitingDeliveries() {
    return isRunning() && claimer.hasWorkBefore(Long.MAX_VALUE);
  }

  /** Returns whether the queue has no known work before {@code timeMillis}. */
  public boolean isIdleUntil(long timeMillis) {
    return isIdle()
        && !(isRunning() && (buffer.getJobCount() > 0 || claimer.hasWorkBefore(timeMillis)));
  }

  /**
   * Returns whether consumers claim the deliveries, in which case the queue only enforces max-age.
   */
  public boolean isPulled() {
    return policy.destination().target() instanceof PullTarget;
  }

  public boolean isServing() {
    return serving;
  }

  /** Starts the queue, or updates the policy and lease of a started one. */
  public void start(DeliveryPolicy configuredPolicy, Lease newLease) {
    DeliveryPolicy newPolicy = configuredPolicy.withDowntime(context.clockMonitor());
    if (!serving || !newPolicy.equals(policy) || !newLease.equals(lease)) {
      policy = newPolicy;
      lease = newLease;
      serving = true;
      throttle.configure(newPolicy.destination());
      batchLimitReporter.configure(newPolicy.destination());
      dropPendingJobs();
      if (!newPolicy.holdsKeyOnDead() && !newPolicy.isTenantEndpoint()) {
        context.retryUntilSuccess(
            () -> context.deadLetters().releaseDeadLetterKeys(newPolicy.destination().name()),
            _ -> wake());
      }
    }
    startAndClaimJobs();
  }

  /** Stops starting attempts. Attempts in flight finish and are recorded. */
  public void stop() {
    serving = false;
    timer.cancel();
    reloadPendingJobs();
  }

  /**
   * Drops the pending jobs and claims again, because the queue's deliveries were changed
   * externally.
   */
  public void reloadPendingJobs() {
    dropPendingJobs();
    startAndClaimJobs();
  }

  /** Allows attempts immediately, because an operator reports that the receiver is ready. */
  public void cancelBackoffAndRetry() {
    breaker.resetForManualRetry();
    throttle.cancelBackoff();
    reloadPendingJobs();
  }

  /** Schedules a claim, because the database has due deliveries that the queue may have missed. */
  public void wake() {
    claimer.requestClaim();
    startAndClaimJobs();
  }

  /**
   * Buffers a newly committed job, or else marks that a claim is needed. Call {@link
   * #startAndClaimJobs} next.
   */
  public void offer(DeliveryJob job) {
    claimer.offer(
        job,
        isRunning()
            && !breaker.isOpen()
            && buffer.getJobCount() < MAX_BUFFERED_JOBS_FOR_OFFER
            && buffer.getPendingCount() < quota.getMaxPendingJobs(throttle));
  }

  /**
   * Starts buffered jobs, claims more if there is capacity, and sets the timer for the next due
   * time.
   */
  public void startAndClaimJobs() {
    scheduleJobs();
    reportBatchLimit();
  }

  /** Tells a batching transport whether further attempts can start before one of them ends. */
  void reportBatchLimit() {
    if (batchLimitReporter.isEnabled()) {
      batchLimitReporter.reportLimit(
          policy.destination(),
          inFlightCount,
          !isRunning()
              || breaker.isOpen()
              || inFlightCount >= throttle.getConcurrencyLimit()
              || (buffer.getPendingCount() == 0 && claimer.isBlockedByBufferedJobs()));
    }
  }

  private void scheduleJobs() {
    if (!isRunning() || !modeSwitch.synchronizeMode(lease) || isPulled()) {
      return;
    }
    long nowMillis = readClock();
    if (nowMillis - MAX_PENDING_JOB_AGE_MILLIS > pendingSinceMillis
        && !lease.equals(Lease.PERMANENT)) {
      dropPendingJobs();
    }
    startJobs(nowMillis);
    pendingSinceMillis =
        buffer.getPendingCount() == 0 ? Long.MAX_VALUE : Math.min(pendingSinceMillis, nowMillis);
    if (!claimer.prepareClaim(nowMillis)) {
      return;
    }
    int bufferCapacity = 2 * throttle.getConcurrencyLimit() - buffer.getJobCount();
    int pendingCapacity = quota.getMaxPendingJobs(throttle) - buffer.getPendingCount();
    if (breaker.getNextProbeAtMillis() <= nowMillis && buffer.getJobCount() == 0) {
      claimer.claimJobs(policy, lease, 1, true);
    } else if (claimer.needsClaim()
        && !breaker.isOpen()
        && bufferCapacity > 0
        && pendingCapacity > 0) {
      claimer.claimJobs(
          policy, lease, Math.min(bufferCapacity + inFlightCount, pendingCapacity), false);
    } else if (breaker.getNextProbeAtMillis() > nowMillis) {
      timer.scheduleNoLaterThan(breaker.getNextProbeAtMillis(), nowMillis);
    }
  }

  /**
   * Returns the current time in milliseconds. If the clock has stepped back, adjusts the breaker's
   * and the throttle's deadlines so that their remaining delays are unchanged.
   */
  private long readClock() {
    long nowMillis = context.clockMonitor().readClock();
    if (nowMillis + ClockRepair.TOLERANCE_MILLIS < lastClockReadingMillis) {
      breaker.adjustForBackwardClockStep(lastClockReadingMillis - nowMillis);
      throttle.adjustForBackwardClockStep(lastClockReadingMillis - nowMillis);
      timer.cancel();
      dropPendingJobs();
    }
    lastClockReadingMillis = nowMillis;
    return nowMillis;
  }

  private boolean isRunning() {
    return serving && lease.isUsable() && !policy.pauses().isPaused();
  }

  void dropPendingJobs() {
    claimer.dropPendingJobs();
    pendingSinceMillis = Long.MAX_VALUE;
    probeJob = null;
  }

  /** Returns whether the jobs of a claim that began with these arguments may still be started. */
  boolean isClaimCurrent(DeliveryPolicy claimPolicy, Lease claimLease, boolean isProbe) {
    return isRunning()
        && claimPolicy.equals(policy)
        && claimLease.equals(lease)
        && (isProbe || !breaker.isOpen());
  }

  void selectProbeJob() {
    probeJob = buffer.peekPending();
    if (probeJob == null) {
      breaker.reset();
    }
  }

  private void startJobs(long nowMillis) {
    for (DeliveryJob nextJob;
        inFlightCount < throttle.getConcurrencyLimit()
            && (nextJob = buffer.peekPending()) != null; ) {
      DeliveryResult skipResult = context.attemptRunner().findResultWithoutAttempt(policy, nextJob);
      if (skipResult == null && !quota.canStartAttempt(nextJob, nowMillis)) {
        return;
      }
      long delayMillis = skipResult == null ? throttle.acquireOrGetDelayMillis(nowMillis) : 0;
      if (delayMillis > MAX_BUFFERED_WAIT_MILLIS && buffer.hasLargeOrOversizeBody(nextJob)) {
        dropPendingJobs();
        claimer.deferClaimsUntil(nowMillis + delayMillis);
      }
      if (delayMillis > 0) {
        timer.scheduleNoLaterThan(nowMillis + delayMillis, nowMillis);
        return;
      }
      buffer.markNextStarted();
      inFlightCount++;
      startJob(nextJob, skipResult, nowMillis);
    }
  }

  // The probe is identified by instance, because an equal job from another claim is not the probe.
  @SuppressWarnings("ReferenceEquality")
  private void startJob(DeliveryJob job, @Nullable DeliveryResult skipResult, long nowMillis) {
    var inFlightJob = new InFlightJob(context, this, quota, lease, job, job == probeJob);
    if (skipResult != null) {
      inFlightJob.recordResult(skipResult);
      return;
    }
    if (job == probeJob) {
      breaker.recordProbeStart(nowMillis);
    }
    probeJob = null;
    inFlightJob.startAttempt(throttle.getLastPermitNumber(), nowMillis);
  }

  /**
   * Updates the circuit breaker and the throttle with an attempt's {@code result}. Returns whether
   * the receiver counts as down.
   */
  boolean recordReceiverHealth(DeliveryJob job, AttemptResult result, long nowMillis) {
    boolean wasHalfOpen = breaker.isHalfOpen();
    ReceiverHealth.Transition change = health.recordResult(policy, job, result, nowMillis);
    if (change == ReceiverHealth.Transition.OUTAGE_STARTED) {
      dropPendingJobs();
    } else if (change == ReceiverHealth.Transition.OUTAGE_ENDED) {
      context.retryUntilSuccess(
          () -> context.retryRescheduler().rescheduleFailed(job.destination()), _ -> wake());
    }
    return wasHalfOpen || breaker.isOpen();
  }

  /**
   * Called when the job's result is submitted to the database, so that a claim for its key's next
   * delivery can share that commit.
   */
  void onResultSubmitted(DeliveryJob job) {
    claimer.requestClaimForNextInKey(job);
  }

  void returnRatePermit(long permitNumber) {
    throttle.returnPermit(permitNumber, readClock());
  }

  void repeatProbe() {
    breaker.advanceNextProbe(readClock());
  }

  /** Drops the pending jobs and backs off, because the queue's script cannot run now. */
  void deferClaims() {
    dropPendingJobs();
    claimer.backOff(readClock());
  }

  /** Releases a started job that has no result, so that it is claimed again. */
  void abandonJob(DeliveryJob job) {
    inFlightCount--;
    claimer.releaseJob(job);
    wake();
  }

  /** Called when an attempt has ended, which may have changed the queue's quota. */
  void onAttemptEnded() {
    if (buffer.getPendingCount() > quota.getMaxPendingJobs(throttle)) {
      dropPendingJobs();
    }
    startAndClaimJobs();
  }

  /**
   * Releases a job's concurrency slot and ordering key. {@code isRecorded} is false if the lease
   * was lost.
   */
  void finishJob(DeliveryResult result, boolean isRecorded) {
    inFlightCount--;
    claimer.releaseJob(result.job());
    claimer.resetBackoff();
    if (!isRecorded) {
      claimer.requestClaim();
    }
    if (result.disposition() instanceof DeliveryResult.Disposition.Pending pending) {
      claimer.requestClaimAt(pending.dueAt());
    }
    startAndClaimJobs();
  }
}
