package dev.belay.internal.runtime;

import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.spi.Destination;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the dispatcher from requesting leases before the engine starts, and drains the dispatcher
 * when the engine stops.
 */
final class DispatchLifecycle implements LifecycleComponent {
  private static final Logger LOG = LoggerFactory.getLogger(DispatchLifecycle.class);

  private final Dispatcher dispatcher;
  private Map<String, Destination> servedDestinations = Map.of();
  private boolean started;

  DispatchLifecycle(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  synchronized void configure(Map<String, Destination> servedDestinations) {
    this.servedDestinations = servedDestinations;
    if (started) {
      dispatcher.configure(servedDestinations);
    }
  }

  @Override
  public synchronized void start() {
    started = true;
    dispatcher.configure(servedDestinations);
    dispatcher.start();
  }

  /** Waits for in-flight attempts to be recorded, so that none is repeated. */
  @Override
  public void stop() {
    try {
      dispatcher.drain().join();
    } catch (CompletionException exception) {
      LOG.warn(
          "Some attempt results could not be recorded before shutdown. Those attempts will be repeated.");
    }
  }
}
