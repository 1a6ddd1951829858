package dev.belay.http.internal.server;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.spi.EventLoopScheduler;
import io.vertx.core.internal.ContextInternal;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * An {@link EventLoopScheduler} backed by a Vert.x event loop and the system clock. Its timers are
 * monotonic.
 */
public record VertxEventLoopScheduler(ContextInternal context) implements EventLoopScheduler {
  @Override
  public void execute(Runnable task) {
    context.nettyEventLoop().execute(() -> context.dispatch(task));
  }

  @Override
  public void executeInlineIfOnLoop(Runnable task) {
    if (context.nettyEventLoop().inEventLoop()) {
      context.dispatch(task);
    } else {
      execute(task);
    }
  }

  @Override
  public TimerHandle schedule(long delayMillis, Runnable task) {
    var timer =
        context
            .nettyEventLoop()
            .schedule(() -> context.dispatch(task), delayMillis, TimeUnit.MILLISECONDS);
    return () -> timer.cancel(false);
  }

  @Override
  public Instant instant() {
    return Instant.now();
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public long getMonotonicMillis() {
    return MonotonicClock.getMillis();
  }
}
