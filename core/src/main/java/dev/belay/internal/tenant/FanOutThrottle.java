package dev.belay.internal.tenant;

import dev.belay.internal.job.Job;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Keeps a broadcast, or scheduled messages that are due together, from reaching endpoints faster
 * than they are attempted, because a backlog across thousands of endpoints would delay every other
 * tenant's deliveries. Thread-safe.
 */
final class FanOutThrottle {
  static final int MAX_TENANTS_PER_STEP = 16;
  private static final int MAX_WAITING_ENDPOINTS = 16;

  /** An older step is ignored, which gives a fan-out to slow endpoints a minimum rate. */
  private static final long STEP_TIMEOUT_MILLIS = 50;

  private record Step(List<Long> seqs, long publishedAtMillis) {}

  private final ToLongFunction<List<Long>> waitingEndpointCounter;
  private final InstantSource clock;
  private final List<Step> recentSteps = new ArrayList<>();

  FanOutThrottle(ToLongFunction<List<Long>> waitingEndpointCounter, InstantSource clock) {
    this.waitingEndpointCounter = waitingEndpointCounter;
    this.clock = clock;
  }

  synchronized void recordStep(List<Long> seqs) {
    recentSteps.add(new Step(seqs, clock.millis()));
  }

  /** Returns the time at which the next step is due. Blocks. */
  synchronized long computeDueAtMillis() {
    long totalCount = 0;
    for (Iterator<Step> steps = recentSteps.iterator(); steps.hasNext(); ) {
      Step step = steps.next();
      boolean isRecent = Math.abs(clock.millis() - step.publishedAtMillis()) < STEP_TIMEOUT_MILLIS;
      long count = isRecent ? waitingEndpointCounter.applyAsLong(step.seqs()) : 0;
      if (count == 0) {
        steps.remove();
      }
      totalCount += count;
    }
    return totalCount > MAX_WAITING_ENDPOINTS ? clock.millis() + Job.MAX_POLL_DELAY_MILLIS : 0;
  }
}
