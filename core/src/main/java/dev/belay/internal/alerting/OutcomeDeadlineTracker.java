package dev.belay.internal.alerting;

import dev.belay.internal.dispatch.attempt.AttemptListener;
import dev.belay.internal.store.monitoring.OutcomeDeadlineRepository;
import dev.belay.model.DeliveryId;
import dev.belay.model.Message;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.util.Map;

/** Stores a deadline for each delivery whose destination requires a business outcome. */
final class OutcomeDeadlineTracker implements AttemptListener {
  private static final long RETRY_DELAY_MILLIS = 1_000;

  private final OutcomeDeadlineRepository repository;
  private final EventLoopScheduler loop;
  private volatile Map<String, Duration> outcomeTimeouts = Map.of();

  OutcomeDeadlineTracker(OutcomeDeadlineRepository repository, EventLoopScheduler loop) {
    this.repository = repository;
    this.loop = loop;
  }

  void setOutcomeTimeouts(Map<String, Duration> timeoutsByDestination) {
    outcomeTimeouts = timeoutsByDestination;
  }

  @Override
  public Message onSending(Destination destination, Message message) {
    Duration timeout = outcomeTimeouts.get(destination.getConfiguredName());
    if (timeout != null) {
      recordDeadline(message.delivery(), destination.getConfiguredName(), timeout);
    }
    return message;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback only handles a failure, by retrying.
  private void recordDeadline(DeliveryId id, String destination, Duration timeout) {
    repository
        .registerDeadline(id, destination, timeout)
        .exceptionally(_ -> {
          loop.schedule(RETRY_DELAY_MILLIS, () -> recordDeadline(id, destination, timeout));
          return false;
        });
  }
}
