package dev.belay.azure.broker;

import java.util.UUID;
import org.apache.qpid.proton.message.Message;
import org.jspecify.annotations.Nullable;

/** A message in a queue, with its lock state. */
final class QueueEntry {
  final Message message;
  final long sequenceNumber;
  int deliveryCount;
  @Nullable ReceiverLink lockHolder;
  @Nullable UUID lockToken;
  long lockExpiryMillis;

  QueueEntry(Message message, long sequenceNumber) {
    this.message = message;
    this.sequenceNumber = sequenceNumber;
  }

  void unlock() {
    lockHolder = null;
    lockToken = null;
  }
}
