package dev.belay.aws;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.belay.Hosted;
import dev.belay.relay.Worker;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The Lambda handler for a queue and for its DLQ. The event source mappings must have {@code
 * ReportBatchItemFailures} on.
 */
public class LambdaWorker implements RequestStreamHandler {
  /**
   * The time reserved after a handler's timeout, to record the result and relay the next event with
   * the same ordering key.
   */
  private static final long TIMEOUT_MARGIN_MILLIS = 3_000;

  private final AwsBelay belay = AwsBelay.open();
  private final SqsBatchProcessor processor;
  private final long requiredMillisPerMessage;

  /** Runs the handler that {@code BELAY_HANDLER} names. */
  public LambdaWorker() {
    this(Hosted::createWorker);
  }

  /** For a subclass that creates its own worker. */
  protected LambdaWorker(Function<Hosted, Worker> workerFactory) {
    Worker worker = workerFactory.apply(belay.getHosted());
    this.processor = new SqsBatchProcessor(belay.getClients(), worker);
    this.requiredMillisPerMessage = worker.getLimits().timeout().toMillis() + TIMEOUT_MARGIN_MILLIS;
  }

  @Override
  public void handleRequest(InputStream input, OutputStream output, Context context) {
    JsonNode records = JsonMapper.shared().readTree(input).path("Records");
    if (records.isEmpty()) {
      throw new IllegalArgumentException("This is not an SQS event.");
    }
    // The first message always starts. Otherwise a function with a short timeout would process
    // nothing.
    var isFirstMessage = new AtomicBoolean(true);
    Queue<Map<String, String>> failures = new ConcurrentLinkedQueue<>();
    processor
        .processBatch(
            processor.loadQueueByArn(records.path(0).path("eventSourceARN").asString("")),
            records.valueStream().map(LambdaWorker::parseMessage).toList(),
            () ->
                isFirstMessage.getAndSet(false)
                    || context.getRemainingTimeInMillis() > requiredMillisPerMessage,
            (message, acknowledged) -> {
              if (!acknowledged) {
                failures.add(Map.of("itemIdentifier", message.id()));
              }
            })
        .join();
    belay.relaying().flushPendingWrites();
    JsonMapper.shared().writeValue(output, Map.of("batchItemFailures", failures));
  }

  private static SqsMessage parseMessage(JsonNode record) {
    var attributes = new HashMap<String, String>();
    for (var attribute : record.path("messageAttributes").properties()) {
      attributes.put(attribute.getKey(), attribute.getValue().path("stringValue").asString(""));
    }
    return new SqsMessage(
        record.path("messageId").asString(""),
        record.path("receiptHandle").asString(""),
        record.path("attributes").path("MessageGroupId").asString(""),
        attributes);
  }
}
