package dev.belay.internal.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.admission.AdmissionController;
import dev.belay.internal.admission.IngestRecord;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.memory.MemoryReservation;
import dev.belay.internal.store.tenant.MessageWriter;
import dev.belay.internal.text.DurationFormat;
import dev.belay.internal.tracing.ApplicationTracing;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Validates messages and publishes them to tenants. A tenant is identified by its id or its uid.
 */
public final class MessagePublisher {
  private static final int MAX_ORDERING_KEY_LENGTH = 1024;

  private static final Duration MAX_SCHEDULE_DELAY = Duration.ofDays(30);

  private final SendingContext context;
  private final MessageWriter<PublishRequest, PublishResult> messageWriter;
  private final AdmissionController admissionController;
  private final ApplicationTracing tracing;

  public MessagePublisher(
      SendingContext context, AdmissionController admissionController, ApplicationTracing tracing) {
    this.tracing = tracing;
    this.context = context;
    this.messageWriter = context.store().createMessageWriter(new PublishProcessor());
    this.admissionController = admissionController;
  }

  public int getMaxPayloadBytes() {
    return context.config().get().maxPayloadBytes();
  }

  /** Publishes in Belay's own transaction, and returns after the commit. */
  public TenantMessage publishAndCommit(String tenant, NewMessage message) {
    requireJsonPayload(message);
    return tracing.tracePublication(
        message.type(),
        tenant,
        traceparent ->
            Futures.await(
                publishAsync(createRequest(tenant, message, null, traceparent, null, true))));
  }

  /**
   * Publishes without blocking, and assumes that the payload is valid JSON. Invalid fields cause an
   * immediate exception. Callbacks on the future must not block.
   *
   * @return a future of the message, or of the first message with {@code idempotencyKey}. It fails
   *     with an {@link OperationException} if the message is rejected, and with another exception
   *     if the database does not commit it within three seconds.
   */
  public CompletableFuture<TenantMessage> publishAsync(
      String tenant, NewMessage message, @Nullable String idempotencyKey, String traceparent) {
    return publishAsync(tenant, message, idempotencyKey, traceparent, null);
  }

  /**
   * Publishes without blocking. Holds {@code reservation}, the memory reserved for the payload,
   * until the commit ends.
   */
  public CompletableFuture<TenantMessage> publishAsync(
      String tenant,
      NewMessage message,
      @Nullable String idempotencyKey,
      String traceparent,
      @Nullable MemoryReservation reservation) {
    return publishAsync(
        createRequest(tenant, message, idempotencyKey, traceparent, null, false), reservation);
  }

  /**
   * Publishes in the transaction of {@code connection}, which must be to Belay's PostgreSQL
   * database. In auto-commit mode, uses Belay's own transaction instead.
   */
  public TenantMessage publishInTransaction(
      Connection connection, String tenant, NewMessage message) throws SQLException {
    requireJsonPayload(message);
    return tracing.tracePublication(
        message.type(),
        tenant,
        traceparent -> {
          PublishRequest request = createRequest(tenant, message, null, traceparent, null, true);
          return connection.getAutoCommit()
              ? Futures.await(publishAsync(request))
              : getMessageOrThrow(request, messageWriter.publishInTransaction(connection, request));
        });
  }

  public TenantMessage publishToEndpoint(Endpoint endpoint, NewMessage message) {
    requireJsonPayload(message);
    return Futures.await(
        publishAsync(
            createRequest(
                endpoint.tenantId(),
                message,
                null,
                Traceparent.createRoot(),
                endpoint.getQueueName(),
                false)));
  }

  private CompletableFuture<TenantMessage> publishAsync(PublishRequest request) {
    return publishAsync(request, null);
  }

  /** {@code reservation} is retained until the commit ends, even after a timeout. */
  private CompletableFuture<TenantMessage> publishAsync(
      PublishRequest request, @Nullable MemoryReservation reservation) {
    long startNanos = System.nanoTime();
    return admissionController
        .submitCommit(
            "@" + request.tenantReference(),
            1,
            null,
            reservation,
            () -> messageWriter.publish(request, request.message().payload().length))
        .thenApply(result -> {
          TenantMessage message = getMessageOrThrow(request, result);
          reportIngestion(result, message, startNanos);
          return message;
        });
  }

  MessageWriter<PublishRequest, PublishResult> getMessageWriter() {
    return messageWriter;
  }

  void reportIngestion(PublishResult result, TenantMessage message, long startNanos) {
    long elapsedNanos = System.nanoTime() - startNanos;
    AdmissionResult.Status admissionStatus =
        result.status() == PublishResult.Status.NEW
            ? AdmissionResult.Status.NEW
            : AdmissionResult.Status.DUPLICATE;
    admissionController.notifyIngested(
        new IngestRecord(
            requireNonNull(result.incomingEvent()),
            new AdmissionResult(admissionStatus, message.event()),
            true,
            elapsedNanos,
            elapsedNanos));
  }

