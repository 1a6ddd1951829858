package dev.belay.model.sending;

import dev.belay.model.ExternallyNamed;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A recovery, a replay or a broadcast. It continues in the background, also after a restart, until
 * it is {@code finished}.
 *
 * @param tenantId null for a broadcast
 * @param messageCount the number of messages that a recovery or a replay selected at its start, or
 *     that a broadcast has published so far
 */
public record SendingTask(
    String id,
    Kind kind,
    @Nullable String tenantId,
    boolean finished,
    long messageCount,
    Instant updatedAt) {
  /** What a task does. */
  public enum Kind implements ExternallyNamed {
    /** Resends an endpoint's failed messages. */
    RECOVER("endpoint.recover"),
    /** Sends an endpoint the messages that it was never sent. */
    REPLAY_MISSING("endpoint.replay"),
    /** Resends an endpoint's messages that match a filter. */
    BULK_REPLAY("endpoint.bulk-replay"),
    /** Publishes one message to many tenants. */
    BROADCAST("message.broadcast");

    private final String externalName;

    Kind(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }
}
