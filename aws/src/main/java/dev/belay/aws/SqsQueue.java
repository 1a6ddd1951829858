package dev.belay.aws;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import tools.jackson.databind.json.JsonMapper;

/** An SQS queue and the attributes that a consumer needs. */
record SqsQueue(
    String url,
    int visibilityTimeoutSeconds,
    boolean isDeadLetterQueue,
    @Nullable String deadLetterQueueUrl) {
  static SqsQueue load(SqsClient client, String url, boolean isDeadLetterQueue) {
    Map<QueueAttributeName, String> attributes =
        client
            .getQueueAttributes(request ->
                request
                    .queueUrl(url)
                    .attributeNames(
                        QueueAttributeName.VISIBILITY_TIMEOUT, QueueAttributeName.REDRIVE_POLICY))
            .attributes();
    String deadLetterQueueArn =
        JsonMapper.shared()
            .readTree(attributes.getOrDefault(QueueAttributeName.REDRIVE_POLICY, "{}"))
            .path("deadLetterTargetArn")
            .asString("");
    return new SqsQueue(
        url,
        Math.max(
            1,
            Integer.parseInt(attributes.getOrDefault(QueueAttributeName.VISIBILITY_TIMEOUT, "30"))),
        isDeadLetterQueue,
        deadLetterQueueArn.isEmpty() ? null : resolveSiblingUrl(url, deadLetterQueueArn));
  }

  /**
   * Returns the URL of the queue with {@code arn}. That queue must have the same account and region
   * as {@code url}, which is always true of a DLQ.
   */
  static String resolveSiblingUrl(String url, String arn) {
    return url.substring(0, url.lastIndexOf('/') + 1) + arn.substring(arn.lastIndexOf(':') + 1);
  }

  SqsQueue withMaxVisibilityTimeout(int maxSeconds) {
    return new SqsQueue(
        url, Math.min(maxSeconds, visibilityTimeoutSeconds), isDeadLetterQueue, deadLetterQueueUrl);
  }

  boolean isFifo() {
    return url.endsWith(".fifo");
  }
}
