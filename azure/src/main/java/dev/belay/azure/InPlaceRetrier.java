package dev.belay.azure;

import static java.time.Duration.ofMinutes;

import dev.belay.model.LedgerException;
import dev.belay.relay.MessageDisposition;
import dev.belay.relay.Worker;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Holds a message's lock and retries while the worker returns {@code RetryLater}. Service Bus
 * redelivers an abandoned message immediately, so abandoning it during a short database outage
 * would exhaust its delivery count.
 */
final class InPlaceRetrier {
  /** How long one broker delivery is retried. host.json renews locks for longer than this. */
  static final Duration RETRY_TIMEOUT = ofMinutes(4);

  private static final long MAX_DELAY_MILLIS = 2_000;
  private static final long MIN_DELAY_MILLIS = 100;

  private InPlaceRetrier() {}

  /**
   * Processes a message. Returns {@link MessageDisposition.RetryLater} only after {@code
   * RETRY_TIMEOUT} or on {@code stopSignal}.
   */
  static MessageDisposition processMessage(
      Worker worker, Map<String, ?> properties, CountDownLatch stopSignal)
      throws InterruptedException {
    Map<String, String> attributes = ServiceBusClients.toAttributes(properties);
    long deadlineNanos = System.nanoTime() + RETRY_TIMEOUT.toNanos();
    while (true) {
      // Duration.ZERO makes the worker schedule every handler retry in the database. A scheduled
      // retry blocks its ordering key but holds no message lock or thread.
      MessageDisposition disposition = worker.processMessage(attributes, Duration.ZERO);
      if (!(disposition instanceof MessageDisposition.RetryLater retryLater)
          || System.nanoTime() - deadlineNanos > 0
          || stopSignal.await(computeDelayMillis(retryLater), TimeUnit.MILLISECONDS)) {
        return disposition;
      }
    }
  }

  /**
   * Creates a worker, retrying for up to {@code RETRY_TIMEOUT} while the database is unavailable.
   */
  static Worker createWorkerWithRetry(Supplier<Worker> workerFactory) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + RETRY_TIMEOUT.toNanos();
    while (true) {
      try {
        return workerFactory.get();
      } catch (LedgerException exception) {
        if (System.nanoTime() - deadlineNanos > 0) {
          throw exception;
        }
        Thread.sleep(MAX_DELAY_MILLIS);
      }
    }
  }

  private static long computeDelayMillis(MessageDisposition.RetryLater retryLater) {
    return Math.clamp(retryLater.delay().toMillis(), MIN_DELAY_MILLIS, MAX_DELAY_MILLIS);
  }
}
