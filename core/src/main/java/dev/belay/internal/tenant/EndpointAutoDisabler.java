package dev.belay.internal.tenant;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.dispatch.attempt.AttemptListener;
import dev.belay.internal.event.OperationalEvents;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.tenant.EndpointHealthRepository;
import dev.belay.internal.store.tenant.EndpointHealthRepository.Failure;
import dev.belay.internal.store.tenant.OperationalEvent;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Disables an endpoint that responds with 410 or fails continuously for {@code disable-after}, and
 * emits an {@code endpoint.disabled} event. A healthy endpoint causes no database write, and a
 * failing one at most one row per second.
 */
public final class EndpointAutoDisabler implements AttemptListener {
  /** The source name of operational events. No configured source can have this name. */
  public static final String OPERATIONAL_EVENT_SOURCE = OperationalEvents.SOURCE;

  public static final String DISABLED_EVENT_TYPE =
      OperationalEvent.Type.ENDPOINT_DISABLED.getExternalName();

  private static final Logger LOG = LoggerFactory.getLogger(EndpointAutoDisabler.class);
  private static final int HTTP_GONE = 410;
  private static final long FLUSH_DELAY_MILLIS = 1_000;

  private final SendingContext context;
  private final EndpointHealthRepository healthRepository;

  /**
   * The endpoint queues that the database may have recorded as failing. Only for these queues must
   * the next success be written.
   */
  private final Set<String> failingQueues = ConcurrentHashMap.newKeySet();

  // The queues with a success since the last flush. This set and {@code recentFailuresByQueue} are
  // accessed only on the event loop.
  private final Set<String> recentlySucceededQueues = new TreeSet<>();
  private final Map<String, Failure> recentFailuresByQueue = new TreeMap<>();

  /** Completes when all writes so far have ended. Accessed only on the event loop. */
  private CompletableFuture<Void> allWrites = CompletableFuture.completedFuture(null);

  public EndpointAutoDisabler(SendingContext context) {
    this.context = context;
    this.healthRepository = context.store().getEndpointHealthRepository();
  }

  /**
   * Returns whether {@code statusCode} disables the endpoint. A 410 for a resent message ({@code
   * replayCount > 0}) is an ordinary failure, because disabling the endpoint would interrupt every
   * recovery.
   */
  static boolean shouldDisableEndpoint(int statusCode, int replayCount) {
    return statusCode == HTTP_GONE && replayCount == 0;
  }

  @Override
  public void onResultRecorded(Destination destination, DeliveryResult deliveryResult) {
    if (!destination.queueId().isEndpoint() || deliveryResult.attempt() == null) {
      return;
    }
    String queueName = destination.name();
    AttemptResult attemptResult = deliveryResult.attempt().result();
    if (attemptResult instanceof AttemptResult.Accepted) {
      if (failingQueues.remove(queueName)) {
        scheduleFlush();
        recentFailuresByQueue.remove(queueName);
        recentlySucceededQueues.add(queueName);
      }
    } else if (attemptResult instanceof AttemptResult.HttpError httpError
        && shouldDisableEndpoint(httpError.status(), deliveryResult.job().replayCount())) {
      // The 410 applies only to the URL of this attempt, so the endpoint stays enabled if its URL
      // has changed since.
      trackWrite(
          disableEndpoint(
              destination.queueId(),
              "it answered 410 Gone",
              endpoint ->
                  HttpUrl.parseStored(endpoint.settings().url())
                      .equals(((EndpointTarget) destination.target()).url())));
    } else if (!attemptResult.confirmsOutage()) {
      // An outage of the operator's proxy is not the endpoint's failure.
      scheduleFlush();
      failingQueues.add(queueName);
      recentFailuresByQueue.put(
          queueName, new Failure(destination.queueId(), deliveryResult.job().id()));
    }
  }

  /**
   * Flushes the pending results, and waits for all writes. Blocks, and must be called while the
   * event loop and the store are still running.
   */
  public void stop() {
    CompletableFuture.runAsync(this::flushResults, context.loop())
        .thenComposeAsync(_ -> allWrites, context.loop())
        .exceptionally(_ -> null)
        .join();
  }

  void markFailing(String queueName) {
    failingQueues.add(queueName);
  }

  void clearFailingMark(String queueName) {
    failingQueues.remove(queueName);
  }

  private void scheduleFlush() {
    if (recentlySucceededQueues.isEmpty() && recentFailuresByQueue.isEmpty()) {
      context.loop().schedule(FLUSH_DELAY_MILLIS, this::flushResults);
    }
  }

  /**
   * Writes the pending results, and disables the endpoints that have failed for too long. If a
   * success cannot be written, {@link StoredEndpointResolver} marks the endpoint as failing again,
   * so a later success is written instead.
   */
  private void flushResults() {
    if (recentlySucceededQueues.isEmpty() && recentFailuresByQueue.isEmpty()) {
      return;
    }
    Duration disableAfter = context.config().get().disableAfter();
    String reason = "all attempts have failed for " + DurationFormat.format(disableAfter);
    List<Failure> failures = List.copyOf(recentFailuresByQueue.values());
    recentFailuresByQueue.clear();
    trackWrite(
        healthRepository
            .recordResults(drainQueueIds(recentlySucceededQueues), failures, disableAfter)
            .thenCompose(overdueQueues ->
                Futures.allOf(
                    overdueQueues.stream()
                        .map(queueId -> disableEndpoint(queueId, reason, _ -> true))
                        .toList())));
  }

  private void trackWrite(CompletableFuture<Void> write) {
    // The store logs a failure, and the next failed attempt repeats the write.
    allWrites = CompletableFuture.allOf(allWrites, write.exceptionally(_ -> null));
  }

  private static List<QueueId> drainQueueIds(Set<String> names) {
    List<QueueId> queueIds = names.stream().map(QueueId::new).toList();
    names.clear();
    return queueIds;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Queues also reload their settings periodically.
  private CompletableFuture<Void> disableEndpoint(
      QueueId queueId, String reason, Predicate<Endpoint> precondition) {
    return healthRepository
        .disableEndpoint(queueId, reason, precondition)
        .thenAccept(disabledEndpoint ->
            disabledEndpoint.ifPresent(_ -> {
              failingQueues.remove(queueId.name());
              context.dispatcher().notifyTenantChanged(queueId.getTenantId());
              LOG.warn(
                  "Disabled endpoint: endpoint={} tenant={} reason=\"{}\". Enable it again to recover the messages that it missed.",
                  queueId.getEndpointId(),
                  queueId.getTenantId(),
                  reason);
            }));
  }
}
