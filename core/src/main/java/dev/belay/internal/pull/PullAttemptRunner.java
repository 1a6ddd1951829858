package dev.belay.internal.pull;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.dispatch.attempt.PreparedAttempt;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.delivery.JobLoader;
import dev.belay.internal.store.delivery.PullLease;
import dev.belay.internal.store.delivery.PullReceipt;
import dev.belay.internal.store.delivery.PullRepository;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Runs the stages of an attempt for pull consumers. An attempt starts with a lease, and ends with
 * an ack, a nack or the lease's expiry.
 *
 * @param createdAtMillis when this node began to serve pulls
 */
record PullAttemptRunner(
    PullRepository repository,
    AttemptRunner attemptRunner,
    Dispatcher dispatcher,
    EventLoopScheduler loop,
    long createdAtMillis) {
  /** The memory of one pull's messages. Its first message may be larger. */
  private static final long MAX_BATCH_BYTES = 4 << 20;

  /** Transforms may use at most this share of a lease, and at most a second. */
  private static final int TRANSFORM_SHARE_DIVISOR = 10;

  private static final long MAX_TRANSFORM_MILLIS = 1_000;

  static final AttemptResult ACKNOWLEDGED =
      new AttemptResult.Accepted(
          AttemptResult.Accepted.NO_STATUS, "acknowledged by a consumer".getBytes(UTF_8), null);

  /** Ends the expired leases, and leases up to {@code limit} deliveries. */
  CompletableFuture<PullRepository.Claim> claimDeliveries(
      Destination destination, int limit, JobLoader loader) {
    DeliveryPolicy policy = createPolicy(destination);
    var request =
        new PullRepository.ClaimRequest(
            destination,
            policy.getOrdering(),
            limit,
            MAX_BATCH_BYTES,
            loader,
            lease -> {
              String leaseTime =
                  DurationFormat.format(Duration.ofMillis(lease.expiresAt() - lease.startedAt()));
              var result =
                  new AttemptResult.NoResponse("no ack arrived within the timeout of " + leaseTime);
              // A running node ends its leases on time, so this one's node had stopped, and the
              // consumer's ack may have failed.
              boolean isOutage = lease.expiresAt() < createdAtMillis;
              return Optional.of(classifyAttempt(policy, lease, result, isOutage));
            });
    return repository
        .claimDeliveries(request)
        .thenApply(claim -> {
          if (!claim.expiryResults().isEmpty()) {
            reportResults(destination, claim.expiryResults());
          }
          return claim;
        });
  }

  /**
   * Filters, transforms and signs the jobs of {@code leases}, blocking. Ends the leases of those
   * that are not to be sent, and of those that exceed the batch's limits of time and memory.
   */
  List<PulledBatch.Item> prepareMessages(Destination destination, List<PullLease> leases) {
    DeliveryPolicy policy = createPolicy(destination);
    long deadlineMillis =
        loop.getMonotonicMillis()
            + Math.min(
                MAX_TRANSFORM_MILLIS, destination.timeout().toMillis() / TRANSFORM_SHARE_DIVISOR);
    var items = new ArrayList<PulledBatch.Item>(leases.size());
    var unsentResults = new HashMap<PullReceipt, Optional<DeliveryResult>>();
    long batchBytes = 0;
    for (PullLease lease : leases) {
      if (destination.transform() != null
          && !lease.equals(leases.getFirst())
          && (batchBytes > MAX_BATCH_BYTES || loop.getMonotonicMillis() > deadlineMillis)) {
        unsentResults.put(lease.getReceipt(), Optional.empty());
        continue;
      }
      switch (prepareJob(policy, lease.job())) {
        case PreparedAttempt.Ended(DeliveryResult result) ->
            unsentResults.put(lease.getReceipt(), Optional.of(result));
        case PreparedAttempt.Deferred _ -> unsentResults.put(lease.getReceipt(), Optional.empty());
        case PreparedAttempt.Ready prepared -> {
          // If the batch kept these reservations, its next transform could wait for them forever.
          prepared.memoryReleaser().run();
          Message message =
              attemptRunner.createMessage(prepared.destination(), lease.job(), prepared.event());
          batchBytes += message.event().payload().body().length;
          items.add(
              new PulledBatch.Item(
                  lease.getReceipt(), Instant.ofEpochMilli(lease.expiresAt()), message));
        }
      }
    }
    if (!unsentResults.isEmpty()) {
      Futures.await(
          releaseLeases(
              destination,
              unsentResults.keySet(),
              lease -> unsentResults.getOrDefault(lease.getReceipt(), Optional.empty())));
    }
    return items;
  }

  /** Ends the leases of {@code receipts} with {@code result}, and completes with those in force. */
  CompletableFuture<Set<PullReceipt>> recordAttempts(
      Destination destination, Collection<PullReceipt> receipts, AttemptResult result) {
    DeliveryPolicy policy = createPolicy(destination);
    return releaseLeases(
        destination, receipts, lease -> Optional.of(classifyAttempt(policy, lease, result, false)));
  }

  CompletableFuture<Set<PullReceipt>> releaseLeases(
      Destination destination,
      Collection<PullReceipt> receipts,
      Function<PullLease, Optional<DeliveryResult>> classifier) {
    return repository
        .releaseLeases(destination.name(), Set.copyOf(receipts), classifier)
        .thenApply(release -> {
          reportResults(destination, release.results());
          return release.receipts();
        });
  }

  private PreparedAttempt prepareJob(DeliveryPolicy policy, DeliveryJob job) {
    DeliveryResult result = attemptRunner.findResultWithoutAttempt(policy, job);
    return result == null
        ? attemptRunner.prepareJob(policy, job).join()
        : new PreparedAttempt.Ended(result);
  }

  private DeliveryResult classifyAttempt(
      DeliveryPolicy policy, PullLease lease, AttemptResult result, boolean isOutage) {
    long durationMillis =
        Math.clamp(loop.millis() - lease.startedAt(), 0, lease.expiresAt() - lease.startedAt());
    var attempt = new DeliveryResult.AttemptRecord(lease.startedAt(), durationMillis, result, null);
    return attemptRunner.classifyAttempt(policy, lease.job(), attempt, isOutage);
  }

  /** Also wakes the polls on all nodes, because an ended lease frees its key and its slot. */
  @SuppressWarnings("FutureReturnValueIgnored") // A poll recovers from a lost signal by itself.
  private void reportResults(Destination destination, List<DeliveryResult> results) {
    loop.execute(() -> results.forEach(result -> attemptRunner.reportResult(destination, result)));
    dispatcher.sendSignal(Cluster.Signal.WAKE, destination.name());
  }

  /** The claim checks for a pause, and the destination's delivery queue enforces max-age. */
  private static DeliveryPolicy createPolicy(Destination destination) {
    return new DeliveryPolicy(destination, PauseHistory.NONE);
  }
}
