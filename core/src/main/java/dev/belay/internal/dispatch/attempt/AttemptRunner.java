package dev.belay.internal.dispatch.attempt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.PollingTarget;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.event.DeadLetterReasonRedactor;
import dev.belay.internal.event.Resigner;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.DeliveryProfile;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Implements the stages of a delivery attempt. Its callers are the delivery queues, the batch
 * relay, the workers and pull consumers, which differ only in when they start an attempt and in
 * which transaction they record it.
 *
 * <ol>
 *   <li>Load: the caller claims a {@link DeliveryJob}, which has the decoded and verified event.
 *   <li>{@link #findResultWithoutAttempt} returns the final result of a job that must not be
 *       attempted.
 *   <li>{@link #prepareJob} applies the destination's transform, and its filter on a replay.
 *   <li>{@link #sendPreparedJob} signs the event and passes it to its transport.
 *   <li>{@link #classifyAttempt} turns the response into the delivery's next state.
 *   <li>Record: the caller commits that state, and then calls {@link #reportResult}.
 * </ol>
 */
public final class AttemptRunner {
  /** Signing a larger body on the event loop would delay every other queue. */
  private static final int MAX_INLINE_SIGNING_BYTES = 256 << 10;

  /** Signing can copy a body, so larger bodies are signed one at a time. */
  private static final int MAX_PARALLEL_SIGNING_BYTES = 1 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(AttemptRunner.class);

  private final TransportRegistry transports;
  private final List<AttemptListener> listeners = new CopyOnWriteArrayList<>();
  private final Resigner resigner;
  private final InstantSource clock;
  private final DoubleSupplier jitterSource;
  private final Executor signingExecutor;
  private final Executor tenantSigningExecutor;
  private final Executor serialSigningExecutor;
  private @Nullable AttemptPreparer preparer;
  private @Nullable TenantAttemptPreparer tenantPreparer;
  private volatile @Nullable AddressPolicy addressPolicy;
  private volatile @Nullable Supplier<byte[]> keySecretLoader;
  private @Nullable BrokerKeyMasker keyMasker;

  /** {@code jitterSource} supplies random values in [0, 1), on any thread. */
  public AttemptRunner(
      TransportRegistry transports,
      Resigner resigner,
      InstantSource clock,
      Executor signingExecutor,
      DoubleSupplier jitterSource) {
    this.transports = transports;
    this.resigner = resigner;
    this.clock = clock;
    this.jitterSource = jitterSource;
    this.signingExecutor = signingExecutor;
    this.serialSigningExecutor = new BoundedExecutor(signingExecutor, 1);
    this.tenantSigningExecutor =
        new BoundedExecutor(
            signingExecutor, Math.max(1, Runtime.getRuntime().availableProcessors() / 2));
  }

  public TransportRegistry getTransports() {
    return transports;
  }

  public void addListener(AttemptListener listener) {
    listeners.add(listener);
  }

  /** Returns the final result of a job that must not be attempted, or else null. */
  public @Nullable DeliveryResult findResultWithoutAttempt(DeliveryPolicy policy, DeliveryJob job) {
    return policy.findResultWithoutAttempt(job, clock.millis());
  }

  /** Sets the addresses that a script may send to, if it changes the URL's origin. */
  public void setAddressPolicy(AddressPolicy newAddressPolicy) {
    addressPolicy = newAddressPolicy;
  }

  /** Sets the blocking loader of the secret, shared by all nodes, that masks ordering keys. */
  public void setKeySecretLoader(Supplier<byte[]> loader) {
    keySecretLoader = loader;
  }

  /** Filters and transforms {@code job}, without blocking. The future always completes normally. */
  public CompletableFuture<PreparedAttempt> prepareJob(DeliveryPolicy policy, DeliveryJob job) {
    Destination destination = policy.destination();
    AddressPolicy currentPolicy = requireNonNullElse(addressPolicy, AddressPolicy.PUBLIC_ONLY);
    if (destination.target() instanceof EndpointTarget endpoint
        && endpoint.transformLoader() != null) {
      return getTenantPreparer()
          .prepareJob(policy, job, endpoint.transformLoader(), currentPolicy)
          .exceptionally(failure -> endWithInternalError(policy, job, failure));
    }
    boolean isKeyMasked =
        destination.transform() != null
            && BrokerKeyMasker.isKeyMasked(destination, resigner.getSourceFormat(job.event()));
    if (AttemptPreparer.findFilter(destination, job) == null
        && AttemptPreparer.findTransform(destination) == null
        && !isKeyMasked) {
      return completedFuture(new PreparedAttempt.Ready(destination, job.event(), () -> {}));
    }
    return (isKeyMasked
            ? getKeyMasker().getMaskFunction()
            : completedFuture(UnaryOperator.<Event>identity()))
        .thenCompose(maskFunction ->
            getPreparer()
                .prepareJob(policy, job, currentPolicy)
                .thenApply(prepared -> prepared.mapEvent(maskFunction)))
        .exceptionally(failure -> endWithInternalError(policy, job, failure));
  }

  private PreparedAttempt endWithInternalError(
      DeliveryPolicy policy, DeliveryJob job, Throwable failure) {
    var attempt =
        new DeliveryResult.AttemptRecord(
            clock.millis(),
            0,
            handleInternalError(job, failure),
            policy.destination().profile().recordedUrl(),
            false);
    return new PreparedAttempt.Ended(classifyAttempt(policy, job, attempt, false));
  }

  /** Returns how many of a queue's jobs are waiting for the memory of their filter or transform. */
  public synchronized int countJobsWaitingForMemory(String queueName) {
    return preparer == null ? 0 : preparer.countJobsWaitingForMemory(queueName);
  }

  private synchronized BrokerKeyMasker getKeyMasker() {
    if (keyMasker == null) {
      keyMasker = new BrokerKeyMasker(requireNonNull(keySecretLoader), signingExecutor);
    }
    return keyMasker;
  }

  private synchronized TenantAttemptPreparer getTenantPreparer() {
    if (tenantPreparer == null) {
      tenantPreparer = new TenantAttemptPreparer(tenantSigningExecutor, clock);
    }
    return tenantPreparer;
  }

  private synchronized AttemptPreparer getPreparer() {
    if (preparer == null) {
      preparer = new AttemptPreparer(resigner, signingExecutor);
    }
    return preparer;
  }

  /** Signs and sends {@code prepared}, without blocking. The future always completes normally. */
  public CompletableFuture<DeliveryResult.AttemptRecord> sendPreparedJob(
      DeliveryJob job, PreparedAttempt.Ready prepared) {
    Destination destination = prepared.destination();
    Event event = prepared.event();
    long startedAtMillis = clock.millis();
    return completedFuture(job)
        .thenComposeAsync(
            _ ->
                destination.target() instanceof PollingTarget
                    ? completedFuture(PollingTarget.APPENDED)
                    : requireTransport(destination)
                        .send(destination, createMessage(destination, job, event)),
            selectSigningExecutor(destination.profile(), event))
        .handle((result, failure) -> {
          prepared.memoryReleaser().run();
          return new DeliveryResult.AttemptRecord(
              startedAtMillis,
              Math.max(0, clock.millis() - startedAtMillis),
              failure == null ? result : handleInternalError(job, failure),
              findRecordedUrl(destination),
              !RewrittenHttpTarget.isOtherOrigin(destination.target())
                  // The proxy of another origin is the destination's.
                  || (failure == null && result.confirmsOutage()));
        });
  }

  private static @Nullable String findRecordedUrl(Destination destination) {
    String url = destination.profile().recordedUrl();
    return url != null && destination.target() instanceof RewrittenHttpTarget rewritten
        ? rewritten.target().url().formatWithoutCredentials()
        : url;
  }

  /**
   * Returns the result to record for {@code attempt}.
   *
   * @param isReceiverDown whether the caller's circuit breaker attributes a failure to an outage
   */
  public DeliveryResult classifyAttempt(
      DeliveryPolicy policy,
      DeliveryJob job,
      DeliveryResult.AttemptRecord attempt,
      boolean isReceiverDown) {
    return policy.createResult(
        job, attempt, isReceiverDown, clock.millis(), jitterSource.getAsDouble());
  }

  /** Logs a committed {@code result}, and notifies the listeners. Call it on the event loop. */
  public void reportResult(Destination destination, DeliveryResult result) {
    if (result.disposition() instanceof DeliveryResult.Disposition.Dead dead) {
      logDeadLetters(destination, result.job().id().event().toString(), dead);
    }
    listeners.forEach(listener -> listener.onResultRecorded(destination, result));
  }

  /** Like {@link #reportResult}, for waiting deliveries that have exceeded max-age. */
  public void reportExpired(
      Destination destination, List<DeliveryId> deliveryIds, DeliveryResult.Disposition.Dead dead) {
    logDeadLetters(destination, "each of " + deliveryIds.size() + " deliveries", dead);
    listeners.forEach(listener -> listener.onExpired(destination, deliveryIds, dead.reason()));
  }

  /** The CloudWatch alarm in deploy/aws matches the text of this log line. */
  private static void logDeadLetters(
      Destination destination, String subject, DeliveryResult.Disposition.Dead dead) {
    LOG.atLevel(destination.profile().limitLogLevel(Level.WARN))
        .log(
            "{}: {} is a dead letter: {}",
            destination.name(),
            subject,
            LogSanitizer.sanitize(
                String.valueOf(DeadLetterReasonRedactor.redact(dead.reason(), dead.reasonCode())),
                300));
  }

  private Executor selectSigningExecutor(DeliveryProfile profile, Event event) {
    int bodyBytes = event.payload().body().length;
    if (bodyBytes > MAX_PARALLEL_SIGNING_BYTES) {
      return serialSigningExecutor;
    }
    if (bodyBytes <= MAX_INLINE_SIGNING_BYTES && !profile.signer().isSlow()) {
      return Runnable::run;
    }
    return switch (profile.quotaClass()) {
      case OPERATOR -> signingExecutor;
      case TENANT -> tenantSigningExecutor;
    };
  }

  private static AttemptResult handleInternalError(DeliveryJob job, Throwable failure) {
    LOG.error(
        "Attempt failed with an internal error: destination={} delivery={}",
        job.destination(),
        job.id(),
        failure);
    return new AttemptResult.NoResponse("internal error in Belay; see its log for the cause");
  }

  /**
   * Signs {@code event} for an attempt. The refreshed provider signature and Belay's own signature
   * both cover the payload of {@code event}, so the payload must not change after this method.
   */
  public Message createMessage(Destination destination, DeliveryJob job, Event event) {
    Instant now = clock.instant();
    var message =
        new Message(
            job.id(),
            event.withHeaders(resigner.resign(event, now)),
            job.attemptCount() + 1,
            job.replayCount(),
            job.isStale(),
            job.relayRound(),
            TransformRunner.signBody(destination, job.id().event(), event.payload().body(), now));
    for (AttemptListener listener : listeners) {
      message = listener.onSending(destination, message);
    }
    return message;
  }

  private Transport requireTransport(Destination destination) {
    Transport transport = transports.findTransport(destination.target());
    if (transport == null) {
      throw new IllegalStateException(
          "No transport can deliver to " + destination.target().describe());
    }
    return transport;
  }
}
