package dev.belay.telemetry.internal;

import dev.belay.internal.text.DurationFormat;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Sends alert notifications by e-mail. It starts no thread and loads no mail library until the
 * first notification is sent.
 */
final class EmailTransport implements Transport, AutoCloseable {
  private static final int MAX_CONNECTIONS = 4;

  private final ExecutorService executor =
      Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("belay-mail-", 1).factory());
  private final Semaphore connectionPermits = new Semaphore(MAX_CONNECTIONS, true);

  @Override
  public String getTypeName() {
    return EmailDestinationType.NAME;
  }

  @Override
  public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
    var target = (EmailTarget) destination.target();
    Duration timeout = destination.timeout();
    var resultFuture = new CompletableFuture<AttemptResult>();
    executor.execute(() -> {
      connectionPermits.acquireUninterruptibly();
      try {
        // Skip a message that timed out while waiting for a connection permit. Its delivery is
        // retried from the database.
        if (!resultFuture.isDone() && !executor.isShutdown()) {
          resultFuture.complete(SmtpClient.send(target, message, timeout));
        }
      } catch (RuntimeException | LinkageError exception) {
        resultFuture.completeExceptionally(exception);
      } finally {
        connectionPermits.release();
      }
    });
    return resultFuture.completeOnTimeout(
        new AttemptResult.NoResponse(
            "the mail server took more than " + DurationFormat.format(timeout)),
        timeout.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
