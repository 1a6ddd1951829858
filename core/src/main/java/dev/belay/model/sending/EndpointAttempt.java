package dev.belay.model.sending;

import java.time.Instant;

/**
 * One attempt to send a message to an endpoint.
 *
 * @param url the URL that the attempt used, or empty if the URL was not recorded
 * @param statusCode zero if there was no response
 * @param response the beginning of the response body, or the reason why there was no response
 * @param redacted whether the endpoint's secrets were removed from {@code response}; false for an
 *     attempt that was recorded in storage format 6
 * @param manual whether a resend, a recovery or a replay caused the attempt
 */
public record EndpointAttempt(
    String id,
    String messageId,
    String endpointId,
    String url,
    MessageStatus status,
    int statusCode,
    String response,
    boolean redacted,
    long durationMs,
    boolean manual,
    Instant timestamp) {
  /** The {@code response} of an attempt whose response body has been erased. */
  public static final String ERASED_RESPONSE = "EXPUNGED";

  /** Returns a copy with another URL and response, such as redacted ones. */
  public EndpointAttempt withUrlAndResponse(String url, String response) {
    return new EndpointAttempt(
        id,
        messageId,
        endpointId,
        url,
        status,
        statusCode,
        response,
        redacted,
        durationMs,
        manual,
        timestamp);
  }
}