  private PublishRequest createRequest(
      String tenant,
      NewMessage message,
      @Nullable String idempotencyKey,
      String traceparent,
      @Nullable String targetQueueName,
      boolean allowsIdenticalRepeat) {
    validateMessage(message);
    return createValidRequest(
        tenant, message, idempotencyKey, traceparent, targetQueueName, allowsIdenticalRepeat);
  }

  /** Creates the request for a message that has been validated. */
  PublishRequest createValidRequest(
      String tenant,
      NewMessage unroundedMessage,
      @Nullable String idempotencyKey,
      String traceparent,
      @Nullable String targetQueueName,
      boolean allowsIdenticalRepeat) {
    Instant deliverAt = unroundedMessage.deliverAt();
    NewMessage message =
        deliverAt == null
            ? unroundedMessage
            : unroundedMessage.deliverAt(deliverAt.truncatedTo(ChronoUnit.MILLIS));
    SendingConfig config = context.config().get();
    Instant now = Instant.ofEpochMilli(context.loop().millis());
    Instant sendAt = deliverAt == null || deliverAt.isBefore(now) ? now : deliverAt;
    // An eventId must identify its message for as long as the message is retained.
    Duration dedupeWindow =
        Collections.max(List.of(config.dedupeWindow(), config.retention()))
            .plus(Duration.between(now, sendAt));
    Duration payloadRetention = message.payloadRetention();
    byte[] payloadSha256 = Sha256.hashBytes(message.payload());
    String effectiveIdempotencyKey =
        allowsIdenticalRepeat && message.eventId() != null
            ? MessageDedupeKeys.deriveIdempotencyKey(message, payloadSha256)
            : idempotencyKey;
    return new PublishRequest(
        tenant,
        message,
        payloadSha256,
        tenantId ->
            MessageDedupeKeys.createKeys(
                tenantId, message.eventId(), effectiveIdempotencyKey, now, dedupeWindow),
        targetQueueName,
        now,
        traceparent,
        payloadRetention == null || payloadRetention.compareTo(config.retention()) >= 0
            ? null
            : sendAt.plus(payloadRetention),
        config.maxTenantBacklog(),
        config.deadLettersHoldKeys(),
        allowsIdenticalRepeat);
  }

  void validateMessage(NewMessage message) {
    SendingConfig config = context.config().get();
    int maxPayloadBytes = config.maxPayloadBytes();
    if (message.payload().length > maxPayloadBytes) {
      throw new OperationException(
          OperationException.Kind.TOO_LARGE,
          "The payload has %d bytes, and the limit (outbound.max-payload) is %d."
              .formatted(message.payload().length, maxPayloadBytes));
    }
    FieldValidator.validateName("eventType", message.type());
    FieldValidator.validatePathSegment("eventId", message.eventId());
    FieldValidator.validateLabels("channels", message.channels());
    FieldValidator.validateTags("tags", message.tags());
    FieldValidator.validateLength("orderingKey", message.orderingKey(), MAX_ORDERING_KEY_LENGTH);
    if ("".equals(message.orderingKey())) {
      throw OperationException.invalidField(
          "orderingKey", "cannot be empty. Omit it if order does not matter.");
    }
    Duration payloadRetention = message.payloadRetention();
    if (payloadRetention != null && payloadRetention.compareTo(config.retention()) > 0) {
      throw OperationException.invalidField(
          "payloadRetentionPeriod",
          "(payloadRetentionHours) is %s, which exceeds the configured retention of %s. Lower it or omit it."
              .formatted(
                  DurationFormat.format(payloadRetention),
                  DurationFormat.format(config.retention())));
    }
    if (message.deliverAt() != null) {
      validateSchedule(message, message.deliverAt());
    }
  }

  private void validateSchedule(NewMessage message, Instant deliverAt) {
    if (deliverAt.isAfter(context.loop().instant().plus(MAX_SCHEDULE_DELAY))) {
      throw OperationException.invalidField(
          "deliverAt", "can be at most " + MAX_SCHEDULE_DELAY.toDays() + " days ahead.");
    }
    if (message.orderingKey() != null) {
      throw OperationException.invalidField(
          "deliverAt",
          "cannot be combined with orderingKey, because later messages of that key would be sent first.");
    }
  }

  public static void requireJsonPayload(NewMessage message) {
    if (!JsonPayloadScanner.isValidPayload(message.payload())) {
      throw OperationException.invalidField("payload", "must be a JSON object or array.");
    }
  }

  private static TenantMessage getMessageOrThrow(PublishRequest request, PublishResult result) {
    return switch (result.status()) {
      case NEW, DUPLICATE -> requireNonNull(result.message());
      case TENANT_NOT_FOUND ->
          throw OperationException.notFound("application", request.tenantReference());
      case EVENT_ID_CONFLICT ->
          throw OperationException.conflict(
              "The eventId \"%s\" has been used already, by %s."
                  .formatted(request.message().eventId(), requireNonNull(result.message()).id()));
      case BACKLOG_FULL ->
          throw new OperationException(
              OperationException.Kind.BACKLOG_FULL,
              "This application has %d deliveries waiting, which is the limit (outbound.tenant-backlog). Try again when its endpoints have caught up."
                  .formatted(request.backlogLimit()));
    };
  }
}
