package dev.belay.aws;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.text.RootCause;
import dev.belay.relay.Worker;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;

/**
 * Polls a worker's queue from a long-running process, and records the messages of its DLQ as dead
 * letters.
 */
public final class SqsConsumer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SqsConsumer.class);
  private static final int MAX_MESSAGES_PER_RECEIVE = 10;
  private static final int LONG_POLL_SECONDS = 20;
  private static final long MAX_BACKOFF_SECONDS = 16;

  /**
   * The cap on the visibility timeout, which is extended while a handler runs. It is short so that
   * a crashed consumer's messages become visible again soon.
   */
  private static final int MAX_VISIBILITY_SECONDS = 30;

  private final SqsBatchProcessor processor;
  private volatile boolean closed;

  private SqsConsumer(SqsBatchProcessor processor) {
    this.processor = processor;
  }

  /** Runs the handler that {@code BELAY_HANDLER} names, until the process is terminated. */
  public static void main(String[] arguments) {
    AwsBelay belay = AwsBelay.open();
    Runtime.getRuntime().addShutdownHook(new Thread(belay::close));
    belay.consume(belay.getHosted().createWorker());
  }

  /**
   * Starts polling. {@code transport} must be the instance with which the Belay that created {@code
   * worker} was built.
   */
  public static SqsConsumer start(SqsTransport transport, Worker worker) {
    var consumer = new SqsConsumer(new SqsBatchProcessor(transport.getClients(), worker));
    SqsBatchProcessor processor = consumer.processor;
    // Not a daemon thread, because the application's main method may return after starting it.
    Thread.ofPlatform()
        .name("belay-sqs-poll")
        .daemon(false)
        .start(() ->
            consumer.pollUntilClosed(
                () -> Optional.of(processor.loadWorkerQueue()), worker.getLimits().concurrency()));
    DaemonThreads.createFactory("sqs-dlq")
        .newThread(() ->
            consumer.pollUntilClosed(processor::findDeadLetterQueue, MAX_MESSAGES_PER_RECEIVE))
        .start();
    return consumer;
  }

  /** Starts no more messages, and waits for running handlers. */
  @Override
  public void close() {
    closed = true;
    processor.close();
  }

  private void pollUntilClosed(Supplier<Optional<SqsQueue>> queueSupplier, int concurrency) {
    var slots = new Semaphore(concurrency);
    long backoffSeconds = 1;
    while (!closed) {
      try {
        Optional<SqsQueue> queue = queueSupplier.get();
        if (queue.isEmpty()) {
          return;
        }
        receiveAndProcessBatch(queue.get().withMaxVisibilityTimeout(MAX_VISIBILITY_SECONDS), slots);
        backoffSeconds = 1;
      } catch (RuntimeException exception) {
        if (!closed) {
          LOG.warn(
              "Could not receive from SQS: retryInSeconds={} cause={}",
              backoffSeconds,
              RootCause.describe(exception));
          LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(backoffSeconds));
          backoffSeconds = Math.min(MAX_BACKOFF_SECONDS, 2 * backoffSeconds);
        }
      }
    }
  }

  /**
   * Receives at most as many messages as there are free {@code slots}, so the remaining messages
   * stay available to other consumers.
   */
  // The listener handles the completion of each message.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void receiveAndProcessBatch(SqsQueue queue, Semaphore slots) {
    slots.acquireUninterruptibly();
    int freeSlotCount = 1 + slots.drainPermits();
    List<SqsMessage> batch = List.of();
    try {
      if (!closed) {
        batch = receiveMessages(queue, Math.min(freeSlotCount, MAX_MESSAGES_PER_RECEIVE));
      }
    } finally {
      slots.release(freeSlotCount - batch.size());
    }
    if (!batch.isEmpty()) {
      processor.processBatch(
          queue,
          batch,
          () -> !closed,
          (message, acknowledged) -> {
            if (acknowledged) {
              deleteMessage(queue, message);
            }
            slots.release();
          });
    }
  }

  private List<SqsMessage> receiveMessages(SqsQueue queue, int maxMessageCount) {
    return processor
        .getClient()
        .receiveMessage(request ->
            request
                .queueUrl(queue.url())
                .maxNumberOfMessages(maxMessageCount)
                .waitTimeSeconds(LONG_POLL_SECONDS)
                .visibilityTimeout(queue.visibilityTimeoutSeconds())
                .messageAttributeNames("All")
                .messageSystemAttributeNames(MessageSystemAttributeName.MESSAGE_GROUP_ID))
        .messages()
        .stream()
        .map(SqsConsumer::toSqsMessage)
        .toList();
  }

  private void deleteMessage(SqsQueue queue, SqsMessage message) {
    try {
      processor
          .getClient()
          .deleteMessage(
              request -> request.queueUrl(queue.url()).receiptHandle(message.receiptHandle()));
    } catch (SdkException exception) {
      LOG.warn(
          "Could not delete a processed SQS message, so it will be redelivered and ignored: cause={}",
          RootCause.describe(exception));
    }
  }

  private static SqsMessage toSqsMessage(Message message) {
    var attributes = new HashMap<String, String>();
    message
        .messageAttributes()
        .forEach((name, value) ->
            attributes.put(name, Objects.requireNonNullElse(value.stringValue(), "")));
    return new SqsMessage(
        message.messageId(),
        message.receiptHandle(),
        message.attributes().getOrDefault(MessageSystemAttributeName.MESSAGE_GROUP_ID, ""),
        attributes);
  }
}
