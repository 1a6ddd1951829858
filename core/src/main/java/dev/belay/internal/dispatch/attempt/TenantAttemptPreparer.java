package dev.belay.internal.dispatch.attempt;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.script.ScriptRejectedException;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.LedgerException;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Transform;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs the transformation of a tenant's endpoint. Unlike {@link AttemptPreparer}, it never waits
 * for memory or for long for a thread: it defers the job, so that thousands of tenants with slow
 * scripts hold nothing that others need.
 */
final class TenantAttemptPreparer {
  private static final PreparedAttempt DEFERRED = new PreparedAttempt.Deferred();

  private final Executor executor;
  private final InstantSource clock;

  /**
   * The transformed requests in flight. The threads that run scripts bound their working memory.
   */
  private final TransformMemory memory = new TransformMemory(Runtime.getRuntime().maxMemory() / 20);

  TenantAttemptPreparer(Executor executor, InstantSource clock) {
    this.executor = executor;
    this.clock = clock;
  }

  /** Never blocks. The future fails only if Belay is at fault or is shutting down. */
  CompletableFuture<PreparedAttempt> prepareJob(
      DeliveryPolicy policy,
      DeliveryJob job,
      EndpointTarget.TransformLoader loader,
      AddressPolicy addressPolicy) {
    return loader
        .loadTransform()
        .thenComposeAsync(
            transform ->
                transform.isEmpty()
                    ? completedFuture(DEFERRED)
                    : transformJob(
                        policy,
                        policy.destination().withContentRules(null, transform.get()),
                        job,
                        addressPolicy),
            executor)
        .exceptionallyCompose(failure ->
            failure.getCause() instanceof ScriptRejectedException
                    || failure.getCause() instanceof LedgerException
                ? completedFuture(DEFERRED)
                : CompletableFuture.failedFuture(failure));
  }

  private CompletableFuture<PreparedAttempt> transformJob(
      DeliveryPolicy policy,
      Destination destination,
      DeliveryJob job,
      AddressPolicy addressPolicy) {
    return TransformRunner.transformEvent(
            destination, job.event(), SourceFormat.UNKNOWN, addressPolicy)
        .thenApply(result ->
            switch (result) {
              case Transform.Result.Cancelled _ ->
                  AttemptPreparer.endAsSkipped(job, TransformRunner.CANCELLED_REASON);
              case Transform.Result.Failed failed -> endAsDead(policy, job, failed.reason());
              case Transform.Result.Transformed transformed -> {
                TransformMemory.Reservation reservation =
                    memory.tryReserve(
                        destination.queueId().getTenantId(),
                        AttemptPreparer.measureAddedBytes(job, transformed));
                yield reservation == null
                    ? DEFERRED
                    : new PreparedAttempt.Ready(
                        destination.withTarget(transformed.target()),
                        transformed.event(),
                        reservation::release);
              }
            });
  }

  /** Records an attempt, because attempts are where a tenant reads why a message failed. */
  private PreparedAttempt endAsDead(DeliveryPolicy policy, DeliveryJob job, String reason) {
    var attempt =
        new DeliveryResult.AttemptRecord(
            clock.millis(),
            0,
            new AttemptResult.Failed(reason, true),
            policy.destination().profile().recordedUrl(),
            false);
    return new PreparedAttempt.Ended(
        new DeliveryResult(
            job,
            attempt,
            new DeliveryResult.Disposition.Dead(
                reason, ReasonCode.TRANSFORM_FAILED, policy.holdsKeyOnDead()),
            null));
  }
}
