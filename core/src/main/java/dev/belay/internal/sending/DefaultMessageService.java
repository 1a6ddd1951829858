package dev.belay.internal.sending;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.event.AttemptId;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.tenant.MessageEditor;
import dev.belay.internal.store.tenant.MessageSearch;
import dev.belay.internal.store.tenant.MessageVisibility;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.internal.tenant.ExamplePayloads;
import dev.belay.internal.tenant.MessageDedupeKeys;
import dev.belay.internal.tenant.MessagePublisher;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointStats;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.SendingTask;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.EndpointService;
import dev.belay.sending.MessageService;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and edits one tenant's messages in the tenant store. */
final class DefaultMessageService implements MessageService {
  private static final Duration DEFAULT_STATS_PERIOD = Duration.ofDays(28);

  /** Svix sends an example of this type although it is not registered. */
  private static final String PING_TYPE = "svix.ping";

  private final SendingContext context;
  private final MessageVisibility visibility;
  private final TenantStore store;
  private final MessagePublisher publisher;
  private final EndpointService endpoints;
  private final String tenantId;

  DefaultMessageService(
      SendingContext context,
      MessagePublisher publisher,
      Tenant tenant,
      MessageVisibility visibility) {
    this.visibility = visibility;
    this.context = context;
    this.store = context.store();
    this.publisher = publisher;
    this.endpoints = new DefaultEndpointService(context, tenant.id(), visibility);
    this.tenantId = tenant.id();
  }

  @Override
  public TenantMessage getMessage(String reference) {
    return findMessage(reference)
        .orElseThrow(() -> OperationException.notFound("message", reference));
  }

  @Override
  public Optional<TenantMessage> findMessage(String reference) {
    MessageSearch search = store.getMessageSearch();
    return MessageIds.parse(reference)
        .flatMap(id -> search.find(tenantId, id))
        .or(() ->
            search
                .findEventByDedupeKey(MessageDedupeKeys.hashEventId(tenantId, reference))
                .flatMap(id -> search.find(tenantId, id))
                .filter(message -> reference.equals(message.eventId())))
        .filter(visibility::isVisible)
        .map(visibility::redactPayload);
  }

  @Override
  public Page<TenantMessage> listMessages(MessageFilter filter, PageRequest pageRequest) {
    return store
        .getMessageSearch()
        .list(tenantId, visibility, filter, pageRequest)
        .map(visibility::redactPayload);
  }

  @Override
  public Page<EndpointDelivery> listEndpointDeliveries(
      String endpointReference, MessageFilter filter, PageRequest pageRequest) {
    return store
        .getEndpointDeliverySearch()
        .listByEndpoint(endpoints.getEndpoint(endpointReference), filter, pageRequest)
        .map(delivery -> delivery.withMessage(visibility.redactPayload(delivery.message())));
  }

  @Override
  public List<EndpointDelivery> listMessageDeliveries(String messageReference) {
    return store.getEndpointDeliverySearch().listByMessage(getMessage(messageReference));
  }

  @Override
  public Page<EndpointAttempt> listEndpointAttempts(
      String endpointReference, MessageFilter filter, PageRequest pageRequest) {
    return store
        .getAttemptSearch()
        .listByEndpoint(endpoints.getEndpoint(endpointReference), filter, pageRequest);
  }

  @Override
  public Page<EndpointAttempt> listMessageAttempts(
      String messageReference,
      @Nullable String endpointReference,
      MessageFilter filter,
      PageRequest pageRequest) {
    TenantMessage message = getMessage(messageReference);
    return store
        .getAttemptSearch()
        .listByMessage(
            message.event(),
            endpointReference == null ? null : resolveQueueName(message, endpointReference),
            filter,
            pageRequest);
  }

  private String resolveQueueName(TenantMessage message, String endpointReference) {
    return store.getEndpointDeliverySearch().listByMessage(message).stream()
            .anyMatch(delivery -> delivery.endpointId().equals(endpointReference))
        ? QueueId.ofEndpoint(tenantId, endpointReference).name()
        : endpoints.getEndpoint(endpointReference).getQueueName();
  }

  @Override
  public EndpointAttempt getAttempt(String messageReference, String attemptId) {
    EventId event = getMessage(messageReference).event();
    return AttemptId.parse(attemptId)
        .filter(parsedId -> parsedId.delivery().event().equals(event))
        .flatMap(store.getAttemptSearch()::findAttempt)
        .orElseThrow(() -> OperationException.notFound("attempt", attemptId));
  }

