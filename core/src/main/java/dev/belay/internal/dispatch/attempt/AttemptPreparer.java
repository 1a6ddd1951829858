package dev.belay.internal.dispatch.attempt;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.event.OperationalEvents;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.event.Resigner;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.Payload;
import dev.belay.spi.Destination;
import dev.belay.spi.EventFilter;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Transform;
import dev.belay.spi.broker.BrokerTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job's filter and transform, within a memory budget. It uses the calling thread only for a
 * small body and Belay's own code.
 */
final class AttemptPreparer {
  private final Resigner resigner;
  private final Executor executor;
  private final TransformMemory memory = new TransformMemory(Runtime.getRuntime().maxMemory() / 10);

  AttemptPreparer(Resigner resigner, Executor executor) {
    this.resigner = resigner;
    this.executor = executor;
  }

  /**
   * Returns the filter to evaluate before this attempt. Any other delivery passed it when it was
   * routed.
   */
  static @Nullable EventFilter findFilter(Destination destination, DeliveryJob job) {
    return destination.filter() != null
            && (job.replayCount() > 0 || OperationalEvents.isOperational(job.event()))
        ? destination.filter()
        : null;
  }

  /**
   * Returns the transform to apply before this attempt. For a broker with a worker, the worker
   * applies it.
   */
  static @Nullable Transform findTransform(Destination destination) {
    return destination.transform() == null || BrokerTarget.hasWorker(destination.target())
        ? null
        : destination.transform();
  }

  static PreparedAttempt endAsSkipped(DeliveryJob job, String reason) {
    return new PreparedAttempt.Ended(
        new DeliveryResult(
            job, null, new DeliveryResult.Disposition.Skipped(), "skipped: " + reason));
  }

  /** Returns the memory that a transformed request holds besides that of its job. */
  @SuppressWarnings("ReferenceEquality") // An unchanged body is the job's array, already counted.
  static long measureAddedBytes(DeliveryJob job, Transform.Result.Transformed result) {
    byte[] body = result.event().payload().body();
    long headerBytes =
        result.target() instanceof RewrittenHttpTarget rewritten
            ? rewritten.target().headers().countCharacters()
            : 0;
    return headerBytes + (body == job.event().payload().body() ? 0 : body.length);
  }

  int countJobsWaitingForMemory(String queueName) {
    return memory.countWaiters(queueName);
  }

  /** Never blocks. The future fails only if Belay is at fault or is shutting down. */
  CompletableFuture<PreparedAttempt> prepareJob(
      DeliveryPolicy policy, DeliveryJob job, AddressPolicy addressPolicy) {
    return completedFuture(job)
        .thenApply(_ -> new Preparation(policy, job, addressPolicy))
        .thenCompose(preparation ->
            preparation.isInline()
                ? preparation.start()
                : completedFuture(preparation).thenComposeAsync(Preparation::start, executor));
  }

  private final class Preparation {
    private final DeliveryPolicy policy;
    private final DeliveryJob job;
    private final AddressPolicy addressPolicy;
    private final Payload payload;
    private final SourceFormat format;
    private final @Nullable EventFilter filter;
    private final @Nullable Transform transform;

    Preparation(DeliveryPolicy policy, DeliveryJob job, AddressPolicy addressPolicy) {
      this.policy = policy;
      this.job = job;
      this.addressPolicy = addressPolicy;
      payload = job.event().payload();
      format = resigner.getSourceFormat(job.event());
      filter = findFilter(policy.destination(), job);
      transform = findTransform(policy.destination());
    }

    boolean isInline() {
      return !isEncoded()
          && (filter == null || payload.body().length <= filter.getMaxInlineBytes())
          && (transform == null || payload.body().length <= transform.getMaxInlineBytes());
    }

    private boolean isEncoded() {
      return payload.headers().getFirst("Content-Encoding") != null;
    }

    CompletableFuture<PreparedAttempt> start() {
      int inflatedBytes = isEncoded() ? measureInflatedBytes() : 0;
      int contentBytes = Math.max(inflatedBytes, payload.body().length);
      long workingBytes =
          Math.max(
              filter == null ? 0 : filter.estimateMemoryBytes(contentBytes),
              transform == null ? 0 : transform.estimateMemoryBytes(contentBytes));
      CompletableFuture<TransformMemory.Reservation> reserved =
          memory.reserve(job.destination(), inflatedBytes + workingBytes);
      return reserved
          .thenComposeAsync(this::filterAndTransform, reserved.isDone() ? Runnable::run : executor)
          .whenComplete((prepared, _) -> {
            if (!(prepared instanceof PreparedAttempt.Ready)) {
              reserved.join().release();
            }
          });
    }

    /** Returns 0 if the body is not gzip. The length in the gzip trailer is untrusted. */
    private int measureInflatedBytes() {
      try (var input = new GZIPInputStream(new ByteArrayInputStream(payload.body()))) {
        return (int) input.skip(format.maxBodyBytes());
      } catch (IOException _) {
        return 0;
      }
    }

    private CompletableFuture<PreparedAttempt> filterAndTransform(
        TransformMemory.Reservation reservation) {
      EventFilter.Result result = filter == null ? null : filter.evaluate(job.event(), format);
      if (result instanceof EventFilter.Result.Skipped(String reason)) {
        return completedFuture(endAsSkipped(job, reason));
      }
      if (result instanceof EventFilter.Result.Failed(String reason)) {
        return completedFuture(endAsDead(reason, ReasonCode.FILTER_FAILED));
      }
      if (transform == null) {
        reservation.release();
        return completedFuture(
            new PreparedAttempt.Ready(policy.destination(), job.event(), () -> {}));
      }
      return TransformRunner.transformEvent(
              policy.destination(), job.event(), format, addressPolicy)
          .thenApply(transformResult -> convertResult(transformResult, reservation));
    }

    private PreparedAttempt convertResult(
        Transform.Result result, TransformMemory.Reservation reservation) {
      return switch (result) {
        case Transform.Result.Cancelled _ -> endAsSkipped(job, TransformRunner.CANCELLED_REASON);
        case Transform.Result.Failed failed ->
            endAsDead(failed.reason(), ReasonCode.TRANSFORM_FAILED);
        case Transform.Result.Transformed transformed -> {
          reservation.shrink(measureAddedBytes(job, transformed));
          yield new PreparedAttempt.Ready(
              policy.destination().withTarget(transformed.target()),
              transformed.event(),
              reservation::release);
        }
      };
    }

    private PreparedAttempt endAsDead(String reason, ReasonCode code) {
      return new PreparedAttempt.Ended(
          new DeliveryResult(
              job,
              null,
              new DeliveryResult.Disposition.Dead(reason, code, policy.holdsKeyOnDead()),
              null));
    }
  }
}
