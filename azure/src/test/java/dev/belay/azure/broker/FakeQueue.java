package dev.belay.azure.broker;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.qpid.proton.message.Message;
import org.jspecify.annotations.Nullable;

/**
 * A queue with the behavior that Microsoft documents: duplicate detection, delivery counts and
 * dead-lettering.
 */
final class FakeQueue {
  static final int MAX_DELIVERY_COUNT = 10;

  final boolean requiresSessions;
  final List<QueueEntry> entries = new ArrayList<>();
  final List<Message> acceptedMessages = new ArrayList<>();
  final @Nullable FakeQueue deadLetterQueue;
  int duplicateCount;
  int transferCount;
  int deliveryCount;
  private final Set<Object> seenMessageIds = new HashSet<>();

  FakeQueue(boolean requiresSessions, @Nullable FakeQueue deadLetterQueue) {
    this.requiresSessions = requiresSessions;
    this.deadLetterQueue = deadLetterQueue;
  }

  void enqueueUnlessDuplicate(Message message) {
    if (message.getMessageId() == null || seenMessageIds.add(message.getMessageId())) {
      appendMessage(message);
    } else {
      duplicateCount++;
    }
  }

  /** Returns the first unlocked message, restricted to {@code sessionId} if that is not null. */
  Optional<QueueEntry> findNextUnlocked(@Nullable String sessionId) {
    return entries.stream()
        .filter(entry -> entry.lockHolder == null)
        .filter(entry -> sessionId == null || sessionId.equals(entry.message.getGroupId()))
        .findFirst();
  }

  Optional<QueueEntry> findByLockToken(UUID lockToken) {
    return entries.stream().filter(entry -> lockToken.equals(entry.lockToken)).findFirst();
  }

  /**
   * Unlocks an abandoned or expired {@code entry}, and dead-letters it after {@code
   * MAX_DELIVERY_COUNT} deliveries.
   */
  void recordFailedDelivery(QueueEntry entry) {
    entry.unlock();
    if (++entry.deliveryCount >= MAX_DELIVERY_COUNT && deadLetterQueue != null) {
      moveToDeadLetterQueue(entry, Map.of("DeadLetterReason", "MaxDeliveryCountExceeded"));
    }
  }

  void moveToDeadLetterQueue(QueueEntry entry, Map<?, ?> deadLetterProperties) {
    entries.remove(entry);
    var properties = new HashMap<>(AmqpCodec.getProperties(entry.message));
    deadLetterProperties.forEach((name, value) -> properties.put(name.toString(), value));
    AmqpCodec.setProperties(entry.message, properties);
    requireNonNull(deadLetterQueue).appendMessage(entry.message);
  }

  private void appendMessage(Message message) {
    acceptedMessages.add(message);
    entries.add(new QueueEntry(message, acceptedMessages.size()));
  }
}
