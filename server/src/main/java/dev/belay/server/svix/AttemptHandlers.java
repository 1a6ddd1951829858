package dev.belay.server.svix;

import dev.belay.model.sending.EndpointAttempt;
import dev.belay.sending.MessageService;
import dev.belay.server.svix.ResponseSchemas.MessageAttemptOut;
import dev.belay.server.svix.ResponseSchemas.MessageOut;

/** Handles the routes for attempts. */
final class AttemptHandlers {
  private AttemptHandlers() {}

  static SendingResponse getAttempt(SendingRequest request) {
    boolean withContent = request.parseQuery().shouldIncludeContent();
    EndpointAttempt attempt =
        request
            .loadMessageService()
            .getAttempt(request.getPathParameter("msg"), request.getPathParameter("attempt"));
    return SendingResponse.of(200, MessageAttemptOut.of(attempt, withContent, null));
  }

  static SendingResponse listAttemptsByMessage(SendingRequest request) {
    SendingQuery query = request.parseQuery();
    boolean withContent = query.shouldIncludeContent();
    return query
        .createPaginator(false)
        .respond(
            pageRequest ->
                request
                    .loadMessageService()
                    .listMessageAttempts(
                        request.getPathParameter("msg"),
                        query.parameters().findString("endpoint_id"),
                        query.toMessageFilter(),
                        pageRequest),
            EndpointAttempt::id,
            attempt -> MessageAttemptOut.of(attempt, withContent, null));
  }

  static SendingResponse listAttemptsByEndpoint(SendingRequest request) {
    SendingQuery query = request.parseQuery();
    MessageService messages = request.loadMessageService();
    boolean withMessage = query.getBoolean("with_msg", false);
    return query
        .createPaginator(false)
        .respond(
            pageRequest ->
                messages.listEndpointAttempts(
                    request.getPathParameter("ep"), query.toMessageFilter(), pageRequest),
            EndpointAttempt::id,
            attempt ->
                MessageAttemptOut.of(
                    attempt,
                    query.shouldIncludeContent(),
                    withMessage
                        ? MessageOut.of(messages.getMessage(attempt.messageId()), false)
                        : null));
  }

  static SendingResponse eraseResponseBody(SendingRequest request) {
    request
        .loadMessageService()
        .eraseResponse(request.getPathParameter("msg"), request.getPathParameter("attempt"));
    return SendingResponse.NO_CONTENT;
  }
}
