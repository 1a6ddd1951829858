package dev.belay.internal.relay;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.concurrent.RateLimiter;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.dispatch.attempt.Downtime;
import dev.belay.internal.dispatch.attempt.PreparedAttempt;
import dev.belay.internal.dispatch.queue.CircuitBreaker;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.Databases;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.cluster.ShortTermLeases;
import dev.belay.internal.store.delivery.ClaimParameters;
import dev.belay.internal.store.delivery.ClockRepair;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryMemory;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.delivery.JobLoader;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.QueueId;
import dev.belay.model.Rate;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Dispatches from a process that cannot hold a long-term lease. For each queue it acquires a
 * short-term lease, sends a batch, records the results and releases the lease, all on the calling
 * thread. Queues that a node serves are left to that node.
 */
public final class BatchRelay {
  /** The next run time when this process has no waiting delivery to send. */
  public static final long NEVER = Long.MAX_VALUE;

  /** The maximum wait for a send, well within the term of a short-term lease. */
  public static final Duration MAX_SEND_TIMEOUT = ShortTermLeases.LEASE_DURATION.dividedBy(2);

  private static final Logger LOG = LoggerFactory.getLogger(BatchRelay.class);
  private static final long MAX_BATCH_BYTES = 16 << 20;
  private static final long BUSY_RETRY_MILLIS = 250;

  private final EventStore store;
  private final ShortTermLeases leases;
  private final AttemptRunner attemptRunner;
  private final EventLoopScheduler loop;
  private final DeliveryMemory memory;
  private final ServerlessUptimeRecorder uptime;
  private volatile long lastMaintenanceAtMillis = Long.MAX_VALUE;

  public BatchRelay(
      EventStore store,
      AttemptRunner attemptRunner,
      EventLoopScheduler loop,
      DeliveryMemory memory) {
    this.memory = memory;
    this.uptime = new ServerlessUptimeRecorder(store, loop);
    this.store = store;
    this.leases = Databases.createShortTermLeases(store.getContext().database());
    this.attemptRunner = attemptRunner;
    this.loop = loop;
  }