  @Override
  public EndpointStats computeStats(
      String endpointReference, @Nullable Instant since, @Nullable Instant until) {
    Instant end = Objects.requireNonNullElseGet(until, context.loop()::instant);
    return store
        .getEndpointDeliverySearch()
        .readEndpointStats(
            endpoints.getEndpoint(endpointReference),
            since == null ? end.minus(DEFAULT_STATS_PERIOD) : since,
            end);
  }

  @Override
  public void resendMessage(String messageReference, String endpointReference) {
    TenantMessage message = getMessage(messageReference);
    Endpoint endpoint = requireEnabledEndpoint(endpointReference);
    MessageEditor editor = store.getMessageEditor();
    store.runTransaction((sql, audit) -> {
      if (!editor.lockAndCheckContent(sql, message.event())) {
        throw OperationException.conflict(
            "The message's content has been erased, so it cannot be sent again.");
      }
      if (!editor.reopenDelivery(sql, message.event(), endpoint.getQueueName())) {
        throw new OperationException(
            OperationException.Kind.NOT_FOUND, "The message was not routed to this endpoint.");
      }
      audit.record(
          AuditAction.MESSAGE_RESEND,
          AuditTarget.ofEndpoint(tenantId, endpoint.id()),
          message.id());
      return true;
    });
    context.signalImmediateRetry(endpoint);
  }

  @Override
  public SendingTask recoverMessages(
      String endpointReference, Instant since, @Nullable Instant until) {
    return createReplayer(endpointReference).recoverFailed(since, until);
  }

  @Override
  public SendingTask recoverAllMessages(String endpointReference) {
    return createReplayer(endpointReference).recoverUndelivered();
  }

  @Override
  public SendingTask replayMissingMessages(
      String endpointReference, Instant since, @Nullable Instant until) {
    return createReplayer(endpointReference).replayMissing(since, until, visibility);
  }

  @Override
  public SendingTask replayMessages(String endpointReference, MessageFilter filter) {
    return createReplayer(endpointReference).replayMatching(filter);
  }

  private EndpointReplayer createReplayer(String endpointReference) {
    return new EndpointReplayer(context, requireEnabledEndpoint(endpointReference));
  }

  @Override
  public TenantMessage sendExample(String endpointReference, String eventType, int exampleIndex) {
    Endpoint endpoint = requireEnabledEndpoint(endpointReference);
    return publisher.publishToEndpoint(
        endpoint,
        NewMessage.json(
            eventType,
            eventType.equals(PING_TYPE)
                ? "{\"success\":true}"
                : ExamplePayloads.createPayload(getEventType(eventType), exampleIndex)));
  }

  @Override
  public TenantMessage sendExample(String endpointReference, String eventType, byte[] payload) {
    Endpoint endpoint = requireEnabledEndpoint(endpointReference);
    return publisher.publishToEndpoint(
        endpoint,
        new NewMessage(
            getEventType(eventType).name(), payload, null, null, List.of(), List.of(), null));
  }

  private EventType getEventType(String name) {
    return visibility
        .findEventType(name)
        .orElseThrow(
            () -> OperationException.invalidField("eventType", "is not a registered event type."));
  }

  @Override
  public TenantMessage sendTestMessage(String endpointReference) {
    return publisher.publishToEndpoint(
        requireEnabledEndpoint(endpointReference), NewMessage.json("test", "{\"test\":true}"));
  }

  @Override
  public void eraseContent(String messageReference) {
    store
        .getMessageEditor()
        .eraseContent(getMessage(messageReference).event())
        .forEach(queueName -> context.signalQueue(Cluster.Signal.REFRESH, queueName));
  }

  @Override
  public void eraseResponse(String messageReference, String attemptId) {
    store
        .getMessageEditor()
        .eraseResponseBody(
            AttemptId.parse(getAttempt(messageReference, attemptId).id()).orElseThrow());
  }

  private Endpoint requireEnabledEndpoint(String reference) {
    Endpoint endpoint = endpoints.getEndpoint(reference);
    if (endpoint.settings().disabled()) {
      throw OperationException.conflict("The endpoint is disabled. Enable it first.");
    }
    return endpoint;
  }
}
