package dev.belay.internal.dispatch.attempt;

import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.DeliveryId;
import dev.belay.model.Message;
import dev.belay.spi.Destination;
import java.util.List;

/**
 * Observes the attempts that this node makes. Its methods must not block, because delivery queues
 * wait for them.
 */
public interface AttemptListener {
  /**
   * Called just before an attempt, on any thread. Returns the message to send, whose body is
   * already signed and must not change.
   */
  default Message onSending(Destination destination, Message message) {
    return message;
  }

  /** Called on the event loop after {@code result} is committed. */
  default void onResultRecorded(Destination destination, DeliveryResult result) {}

  /**
   * Called on the event loop after waiting deliveries that exceeded max-age have become dead
   * letters.
   */
  default void onExpired(Destination destination, List<DeliveryId> deliveryIds, String reason) {}
}
