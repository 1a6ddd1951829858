package dev.belay.azure.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.message.Message;

/** A message as the broker received it. */
public record EnqueuedMessage(
    String id, String sessionId, Map<String, Object> properties, byte[] body) {

  static EnqueuedMessage of(Message message) {
    Binary body = ((Data) message.getBody()).getValue();
    return new EnqueuedMessage(
        (String) message.getMessageId(),
        message.getGroupId(),
        AmqpCodec.getProperties(message),
        Binary.copy(body).getArray());
  }

  public String getBodyText() {
    return new String(body, UTF_8);
  }
}
