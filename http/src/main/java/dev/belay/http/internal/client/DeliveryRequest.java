package dev.belay.http.internal.client;

import dev.belay.internal.destination.request.RequestEncoder;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import java.time.InstantSource;
import java.util.Set;

/**
 * A request that delivers a message.
 *
 * @param credentialHeaders the access token and the proxy's credentials
 * @param successStatuses the statuses that count as delivered, besides 2xx
 */
record DeliveryRequest(
    Destination destination,
    RequestEncoder encoder,
    Message message,
    boolean isAbsoluteForm,
    Headers credentialHeaders,
    Set<Integer> successStatuses)
    implements ClientRequest {
  /** It is short because the status alone determines the result. */
  private static final long RESPONSE_BODY_TIMEOUT_MILLIS = 1000;

  @Override
  public String getMethod() {
    return message.event().payload().method();
  }

  @Override
  public byte[] encodeHead() {
    return encoder.encodeRequestLineAndHeaders(message, isAbsoluteForm, credentialHeaders);
  }

  @Override
  public byte[] getBody() {
    return message.event().payload().body();
  }

  @Override
  public int getMaxResponseBytes() {
    return AttemptResult.MAX_RESPONSE_BYTES;
  }

  @Override
  public long getResponseBodyTimeoutMillis() {
    return RESPONSE_BODY_TIMEOUT_MILLIS;
  }

  @Override
  public AttemptResult convertResponse(ResponseAccumulator response, InstantSource clock) {
    return response.toAttemptResult(
        response.isSuccess() || successStatuses.contains(response.getStatus()),
        clock,
        () -> encoder.getRedactor(credentialHeaders).withScriptSecrets(destination));
  }
}
