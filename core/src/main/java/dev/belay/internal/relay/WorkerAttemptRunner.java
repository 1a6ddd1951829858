package dev.belay.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.destination.HandlerTarget;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.dispatch.attempt.Downtime;
import dev.belay.internal.dispatch.attempt.PreparedAttempt;
import dev.belay.internal.event.MessageToken;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryMemory;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.delivery.JobLoader;
import dev.belay.internal.store.delivery.WorkerDeliveryRepository;
import dev.belay.internal.store.delivery.WorkerDeliveryRepository.ClaimResult;
import dev.belay.model.Handler;
import dev.belay.model.QueueId;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.broker.BrokerTarget;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Runs a worker's attempts at deliveries that arrive through a broker, under the same policy as a
 * delivery queue.
 */
public final class WorkerAttemptRunner {
  /**
   * The time to record a result after a handler's timeout, before another worker may take the
   * delivery.
   */
  private static final long GRACE_PERIOD_MILLIS = 2_000;

  /** The additional time for a transform, including its wait for a sandbox thread. */
  private static final long TRANSFORM_PERIOD_MILLIS = 10_000;

  private final EventStore store;
  private final WorkerDeliveryRepository repository;
  private final AttemptRunner attemptRunner;
  private final EventLoopScheduler loop;
  private final DeliveryMemory memory;
  private final ServerlessUptimeRecorder uptime;
  private final Map<String, Destination> destinationsByQueueName = new HashMap<>();
  private final Map<String, OrderingPolicy> orderingsByDestination = new HashMap<>();

  /**
   * Creates a runner for one destination's {@code partitions}, with {@code handler} replacing their
   * broker target.
   */
  public WorkerAttemptRunner(
      EventStore store,
      AttemptRunner attemptRunner,
      EventLoopScheduler loop,
      DeliveryMemory memory,
      List<Destination> partitions,
      Handler handler) {
    this.memory = memory;
    this.uptime = new ServerlessUptimeRecorder(store, loop);
    this.store = store;
    this.repository = new WorkerDeliveryRepository(store.getContext());
    this.attemptRunner = attemptRunner;
    this.loop = loop;
    for (Destination partition : partitions) {
      BrokerTarget.WorkerLimits limits =
          requireNonNull(((BrokerTarget) partition.target()).workerLimits());
      var handlerDestination =
          new Destination(
              partition.queueId(),
              new HandlerTarget.Plain(handler),
              partition.types(),
              limits.timeout(),
              limits.concurrency(),
              partition.retry(),
              null,
              partition.ordering(),
              partition.partition(),
              partition.profile(),
              // The relay has evaluated the filter.
              /* filter= */ null,
              partition.transform());
      destinationsByQueueName.put(partition.name(), handlerDestination);
      orderingsByDestination.put(
          partition.getConfiguredName(),
          new DeliveryPolicy(handlerDestination, PauseHistory.NONE).getOrdering());
    }
  }

  /**
   * Runs one attempt, blocking. The attempt is recorded before it runs, in case it crashes the
   * process.
   */
  public ClaimResult runAttempt(MessageToken token, Duration maxBrokerRetryDelay) {
    Map<String, PauseHistory> pauses =
        Futures.await(store.getPauseRepository().readPauseHistories());
    Downtime downtime = uptime.recordUptime(destinationsByQueueName.keySet());
    Function<DeliveryJob, DeliveryPolicy> policyFactory =
        job -> createPolicy(job, pauses).withDowntime(downtime);
    return runWithJob(
        token,
        job -> createInitialResult(policyFactory.apply(job), job),
        initialResult ->
            initialResult instanceof ClaimResult.Recorded(DeliveryResult result)
                    && result.attempt() != null
                ? runHandler(policyFactory.apply(result.job()), result.job(), maxBrokerRetryDelay)
                : initialResult);
  }

