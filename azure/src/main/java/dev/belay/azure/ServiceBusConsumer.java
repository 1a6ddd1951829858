package dev.belay.azure;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.models.DeadLetterOptions;
import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.text.RootCause;
import dev.belay.relay.MessageDisposition;
import dev.belay.relay.RelayService;
import dev.belay.relay.Worker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A long-running worker for Container Apps, AKS or any JVM. It locks at most as many messages as
 * the worker's concurrency, and recovers from broker and database outages.
 */
public final class ServiceBusConsumer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceBusConsumer.class);

  private static final Duration RECEIVE_TIMEOUT = ofSeconds(5);
  private static final Duration FAILURE_BACKOFF = ofSeconds(2);
  private static final Duration DEAD_LETTER_DRAIN_INTERVAL = ofMinutes(1);
  private static final Duration ACKNOWLEDGEMENT_TIMEOUT = ofSeconds(10);

  private final Worker worker;
  private final ServiceBusTarget target;
  private final ReceiverFactory receiverFactory;
  private final ExecutorService executor =
      Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("belay-consumer-", 1).factory());
  private final CountDownLatch stopSignal = new CountDownLatch(1);

  /** One permit for each thread that is not handling a message. */
  private final Semaphore idleThreadPermits;

  private ServiceBusConsumer(Worker worker) {
    this.worker = worker;
    this.target = ServiceBusClients.requireQueueTarget(worker);
    this.receiverFactory = new ReceiverFactory(worker);
    this.idleThreadPermits = new Semaphore(worker.getLimits().concurrency(), true);
  }

  /**
   * Starts consuming with {@code worker}, which must come from {@code relayService}. Also starts
   * relaying due retries in the background. Does not block.
   *
   * @throws IllegalArgumentException if the worker's destination is not a Service Bus queue
   */
  public static ServiceBusConsumer start(RelayService relayService, Worker worker) {
    var consumer = new ServiceBusConsumer(worker);
    for (int i = 0; i < worker.getLimits().concurrency(); i++) {
      consumer.runRepeatedly("receive from", consumer::receiveMessages, Duration.ZERO);
    }
    consumer.runRepeatedly(
        "drain the dead letters of",
        () -> DeadLetterDrainer.drainQueue(worker),
        DEAD_LETTER_DRAIN_INTERVAL);
    relayService.startBackgroundSweep();
    return consumer;
  }

  /**
   * Blocks until another thread calls {@link #close}, but does not wait for that call to finish.
   * The consumer's threads are virtual threads, so they do not keep the JVM running.
   */
  public void awaitClose() throws InterruptedException {
    stopSignal.await();
  }

  /**
   * Stops receiving and waits for the running handlers, so that their messages are not redelivered.
   */
  @Override
  public synchronized void close() {
    if (isStopping()) {
      return;
    }
    stopSignal.countDown();
    try (receiverFactory) {
      long timeoutMillis = worker.getLimits().timeout().plus(ACKNOWLEDGEMENT_TIMEOUT).toMillis();
      if (!idleThreadPermits.tryAcquire(
          worker.getLimits().concurrency(), timeoutMillis, TimeUnit.MILLISECONDS)) {
        LOG.warn(
            "Shutdown timed out before all messages were acknowledged. The broker will redeliver them.");
      }
      executor.shutdownNow();
      DaemonThreads.shutdownAndWait(executor);
    } catch (InterruptedException exception) {
      executor.shutdownNow();
      Thread.currentThread().interrupt();
    }
  }

  private interface InterruptibleTask {
    void run() throws InterruptedException;
  }

  private void runRepeatedly(String description, InterruptibleTask task, Duration interval) {
    executor.execute(() -> {
      try {
        Duration delay;
        do {
          delay =
              tryRun(description, task)
                  ? interval
                  : Collections.max(List.of(interval, FAILURE_BACKOFF));
        } while (!stopSignal.await(delay.toMillis(), TimeUnit.MILLISECONDS));
      } catch (InterruptedException exception) {
        Thread.currentThread().interrupt();
      }
    });
  }

  private boolean tryRun(String description, InterruptibleTask task) throws InterruptedException {
    try {
      task.run();
      return true;
    } catch (RuntimeException exception) {
      if (!isStopping()) {
        LOG.warn(
            "Could not {} {}: {}", description, target.describe(), RootCause.describe(exception));
      }
      return false;
    }
  }

  /**
   * Receives and handles messages until the consumer stops, or with sessions handles at most one
   * message and releases its session. Belay relays a key's events one at a time, so waiting for a
   * second message of the session would only keep this thread from other keys.
   */
  private void receiveMessages() throws InterruptedException {
    try (ServiceBusReceiverClient receiver = receiverFactory.openReceiver().orElse(null)) {
      if (receiver == null) {
        return;
      }
      do {
        for (ServiceBusReceivedMessage message : receiver.receiveMessages(1, RECEIVE_TIMEOUT)) {
          handleMessage(receiver, message);
        }
      } while (!target.sessionsEnabled() && !isStopping());
    }
  }

  private void handleMessage(ServiceBusReceiverClient receiver, ServiceBusReceivedMessage message)
      throws InterruptedException {
    idleThreadPermits.acquire();
    try {
      switch (InPlaceRetrier.processMessage(
          worker, message.getApplicationProperties(), stopSignal)) {
        case MessageDisposition.Acknowledge _ -> receiver.complete(message);
        case MessageDisposition.RetryLater _ -> receiver.abandon(message);
        case MessageDisposition.Unrecognized(String reason) ->
            receiver.deadLetter(
                message,
                new DeadLetterOptions()
                    .setDeadLetterReason(DeadLetterDrainer.UNRECOGNIZED_REASON)
                    .setDeadLetterErrorDescription(reason));
      }
    } finally {
      idleThreadPermits.release();
    }
  }

  private boolean isStopping() {
    return stopSignal.getCount() == 0;
  }
}
