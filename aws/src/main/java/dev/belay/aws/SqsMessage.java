package dev.belay.aws;

import java.util.Map;

/**
 * A message received from SQS. Its body is omitted, because the event is loaded from the database.
 */
record SqsMessage(
    String id, String receiptHandle, String groupId, Map<String, String> attributes) {}