  /**
   * Loads the job of {@code token} once its memory is reserved, and holds that memory until {@code
   * action} returns.
   */
  private ClaimResult runWithJob(
      MessageToken token,
      Function<DeliveryJob, DeliveryResult> initialResultFactory,
      UnaryOperator<ClaimResult> action) {
    DeliveryMemory.Demand unmetDemand = null;
    while (true) {
      var loader =
          new JobLoader(memory, 0, unmetDemand == null ? null : memory.reserve(unmetDemand).join());
      try {
        ClaimResult initialResult =
            Futures.await(
                repository.claimDelivery(
                    token, orderingsByDestination, loader, initialResultFactory));
        unmetDemand = loader.getUnmetDemand();
        if (unmetDemand == null) {
          return reportResult(action.apply(initialResult));
        }
      } finally {
        loader.releaseRemainingReservations();
      }
    }
  }

  private ClaimResult runHandler(
      DeliveryPolicy policy, DeliveryJob job, Duration maxBrokerRetryDelay) {
    DeliveryResult result =
        switch (attemptRunner.prepareJob(policy, job).join()) {
          case PreparedAttempt.Deferred _ ->
              throw new IllegalStateException("Only a tenant's attempt can be deferred");
          case PreparedAttempt.Ended ended -> ended.result();
          case PreparedAttempt.Ready prepared ->
              attemptRunner.classifyAttempt(
                  policy, job, attemptRunner.sendPreparedJob(job, prepared).join(), false);
        };
    if (result.disposition() instanceof DeliveryResult.Disposition.Retry retry
        && !maxBrokerRetryDelay.isZero()
        && retry.dueAt() - loop.millis() <= maxBrokerRetryDelay.toMillis()) {
      result = delegateRetryToBroker(policy, result, retry.dueAt());
    }
    return Futures.await(repository.recordResult(result));
  }

  /** Makes the delivery of {@code token} a dead letter, blocking. */
  public ClaimResult recordDeadLetter(MessageToken token, String reason) {
    return runWithJob(
        token,
        job ->
            new DeliveryResult(
                job, null, createPolicy(job, Map.of()).createDeadDisposition(reason), null),
        UnaryOperator.identity());
  }

  private DeliveryResult createInitialResult(DeliveryPolicy policy, DeliveryJob job) {
    long nowMillis = loop.millis();
    if (policy.pauses().isPaused()) {
      return new DeliveryResult(
          job, null, new DeliveryResult.Disposition.Retry(nowMillis, job.failureCount()), null);
    }
    DeliveryResult skipResult = attemptRunner.findResultWithoutAttempt(policy, job);
    return skipResult != null
        ? skipResult
        : delegateRetryToBroker(
            policy,
            policy.createProvisionalResult(job, nowMillis),
            nowMillis
                + policy.destination().timeout().toMillis()
                + GRACE_PERIOD_MILLIS
                + (policy.destination().transform() == null ? 0 : TRANSFORM_PERIOD_MILLIS));
  }

  /**
   * Returns a result that keeps the message in the broker. The broker's redelivery after {@code
   * retryAtMillis} is then the retry.
   */
  private DeliveryResult delegateRetryToBroker(
      DeliveryPolicy policy, DeliveryResult result, long retryAtMillis) {
    var relayed =
        new DeliveryResult.Disposition.Relayed(
            policy.computeExpiresAtMillis(result.job(), loop.millis()),
            ((DeliveryResult.Disposition.Retry) result.disposition()).failureCount(),
            retryAtMillis);
    return new DeliveryResult(result.job(), result.attempt(), relayed, result.note());
  }

  private DeliveryPolicy createPolicy(DeliveryJob job, Map<String, PauseHistory> pauses) {
    return new DeliveryPolicy(
        getDestination(job),
        pauses.getOrDefault(
            new QueueId(job.destination()).getDestinationName(), PauseHistory.NONE));
  }

  private Destination getDestination(DeliveryJob job) {
    return requireNonNull(Destination.findForQueue(destinationsByQueueName, job.destination()));
  }

  private ClaimResult reportResult(ClaimResult claimResult) {
    if (claimResult instanceof ClaimResult.Recorded(DeliveryResult result)) {
      loop.execute(() -> attemptRunner.reportResult(getDestination(result.job()), result));
    }
    return claimResult;
  }
}
