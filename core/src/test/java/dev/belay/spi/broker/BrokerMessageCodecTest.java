package dev.belay.spi.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.Traceparent;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.testing.FakeQueueType;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class BrokerMessageCodecTest {
  private static final BrokerTarget FIFO_TARGET = new FakeQueueType.Queue("q.fifo", 8192, null);
  private static final BrokerTarget STANDARD_TARGET =
      new FakeQueueType.Queue("q", 8192, new BrokerTarget.WorkerLimits(ofSeconds(1), 1));

  private static Message createMessage(String key, Headers headers, byte[] body) {
    var event =
        new Event(
            "shop",
            "acme inc",
            "paid",
            key,
            null,
            Instant.EPOCH,
            null,
            Traceparent.createRoot(),
            new Payload("POST", null, headers, body));
    return new Message(new DeliveryId(new EventId(1, 2), 0), event, 1, 1, true);
  }

  @Test
  void encodedIdsAreValidAndDistinct() {
    List<String> ids =
        List.of(
            "a b",
            "a%20b",
            "Zoë",
            "\ud800",
            "\ud801",
            "x".repeat(128),
            "x".repeat(129),
            "x".repeat(130),
            "🎈".repeat(5000));
    assertThat(ids.stream().map(BrokerMessageCodec::encodeId))
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[!-~]{1,128}"));
    assertThat(BrokerMessageCodec.encodeId("order-7")).isEqualTo("order-7");
  }

  @Test
  void groupIdIsKeyOnFifoQueueAndTenantOnStandardQueue() {
    Message keylessMessage = createMessage(null, Headers.NONE, new byte[1]);
    Message keyedMessage = createMessage("k", Headers.NONE, new byte[1]);
    assertThat(BrokerMessageCodec.encodeMessage(keyedMessage, FIFO_TARGET, 0, true).groupId())
        .isEqualTo("k");
    assertThat(BrokerMessageCodec.encodeMessage(keylessMessage, FIFO_TARGET, 0, true).groupId())
        .isEqualTo(keylessMessage.delivery().toString());
    assertThat(BrokerMessageCodec.encodeMessage(keyedMessage, STANDARD_TARGET, 0, true).groupId())
        .isEqualTo("acme%20inc");
    assertThat(
            BrokerMessageCodec.encodeMessage(keyedMessage, STANDARD_TARGET, 0, true).attributes())
        .hasSize(10)
        .containsEntry("traceparent", Traceparent.computeForAttempt(keyedMessage));
  }

  @Test
  void messageStaysWithinSizeLimitForAnyBodyAndHeaders() {
    var bodyEncodings = new HashSet<String>();
    for (int size = 0; size < 9000; size += 37) {
      for (Message message :
          List.of(
              createMessage("k", Headers.NONE, new byte[size]),
              createMessage("k", Headers.NONE, "é".repeat(size).getBytes(UTF_8)),
              createMessage(
                  "k".repeat(size + 1), Headers.of("X", "é".repeat(size)), new byte[] {'x'}))) {
        BrokerMessage brokerMessage =
            BrokerMessageCodec.encodeMessage(message, STANDARD_TARGET, 0, true);
        assertThat(brokerMessage.estimateSizeBytes()).isLessThanOrEqualTo(8192);
        assertThat(brokerMessage.body()).isNotEmpty();
        bodyEncodings.add(brokerMessage.attributes().getOrDefault("belay-body", "text"));
      }
    }
    assertThat(bodyEncodings).containsExactlyInAnyOrder("text", "base64", "empty", "reference");
  }
}
