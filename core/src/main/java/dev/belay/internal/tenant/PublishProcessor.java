package dev.belay.internal.tenant;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.event.Route;
import dev.belay.internal.store.tenant.MessageTransaction;
import dev.belay.internal.store.tenant.MessageTransaction.MessageRow;
import dev.belay.internal.store.tenant.MessageWriter;
import dev.belay.internal.store.tenant.TenantSubscriptions;
import dev.belay.internal.tenant.PublishResult.Status;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Routes messages, applies the backlog limit and deduplicates. Runs in the transaction that stores
 * the messages, so their routes reflect every committed change to an endpoint.
 */
public final class PublishProcessor
    implements MessageWriter.Processor<PublishRequest, PublishResult> {
  private record Caches(SubscriptionCache subscriptions, TenantBacklogLimiter backlogLimiter) {}

  private record AcceptedRequest(int requestIndex, String tenantId, MessageRow row) {}

  /** Created on first use, so that a node that never publishes does not load the cache library. */
  private @Nullable Caches caches;

  @Override
  public List<PublishResult> processBatch(
      MessageTransaction transaction, List<PublishRequest> requests) throws SQLException {
    if (caches == null) {
      caches = new Caches(new SubscriptionCache(), new TenantBacklogLimiter());
    }
    var tenantReferences = new HashSet<String>();
    requests.forEach(request -> tenantReferences.add(request.tenantReference()));
    return publishMessages(
        transaction,
        requests,
        caches.subscriptions().loadSubscriptions(transaction, tenantReferences),
        caches.backlogLimiter());
  }

  /** Uses no cache, and ignores the backlog limit. */
  @Override
  public PublishResult processInCallerTransaction(
      MessageTransaction transaction, PublishRequest request) throws SQLException {
    return publishWithoutLimit(transaction, List.of(request)).getFirst();
  }

  static List<PublishResult> publishWithoutLimit(
      MessageTransaction transaction, List<PublishRequest> requests) throws SQLException {
    return publishMessages(
        transaction,
        requests,
        transaction.readSubscriptions(
            requests.stream().map(PublishRequest::tenantReference).toList()),
        null);
  }

  private static List<PublishResult> publishMessages(
      MessageTransaction transaction,
      List<PublishRequest> requests,
      Map<String, TenantSubscriptions> subscriptionsByReference,
      @Nullable TenantBacklogLimiter backlogLimiter)
      throws SQLException {
    var results = new PublishResult[requests.size()];
    var acceptedRequests = new ArrayList<AcceptedRequest>(requests.size());
    var checkedTenants = new HashSet<String>();
    for (int i = 0; i < results.length; i++) {
      PublishRequest request = requests.get(i);
      TenantSubscriptions subscriptions = subscriptionsByReference.get(request.tenantReference());
      if (subscriptions == null) {
        results[i] = PublishResult.ofRejection(Status.TENANT_NOT_FOUND);
        continue;
      }
      String tenantId = subscriptions.tenantId();
      IncomingEvent event = MessageRouter.createEvent(subscriptions, request);
      if (backlogLimiter == null
          || event.routes().isEmpty()
          || backlogLimiter.tryAddDeliveries(
              transaction,
              tenantId,
              event.routes().size(),
              checkedTenants.add(tenantId),
              request.backlogLimit())
          || isDuplicate(transaction, event)) {
        acceptedRequests.add(new AcceptedRequest(i, tenantId, createRow(request, event)));
      } else {
        results[i] = PublishResult.ofRejection(Status.BACKLOG_FULL);
      }
    }

    List<AdmissionResult> admissions =
        transaction.insertMessages(acceptedRequests.stream().map(AcceptedRequest::row).toList());
    discardMissedDeliveries(transaction, acceptedRequests, admissions);
    for (int i = 0; i < admissions.size(); i++) {
      AcceptedRequest accepted = acceptedRequests.get(i);
      results[accepted.requestIndex()] =
          createResult(
              transaction, requests.get(accepted.requestIndex()), accepted, admissions.get(i));
    }
    return List.of(results);
  }

  private static MessageRow createRow(PublishRequest request, IncomingEvent event) {
    NewMessage message = request.message();
    return new MessageRow(
        event,
        message.channels(),
        message.tags(),
        request.erasePayloadAt(),
        request.targetQueueName() != null,
        message.deliverAt(),
        request.findRouteTime());
  }

  /**
   * Returns whether a dedupe key of {@code event} is already stored. A duplicate is exempt from the
   * backlog limit: it adds no delivery, and its sender must learn that the original was stored.
   */
  private static boolean isDuplicate(MessageTransaction transaction, IncomingEvent event)
      throws SQLException {
    for (DedupeKey key : event.dedupeKeys()) {
      if (transaction.findDedupeKeyHolder(key).isPresent()) {
        return true;
      }
    }
    return false;
  }

  private static void discardMissedDeliveries(
      MessageTransaction transaction,
      List<AcceptedRequest> acceptedRequests,
      List<AdmissionResult> admissions)
      throws SQLException {
    var missedIds = new ArrayList<Long>();
    for (int i = 0; i < admissions.size(); i++) {
      AdmissionResult admission = admissions.get(i);
      List<Route> routes = acceptedRequests.get(i).row().incomingEvent().routes();
      for (int ordinal = 0; ordinal < routes.size(); ordinal++) {
        if (admission.status() == AdmissionResult.Status.NEW
            && routes.get(ordinal).reasonCode() == ReasonCode.ENDPOINT_DISABLED) {
          missedIds.add(new DeliveryId(admission.eventId(), ordinal).toDatabaseKey());
        }
      }
    }
    transaction.discardDeadLetters(missedIds, MessageRouter.MISSED_REASON);
  }

  private static PublishResult createResult(
      MessageTransaction transaction,
      PublishRequest request,
      AcceptedRequest accepted,
      AdmissionResult admission)
      throws SQLException {
    NewMessage newMessage = request.message();
    IncomingEvent event = accepted.row().incomingEvent();
    EventId storedId = admission.eventId();
    var message =
        new TenantMessage(
            storedId,
            newMessage.type(),
            newMessage.eventId(),
            newMessage.channels(),
            newMessage.tags(),
            request.publishedAt(),
            newMessage.deliverAt(),
            request.targetQueueName() != null,
            newMessage.payload().length,
            newMessage.payload());
    if (admission.status() == AdmissionResult.Status.NEW) {
      return new PublishResult(Status.NEW, message, event);
    }
    if (admission.status() == AdmissionResult.Status.REJECTED
        && !(request.allowsIdenticalRepeat()
            && isIdenticalToStoredMessage(
                transaction, newMessage, accepted.tenantId(), storedId))) {
      return new PublishResult(Status.EVENT_ID_CONFLICT, message, event);
    }
    // A dedupe key can outlive its message. If the original message has been deleted, return the
    // duplicate instead.
    TenantMessage firstMessage =
        transaction.findMessage(accepted.tenantId(), storedId).orElse(message);
    // An erasure removes the eventId, so it cannot be compared.
    boolean isEventIdUnknown = firstMessage.isErased() && firstMessage.eventId() == null;
    if (newMessage.eventId() != null
        && !isEventIdUnknown
        && !newMessage.eventId().equals(firstMessage.eventId())) {
      // An idempotency key was reused with a different eventId. The new message was not stored, so
      // its eventId must stay available.
      for (DedupeKey key : event.dedupeKeys()) {
        if (key.role() == DedupeKey.Role.SINGLE_USE) {
          transaction.expireDedupeKey(key, storedId);
        }
      }
    }
    return new PublishResult(Status.DUPLICATE, firstMessage, event);
  }

  /**
   * Returns whether {@code message} equals the stored message {@code storedId}. Compares their
   * content, because the stored dedupe key may have the fingerprint of a different request.
   */
  private static boolean isIdenticalToStoredMessage(
      MessageTransaction transaction, NewMessage message, String tenantId, EventId storedId)
      throws SQLException {
    TenantMessage firstMessage = transaction.findMessage(tenantId, storedId).orElse(null);
    return firstMessage != null
        && firstMessage.type().equals(message.type())
        && Arrays.equals(firstMessage.payload(), message.payload())
        && Set.copyOf(firstMessage.channels()).equals(Set.copyOf(message.channels()))
        && Set.copyOf(firstMessage.tags()).equals(Set.copyOf(message.tags()))
        && transaction.findOrderingKey(storedId).equals(Optional.ofNullable(message.orderingKey()));
  }
}
