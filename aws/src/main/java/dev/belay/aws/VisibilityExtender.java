package dev.belay.aws;

import static java.time.Duration.ofHours;

import dev.belay.internal.text.RootCause;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.ChangeMessageVisibilityBatchRequestEntry;

/** Extends the visibility timeout of one batch's messages while they are processed. */
final class VisibilityExtender {
  private static final Logger LOG = LoggerFactory.getLogger(VisibilityExtender.class);
  private static final int MAX_ENTRIES_PER_CALL = 10;

  /**
   * SQS limits the visibility timeout to twelve hours after the receive call. One hour is
   * subtracted for the time that has already elapsed.
   */
  private static final long MAX_VISIBILITY_SECONDS = ofHours(11).toSeconds();

  private final SqsClient client;
  private final SqsQueue queue;
  private final Set<SqsMessage> inFlightMessages;
  private final ScheduledFuture<?> renewalTask;

  VisibilityExtender(
      SqsClient client, SqsQueue queue, List<SqsMessage> batch, ScheduledExecutorService timer) {
    this.client = client;
    this.queue = queue;
    this.inFlightMessages = new LinkedHashSet<>(batch);
    long intervalMillis = queue.visibilityTimeoutSeconds() * 1000L / 3;
    this.renewalTask =
        timer.scheduleWithFixedDelay(
            this::extendVisibility, intervalMillis, intervalMillis, TimeUnit.MILLISECONDS);
  }

  /**
   * Makes {@code messages} visible again after {@code delay}, and stops extending their timeout.
   */
  synchronized void releaseAfter(List<SqsMessage> messages, Duration delay) {
    messages.forEach(inFlightMessages::remove);
    changeVisibility(messages, (delay.toMillis() + 999) / 1000);
  }

  synchronized void stop() {
    inFlightMessages.clear();
    renewalTask.cancel(false);
  }

  private synchronized void extendVisibility() {
    changeVisibility(List.copyOf(inFlightMessages), queue.visibilityTimeoutSeconds());
  }

  /**
   * A failure is harmless: if a message reappears too early, its state in the database prevents
   * another attempt.
   */
  private void changeVisibility(List<SqsMessage> messages, long visibilitySeconds) {
    for (int startIndex = 0; startIndex < messages.size(); startIndex += MAX_ENTRIES_PER_CALL) {
      List<ChangeMessageVisibilityBatchRequestEntry> entries =
          IntStream.range(startIndex, Math.min(messages.size(), startIndex + MAX_ENTRIES_PER_CALL))
              .mapToObj(i ->
                  ChangeMessageVisibilityBatchRequestEntry.builder()
                      .id(Integer.toString(i))
                      .receiptHandle(messages.get(i).receiptHandle())
                      .visibilityTimeout((int) Math.min(visibilitySeconds, MAX_VISIBILITY_SECONDS))
                      .build())
              .toList();
      try {
        client.changeMessageVisibilityBatch(
            request -> request.queueUrl(queue.url()).entries(entries));
      } catch (SdkException exception) {
        LOG.warn(
            "Could not change the visibility timeout: queue={} cause={}",
            queue.url(),
            RootCause.describe(exception));
      }
    }
  }
}
