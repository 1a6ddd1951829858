package dev.belay.http;

import dev.belay.http.internal.VertxNetwork;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.Transport;

/**
 * An HTTP client and its event loop, for delivering to URLs from the library. Pass {@link
 * #transport} and {@link #loop} to the builder, and close this after Belay. Thread-safe.
 */
public final class Network implements AutoCloseable {
  private final VertxNetwork delegate;

  private Network(VertxNetwork delegate) {
    this.delegate = delegate;
  }

  /** Starts the event loops. No port is opened. */
  public static Network start() {
    return new Network(VertxNetwork.start());
  }

  /** Returns the event loop on which the transport runs and completes its futures. */
  public EventLoopScheduler loop() {
    return delegate.getLoop();
  }

  /** Returns the transport for destinations with a {@code url}, and for tenants' endpoints. */
  public Transport transport() {
    return delegate.getTransport();
  }

  /** Blocks until every socket is closed. Attempts that are in flight fail. */
  @Override
  public void close() {
    delegate.close();
  }
}
