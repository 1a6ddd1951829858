package dev.belay.server.svix;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.belay.internal.redaction.SendingRedactor;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.EndpointStats;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantMessage;
import dev.belay.model.sending.TenantSettings;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON objects in the sending API's responses, named as in Svix's OpenAPI document. A property
 * that SDK 2.0 renamed appears under both names, and an empty list is null. Each factory method
 * omits what the current actor may not read.
 */
final class ResponseSchemas {
  private ResponseSchemas() {}

  record ListOut(
      List<Object> data, @Nullable String iterator, @Nullable String prevIterator, boolean done) {}

  record ApplicationOut(
      String id,
      @Nullable String uid,
      String name,
      @Nullable Integer throttleRate,
      @Nullable Integer rateLimit,
      Map<String, String> metadata,
      Instant createdAt,
      Instant updatedAt) {
    static ApplicationOut of(Tenant tenant) {
      TenantSettings settings = tenant.settings();
      return new ApplicationOut(
          tenant.id(),
          settings.uid(),
          settings.name(),
          settings.rate(),
          settings.rate(),
          SendingRedactor.forCurrentActor().redactMetadata(settings.metadata()),
          tenant.createdAt(),
          tenant.updatedAt());
    }
  }

  record EndpointOut(
      String id,
      @Nullable String uid,
      String type,
      String url,
      String description,
      boolean disabled,
      @Nullable String disabledReason,
      int version,
      @Nullable List<String> eventTypes,
      @Nullable List<String> filterTypes,
      @Nullable List<String> channels,
      @Nullable Integer throttleRate,
      @Nullable Integer rateLimit,
      Map<String, String> metadata,
      Instant createdAt,
      Instant updatedAt) {
    static final String HTTP_TYPE = "http";
    static final String POLLING_TYPE = "polling";

    static EndpointOut of(Endpoint endpoint, @Nullable String pollingUrl) {
      EndpointSettings settings =
          SendingRedactor.forCurrentActor().redactEndpoint(endpoint).settings();
      return new EndpointOut(
          endpoint.id(),
          settings.uid(),
          pollingUrl == null ? HTTP_TYPE : POLLING_TYPE,
          pollingUrl == null ? settings.url() : pollingUrl,
          settings.description(),
          settings.disabled(),
          endpoint.disabledReason(),
          1,
          emptyToNull(settings.eventTypes()),
          emptyToNull(settings.eventTypes()),
          emptyToNull(settings.channels()),
          settings.rate(),
          settings.rate(),
          SendingRedactor.forCurrentActor().redactMetadata(settings.metadata()),
          endpoint.createdAt(),
          endpoint.updatedAt());
    }
  }

  record EndpointSecretOut(String key) {}

  record EndpointHeadersOut(Map<String, String> headers, Collection<String> sensitive) {}

  record EndpointStatsOut(long success, long pending, long sending, long fail, long canceled) {
    static EndpointStatsOut of(EndpointStats stats) {
      return new EndpointStatsOut(
          stats.successCount(),
          stats.pendingCount(),
          stats.sendingCount(),
          stats.failCount(),
          stats.canceledCount());
    }
  }

  record EventTypeOut(
      String name,
      String description,
      boolean archived,
      boolean deprecated,
      @Nullable String groupName,
      @Nullable String featureFlag,
      @Nullable List<String> featureFlags,
      @JsonRawValue @Nullable String schemas,
      Instant createdAt,
      Instant updatedAt) {
    static EventTypeOut of(EventType type) {
      return of(type, true);
    }

    static EventTypeOut of(EventType type, boolean withSchemas) {
      EventTypeSettings settings = type.settings();
      return new EventTypeOut(
          type.name(),
          settings.description(),
          settings.archived(),
          settings.deprecated(),
          settings.groupName(),
          settings.featureFlags().stream().findFirst().orElse(null),
          emptyToNull(settings.featureFlags()),
          withSchemas ? settings.schemas() : null,
          type.createdAt(),
          type.updatedAt());
    }
  }

  /** {@link PublishHandler} writes the same properties without data binding. */
  record MessageOut(
      String id,
      String eventType,
      @Nullable String eventId,
      @Nullable List<String> channels,
      @Nullable List<String> tags,
      Instant timestamp,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant deliverAt,
      @JsonRawValue String payload) {
    static MessageOut of(TenantMessage message, boolean withContent) {
      return new MessageOut(
          message.id(),
          message.type(),
          message.eventId(),
          emptyToNull(message.channels()),
          emptyToNull(message.tags()),
          message.timestamp(),
          message.deliverAt(),
          formatPayload(SendingRedactor.forCurrentActor().redactMessage(message), withContent));
    }

    /**
     * Returns the payload as a JSON object, because Svix's SDKs require an object. An array payload
     * is returned as a string in the property {@code raw}.
     */
    static String formatPayload(TenantMessage message, boolean withContent) {
      if (!withContent) {
        return "{}";
      }
      if (message.isErased()) {
        return "{\"expired\":true}";
      }
      if (message.payload().length == 0) {
        return SendingRedactor.HIDDEN_PAYLOAD;
      }
      String payload = new String(message.payload(), UTF_8);
      return payload.stripLeading().startsWith("[")
          ? JsonMapper.shared().writeValueAsString(Map.of("raw", payload))
          : payload;
    }
  }

  /** A message or an endpoint, with the status of its delivery. */
  record DeliveryOut(
      @JsonUnwrapped Object subject,
      int status,
      String statusText,
      @Nullable Instant nextAttempt,
      @Nullable String heldBy) {
    /**
     * Without {@code expandedStatuses}, canceled is reported as success, since older SDKs cannot
     * parse it.
     */
    static DeliveryOut of(Object subject, EndpointDelivery delivery, boolean expandedStatuses) {
      MessageStatus status =
          delivery.status() == MessageStatus.CANCELED && !expandedStatuses
              ? MessageStatus.SUCCESS
              : delivery.status();
      return new DeliveryOut(
          subject,
          status.getCode(),
          status.toString(),
          delivery.nextAttemptAt(),
          delivery.heldBy());
    }
  }

  record MessageAttemptOut(
      String id,
      String msgId,
      String endpointId,
      String url,
      String response,
      int responseStatusCode,
      long responseDurationMs,
      int triggerType,
      int status,
      String statusText,
      Instant timestamp,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable MessageOut msg) {
    static MessageAttemptOut of(
        EndpointAttempt attempt, boolean withContent, @Nullable MessageOut message) {
      EndpointAttempt redactedAttempt = SendingRedactor.forCurrentActor().redactAttempt(attempt);
      return new MessageAttemptOut(
          attempt.id(),
          attempt.messageId(),
          attempt.endpointId(),
          redactedAttempt.url(),
          withContent ? redactedAttempt.response() : "",
          attempt.statusCode(),
          attempt.durationMs(),
          attempt.manual() ? 1 : 0,
          attempt.status().getCode(),
          attempt.status().toString(),
          attempt.timestamp(),
          message);
    }
  }

  record AppPortalAccessOut(String url, String token) {}

  private static @Nullable List<String> emptyToNull(List<String> values) {
    return values.isEmpty() ? null : values;
  }
}
