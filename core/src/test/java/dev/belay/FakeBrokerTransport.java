package dev.belay;

import static java.util.Objects.requireNonNull;

import dev.belay.spi.AttemptResult;
import dev.belay.spi.broker.BrokerMessage;
import dev.belay.spi.broker.BrokerTransport;
import dev.belay.testing.FakeQueueType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** An in-memory broker that records its messages, for tests of broker-independent behaviour. */
final class FakeBrokerTransport extends BrokerTransport<FakeQueueType.Queue> {
  static final String QUEUE_NAME = "orders";

  final BlockingQueue<BrokerMessage> queue = new LinkedBlockingQueue<>();
  final List<BrokerMessage> sentMessages = new CopyOnWriteArrayList<>();

  /** Returns the result of a send. Runs after the message has been enqueued. */
  volatile Function<BrokerMessage, AttemptResult> responder = _ -> SENT;

  FakeBrokerTransport() {
    super(FakeQueueType.Queue.class, new BatchLimits(10, FakeQueueType.MAX_MESSAGE_BYTES, true));
  }

  @Override
  public String getTypeName() {
    return FakeQueueType.NAME;
  }

  @Override
  protected List<AttemptResult> sendBatch(
      FakeQueueType.Queue target, List<BrokerMessage> batch, Duration timeout) {
    sentMessages.addAll(batch);
    queue.addAll(batch);
    return batch.stream().map(responder).toList();
  }

  BrokerMessage takeMessage() throws InterruptedException {
    return requireNonNull(
        queue.poll(60, TimeUnit.SECONDS), "No message was sent within 60 seconds");
  }

  List<String> listSentTypes() {
    return sentMessages.stream()
        .map(brokerMessage -> brokerMessage.attributes().get("belay-type"))
        .toList();
  }
}
