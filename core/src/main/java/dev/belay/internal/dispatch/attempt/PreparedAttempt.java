package dev.belay.internal.dispatch.attempt;

import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.Event;
import dev.belay.spi.Destination;
import java.util.function.UnaryOperator;

/** The result of a job's filter and transform. */
public sealed interface PreparedAttempt {
  /**
   * The request to send. Pass it to {@link AttemptRunner#sendPreparedJob}, or else run {@code
   * memoryReleaser}.
   *
   * @param destination has the URL and the headers that a script set
   */
  record Ready(Destination destination, Event event, Runnable memoryReleaser)
      implements PreparedAttempt {}

  /** Nothing is sent, and {@code result} is the job's next state. */
  record Ended(DeliveryResult result) implements PreparedAttempt {}

  /** Nothing is sent or recorded, because a tenant's script cannot run yet. */
  record Deferred() implements PreparedAttempt {}

  /** Returns this attempt with {@code mapper} applied to the event that it sends, if any. */
  default PreparedAttempt mapEvent(UnaryOperator<Event> mapper) {
    return this instanceof Ready ready
        ? new Ready(ready.destination(), mapper.apply(ready.event()), ready.memoryReleaser())
        : this;
  }
}
