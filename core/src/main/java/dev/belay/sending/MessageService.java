package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointStats;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.SendingTask;
import dev.belay.model.sending.TenantMessage;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads, resends and erases one tenant's messages and their attempts. A message is identified by
 * its id or its {@code eventId}, and an endpoint by its id or its uid. Every method blocks.
 * Thread-safe. An unknown message or endpoint causes an {@link OperationException} of kind {@code
 * NOT_FOUND}, and sending to a disabled endpoint causes one of kind {@code CONFLICT}.
 */
public interface MessageService {
  /**
   * Returns a message.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none
   */
  TenantMessage getMessage(String reference);

  /** Returns a message, or empty if there is none. */
  Optional<TenantMessage> findMessage(String reference);

  /** Lists the messages that match {@code filter}. */
  Page<TenantMessage> listMessages(MessageFilter filter, PageRequest pageRequest);

  /** Lists an endpoint's deliveries that match {@code filter}. */
  Page<EndpointDelivery> listEndpointDeliveries(
      String endpointReference, MessageFilter filter, PageRequest pageRequest);

  /**
   * Returns a message's deliveries, sorted by endpoint id. Some of the endpoints may have been
   * deleted since.
   */
  List<EndpointDelivery> listMessageDeliveries(String messageReference);

  /** Lists an endpoint's attempts that match {@code filter}. */
  Page<EndpointAttempt> listEndpointAttempts(
      String endpointReference, MessageFilter filter, PageRequest pageRequest);

  /**
   * Lists a message's attempts, including those at deleted endpoints.
   *
   * @param endpointReference the only endpoint to include, or null for all; a deleted endpoint must
   *     be identified by its id
   */
  Page<EndpointAttempt> listMessageAttempts(
      String messageReference,
      @Nullable String endpointReference,
      MessageFilter filter,
      PageRequest pageRequest);

  /**
   * Returns an attempt of a message.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none
   */
  EndpointAttempt getAttempt(String messageReference, String attemptId);

  /**
   * Returns the number of an endpoint's messages in each status, for those published from {@code
   * since} to {@code until}. The default period is the last 28 days.
   */
  EndpointStats computeStats(
      String endpointReference, @Nullable Instant since, @Nullable Instant until);

  /**
   * Sends a message again to an endpoint, which must be enabled.
   *
   * @throws OperationException of kind {@code CONFLICT} if the message's content has been erased,
   *     or {@code NOT_FOUND} if it was not routed to the endpoint
   */
  void resendMessage(String messageReference, String endpointReference);

  /**
   * Resends to an endpoint the messages from {@code since} to {@code until} that are dead letters
   * there, or were published while the endpoint was disabled.
   *
   * @param until the end of the period, or null for now
   * @throws OperationException of kind {@code INVALID} if {@code until} is before {@code since}
   */
  SendingTask recoverMessages(String endpointReference, Instant since, @Nullable Instant until);

  /**
   * Immediately resends every retained message that an endpoint has not accepted, including those
   * that are waiting for a retry. Test messages are excluded.
   */
  SendingTask recoverAllMessages(String endpointReference);

  /**
   * Sends an endpoint the messages from {@code since} to {@code until} that it subscribes to now
   * but was never sent, such as those from before it was created. Test messages are excluded.
   *
   * @param until the end of the period, or null for now
   */
  SendingTask replayMissingMessages(
      String endpointReference, Instant since, @Nullable Instant until);

  /**
   * Resends an endpoint's messages that match {@code filter}, including delivered ones. Its {@code
   * statusClass} applies to a message's last attempt.
   */
  SendingTask replayMessages(String endpointReference, MessageFilter filter);

  /**
   * Sends an example from the newest schema of {@code eventType} to a single endpoint.
   *
   * @throws OperationException of kind {@code INVALID} if {@code eventType} is not registered
   */
  TenantMessage sendExample(String endpointReference, String eventType, int exampleIndex);

  /**
   * Sends {@code payload}, a JSON object or array, to a single endpoint as an example of {@code
   * eventType}.
   *
   * @throws OperationException of kind {@code INVALID} if {@code eventType} is not registered or
   *     {@code payload} is invalid
   */
  TenantMessage sendExample(String endpointReference, String eventType, byte[] payload);

  /**
   * Sends a message of the type {@code test} to a single endpoint. That type need not be
   * registered.
   */
  TenantMessage sendTestMessage(String endpointReference);

  /** Erases a message's payload and response bodies. Its unsent deliveries are never sent. */
  void eraseContent(String messageReference);

  /** Erases the response body of an attempt. */
  void eraseResponse(String messageReference, String attemptId);
}
