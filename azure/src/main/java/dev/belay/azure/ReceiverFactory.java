package dev.belay.azure;

import static java.time.Duration.ofSeconds;

import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverClient;
import dev.belay.relay.Worker;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens receivers on a worker's queue. They renew their locks automatically and never prefetch. */
final class ReceiverFactory implements AutoCloseable {
  private static final Duration OPERATION_TIMEOUT = ofSeconds(15);

  /** The SDK's exception message when the broker has no available session. */
  private static final String NO_SESSION_ERROR = "com.microsoft:timeout";

  private final ServiceBusTarget target;
  private final ServiceBusClientBuilder clientBuilder;
  private final Duration lockRenewalDuration;
  private final @Nullable ServiceBusSessionReceiverClient sessionClient;

  ReceiverFactory(Worker worker) {
    this.target = ServiceBusClients.requireQueueTarget(worker);
    this.clientBuilder = ServiceBusClients.createBuilder(target, OPERATION_TIMEOUT);
    this.lockRenewalDuration =
        InPlaceRetrier.RETRY_TIMEOUT.plus(worker.getLimits().timeout()).plusMinutes(1);
    this.sessionClient =
        target.sessionsEnabled()
            ? clientBuilder
                .sessionReceiver()
                .queueName(target.entity())
                .disableAutoComplete()
                .maxAutoLockRenewDuration(lockRenewalDuration)
                .buildClient()
            : null;
  }

  /**
   * Opens a receiver. If the queue requires sessions, blocks until a session is available, and
   * returns empty on timeout.
   */
  Optional<ServiceBusReceiverClient> openReceiver() {
    if (sessionClient == null) {
      return Optional.of(
          clientBuilder
              .receiver()
              .queueName(target.entity())
              .disableAutoComplete()
              .maxAutoLockRenewDuration(lockRenewalDuration)
              .buildClient());
    }
    try {
      return Optional.of(sessionClient.acceptNextSession());
    } catch (IllegalStateException exception) {
      if (NO_SESSION_ERROR.equals(exception.getMessage())) {
        return Optional.empty();
      }
      throw exception;
    }
  }

  @Override
  public void close() {
    if (sessionClient != null) {
      sessionClient.close();
    }
  }
}
