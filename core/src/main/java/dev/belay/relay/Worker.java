package dev.belay.relay;

import dev.belay.spi.broker.BrokerTarget;
import java.time.Duration;
import java.util.Map;

/**
 * Runs a handler for the broker messages of one destination. A message only identifies a delivery:
 * the database decides whether it is still current, supplies the event, and stores the result.
 * Thread-safe.
 */
public interface Worker {
  /** Returns the queue or topic whose messages this worker processes. */
  BrokerTarget getTarget();

  /** Returns the concurrency and the timeout of the destination's {@code worker} setting. */
  BrokerTarget.WorkerLimits getLimits();

  /**
   * Processes one message, blocking. A retry that is due within {@code maxBrokerRetryDelay} is left
   * to the broker's redelivery. A retry that is due later is requeued in the database, and sent
   * again when it is due.
   */
  MessageDisposition processMessage(Map<String, String> attributes, Duration maxBrokerRetryDelay);

  /** Records a message from the broker's DLQ as a dead letter in the database. Blocks. */
  MessageDisposition processDeadLetter(Map<String, String> attributes, String reason);
}