  /**
   * Sends one batch for each of {@code destinations} that has due deliveries, and wakes the nodes
   * that serve other queues. Returns the time in epoch milliseconds at which to call again. After a
   * batch, that is as soon as the rate limit and the circuit breaker allow, because a process that
   * could not acquire the lease relies on the lease holder to send its event.
   */
  public long relayDueBatches(Map<String, Destination> destinations, Duration timeout) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    Downtime downtime = uptime.recordUptime(destinations.keySet());
    Map<String, Long> dueAtMillisByQueue =
        new HashMap<>(Futures.await(store.getDueTimeRepository().readEarliestDueTimes()));
    long nowMillis = loop.millis();
    Set<String> dueQueueNames =
        dueAtMillisByQueue.keySet().stream()
            .filter(queueName -> dueAtMillisByQueue.getOrDefault(queueName, NEVER) <= nowMillis)
            .collect(Collectors.toSet());
    Map<String, PauseHistory> pauses =
        dueQueueNames.isEmpty()
            ? Map.of()
            : Futures.await(store.getPauseRepository().readPauseHistories());
    if (!dueQueueNames.isEmpty()) {
      dueAtMillisByQueue.keySet().removeAll(leases.wakeQueuesServedByNodes(dueQueueNames));
    }
    long nextRunAtMillis = NEVER;
    for (var queueEntry : dueAtMillisByQueue.entrySet()) {
      Destination destination = Destination.findForQueue(destinations, queueEntry.getKey());
      PauseHistory queuePauses =
          pauses.getOrDefault(
              new QueueId(queueEntry.getKey()).getDestinationName(), PauseHistory.NONE);
      if (destination != null && !queuePauses.isPaused()) {
        // Skip the queue if under half of the timeout remains, or a healthy broker could appear to
        // be down.
        boolean canSendNow =
            dueQueueNames.contains(queueEntry.getKey())
                && deadlineNanos - System.nanoTime() > timeout.toNanos() / 2;
        nextRunAtMillis =
            Math.min(
                nextRunAtMillis,
                canSendNow
                    ? relayQueue(
                        new DeliveryPolicy(destination, queuePauses, downtime), deadlineNanos)
                    : queueEntry.getValue());
      }
    }
    return nextRunAtMillis;
  }

  /**
   * Deletes the records of expired nodes, and repairs due times if the clock may have stepped back.
   * For each destination whose dead letters no longer block their ordering keys, releases those
   * keys.
   */
  public void runMaintenance(Collection<Destination> destinations) {
    leases.deleteExpiredNodes();
    long nowMillis = loop.millis();
    if (nowMillis < lastMaintenanceAtMillis) {
      // This is the first call, or the clock has stepped back.
      Futures.await(new ClockRepair(store.getContext()).repairDeliveries());
    }
    lastMaintenanceAtMillis = nowMillis;
    for (Destination destination : destinations) {
      if (!new DeliveryPolicy(destination, PauseHistory.NONE).holdsKeyOnDead()) {
        Futures.await(store.getDeadLetterRepository().releaseDeadLetterKeys(destination.name()));
      }
    }
  }

  /**
   * If the database fails, the lease expires by itself, and deliveries with no recorded result are
   * sent again.
   */
  private long relayQueue(DeliveryPolicy policy, long deadlineNanos) {
    var loader = new JobLoader(memory, 0, null);
    try {
      return relayBatch(policy, loader, deadlineNanos);
    } finally {
      loader.releaseRemainingReservations();
    }
  }

  private long relayBatch(DeliveryPolicy policy, JobLoader loader, long deadlineNanos) {
    Destination destination = policy.destination();
    Lease lease = leases.tryAcquire(destination.name()).orElse(null);
    if (lease == null) {
      return loop.millis() + BUSY_RETRY_MILLIS;
    }
    Rate rate = destination.rate();
    int limit =
        rate == null
            ? destination.concurrency()
            : (int)
                Math.min(destination.concurrency(), Math.ceil(1_000 / rate.getIntervalMillis()));
    var claimParameters =
        new ClaimParameters(
            destination.name(),
            policy.getOrdering(),
            limit,
            MAX_BATCH_BYTES,
            List.of(),
            Map.of(),
            false,
            true);
    List<DeliveryJob> jobs =
        Futures.await(store.getDeliveryRepository().claimJobs(claimParameters, loader, lease))
            .jobs();

    long backoffMillis = runAttempts(policy, jobs, lease, deadlineNanos);
    // The lease stays unavailable for backoffMillis, so the circuit breaker's delay and the rate
    // limit apply to all instances.
    leases.release(lease, backoffMillis);
    return loop.millis()
        + (jobs.isEmpty() && loader.getUnmetDemand() != null ? BUSY_RETRY_MILLIS : backoffMillis);
  }

  /** Attempts {@code jobs} concurrently, and returns the milliseconds until the next batch. */
  private long runAttempts(
      DeliveryPolicy policy, List<DeliveryJob> jobs, Lease lease, long deadlineNanos) {
    Destination destination = policy.destination();
    var results = new ArrayList<DeliveryResult>();
    var steps = new ArrayList<CompletableFuture<JobStep>>();
    for (DeliveryJob job : jobs) {
      DeliveryResult skipResult = attemptRunner.findResultWithoutAttempt(policy, job);
      if (skipResult == null) {
        steps.add(prepareAndSend(policy, job, deadlineNanos));
      } else {
        results.add(skipResult);
      }
    }
    var sends = new ArrayList<PendingSend>();
    for (CompletableFuture<JobStep> step : steps) {
      switch (step.join()) {
        case PendingSend send -> sends.add(send);
        case NotSent(DeliveryResult result) -> results.add(result);
      }
    }
    var breaker =
        CircuitBreaker.createForBatch(sends.size(), ShortTermLeases.LEASE_DURATION.toMillis());
    for (PendingSend send : sends) {
      DeliveryResult.AttemptRecord attempt = send.attempt().join();
      if (attempt.reflectsReceiverHealth()
          && !(attempt.result() instanceof AttemptResult.Accepted)) {
        breaker.recordFailure(send.job(), attempt.result(), loop.millis());
      }
    }
    for (PendingSend send : sends) {
      results.add(
          attemptRunner.classifyAttempt(
              policy, send.job(), send.attempt().join(), breaker.isOpen()));
    }
    long nowMillis = loop.millis();
    recordResults(destination, results, lease);
    if (breaker.isOpen()) {
      LOG.warn(
          "Broker unavailable, so events wait in the database: destination={} cause={}",
          destination.name(),
          LogSanitizer.sanitize(sends.getFirst().attempt().join().result().describe(), 300));
      return breaker.getNextProbeAtMillis() - nowMillis;
    }
    Rate rate = destination.rate();
    return rate == null ? 0 : new RateLimiter(rate, 1).reserve(sends.size(), nowMillis);
  }

  /** A job after its filter and its transform. */
  private sealed interface JobStep {}

  private record PendingSend(
      DeliveryJob job, CompletableFuture<DeliveryResult.AttemptRecord> attempt)
      implements JobStep {}

  private record NotSent(DeliveryResult result) implements JobStep {}

  /**
   * A job that is not prepared by the deadline stays due. It is not sent later, because the lease
   * may have passed to another process.
   */
  private CompletableFuture<JobStep> prepareAndSend(
      DeliveryPolicy policy, DeliveryJob job, long deadlineNanos) {
    CompletableFuture<PreparedAttempt> preparation = attemptRunner.prepareJob(policy, job);
    var postponed =
        new PreparedAttempt.Ended(
            new DeliveryResult(
                job,
                null,
                new DeliveryResult.Disposition.Retry(job.dueAt(), job.failureCount()),
                null));
    var timelyPreparation = new CompletableFuture<PreparedAttempt>();
    var _ =
        preparation.thenAccept(prepared -> {
          if (!timelyPreparation.complete(prepared)
              && prepared instanceof PreparedAttempt.Ready ready) {
            ready.memoryReleaser().run();
          }
        });
    return timelyPreparation
        .completeOnTimeout(postponed, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
        .thenApply(prepared ->
            switch (prepared) {
              case PreparedAttempt.Ready ready ->
                  new PendingSend(job, sendWithDeadline(job, ready, deadlineNanos));
              case PreparedAttempt.Deferred _ ->
                  throw new IllegalStateException("Only a tenant's attempt can be deferred");
              case PreparedAttempt.Ended(DeliveryResult result) -> new NotSent(result);
            });
  }

  private CompletableFuture<DeliveryResult.AttemptRecord> sendWithDeadline(
      DeliveryJob job, PreparedAttempt.Ready prepared, long deadlineNanos) {
    long timeoutMillis =
        Math.max(0, TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime()));
    var timeout =
        new AttemptResult.NoResponse("no response from the broker before the function's deadline");
    var timedOutAttempt =
        new DeliveryResult.AttemptRecord(loop.millis(), timeoutMillis, timeout, null);
    return attemptRunner
        .sendPreparedJob(job, prepared)
        .completeOnTimeout(timedOutAttempt, timeoutMillis, TimeUnit.MILLISECONDS);
  }

  private void recordResults(Destination destination, List<DeliveryResult> results, Lease lease) {
    List<CompletableFuture<Boolean>> writeFutures =
        results.stream()
            .map(result -> store.getDeliveryRepository().recordResult(result, lease))
            .toList();
    for (int i = 0; i < results.size(); i++) {
      DeliveryResult result = results.get(i);
      if (Futures.await(writeFutures.get(i))) {
        loop.execute(() -> attemptRunner.reportResult(destination, result));
      }
    }
  }
}
