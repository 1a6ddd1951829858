package dev.belay.server.svix;

import dev.belay.internal.access.Actor;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.internal.tenant.MessagePublisher;
import dev.belay.model.Headers;
import dev.belay.model.OperationException;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import dev.belay.server.http.ApiHandler;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Response;
import dev.belay.server.svix.ResponseSchemas.MessageOut;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletionException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Handles publish requests on the event loop, passing each message to the group commit without a
 * worker thread.
 */
final class PublishHandler implements ApiHandler {
  /** A payload can grow by this factor when it is escaped as a string in {@code rawPayload}. */
  private static final long MAX_ESCAPING_FACTOR = 3;

  /** The allowance for the request's fields other than the payload. */
  private static final int MAX_ENVELOPE_BYTES = 64 << 10;

  private static final JsonFactory JSON_FACTORY = new JsonFactory();

  private final DefaultSendingService sending;
  private final MessagePublisher publisher;
  private final BlockingExecutor executor;

  /** Creates a handler that uses {@code executor} only to create a missing tenant. */
  PublishHandler(DefaultSendingService sending, BlockingExecutor executor) {
    this.sending = sending;
    this.publisher = sending.getPublisher();
    this.executor = executor;
  }

  int getMaxBodyBytes() {
    return (int)
        Math.min(
            Integer.MAX_VALUE,
            MAX_ESCAPING_FACTOR * publisher.getMaxPayloadBytes() + MAX_ENVELOPE_BYTES);
  }

  @Override
  public Future<Response> handle(ApiRequest apiRequest) {
    var request = new SendingRequest(sending, apiRequest);
    boolean withContent = request.parseQuery().shouldIncludeContent();
    PublishRequestParser parsedBody = PublishRequestParser.parse(apiRequest.body());
    NewMessage message = parsedBody.toMessage();
    JsonFields application = parsedBody.getApplication();
    boolean canCreateTenant =
        application != null && ApplicationHandlers.canCreateTenant(request, application);
    Future<TenantMessage> publishResult = submitMessage(request, message);
    if (canCreateTenant) {
      Actor actor = Actor.getCurrent();
      publishResult =
          publishResult.recover(failure ->
              failure instanceof OperationException operationException
                      && operationException.getKind() == OperationException.Kind.NOT_FOUND
                  ? executor
                      .submit(() ->
                          actor.call(
                              () -> ApplicationHandlers.getOrCreateTenant(request, application)))
                      .compose(_ -> submitMessage(request, message))
                  : Future.failedFuture(failure));
    }
    return publishResult.map(publishedMessage -> toResponse(publishedMessage, withContent));
  }

  /** Writes the properties of {@link MessageOut} directly, which is faster than data binding. */
  private static SendingResponse toResponse(TenantMessage message, boolean withContent) {
    var bytes = new ByteArrayOutputStream(256);
    try (JsonGenerator json = JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), bytes)) {
      json.writeStartObject()
          .writeStringProperty("id", message.id())
          .writeStringProperty("eventType", message.type())
          .writeStringProperty("eventId", message.eventId());
      writeListOrNull(json.writeName("channels"), message.channels());
      writeListOrNull(json.writeName("tags"), message.tags());
      if (message.deliverAt() != null) {
        json.writeStringProperty("deliverAt", message.deliverAt().toString());
      }
      json.writeStringProperty("timestamp", message.timestamp().toString())
          .writeName("payload")
          .writeRawValue(MessageOut.formatPayload(message, withContent))
          .writeEndObject();
    }
    return new SendingResponse(202, bytes.toByteArray());
  }

  private static void writeListOrNull(JsonGenerator json, List<String> values) {
    if (values.isEmpty()) {
      json.writeNull();
    } else {
      json.writeArray(values.toArray(String[]::new), 0, values.size());
    }
  }

  private Future<TenantMessage> submitMessage(SendingRequest request, NewMessage message) {
    Context context = Vertx.currentContext();
    Promise<TenantMessage> promise = Promise.promise();
    String traceparent = request.apiRequest().getHeader("traceparent");
    var _ =
        publisher
            .publishAsync(
                request.getPathParameter("app"),
                message,
                request.getIdempotencyKey(),
                traceparent == null
                    ? Traceparent.createRoot()
                    : Traceparent.extractOrCreate(Headers.of("traceparent", traceparent)),
                request.apiRequest().reservation())
            .whenComplete((publishedMessage, failure) ->
                context.runOnContext(_ -> {
                  if (failure == null) {
                    promise.complete(publishedMessage);
                  } else {
                    promise.fail(mapFailure(failure));
                  }
                }));
    return promise.future();
  }

  private static Throwable mapFailure(Throwable failure) {
    if (failure instanceof CompletionException && failure.getCause() != null) {
      return mapFailure(failure.getCause());
    }
    return failure instanceof OperationException
        ? failure
        : new HttpStatusException(ErrorType.UNAVAILABLE, String.valueOf(failure.getMessage()));
  }
}
