package dev.belay.internal.store.tenant;

import dev.belay.internal.event.AttemptId;
import dev.belay.model.DeliveryId;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.SendingTask;
import dev.belay.model.sending.Tenant;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A change that is reported to the operator's receivers, in the transaction that makes it. */
public sealed interface OperationalEvent {
  /** The tenant id under which the operational endpoints are stored. No tenant has it. */
  String TENANT_ID = "(operational)";

  enum Type implements ExternallyNamed {
    ENDPOINT_CREATED("endpoint.created"),
    ENDPOINT_UPDATED("endpoint.updated"),
    ENDPOINT_DELETED("endpoint.deleted"),
    ENDPOINT_ENABLED("endpoint.enabled"),
    ENDPOINT_DISABLED("endpoint.disabled"),
    ATTEMPT_FAILING("message.attempt.failing"),
    ATTEMPT_EXHAUSTED("message.attempt.exhausted"),
    ATTEMPT_RECOVERED("message.attempt.recovered"),
    TASK_FINISHED("background_task.finished");

    private final String externalName;

    Type(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  Type type();

  /** {@code failingSince} is set only if Belay has disabled the endpoint. */
  record EndpointChanged(
      Type type, Tenant tenant, Endpoint endpoint, @Nullable Instant failingSince)
      implements OperationalEvent {}

  /**
   * A delivery has failed, recovered or become a dead letter.
   *
   * @param reason null unless the delivery is a dead letter
   * @param lastAttempt null if the message reached max-age with no attempt
   */
  record DeliveryChanged(
      Type type,
      DeliveryId id,
      QueueId endpoint,
      @Nullable String tenantUid,
      @Nullable String eventId,
      int replayCount,
      @Nullable String reason,
      @Nullable LastAttempt lastAttempt)
      implements OperationalEvent {}

  /** {@code statusCode} is zero if there was no response. */
  record LastAttempt(AttemptId id, int statusCode, Instant startedAt) {}

  record TaskFinished(SendingTask task) implements OperationalEvent {
    @Override
    public Type type() {
      return Type.TASK_FINISHED;
    }
  }
}
