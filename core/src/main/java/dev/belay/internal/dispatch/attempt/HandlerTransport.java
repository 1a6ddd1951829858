package dev.belay.internal.dispatch.attempt;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.destination.HandlerTarget;
import dev.belay.internal.text.DurationFormat;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Handler;
import dev.belay.model.Message;
import dev.belay.model.PermanentFailureException;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.spi.Transport;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs Java handlers. Java cannot stop a handler that ignores its interrupt, so a timed-out run
 * keeps its concurrency slot and its ordering key until it returns.
 *
 * <p>Handlers run on platform threads. Virtual threads are not time-sliced, so a few CPU-bound
 * handlers would stall every other handler.
 */
public final class HandlerTransport implements Transport, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerTransport.class);
  private static final int MAX_CAUSE_LENGTH = 500;

  private final EventLoopScheduler loop;
  private final Function<Destination, Handler> handlerResolver;
  private final ExecutorService executor =
      Executors.newCachedThreadPool(DaemonThreads.createFactory("handler"));

  /**
   * The keys of the running handlers, by destination name. A key is the ordering key, or the
   * delivery id if there is none. No two running handlers have the same key.
   */
  private final Map<String, Set<Object>> exclusiveKeysByDestination = new HashMap<>();

  /**
   * {@code handlerResolver} returns the code to run for a destination with a {@link HandlerTarget}.
   */
  public HandlerTransport(EventLoopScheduler loop, Function<Destination, Handler> handlerResolver) {
    this.handlerResolver = handlerResolver;
    this.loop = loop;
  }

  @Override
  public String getTypeName() {
    return HandlerTarget.TYPE_NAME;
  }

  @Override
  @SuppressWarnings("Interruption") // The interrupt notifies the handler of its timeout.
  public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
    String orderingKey = destination.ordering() == null ? null : message.event().key();
    Object exclusiveKey = orderingKey == null ? message.delivery() : orderingKey;
    if (!tryAcquireSlot(destination, exclusiveKey)) {
      return CompletableFuture.completedFuture(
          new AttemptResult.Unreachable(
              "an earlier run of the handler exceeded its timeout and is still running"));
    }
    var resultFuture = new CompletableFuture<AttemptResult>();
    var invocation = new FutureTask<>(() -> invokeHandler(destination, message));
    EventLoopScheduler.TimerHandle timeoutTimer =
        loop.schedule(
            destination.timeout().toMillis(),
            () -> {
              if (invocation.cancel(true)) {
                resultFuture.complete(
                    new AttemptResult.NoResponse(
                        "the handler did not finish within "
                            + DurationFormat.format(destination.timeout())));
              }
            });
    executor.execute(() -> {
      invocation.run();
      timeoutTimer.cancel();
      releaseSlot(destination, exclusiveKey);
      if (!invocation.isCancelled()) {
        resultFuture.complete(invocation.resultNow());
      }
    });
    return resultFuture;
  }

  /** Interrupts the handlers that are still running. */
  @Override
  public void close() {
    executor.shutdownNow();
  }

  private AttemptResult invokeHandler(Destination destination, Message message) {
    try {
      return AttemptResult.Accepted.fromHandler(handlerResolver.apply(destination).handle(message));
    } catch (PermanentFailureException exception) {
      return new AttemptResult.Failed(
          "the handler rejected the event: "
              + LogSanitizer.sanitize(String.valueOf(exception.getMessage()), MAX_CAUSE_LENGTH),
          true);
    } catch (Throwable failure) {
      LOG.warn(
          "Handler failed: destination={} event={}", destination.name(), message.id(), failure);
      return new AttemptResult.Failed(
          "the handler threw " + LogSanitizer.sanitize(failure.toString(), MAX_CAUSE_LENGTH),
          false);
    }
  }

  private synchronized boolean tryAcquireSlot(Destination destination, Object exclusiveKey) {
    Set<Object> exclusiveKeys =
        exclusiveKeysByDestination.computeIfAbsent(destination.name(), _ -> new HashSet<>());
    return exclusiveKeys.size() < destination.concurrency() && exclusiveKeys.add(exclusiveKey);
  }

  private synchronized void releaseSlot(Destination destination, Object exclusiveKey) {
    requireNonNull(exclusiveKeysByDestination.get(destination.name())).remove(exclusiveKey);
  }
}
