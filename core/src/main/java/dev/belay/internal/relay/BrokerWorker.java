package dev.belay.internal.relay;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.MessageToken;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.delivery.WorkerDeliveryRepository;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.internal.text.RootCause;
import dev.belay.relay.MessageDisposition;
import dev.belay.relay.Worker;
import dev.belay.spi.broker.BrokerTarget;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Limits concurrent attempts, and maps each result to a {@link MessageDisposition}. */
final class BrokerWorker implements Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long MIN_OUTAGE_DELAY_MILLIS = 30_000;
  private static final long MAX_OUTAGE_DELAY_MILLIS = 15 * 60_000;
  private static final long NO_OUTAGE = Long.MAX_VALUE;

  private final WorkerAttemptRunner attemptRunner;
  private final BrokerTarget target;
  private final InstantSource clock;
  private final Consumer<String> relayTrigger;
  private final Semaphore slots;
  private final AtomicLong outageStartMillis = new AtomicLong(NO_OUTAGE);

  /**
   * Creates a worker. {@code relayTrigger} receives the name of a queue that may have another
   * delivery to send.
   */
  BrokerWorker(
      WorkerAttemptRunner attemptRunner,
      BrokerTarget target,
      InstantSource clock,
      Consumer<String> relayTrigger) {
    this.attemptRunner = attemptRunner;
    this.target = target;
    this.clock = clock;
    this.relayTrigger = relayTrigger;
    this.slots = new Semaphore(requireNonNull(target.workerLimits()).concurrency(), true);
  }

  @Override
  public BrokerTarget getTarget() {
    return target;
  }

  @Override
  public BrokerTarget.WorkerLimits getLimits() {
    return requireNonNull(target.workerLimits());
  }

  @Override
  public MessageDisposition processMessage(
      Map<String, String> attributes, Duration maxBrokerRetryDelay) {
    return processToken(
        attributes,
        token -> {
          slots.acquireUninterruptibly();
          try {
            return attemptRunner.runAttempt(token, maxBrokerRetryDelay);
          } finally {
            slots.release();
          }
        });
  }

  @Override
  public MessageDisposition processDeadLetter(Map<String, String> attributes, String reason) {
    return processToken(
        attributes,
        token ->
            attemptRunner.recordDeadLetter(
                token, "the broker dead-lettered it: " + LogSanitizer.sanitize(reason, 300)));
  }

  private MessageDisposition processToken(
      Map<String, String> attributes,
      Function<MessageToken, WorkerDeliveryRepository.ClaimResult> action) {
    Optional<MessageToken> token = MessageToken.parse(attributes);
    if (token.isEmpty()) {
      return rejectUnrecognized("it was not sent by a Belay destination that has a worker");
    }
    try {
      MessageDisposition disposition = toDisposition(action.apply(token.get()));
      outageStartMillis.set(NO_OUTAGE);
      return disposition;
    } catch (RuntimeException exception) {
      String cause = RootCause.describe(exception);
      LOG.warn(
          "A delivery could not be claimed or recorded, so its message will be retried: delivery={} cause={}",
          token.get().deliveryId(),
          cause);
      return new MessageDisposition.RetryLater(
          computeOutageDelay(), "its delivery could not be claimed or recorded: " + cause);
    }
  }

  /**
   * Returns the redelivery delay during a database outage: half of the outage's duration so far,
   * within limits. The delay grows because a broker dead-letters a message that is redelivered too
   * many times.
   */
  private Duration computeOutageDelay() {
    long nowMillis = clock.millis();
    long halfOutageMillis =
        (nowMillis - outageStartMillis.accumulateAndGet(nowMillis, Math::min)) / 2;
    return ofMillis(Math.clamp(halfOutageMillis, MIN_OUTAGE_DELAY_MILLIS, MAX_OUTAGE_DELAY_MILLIS));
  }

  private MessageDisposition toDisposition(WorkerDeliveryRepository.ClaimResult result) {
    return switch (result) {
      case WorkerDeliveryRepository.ClaimResult.Unknown _ ->
          rejectUnrecognized("the database has no such delivery to this destination");
      case WorkerDeliveryRepository.ClaimResult.Busy(long untilMillis) ->
          createRetryLater(
              untilMillis, "another attempt is in flight, or its retry is not due yet");
      case WorkerDeliveryRepository.ClaimResult.Obsolete _ -> new MessageDisposition.Acknowledge();
      case WorkerDeliveryRepository.ClaimResult.Recorded(DeliveryResult recordedResult) ->
          handleRecordedResult(recordedResult);
    };
  }

  private MessageDisposition handleRecordedResult(DeliveryResult result) {
    if (result.disposition() instanceof DeliveryResult.Disposition.Relayed relayed) {
      return createRetryLater(relayed.getRetryAt(), "its retry is not due yet");
    }
    if (result.job().orderKey() != null
        || result.disposition() instanceof DeliveryResult.Disposition.Retry) {
      relayTrigger.accept(result.job().destination());
    }
    return new MessageDisposition.Acknowledge();
  }

  private MessageDisposition createRetryLater(long untilMillis, String reason) {
    return new MessageDisposition.RetryLater(
        ofMillis(Math.max(0, untilMillis - clock.millis())), reason);
  }

  private MessageDisposition rejectUnrecognized(String reason) {
    LOG.warn(
        "Unrecognized message is left for the broker's DLQ: target={} reason={}",
        target.describe(),
        reason);
    return new MessageDisposition.Unrecognized(reason);
  }
}
