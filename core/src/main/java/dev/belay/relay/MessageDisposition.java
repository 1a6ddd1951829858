package dev.belay.relay;

import java.time.Duration;

/** What a consumer must do with a broker message after a worker has processed it. */
public sealed interface MessageDisposition {
  /** Delete the message: its delivery has ended, or Belay will send it again when it is due. */
  record Acknowledge() implements MessageDisposition {}

  /** Keep the message, and the rest of its group, invisible for {@code delay}. */
  record RetryLater(Duration delay, String reason) implements MessageDisposition {}

  /**
   * The message is not for this worker. Belay has no copy of it, so it belongs in the broker's DLQ.
   */
  record Unrecognized(String reason) implements MessageDisposition {}

  /** Returns whether the consumer must delete the message from the broker. */
  default boolean shouldAcknowledge() {
    return this instanceof Acknowledge;
  }
}
