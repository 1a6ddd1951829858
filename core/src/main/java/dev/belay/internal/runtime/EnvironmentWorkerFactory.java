package dev.belay.internal.runtime;

import dev.belay.internal.relay.DefaultRelayService;
import dev.belay.model.Handler;
import dev.belay.model.TransactionalHandler;
import dev.belay.relay.Worker;
import java.util.List;
import java.util.Map;

/**
 * Creates a worker for the handler class that {@code BELAY_HANDLER} names, so that a function
 * bundle needs no other code.
 */
public final class EnvironmentWorkerFactory {
  private EnvironmentWorkerFactory() {}

  public static Worker createWorker(
      Map<String, String> environment, DefaultRelayService relayService) {
    String destination = environment.getOrDefault("BELAY_DESTINATION", "").strip();
    if (destination.isEmpty()) {
      List<String> candidates = relayService.getWorkerDestinationNames();
      if (candidates.size() != 1) {
        throw new IllegalStateException(
            candidates.isEmpty()
                ? "No destination expects a worker. Set \"worker: true\" on a broker destination."
                : "Set BELAY_DESTINATION to one of " + String.join(", ", candidates) + ".");
      }
      destination = candidates.getFirst();
    }
    String className = environment.getOrDefault("BELAY_HANDLER", "").strip();
    return switch (instantiateHandler(className)) {
      case TransactionalHandler handler -> relayService.transactionalWorker(destination, handler);
      case Handler handler -> relayService.worker(destination, handler);
      default ->
          throw new IllegalStateException(
              "BELAY_HANDLER names "
                  + className
                  + ", which is neither a Handler nor a TransactionalHandler.");
    };
  }

  private static Object instantiateHandler(String className) {
    if (className.isEmpty()) {
      throw new IllegalStateException("Set BELAY_HANDLER to the name of the handler's class.");
    }
    try {
      return Class.forName(className).getConstructor().newInstance();
    } catch (ReflectiveOperationException exception) {
      throw new IllegalStateException(
          "BELAY_HANDLER names %s, which could not be instantiated. It needs a public constructor with no arguments, and its jar in lib/."
              .formatted(className),
          exception);
    }
  }
}
