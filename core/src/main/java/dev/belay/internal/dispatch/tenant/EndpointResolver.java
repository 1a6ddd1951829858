package dev.belay.internal.dispatch.tenant;

import dev.belay.spi.Destination;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Provides the settings of tenants' endpoints. The dispatcher requests them only for endpoints that
 * have waiting deliveries.
 */
public interface EndpointResolver {
  /**
   * Reads the currently committed settings of the endpoints of {@code queueNames}. It is called on
   * the event loop, so it must not block. Names that the result omits are requested again later, as
   * are all names if the future fails.
   */
  CompletableFuture<Map<String, Entry>> resolveEndpoints(Set<String> queueNames);

  sealed interface Entry {
    /** {@code credentialBytes} is the stored size of the endpoint's keys, headers and options. */
    record Enabled(Destination destination, int credentialBytes) implements Entry {
      public Enabled(Destination destination) {
        this(destination, 0);
      }
    }

    /** A disabled endpoint. Its waiting deliveries become dead letters, which can be replayed. */
    record Disabled(boolean holdsKeys) implements Entry {}

    /** A deleted endpoint. Its waiting deliveries are discarded. */
    record Deleted() implements Entry {}
  }
}
