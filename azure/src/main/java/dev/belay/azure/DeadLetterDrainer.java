package dev.belay.azure;

import static java.time.Duration.ofSeconds;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.models.SubQueue;
import dev.belay.relay.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Objects;

/**
 * Moves messages from the broker's dead-letter queue to the event store, where operators can
 * inspect and replay them.
 */
final class DeadLetterDrainer {
  /**
   * The dead-letter reason that a consumer sets on a message that the event store does not
   * recognize.
   */
  static final String UNRECOGNIZED_REASON = "UnknownToBelay";

  private static final int BATCH_SIZE = 100;
  private static final int MAX_BATCHES = 10;
  private static final Duration RECEIVE_TIMEOUT = ofSeconds(2);
  private static final Duration OPERATION_TIMEOUT = ofSeconds(30);

  private DeadLetterDrainer() {}

  /**
   * Drains up to {@code MAX_BATCHES} batches from the dead-letter queue of the worker's queue. A
   * message that the event store does not record stays in the dead-letter queue, which holds its
   * only copy.
   */
  static void drainQueue(Worker worker) {
    ServiceBusTarget target = ServiceBusClients.requireQueueTarget(worker);
    try (ServiceBusReceiverClient receiver =
        ServiceBusClients.createBuilder(target, OPERATION_TIMEOUT)
            .receiver()
            .queueName(target.entity())
            .subQueue(SubQueue.DEAD_LETTER_QUEUE)
            .disableAutoComplete()
            .buildClient()) {
      // The unrecorded messages stay locked until the drain ends. If abandoned earlier, they would
      // be redelivered ahead of the later messages.
      var unrecordedMessages = new ArrayList<ServiceBusReceivedMessage>();
      boolean hasMore = true;
      for (int i = 0; i < MAX_BATCHES && hasMore; i++) {
        hasMore = false;
        for (ServiceBusReceivedMessage message :
            receiver.receiveMessages(BATCH_SIZE, RECEIVE_TIMEOUT).stream().toList()) {
          hasMore = true;
          if (tryRecordDeadLetter(worker, message)) {
            receiver.complete(message);
          } else {
            unrecordedMessages.add(message);
          }
        }
      }
      unrecordedMessages.forEach(receiver::abandon);
    }
  }

  private static boolean tryRecordDeadLetter(Worker worker, ServiceBusReceivedMessage message) {
    String reason = Objects.requireNonNullElse(message.getDeadLetterReason(), "no reason given");
    return !reason.equals(UNRECOGNIZED_REASON)
        && worker
            .processDeadLetter(
                ServiceBusClients.toAttributes(message.getApplicationProperties()), reason)
            .shouldAcknowledge();
  }
}
