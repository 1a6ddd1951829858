package dev.belay.internal.dispatch.queue;

import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.spi.Destination;
import java.util.ArrayList;
import java.util.List;

/**
 * Dead-letters a queue's deliveries that exceed max-age while they wait for an attempt or a retry.
 */
public final class MaxAgeSweeper {

  private static final long MAX_INTERVAL_MILLIS = 60_000;
  private static final long UNSET = Long.MIN_VALUE;

  private final DispatchContext context;
  private final DeliveryQueue queue;
  private long nextSweepAtMillis = UNSET;
  private boolean sweeping;

  MaxAgeSweeper(DispatchContext context, DeliveryQueue queue) {
    this.context = context;
    this.queue = queue;
  }

  /**
   * Returns the time between sweeps. It is long because a sweep reads the queue's whole backlog.
   */
  public static long computeIntervalMillis(DeliveryPolicy policy) {
    return Math.min(MAX_INTERVAL_MILLIS, policy.destination().retry().maxAge().toMillis() / 10);
  }

  public void sweepIfDue(long nowMillis) {
    if (!queue.hasWaitingDeliveries()) {
      nextSweepAtMillis = UNSET;
    } else if (nextSweepAtMillis == UNSET
        || nextSweepAtMillis > nowMillis + computeIntervalMillis(queue.getPolicy())) {
      nextSweepAtMillis = nowMillis + computeIntervalMillis(queue.getPolicy());
    } else if (nextSweepAtMillis <= nowMillis) {
      sweep(nowMillis);
    }
  }

  public void sweep(long nowMillis) {
    if (!sweeping) {
      sweeping = true;
      expireUpTo(queue.getPolicy().computeMaxAgeCutoffMillis(nowMillis));
    }
  }

  private void expireUpTo(long cutoffMillis) {
    Destination destination = queue.getPolicy().destination();
    String queueName = destination.name();
    context.retryUntilSuccess(
        () -> context.deadLetters().listExpiredIds(queueName, cutoffMillis),
        candidateNumbers -> {
          List<Long> unbufferedNumbers = new ArrayList<>(candidateNumbers);
          unbufferedNumbers.removeAll(queue.listBufferedDeliveryNumbers());
          if (unbufferedNumbers.isEmpty() || !queue.isServing()) {
            finishSweep();
            return;
          }
          DeliveryResult.Disposition.Dead disposition =
              queue.getPolicy().createExpiredDisposition();
          context.runOnCompletion(
              context
                  .deadLetters()
                  .expireDeliveries(queueName, unbufferedNumbers, cutoffMillis, disposition),
              expiredIds -> {
                if (expiredIds.isEmpty()) {
                  finishSweep();
                  return;
                }

                queue.reloadPendingJobs();
                expireUpTo(
                    Math.min(
                        cutoffMillis,
                        queue.getPolicy().computeMaxAgeCutoffMillis(context.loop().millis())));
                context.attemptRunner().reportExpired(destination, expiredIds, disposition);
              },
              this::finishSweep);
        });
  }

  private void finishSweep() {
    sweeping = false;
    nextSweepAtMillis = context.loop().millis() + computeIntervalMillis(queue.getPolicy());
  }
}
