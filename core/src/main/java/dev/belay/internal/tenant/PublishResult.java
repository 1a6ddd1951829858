package dev.belay.internal.tenant;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.model.sending.TenantMessage;
import org.jspecify.annotations.Nullable;

/**
 * The result of a publish request.
 *
 * @param message the new message, or one with the id of the earlier message that has the same
 *     dedupe key; null for {@code TENANT_NOT_FOUND} and {@code BACKLOG_FULL}
 */
public record PublishResult(
    Status status, @Nullable TenantMessage message, @Nullable IncomingEvent incomingEvent) {
  public enum Status {
    NEW,
    DUPLICATE,
    EVENT_ID_CONFLICT,
    TENANT_NOT_FOUND,
    BACKLOG_FULL
  }

  static PublishResult ofRejection(Status status) {
    return new PublishResult(status, null, null);
  }
}
