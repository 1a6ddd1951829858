package dev.belay.spi;

import dev.belay.model.EventId;
import dev.belay.model.Headers;
import java.time.Instant;

/** Creates Belay's own signature of an attempt. Implementations are thread-safe. */
public interface Signer {
  /** The signer of a destination that has no signing key. */
  Signer NONE = (_, _, _) -> Headers.NONE;

  /** Returns the headers that sign {@code body} for an attempt at {@code now}. */
  Headers sign(EventId eventId, byte[] body, Instant now);

  /** Returns whether signing even a small body is too slow for the event loop. */
  default boolean isSlow() {
    return false;
  }
}
