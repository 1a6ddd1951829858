package dev.belay.internal.sending;

import dev.belay.internal.redaction.FailureReasonRedactor;
import dev.belay.internal.redaction.SendingRedactor;
import dev.belay.internal.store.tenant.EndpointFailure;
import dev.belay.internal.store.tenant.MessageVisibility;
import dev.belay.internal.store.tenant.PortalMessageSearch;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointHealth;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalMessage;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.EndpointService;
import dev.belay.sending.EventTypeService;
import dev.belay.sending.MessageService;
import dev.belay.sending.PortalReader;
import dev.belay.sending.TenantServices;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tenant's endpoints and messages for the portal, and redacts what the portal token does
 * not permit the user to see.
 */
final class DefaultPortalReader implements PortalReader {
  private final PortalMessageSearch search;
  private final EndpointService endpoints;
  private final MessageService messages;
  private final SendingContext context;
  private final EventTypeService eventTypes;
  private final MessageVisibility visibility;
  private final String tenantId;
  private final SendingRedactor redactor;

  DefaultPortalReader(
      SendingContext context,
      TenantServices services,
      MessageVisibility visibility,
      PortalAccess access) {
    this.search = context.store().getPortalMessageSearch();
    this.endpoints = services.endpoints();
    this.messages = services.messages();
    this.context = context;
    this.eventTypes = services.eventTypes();
    this.visibility = visibility;
    this.tenantId = access.tenant().id();
    this.redactor = new SendingRedactor(/* canReadPayloads= */ true, access.canReadSecrets());
  }

  @Override
  public Page<Endpoint> listEndpoints(PageRequest pageRequest) {
    return endpoints.listEndpoints(pageRequest).map(redactor::redactEndpoint);
  }

  @Override
  public Endpoint getEndpoint(String reference) {
    return redactor.redactEndpoint(endpoints.getEndpoint(reference));
  }

  @Override
  public EndpointHealth getEndpointHealth(String reference) {
    Endpoint endpoint = endpoints.getEndpoint(reference);
    Optional<EndpointFailure> failure =
        Optional.ofNullable(
            context
                .store()
                .getTenantHealthSearch()
                .readFailures(List.of(endpoint))
                .get(endpoint.id()));
    return new EndpointHealth(
        search.readRecentStats(endpoint, EndpointHealth.SAMPLE_SIZE),
        failure.map(EndpointFailure::since).orElse(null),
        failure.map(EndpointFailure::lastAttempt).map(redactor::redactAttempt).orElse(null));
  }

  @Override
  public List<EventType> listEventTypes() {
    return search.listActiveTypes().stream()
        .filter(type -> !visibility.getHiddenTypes().contains(type.name()))
        .toList();
  }

  @Override
  public EventType getEventType(String name) {
    return Optional.of(eventTypes.getEventType(name))
        .filter(type -> !type.settings().archived())
        .orElseThrow(() -> OperationException.notFound("event type", name));
  }

  @Override
  public Page<TenantMessage> listMessages(PageRequest pageRequest) {
    return messages.listMessages(MessageFilter.ANY, pageRequest);
  }

  @Override
  public Page<PortalMessage> searchMessages(
      @Nullable String endpointReference, @Nullable MessageStatus status, PageRequest pageRequest) {
    Endpoint endpoint = endpointReference == null ? null : endpoints.getEndpoint(endpointReference);
    Page<TenantMessage> page =
        endpoint == null && status == null
            ? listMessages(pageRequest)
            : search.listByDelivery(
                tenantId, visibility, endpoint, status, pageRequest, SCAN_LIMIT);
    return page.map(message -> loadDeliveries(message, endpoint));
  }

  @Override
  public PortalMessage getMessageWithDeliveries(String reference) {
    return loadDeliveries(getMessage(reference), null);
  }

  /** Loads the deliveries of {@code message} to {@code endpoint}, or to all if it is null. */
  private PortalMessage loadDeliveries(TenantMessage message, @Nullable Endpoint endpoint) {
    List<EndpointDelivery> deliveries =
        context.store().getEndpointDeliverySearch().listByMessage(message).stream()
            .filter(delivery -> endpoint == null || delivery.endpointId().equals(endpoint.id()))
            .toList();
    Set<String> failedEndpointIds =
        deliveries.stream()
            .filter(delivery ->
                delivery.status() == MessageStatus.FAIL
                    || delivery.status() == MessageStatus.SENDING)
            .map(EndpointDelivery::endpointId)
            .collect(Collectors.toSet());
    var failureReasons = new HashMap<String, String>();
    if (!failedEndpointIds.isEmpty()) {
      var reasonRedactor = new FailureReasonRedactor(redactor.canReadSecrets());
      search
          .readFailureReasons(message.event())
          .forEach((endpointId, reason) -> {
            if (failedEndpointIds.contains(endpointId) && !reason.isEmpty()) {
              failureReasons.put(endpointId, reasonRedactor.redactReason(reason));
            }
          });
    }
    return new PortalMessage(message, deliveries, Map.copyOf(failureReasons));
  }

  @Override
  public TenantMessage getMessage(String reference) {
    return messages.getMessage(reference);
  }

  @Override
  public Page<EndpointAttempt> listAttempts(String messageReference, PageRequest pageRequest) {
    return messages
        .listMessageAttempts(
            getMessage(messageReference).id(), null, MessageFilter.ANY, pageRequest)
        .map(redactor::redactAttempt);
  }
}
