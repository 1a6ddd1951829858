package dev.belay.azure.broker;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.DroppingWritableBuffer;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.message.Message;

/** Encodes and decodes AMQP values and messages as Service Bus does. */
final class AmqpCodec {
  private static final int BATCH_FORMAT = 0x80013700;
  private static final long TICKS_AT_EPOCH = 621_355_968_000_000_000L;

  private AmqpCodec() {}

  static Symbol createMicrosoftSymbol(String name) {
    return Symbol.valueOf("com.microsoft:" + name);
  }

  /** Decodes one message, or a batch in which each data section is an encoded message. */
  static List<Message> decodeTransfer(int messageFormat, byte[] bytes) {
    if (messageFormat != BATCH_FORMAT) {
      return List.of(decodeMessage(new Binary(bytes)));
    }
    var decoder = new DecoderImpl();
    AMQPDefinedTypes.registerAllTypes(decoder, new EncoderImpl(decoder));
    ByteBuffer sections = ByteBuffer.wrap(bytes);
    decoder.setByteBuffer(sections);
    var messages = new ArrayList<Message>();
    while (sections.hasRemaining()) {
      if (decoder.readObject() instanceof Data data) {
        messages.add(decodeMessage(data.getValue()));
      }
    }
    return List.copyOf(messages);
  }

  private static Message decodeMessage(Binary bytes) {
    Message message = Message.Factory.create();
    message.decode(bytes.getArray(), bytes.getArrayOffset(), bytes.getLength());
    return message;
  }

  static Delivery sendMessage(Sender link, UUID deliveryTag, Message message) {
    byte[] bytes = new byte[message.encode(new DroppingWritableBuffer()) + 64];
    Delivery delivery = link.delivery(toDotNetGuidBytes(deliveryTag));
    link.send(bytes, 0, message.encode(bytes, 0, bytes.length));
    link.advance();
    return delivery;
  }

  static Map<String, Object> getProperties(Message message) {
    ApplicationProperties properties = message.getApplicationProperties();
    return properties == null ? Map.of() : properties.getValue();
  }

  static void setProperties(Message message, Map<String, Object> properties) {
    message.setApplicationProperties(new ApplicationProperties(properties));
  }

  static Rejected createRejectedState(Symbol condition, String description) {
    var rejected = new Rejected();
    rejected.setError(new ErrorCondition(condition, description));
    return rejected;
  }

  /** AMQP rejects a link by attaching it with a null source and target, and then detaching it. */
  static void rejectLink(Link link, Symbol condition, String description) {
    link.setSource(null);
    link.setTarget(null);
    link.open();
    link.setCondition(new ErrorCondition(condition, description));
    link.close();
  }

  static long toDotNetTicks(Instant time) {
    return time.toEpochMilli() * 10_000 + TICKS_AT_EPOCH;
  }

  private static byte[] toDotNetGuidBytes(UUID id) {
    long highBits = id.getMostSignificantBits();
    return ByteBuffer.allocate(16)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt((int) (highBits >>> 32))
        .putShort((short) (highBits >>> 16))
        .putShort((short) highBits)
        .order(ByteOrder.BIG_ENDIAN)
        .putLong(id.getLeastSignificantBits())
        .array();
  }
}
