package dev.belay.internal.dispatch.queue;

import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.dispatch.attempt.PreparedAttempt;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one job from the acquisition of its concurrency slot to the commit of its result, which is
 * retried without a time limit. The result is written under the lease that the job started with.
 *
 * @param isProbe whether the job probes a receiver that appears to be down
 */
record InFlightJob(
    DispatchContext context,
    DeliveryQueue queue,
    QueueQuota quota,
    Lease lease,
    DeliveryJob job,
    boolean isProbe) {
  private static final Logger LOG = LoggerFactory.getLogger(InFlightJob.class);

  /**
   * Prepares and starts an attempt.
   *
   * @param permitNumber identifies the rate permit, which is returned if no request is sent
   */
  void startAttempt(long permitNumber, long nowMillis) {
    DeliveryPolicy policy = queue.getPolicy();
    QueueQuota.AttemptPermit permit = quota.acquireAttemptPermit(job, nowMillis);
    CompletableFuture<PreparedAttempt> preparation =
        context.attemptRunner().prepareJob(policy, job);
    if (preparation.getNow(null) instanceof PreparedAttempt.Ready prepared) {
      startPreparedAttempt(prepared, permit, nowMillis);
      return;
    }
    context.retryUntilSuccess(
        () -> preparation,
        outcome -> {
          switch (outcome) {
            case PreparedAttempt.Deferred _ -> {
              queue.deferClaims();
              queue.returnRatePermit(permitNumber);
              queue.abandonJob(job);
              permit.release(null, context.loop().millis());
            }
            case PreparedAttempt.Ended(DeliveryResult result) -> {
              recordResult(result);
              queue.returnRatePermit(permitNumber);
              repeatProbeIfFinished(result);
              permit.release(null, context.loop().millis());
              queue.onAttemptEnded();
            }
            case PreparedAttempt.Ready prepared -> {
              // While the script ran, the queue may have been paused or have lost its lease.
              if (queue.isClaimCurrent(policy, lease, true)) {
                startPreparedAttempt(prepared, permit, context.loop().millis());
                queue.reportBatchLimit();
              } else {
                prepared.memoryReleaser().run();
                permit.release(null, context.loop().millis());
                queue.abandonJob(job);
              }
            }
          }
        });
  }

  /** An in-process attempt is recorded before it runs, in case it crashes the process. */
  private void startPreparedAttempt(
      PreparedAttempt.Ready prepared, QueueQuota.AttemptPermit permit, long nowMillis) {
    if (!prepared.destination().target().runsInProcess()) {
      sendAttempt(prepared, permit);
      return;
    }
    DeliveryResult provisionalResult = queue.getPolicy().createProvisionalResult(job, nowMillis);
    writeResult(
        provisionalResult,
        isRecorded -> {
          if (isRecorded) {
            sendAttempt(prepared, permit);
          } else {
            prepared.memoryReleaser().run();
            permit.release(null, context.loop().millis());
            finishJob(provisionalResult, false);
          }
        });
  }

  void recordResult(DeliveryResult result) {
    queue.onResultSubmitted(job);
    writeResult(result, isRecorded -> finishJob(result, isRecorded));
  }

  private void sendAttempt(PreparedAttempt.Ready prepared, QueueQuota.AttemptPermit permit) {
    AttemptRunner runner = context.attemptRunner();
    context.retryUntilSuccess(
        () -> runner.sendPreparedJob(job, prepared),
        attempt -> {
          long nowMillis = context.loop().millis();
          boolean isReceiverDown =
              attempt.reflectsReceiverHealth()
                  && queue.recordReceiverHealth(job, attempt.result(), nowMillis);
          DeliveryResult result =
              runner.classifyAttempt(queue.getPolicy(), job, attempt, isReceiverDown || isProbe);
          recordResult(result);
          if (!attempt.reflectsReceiverHealth()) {
            repeatProbeIfFinished(result);
          }
          permit.release(attempt.result(), nowMillis);
          queue.onAttemptEnded();
        });
  }

  /** A probe that ended without reaching the receiver must not delay the end of its outage. */
  private void repeatProbeIfFinished(DeliveryResult result) {
    if (isProbe && !(result.disposition() instanceof DeliveryResult.Disposition.Pending)) {
      queue.repeatProbe();
    }
  }

  private void writeResult(DeliveryResult result, Consumer<Boolean> onWritten) {
    context.retryUntilSuccess(() -> context.deliveries().recordResult(result, lease), onWritten);
  }

  private void finishJob(DeliveryResult result, boolean isRecorded) {
    queue.finishJob(result, isRecorded);
    if (isRecorded) {
      context.attemptRunner().reportResult(queue.getPolicy().destination(), result);
    } else {
      LOG.warn(
          "Result not recorded, because this node lost its lease or the event was deleted or erased: destination={} delivery={}",
          job.destination(),
          job.id());
    }
  }
}
