package dev.belay.internal.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.job.Job;
import dev.belay.internal.store.tenant.BroadcastRepository;
import dev.belay.internal.store.tenant.BroadcastRepository.Broadcast;
import dev.belay.internal.store.tenant.BroadcastRepository.Recipient;
import dev.belay.model.OperationException;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.SendingTask;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Publishes one message to many tenants, in commits that are small enough not to delay others. */
public final class Broadcaster {
  private static final int MAX_NAMED_TENANTS = 100;
  private static final int MAX_DELIVERIES_PER_STEP = 256;
  private static final int MAX_BYTES_PER_STEP = 1 << 20;

  private final SendingContext context;
  private final MessagePublisher publisher;
  private final BroadcastRepository repository;
  private final FanOutThrottle throttle;

  public Broadcaster(SendingContext context, MessagePublisher publisher) {
    this.context = context;
    this.publisher = publisher;
    this.repository = context.store().getBroadcastRepository();
    this.throttle =
        new FanOutThrottle(
            context.store().getEndpointDeliverySearch()::countWaitingEndpoints, context.loop());
  }

  /**
   * Stores a broadcast, or returns the one that was started with {@code idempotencyKey}. Blocks.
   */
  public SendingTask startBroadcast(
      NewMessage message, List<String> tenants, @Nullable String idempotencyKey) {
    publisher.validateMessage(message);
    MessagePublisher.requireJsonPayload(message);
    if (message.deliverAt() != null) {
      throw OperationException.invalidField("deliverAt", "is not supported in a broadcast.");
    }
    FieldValidator.validateCount("appIds", tenants.size(), MAX_NAMED_TENANTS);
    tenants.forEach(tenant -> FieldValidator.validateName("appIds", tenant));
    Instant now = context.loop().instant();
    var broadcast =
        new Broadcast(KsuidGenerator.generateId("qtask_", now), "", now, tenants, message);
    String idempotencyHash =
        idempotencyKey == null ? null : Sha256.hashToUuid(idempotencyKey).toString();
    Instant cutoff = now.minus(MessageDedupeKeys.IDEMPOTENCY_WINDOW);
    return context
        .store()
        .runTransaction(
            (sql, audit) -> repository.insert(sql, audit, broadcast, idempotencyHash, cutoff));
  }

  /** Returns the next step of the oldest broadcast. Blocks. */
  Optional<Job> findJob() {
    return repository
        .findOldest()
        .map(broadcast ->
            new Job(broadcast.id(), throttle.computeDueAtMillis(), null, _ -> runStep(broadcast)));
  }

  /** Returns no queue to refresh, because the commit passes its deliveries to the dispatcher. */
  private List<String> runStep(Broadcast broadcast) {
    long startNanos = System.nanoTime();
    List<Recipient> remaining =
        repository.listRecipients(broadcast, FanOutThrottle.MAX_TENANTS_PER_STEP + 1);
    PublishRequest template =
        publisher.createValidRequest(
            "", broadcast.message(), null, Traceparent.createRoot(), null, false);
    List<PublishRequest> requests =
        selectWithinLimits(remaining, broadcast.message().payload().length).stream()
            .map(template::withTenant)
            .toList();
    boolean isLast = requests.size() == remaining.size();
    List<PublishResult> results =
        publisher
            .getMessageWriter()
            .runTransaction((sql, transaction) -> {
              if (!repository.advanceCursor(
                  sql, broadcast, isLast ? null : requests.getLast().tenantReference())) {
                return List.of();
              }
              List<PublishResult> newMessages =
                  PublishProcessor.publishWithoutLimit(transaction, requests).stream()
                      .filter(result -> result.status() == PublishResult.Status.NEW)
                      .toList();
              repository.recordStep(sql, broadcast, newMessages.size(), isLast);
              return newMessages;
            });
    throttle.recordStep(
        results.stream().map(result -> requireNonNull(result.message()).event().seq()).toList());
    results.forEach(
        result -> publisher.reportIngestion(result, requireNonNull(result.message()), startNanos));
    return List.of();
  }

  private static List<String> selectWithinLimits(List<Recipient> recipients, long payloadBytes) {
    var tenantIds = new ArrayList<String>();
    int deliveryCount = 0;
    for (Recipient recipient : recipients) {
      if (tenantIds.size() == FanOutThrottle.MAX_TENANTS_PER_STEP
          || deliveryCount >= MAX_DELIVERIES_PER_STEP
          || tenantIds.size() * payloadBytes >= MAX_BYTES_PER_STEP) {
        break;
      }
      tenantIds.add(recipient.tenantId());
      deliveryCount += recipient.endpointCount();
    }
    return tenantIds;
  }
}
