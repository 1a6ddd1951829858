package dev.belay.azure;

import com.microsoft.azure.functions.annotation.AccessRights;
import com.microsoft.azure.functions.annotation.BindingName;
import com.microsoft.azure.functions.annotation.FunctionName;
import com.microsoft.azure.functions.annotation.ServiceBusQueueTrigger;
import com.microsoft.azure.functions.annotation.TimerTrigger;
import dev.belay.relay.MessageDisposition;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * A worker on Azure Functions. The host renews the lock, completes a message when the function
 * returns, and abandons it when the function throws. The Java runtime has no other way to
 * acknowledge a message.
 */
public final class WorkerFunctions {
  private static final String QUEUE_NAME = "%BELAY_QUEUE%";
  private static final String CONNECTION_SETTING = "BELAY_SERVICE_BUS";
  private static final String PROPERTIES_BINDING = "ApplicationProperties";

  /** Never counted down, since the host does not notify a function of shutdown. */
  private static final CountDownLatch NO_STOP_SIGNAL = new CountDownLatch(1);

  private final FunctionApp app;

  /** Called by the Functions host. All instances share one Belay. */
  public WorkerFunctions() {
    this(FunctionApp.INSTANCE);
  }

  WorkerFunctions(FunctionApp app) {
    this.app = app;
  }

  /**
   * Processes one message. {@code body} is ignored, since the event is loaded from the database
   * exactly as it was received.
   *
   * @throws IllegalStateException to make the host abandon a message that must be retried or is not
   *     recognized
   */
  @FunctionName("work")
  public void work(
      @ServiceBusQueueTrigger(
              name = "body",
              dataType = "binary",
              queueName = QUEUE_NAME,
              connection = CONNECTION_SETTING,
              access = AccessRights.LISTEN)
          byte[] body,
      @BindingName(PROPERTIES_BINDING) Map<String, Object> properties)
      throws InterruptedException {
    switch (InPlaceRetrier.processMessage(
        InPlaceRetrier.createWorkerWithRetry(app::getWorker), properties, NO_STOP_SIGNAL)) {
      case MessageDisposition.Acknowledge _ -> {}
      case MessageDisposition.RetryLater retryLater ->
          throw new IllegalStateException(
              "Abandoning the message for redelivery: " + retryLater.reason() + ".");
      case MessageDisposition.Unrecognized(String reason) ->
          throw new IllegalStateException(
              "Abandoning an unrecognized message until the broker moves it to the dead-letter queue: "
                  + reason
                  + ".");
    }
  }

  /**
   * Like {@link #work}, for a queue that requires sessions. Disable whichever function does not
   * match the queue.
   */
  @FunctionName("workInSessions")
  public void workInSessions(
      @ServiceBusQueueTrigger(
              name = "body",
              dataType = "binary",
              queueName = QUEUE_NAME,
              connection = CONNECTION_SETTING,
              access = AccessRights.LISTEN,
              isSessionsEnabled = true)
          byte[] body,
      @BindingName(PROPERTIES_BINDING) Map<String, Object> properties)
      throws InterruptedException {
    work(body, properties);
  }

  /**
   * Moves the messages in the broker's dead-letter queue to the database, as dead letters. Runs
   * every minute.
   */
  @FunctionName("drainDeadLetters")
  public void drainDeadLetters(
      @TimerTrigger(name = "timer", schedule = "0 * * * * *") String timer) {
    DeadLetterDrainer.drainQueue(app.getWorker());
  }
}
