package dev.belay.azure.broker;

import java.util.Date;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.message.Message;

/** Handles the requests to a queue's {@code $management} node. */
@SuppressWarnings("JavaUtilDate") // AMQP's timestamp is a Date in proton-j.
record ManagementRequestHandler(FakeNamespace namespace, FakeQueue queue) {

  Message handleRequest(Message request) {
    var arguments = (Map<?, ?>) ((AmqpValue) request.getBody()).getValue();
    return switch (AmqpCodec.getProperties(request).get("operation").toString()) {
      case "com.microsoft:renew-lock" ->
          renewMessageLock(((UUID[]) arguments.get("lock-tokens"))[0]);
      case "com.microsoft:renew-session-lock" ->
          renewSessionLock((String) arguments.get("session-id"));
      // The SDK sends update-disposition only after the receiver link has closed, and in this fake
      // closing a link releases its locks.
      case "com.microsoft:update-disposition" -> createLockLostResponse("message-lock-lost");
      default -> createResponse(Map.of("statusCode", 501), Map.of());
    };
  }

  static Message createResponse(Map<String, Object> status, Map<String, Object> body) {
    Message response = Message.Factory.create();
    AmqpCodec.setProperties(response, status);
    response.setBody(new AmqpValue(body));
    return response;
  }

  private Message renewMessageLock(UUID lockToken) {
    QueueEntry entry = queue.findByLockToken(lockToken).orElse(null);
    if (entry == null) {
      return createLockLostResponse("message-lock-lost");
    }
    entry.lockExpiryMillis = namespace.computeLockExpiryMillis();
    return countRenewalAndCreateResponse(
        "expirations", new Date[] {Date.from(namespace.computeWallClockLockExpiry())});
  }

  private Message renewSessionLock(String sessionId) {
    ReceiverLink holder = namespace.findSessionHolder(queue, sessionId).orElse(null);
    if (holder == null) {
      return createLockLostResponse("session-lock-lost");
    }
    holder.sessionLockExpiryMillis = namespace.computeLockExpiryMillis();
    return countRenewalAndCreateResponse(
        "expiration", Date.from(namespace.computeWallClockLockExpiry()));
  }

  private Message countRenewalAndCreateResponse(String fieldName, Object expiry) {
    namespace.renewalCount++;
    return createResponse(Map.of("statusCode", 200), Map.of(fieldName, expiry));
  }

  private static Message createLockLostResponse(String condition) {
    return createResponse(
        Map.of(
            "statusCode",
            410,
            "statusDescription",
            "The lock is lost.",
            "errorCondition",
            AmqpCodec.createMicrosoftSymbol(condition)),
        Map.of());
  }
}
