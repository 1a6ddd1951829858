package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointHealth;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.PortalMessage;
import dev.belay.model.sending.TenantMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tenant's data for the holder of a portal token. Every method blocks.
 *
 * <p>Unless the token has a permission that reveals secrets, the credentials, query and tokens in
 * URLs are masked. An event type that has feature flags is hidden unless the token has one of them.
 * A message of a hidden type is hidden unless an endpoint subscribed to the message, and its
 * payload stays hidden until the message has been sent.
 */
public interface PortalReader {
  /** The number of messages that one call of {@link #searchMessages} examines at most. */
  int SCAN_LIMIT = 10_000;

  /** Lists the tenant's endpoints. */
  Page<Endpoint> listEndpoints(PageRequest pageRequest);

  /**
   * Returns an endpoint.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none
   */
  Endpoint getEndpoint(String reference);

  /**
   * Returns an endpoint's health.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such endpoint
   */
  EndpointHealth getEndpointHealth(String reference);

  /**
   * Lists the event types that are not archived, sorted by name. They have no schemas, and at most
   * 200 characters of their descriptions.
   */
  List<EventType> listEventTypes();

  /**
   * Returns an event type.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none, or it is archived or
   *     hidden
   */
  EventType getEventType(String name);

  /** Lists messages without their payloads. */
  Page<TenantMessage> listMessages(PageRequest pageRequest);

  /**
   * Lists messages with their deliveries, and without their payloads. If an argument is not null,
   * at most {@link #SCAN_LIMIT} messages are examined, so a page that has a next page may be short
   * or empty.
   *
   * @param endpointReference selects the deliveries to one endpoint, or null for all
   * @param status selects the messages of which a selected delivery has this status, or null for
   *     all
   */
  Page<PortalMessage> searchMessages(
      @Nullable String endpointReference, @Nullable MessageStatus status, PageRequest pageRequest);

  /** Like {@link #getMessage}, but also returns the message's deliveries. */
  PortalMessage getMessageWithDeliveries(String reference);

  /**
   * Returns a message. A hidden payload is empty, although {@link TenantMessage#isErased} is false.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none, or it is hidden
   */
  TenantMessage getMessage(String reference);

  /** Lists a message's attempts. */
  Page<EndpointAttempt> listAttempts(String messageReference, PageRequest pageRequest);
}
