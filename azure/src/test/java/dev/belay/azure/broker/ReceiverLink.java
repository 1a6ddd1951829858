package dev.belay.azure.broker;

import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.message.Message;
import org.jspecify.annotations.Nullable;

/** A link on which a client receives from a queue, or from one of its sessions. */
@SuppressWarnings("JavaUtilDate") // AMQP's timestamp is a Date in proton-j.
final class ReceiverLink {
  private static final Symbol SESSION_FILTER = AmqpCodec.createMicrosoftSymbol("session-filter");

  final FakeQueue queue;
  final Sender link;
  @Nullable String sessionId;
  long sessionLockExpiryMillis;
  private final FakeNamespace namespace;
  private final long createdNanos = System.nanoTime();

  ReceiverLink(FakeNamespace namespace, FakeQueue queue, Sender link) {
    this.namespace = namespace;
    this.queue = queue;
    this.link = link;
  }

  void attach() {
    Map<?, ?> filter = ((Source) link.getRemoteSource()).getFilter();
    if (queue.requiresSessions != (filter != null && filter.containsKey(SESSION_FILTER))) {
      AmqpCodec.rejectLink(
          link, AmqpError.NOT_ALLOWED, "Queue and receiver disagree about sessions.");
      return;
    }
    namespace.receivers.add(this);
    if (!queue.requiresSessions) {
      link.open();
    }
  }

  void dispatchMessages() {
    if (queue.requiresSessions && sessionId == null) {
      acceptSession();
    } else if (queue.requiresSessions && sessionLockExpiryMillis <= namespace.clockMillis) {
      listLockedMessages().forEach(queue::recordFailedDelivery);
      link.setCondition(
          new ErrorCondition(AmqpCodec.createMicrosoftSymbol("session-lock-lost"), "It expired."));
      link.close();
      detach();
    } else {
      while (link.getCredit() > 0 && queue.findNextUnlocked(sessionId).isPresent()) {
        deliverMessage(queue.findNextUnlocked(sessionId).orElseThrow());
      }
      link.drained();
    }
  }

  void applyDisposition(Delivery delivery) {
    DeliveryState state = delivery.getRemoteState();
    QueueEntry entry = queue.findByLockToken((UUID) delivery.getContext()).orElse(null);
    if (entry == null) {
      state =
          AmqpCodec.createRejectedState(
              AmqpCodec.createMicrosoftSymbol("message-lock-lost"), "The lock expired.");
    } else if (state instanceof Accepted) {
      queue.entries.remove(entry);
    } else if (state instanceof Rejected rejected) {
      queue.moveToDeadLetterQueue(entry, rejected.getError().getInfo());
    } else if (state instanceof Modified) {
      queue.recordFailedDelivery(entry);
    } else {
      entry.unlock();
    }
    delivery.disposition(state);
    delivery.settle();
  }

  /** Unlocks this link's messages without incrementing their delivery counts. */
  void detach() {
    namespace.receivers.remove(this);
    listLockedMessages().forEach(QueueEntry::unlock);
  }

  private List<QueueEntry> listLockedMessages() {
    return queue.entries.stream().filter(entry -> entry.lockHolder == this).toList();
  }

  private void acceptSession() {
    sessionId =
        queue.entries.stream()
            .map(entry -> entry.message.getGroupId())
            .filter(id -> namespace.findSessionHolder(queue, id).isEmpty())
            .findFirst()
            .orElse(null);
    var timeoutMillis =
        (Number) link.getRemoteProperties().get(AmqpCodec.createMicrosoftSymbol("timeout"));
    if (sessionId != null) {
      sessionLockExpiryMillis = namespace.computeLockExpiryMillis();
      ((Source) link.getSource()).setFilter(Map.of(SESSION_FILTER, sessionId));
      link.setProperties(
          Map.of(
              AmqpCodec.createMicrosoftSymbol("locked-until-utc"),
              AmqpCodec.toDotNetTicks(namespace.computeWallClockLockExpiry())));
      link.open();
    } else if ((System.nanoTime() - createdNanos) / 1_000_000 > timeoutMillis.longValue()) {
      AmqpCodec.rejectLink(link, AmqpCodec.createMicrosoftSymbol("timeout"), "No session is free.");
      detach();
    }
  }

  private void deliverMessage(QueueEntry entry) {
    queue.deliveryCount++;
    entry.lockHolder = this;
    entry.lockToken = UUID.randomUUID();
    entry.lockExpiryMillis = namespace.computeLockExpiryMillis();
    Message message = entry.message;
    message.setHeader(new Header());
    message.getHeader().setDeliveryCount(UnsignedInteger.valueOf(entry.deliveryCount));
    message.setMessageAnnotations(
        new MessageAnnotations(
            Map.of(
                Symbol.valueOf("x-opt-sequence-number"),
                entry.sequenceNumber,
                Symbol.valueOf("x-opt-enqueued-time"),
                new Date(),
                Symbol.valueOf("x-opt-locked-until"),
                Date.from(namespace.computeWallClockLockExpiry()))));
    AmqpCodec.sendMessage(link, entry.lockToken, message).setContext(entry.lockToken);
  }
}
